package modeltest

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// step is one part of a planned order. The lead's share is what the helpers leave.
type step struct {
	id, lead, status string
	order            *order
	// price is the step's weighted part of the order's price.
	commission, price, refunded int64
	startedAt, cancelledAt      time.Time
	helpers                     map[string]*helper
}

type helper struct {
	splitBPS    int64
	hasAccepted bool
}

type stepTerms struct{ weightBPS, commissionBPS int64 }

func (st *step) getPath(action string) string { return "/steps/" + st.id + action }

func (st *step) isOpen() bool { return st.status == "open" || st.status == "in_progress" }

func (st *step) getLeadSplit() int64 {
	split := int64(10_000)
	for _, h := range st.helpers {
		split -= h.splitBPS
	}
	return split
}

func sumCommissions(steps []*step) (total int64) {
	for _, st := range steps {
		total += st.commission
	}
	return total
}

func (m *model) isWindowClosed(st *step) bool { return m.now.After(st.startedAt.Add(inviteWindow)) }

// getLastCompletion returns when o's steps, or only named if that is not nil, last gave an earning. It may be zero.
func (m *model) getLastCompletion(o *order, named *step) (latest time.Time) {
	for _, e := range m.listEarnings(o) {
		if e.step != nil && e.original == nil && (named == nil || named == e.step) {
			latest = getLatest(latest, e.occurredAt)
		}
	}
	return latest
}

// markStepCancelled releases the step's commission to revenue if the sale is booked.
func (m *model) markStepCancelled(at time.Time, st *step) {
	st.status, st.cancelledAt = "cancelled", at
	if o := st.order; !o.soldAt.IsZero() {
		m.ledger.post(getLatest(at, o.soldAt), o.getKey("step_clearing"), o.getKey("revenue_commission"), st.commission)
	}
}

// withStep makes an action that runs apply on a random step with one of statuses.
func withStep(apply func(*simulation, *step), statuses ...string) action {
	return func(s *simulation) {
		var steps []*step
		for _, o := range s.orders {
			steps = append(steps, filter(o.steps, func(st *step) bool { return slices.Contains(statuses, st.status) })...)
		}
		if st := chooseOne(s, steps); st != nil {
			apply(s, st)
		}
	}
}

func (s *simulation) planRandomOrder() {
	var terms []stepTerms
	for remaining := int64(10_000); remaining > 0; remaining -= terms[len(terms)-1].weightBPS {
		weight := remaining
		if len(terms) < 2 {
			weight = s.chooseAmount(remaining)
		}
		terms = append(terms, stepTerms{weight, s.chooseAmount(10_000)})
	}
	o := s.addRandomOrder()
	s.planOrder(o, s.chooseAmount(o.price), terms)
}

// getWeightedPart rounds down, and gives the last step the remainder.
func getWeightedPart(amount int64, terms []stepTerms, index int) int64 {
	if index < len(terms)-1 {
		return amount * terms[index].weightBPS / 10_000
	}
	remainder := amount
	for earlier := range index {
		remainder -= getWeightedPart(amount, terms, earlier)
	}
	return remainder
}

func (s *simulation) planOrder(o *order, amount int64, terms []stepTerms) {
	o.status = "planned"
	var steps []J
	for index, term := range terms {
		st := &step{
			id: fmt.Sprint(o.id, ".", index), order: o, status: "open", helpers: map[string]*helper{},
			commission: getWeightedPart(amount, terms, index) * term.commissionBPS / 10_000, price: getWeightedPart(o.price, terms, index),
		}
		o.steps, steps = append(o.steps, st), append(steps, J{"order_step_id": st.id, "weight_bps": term.weightBPS, "commission_bps": term.commissionBPS})
	}
	s.post(201, "/orders/"+o.id+"/steps", J{"amount_minor": amount, "currency": o.currency, "steps": steps})
}

func (s *simulation) payPlannedOrder() {
	switch o := s.chooseOrder("planned"); {
	case o == nil:
	case sumCommissions(o.steps) > o.price-o.getVAT():
		s.post(422, "/settlements", o.buildSettlement("cod")).Has(J{"code": "plan_exceeds_commission"})
		s.voidOrder(o)
	default:
		s.startPayment(o)
	}
}

func (s *simulation) startStep(st *step, lead string) {
	st.lead, st.status, st.startedAt = lead, "in_progress", s.now
	s.post(200, st.getPath("/assignments"), J{"agent_id": lead, "role": "lead"})
	s.post(200, st.getPath("/accept"), J{"agent_id": lead})
}

func (s *simulation) inviteHelper(st *step, agent string, splitBPS int64) {
	st.helpers[agent] = &helper{splitBPS: splitBPS}
	r := newCommand("assignment", st.getPath("/assignments"), J{"agent_id": agent, "role": "helper", "split_bps": splitBPS})
	r.isReplayOnly, r.changes = true, J{"role": "specialist"}
	s.send(r, 200)
}

func (s *simulation) acceptInvitation(st *step, agent string) {
	s.post(200, st.getPath("/accept"), J{"agent_id": agent})
	st.helpers[agent].hasAccepted = true
}

func (s *simulation) startStepWithCrew(st *step) {
	s.startStep(st, chooseOne(s, agents))
	for _, agent := range agents {
		if agent != st.lead && st.getLeadSplit() > 1 && !s.hasChance(3) {
			s.inviteHelper(st, agent, s.chooseAmount(st.getLeadSplit()-1))
			if !s.hasChance(3) {
				s.answerInvitation(st, agent)
			}
		}
	}
}

func (s *simulation) answerRandomInvitation(st *step) {
	if agent := chooseOne(s, slices.Sorted(maps.Keys(st.helpers))); agent != "" && !st.helpers[agent].hasAccepted {
		s.answerInvitation(st, agent)
	}
}

func (s *simulation) answerInvitation(st *step, agent string) {
	switch {
	case s.isWindowClosed(st):
		s.post(409, st.getPath("/accept"), J{"agent_id": agent})
	case s.hasChance(5):
		s.post(200, st.getPath("/decline"), J{"agent_id": agent})
		delete(st.helpers, agent)
	default:
		s.acceptInvitation(st, agent)
	}
}

// overrideSplit names the lead and one other agent, who may be new.
func (s *simulation) overrideSplit(st *step) {
	other, split := chooseOne(s, filter(agents, func(agent string) bool { return agent != st.lead })), s.chooseAmount(9_999)
	r := newCommand("split", st.getPath("/split"), J{
		"overridden_by": st.lead, "splits": []J{{"agent_id": st.lead, "split_bps": 10_000 - split}, {"agent_id": other, "split_bps": split}},
	})
	r.isReplayOnly, r.changes = true, J{"overridden_by": other}
	hasAccepted := st.helpers[other] != nil && st.helpers[other].hasAccepted
	if s.isWindowClosed(st) && !hasAccepted {
		s.send(r, 409)
		return
	}
	s.send(r, 200)
	for _, h := range st.helpers {
		h.splitBPS = 0
	}
	st.helpers[other] = &helper{splitBPS: split, hasAccepted: hasAccepted}
}

// completeStep has no cause: step_clearing may be in debit until the sale.
func (s *simulation) completeStep(st *step) {
	o, r := st.order, newCommand("step completion", st.getPath("/complete"), nil)
	at := s.clampTime(r, time.Time{})
	s.send(r, 200)
	st.status = "completed"
	shares := map[string]int64{st.lead: st.commission}
	for agent, h := range st.helpers {
		if h.hasAccepted {
			shares[agent] = st.commission * h.splitBPS / 10_000
			shares[st.lead] -= shares[agent]
		}
	}
	for _, agent := range filter(slices.Sorted(maps.Keys(shares)), func(agent string) bool { return shares[agent] > 0 }) {
		e := &earning{key: st.id + "/" + agent, kind: commission, recipient: agent, currency: o.currency, order: o, step: st, amount: shares[agent], occurredAt: at}
		if s.accrue(e, o.getKey("step_clearing")); o.status == "settled" {
			s.markReceived(e)
		}
	}
}

func (s *simulation) cancelStep(st *step) {
	r := newCommand("step cancellation", st.getPath("/cancel"), nil)
	s.markStepCancelled(s.clampTime(r, time.Time{}), st)
	s.send(r, 200)
}
