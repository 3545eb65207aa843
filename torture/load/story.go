package load

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/reckon-ledger/reckon/torture/record"
)

const (
	paidAgents = 8
	// One in so many requests is sent twice at once, and one in so many stories stops halfway until the faults are over.
	duplicateOdds = 6
	lingerOdds    = 8
)

// story is one client's dealings with a few records. Its choices follow from the seed and its number.
type story struct {
	*Load
	*rand.Rand
	ctx    context.Context
	tenant *record.Tenant
	number int
	ids    int
	// leave gives up the story's place among the clients.
	leave func()
}

func (s *story) id(kind string) string {
	s.ids++
	return fmt.Sprintf("%s-%d-%d", kind, s.number, s.ids)
}

func (s *story) oneIn(n int) bool { return s.IntN(n) == 0 }

func pick[T any](s *story, choices ...T) T { return choices[s.IntN(len(choices))] }

// amount is from a hundred to a hundred million, with each length as likely as another.
func (s *story) amount() int64 { return int64(math.Pow(10, 2+6*s.Float64())) }

func paidAgent(n int) string { return fmt.Sprintf("%s%d", record.PaidAgent, n) }

func (s *story) agent() string { return paidAgent(s.IntN(paidAgents)) }

func (s *story) call(op record.Op, id string, body record.Body) *record.Call {
	return &record.Call{Tenant: s.tenant.Name, Op: op, ID: id, Body: body}
}

// race sends calls at the same moment, some of them twice.
func (s *story) race(calls ...*record.Call) {
	var sending sync.WaitGroup
	for _, call := range calls {
		if s.oneIn(duplicateOdds) {
			twin := *call
			sending.Go(func() { s.send(&twin) })
		}
		sending.Go(func() { s.send(call) })
	}
	sending.Wait()
}

func (s *story) send(call *record.Call) {
	call.SentAt = time.Now()
	s.note(call, s.insist(s.ctx, s.tenant, http.MethodPost, call.Op.Path(call.ID), call.IdempotencyKey, encode(call.Body)))
}

// may sends a request that another story can cause to be refused.
func (s *story) may(op record.Op, id string, body record.Body) bool {
	call := s.call(op, id, body)
	s.race(call)
	return call.Acknowledged()
}

// must sends a request that has to be acknowledged.
func (s *story) must(op record.Op, id string, body record.Body) bool {
	return s.requireAcknowledgement(s.call(op, id, body))
}

// requireWithKey is must with a new Idempotency-Key, for a command whose delayed retry would otherwise be applied again.
func (s *story) requireWithKey(op record.Op, id string, body record.Body) bool {
	call := s.call(op, id, body)
	call.IdempotencyKey = s.id("key")
	return s.requireAcknowledgement(call)
}

func (s *story) requireAcknowledgement(call *record.Call) bool {
	call.Sure = true
	s.race(call)
	return call.Acknowledged()
}

// abandon sends a request once, hangs up soon, and never asks what became of it.
func (s *story) abandon(call *record.Call) {
	ctx, cancel := context.WithTimeout(s.ctx, time.Duration(s.IntN(200))*time.Millisecond)
	defer cancel()
	call.SentAt = time.Now()
	s.note(call, s.try(ctx, s.tenant, http.MethodPost, call.Op.Path(call.ID), call.IdempotencyKey, encode(call.Body)))
}

// linger may leave the story's record open for the faults to find, and finish it afterwards.
func (s *story) linger() {
	if s.oneIn(lingerOdds) {
		s.awaitCalm()
	}
}

func (s *story) awaitCalm() {
	s.leave()
	select {
	case <-s.calm:
	case <-s.ctx.Done():
	}
}

// ending waits until a record has left a status, and returns the next.
func (s *story) ending(path, waiting string) (status string) {
	s.until(s.ctx, fmt.Sprintf("%s of %s is still %s", path, s.tenant.Name, waiting), func() bool {
		answer, err := get[record.Answer](s.ctx, s.Load, s.tenant, path)
		status = answer.Status
		return err == nil && status != waiting
	})
	return status
}
