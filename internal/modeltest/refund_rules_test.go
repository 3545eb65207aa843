package modeltest

import (
	"slices"
	"time"
)

var (
	agentFaults = []string{"service_quality", "no_show", "overcharge", "damage", "cancelled"}
	faults      = slices.Concat(agentFaults, []string{"duplicate", "fraud", "goodwill"})
	bearers     = []string{defaultBearer, "agent", "platform"}
)

// defaultBearer stands for a request without borne_by.
const defaultBearer = "default"

type refund struct {
	id, fault, borneBy string
	order              *order
	// step is set if the refund has an order_step_id, and capture if it returns a second capture.
	step       *step
	capture    *capture
	amount     int64
	occurredAt time.Time
	isPending  bool
}

// isBorneByRecipient depends on the refund's cause and the recipient's role, and never on a payout.
func (r *refund) isBorneByRecipient(e *earning) bool {
	if r.borneBy == "platform" || r.borneBy == defaultBearer && !slices.Contains(agentFaults, r.fault) {
		return false
	}
	return e.step == nil || e.step.lead == e.recipient || r.fault == "cancelled" || r.fault == "duplicate"
}

// listOpenSteps returns the open steps that the refund covers.
func (r *refund) listOpenSteps() []*step {
	return filter(r.order.steps, func(s *step) bool { return s.isOpen() && (r.step == nil || r.step == s) })
}

// listPendingRefunds returns the pending refunds of o's sale.
func (m *model) listPendingRefunds(o *order) []*refund {
	return filter(m.refunds, func(r *refund) bool { return r.isPending && r.order == o && r.capture == nil })
}

// getUnrefunded returns what posted refunds have left of the price of o, or of named if that is not nil.
func getUnrefunded(o *order, named *step) int64 {
	if named != nil {
		return named.price - named.refunded
	}
	return o.price - o.refunded
}

// getUnreserved is getUnrefunded less the pending refunds.
func (m *model) getUnreserved(o *order, named *step) int64 {
	amount := getUnrefunded(o, named)
	for _, r := range m.listPendingRefunds(o) {
		if named == nil || r.step == named {
			amount -= r.amount
		}
	}
	return amount
}

// getReversedTotals returns what the order's refunds have taken from each part of its price.
func (o *order) getReversedTotals() (vat, commission, net int64) {
	vat = o.vat * o.refunded / o.price
	commission = o.commission * (o.refunded - vat) / (o.price - o.vat)
	return vat, commission, o.refunded - vat - commission
}

// postRefund reverses r.amount of the sale against a credit of target.
func (m *model) postRefund(at time.Time, r *refund, target balanceKey) {
	o := r.order
	vatBefore, commissionBefore, netBefore := o.getReversedTotals()
	rewardBefore := o.getReward()
	o.refunded += r.amount
	m.allocateToSteps(r)
	vat, commission, net := o.getReversedTotals()
	revenue := commission - commissionBefore
	for _, e := range filter(m.listEarnings(o), func(e *earning) bool { return e.original == nil && (r.step == nil || r.step == e.step) }) {
		part := net - netBefore
		if e.step != nil {
			part = max(e.getRefundedShare()-e.refunded, 0)
			revenue -= part
		}
		e.refunded += part
		m.chargeRefund(at, r, e, target, part)
	}
	m.ledger.post(at, o.getKey("vat_payable"), target, vat-vatBefore)
	m.ledger.post(at, o.getKey("revenue_commission"), target, revenue)
	for _, open := range r.listOpenSteps() {
		m.markStepCancelled(at, open)
	}
	m.clawBackReward(o, rewardBefore-o.getReward())
}

// getRefundedShare returns the same fraction of a step earning as has been refunded of its step.
func (e *earning) getRefundedShare() int64 {
	if e.order.isRefundedByStep && e.step.price > 0 {
		return e.amount * e.step.refunded / e.step.price
	}
	return e.amount * e.order.refunded / e.order.price
}

// chargeRefund takes amount from the platform, or from what is unpaid of original and then as debt.
func (m *model) chargeRefund(at time.Time, r *refund, original *earning, target balanceKey, amount int64) {
	if !r.isBorneByRecipient(original) {
		m.ledger.post(at, r.order.getKey("refund_expense"), target, amount)
		return
	}
	for _, e := range m.earnings {
		if (e == original || e.original == original) && !e.isFrozen() && !e.occurredAt.After(at) {
			unpaid := min(amount, e.owed)
			m.reduceEarning(at, e, target, unpaid)
			amount -= unpaid
		}
	}
	m.ledger.post(at, original.getDebtKey(), target, amount)
}

// allocateToSteps updates each step's refunded, after r.amount was added to the order's.
func (m *model) allocateToSteps(r *refund) {
	o := r.order
	o.isRefundedByStep = o.isRefundedByStep || r.step != nil ||
		slices.ContainsFunc(m.listPendingRefunds(o), func(pending *refund) bool { return pending.step != nil })
	switch {
	case r.step != nil:
		r.step.refunded += r.amount
	case o.isRefundedByStep:
		m.spreadOverSteps(o, r.amount)
	default:
		for _, s := range o.steps {
			s.refunded = 0
		}
		m.spreadOverSteps(o, o.refunded)
	}
}

// spreadOverSteps divides amount in proportion to what each step has left, and rounds the running total down.
func (m *model) spreadOverSteps(o *order, amount int64) {
	var totalWeight, runningWeight, allocated int64
	for _, s := range o.steps {
		totalWeight += m.getUnreserved(o, s)
	}
	for _, s := range o.steps {
		runningWeight += m.getUnreserved(o, s)
		part := amount*runningWeight/totalWeight - allocated
		s.refunded, allocated = s.refunded+part, allocated+part
	}
}
