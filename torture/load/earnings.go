package load

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/torture/record"
)

func (s *story) uuid() string { return uuid.NewSHA1(uuid.Nil, []byte(s.id("uuid"))).String() }

// steps has crews work an order in two steps. The second is completed as it is cancelled, and part of the price, or of the first step, is refunded.
func (s *story) steps() {
	order := s.capturedOrder()
	order.AgentID = ""
	weight := 1 + s.Int64N(9999)
	first := record.Step{ID: s.id("step"), WeightBPS: weight, CommissionBPS: s.Int64N(5000)}
	second := record.Step{ID: s.id("step"), WeightBPS: 10_000 - weight, CommissionBPS: s.Int64N(5000)}
	// Crews are never paid out, so that the audit knows what a refund takes from each share.
	crew := s.Perm(10)
	join := func(step record.Step, member int, role string, split int64) bool {
		agent := fmt.Sprintf("crew-%d", crew[member])
		return s.must(record.Assign, step.ID, record.Body{AgentID: agent, Role: role, SplitBPS: split}) &&
			s.must(record.Accept, step.ID, record.Body{AgentID: agent})
	}
	if !s.must(record.Plan, order.OrderID, record.Body{Amount: order.Amount, Currency: order.Currency, Steps: []record.Step{first, second}}) ||
		!join(first, 0, "lead", 0) || !join(first, 1, "helper", 1+s.Int64N(9000)) || !join(second, 2, "lead", 0) {
		return
	}
	s.linger()
	outcomes := []*record.Call{s.call(record.Settle, order.OrderID, order), s.call(record.CompleteStep, first.ID, record.Body{})}
	outcomes[0].Sure, outcomes[1].Sure = true, true
	s.race(append(outcomes, s.call(record.CompleteStep, second.ID, record.Body{}), s.call(record.CancelStep, second.ID, record.Body{}))...)
	refund := s.refundOf(order, 1+s.Int64N(order.Amount), "wallet")
	if stepPrice := order.Amount * weight / 10_000; stepPrice > 0 && s.oneIn(2) {
		refund.Body.StepID, refund.Body.Amount = first.ID, 1+s.Int64N(stepPrice)
	}
	s.requireAcknowledgement(refund)
}

// bonus records an earning and confirms it. Cancelling it races the payouts.
func (s *story) bonus() {
	id := s.id("earning")
	if !s.must(record.Earn, id, record.Body{EarningID: id, Kind: "agency_commission", RecipientID: s.agent(), Amount: s.amount(), Currency: s.tenant.Currency}) {
		return
	}
	s.linger()
	if s.must(record.ConfirmEarning, id, record.Body{}) && s.oneIn(2) {
		s.may(record.CancelEarning, id, record.Body{})
	}
}

// payout drafts an order for agents whom other stories are paying and refunding. It is marked paid as it is rejected.
func (s *story) payout() {
	first := s.IntN(paidAgents)
	if id, ok := s.approvePayout(paidAgent(first), paidAgent((first+1)%paidAgents)); ok {
		s.linger()
		s.race(s.call(record.MarkPaid, id, record.Body{}), s.call(record.Reject, id, record.Body{Reason: "The bank refused the file."}))
	}
}

func (s *story) approvePayout(recipients ...string) (id string, approved bool) {
	id = s.uuid()
	if !s.may(record.Draft, id, record.Body{PayoutOrderID: id, Kind: "agency_commission", Currency: s.tenant.Currency, RecipientIDs: recipients}) {
		return id, false
	}
	if approved = s.may(record.Approve, id, record.Body{}); !approved && !s.may(record.CancelDraft, id, record.Body{}) {
		approved = s.must(record.Approve, id, record.Body{}) // a twin or an unanswered try has approved it
	}
	return id, approved
}
