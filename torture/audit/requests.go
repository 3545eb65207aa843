package audit

import (
	"net/http"
	"reflect"
	"slices"

	"github.com/reckon-ledger/reckon/torture/record"
)

// request is all the calls that asked the same thing. Its Call is an acknowledged one, if any was.
type request struct {
	*record.Call
	calls []*record.Call
}

// possible reports whether the request may have taken effect.
func (r *request) possible() bool {
	return r.Acknowledged() || slices.ContainsFunc(r.calls, func(c *record.Call) bool { return c.Doubt })
}

func (b *books) file(call *record.Call) {
	if b.requests[call.Op] == nil {
		b.requests[call.Op] = map[string][]*request{}
	}
	for _, known := range b.requests[call.Op][call.ID] {
		if reflect.DeepEqual(known.Body, call.Body) {
			if known.calls = append(known.calls, call); !known.Acknowledged() || call.Ending != "" {
				known.Call = call
			}
			return
		}
	}
	b.requests[call.Op][call.ID] = append(b.requests[call.Op][call.ID], &request{call, []*record.Call{call}})
}

// possibles lists the requests for a record that may have taken effect.
func (b *books) possibles(op record.Op, id string) []*request {
	return slices.DeleteFunc(slices.Clone(b.requests[op][id]), func(r *request) bool { return !r.possible() })
}

// winner is the request that was acknowledged, or else one whose outcome is unknown, or else nil.
func (b *books) winner(op record.Op, id string) (winner *request) {
	for _, r := range b.possibles(op, id) {
		if winner == nil || r.Acknowledged() {
			winner = r
		}
	}
	return winner
}

// winners has the winner for each record that has one.
func (b *books) winners(op record.Op) (all []*request) {
	for id := range b.requests[op] {
		if r := b.winner(op, id); r != nil {
			all = append(all, r)
		}
	}
	return all
}

func (b *books) acknowledged(op record.Op, id string) bool {
	r := b.winner(op, id)
	return r != nil && r.Acknowledged()
}

// rivals are commands of which a record takes only one.
var rivals = map[record.Op]record.Op{record.MarkPaid: record.Reject, record.CompleteStep: record.CancelStep, record.Approve: record.CancelDraft}

// checkAnswers holds the answers against each other.
func (b *books) checkAnswers() {
	for op, records := range b.requests {
		for id, requests := range records {
			b.checkAnswersFor(op, id, requests)
			if rival, ok := rivals[op]; ok && b.acknowledged(op, id) && b.acknowledged(rival, id) {
				b.add(WrongAnswer, "both %s and %s were acknowledged", op.Path(id), rival.Path(id))
			}
		}
	}
}

func (b *books) checkAnswersFor(op record.Op, id string, requests []*request) {
	var calls []*record.Call
	var contents, creations int
	var doubt bool
	for _, r := range requests {
		calls = append(calls, r.calls...)
		if r.Acknowledged() {
			contents++
		}
	}
	for _, call := range calls {
		doubt = doubt || call.Doubt
		if call.Status == http.StatusCreated {
			creations++
		}
		if call.Sure && call.Status != 0 && !call.Acknowledged() {
			b.add(WrongAnswer, "%s was refused with nothing in its way%s", id, quote(call))
		}
	}
	if op.Creates() && (contents > 1 || creations > 1 || creations < contents && !doubt) {
		b.add(WrongAnswer, "%s was created %d times, and acknowledged with %d contents%s", id, creations, contents, quote(calls...))
	}
}
