package modeltest

import (
	"slices"
	"time"
)

// capture is a payment for an order that was already paid. It is in the customer's wallet until it is returned.
type capture struct {
	gatewayRef string
	order      *order
	occurredAt time.Time
	// unreturned is what pending and settled returns have left of it.
	unreturned int64
}

func (o *order) listUnreturnedCaptures() []*capture {
	return filter(o.secondCaptures, func(c *capture) bool { return c.unreturned > 0 })
}

func (o *order) buildGatewayResult(route, gatewayRef string) *request {
	r := newCommand(route, "/settlements/"+o.id+"/gateway-results", J{"gateway_ref": gatewayRef, "outcome": "succeeded", "amount_minor": o.price})
	r.changes = J{"amount_minor": o.price + 1}
	return r
}

// sendCapture reports a new capture as a gateway result or by repeating POST /settlements, and returns when it takes effect.
func (s *simulation) sendCapture(o *order, gatewayRef string) time.Time {
	r := o.buildGatewayResult("capture", gatewayRef)
	if s.hasChance(3) {
		r = newCreation("capture by settlement", "/settlements", "order_id", o.buildSettlement("gateway"))
		r.body["gateway_ref"] = gatewayRef
	}
	at := s.clampTime(r, o.occurredAt)
	s.send(r, 200)
	return at
}

func (s *simulation) captureAwaitedPayment() {
	if o := s.chooseOrder("awaiting_gateway"); o != nil {
		o.gatewayRef = s.generateID("ref")
		s.payOrder(s.sendCapture(o, o.gatewayRef), o, o.getKey("cash_gateway"))
	}
}

// reportLateFee repeats a capture with a fee added, which is applied rather than dropped as a duplicate.
func (s *simulation) reportLateFee() {
	o := chooseOne(s, filter(s.orders, func(o *order) bool { return o.acceptsLateFee && o.price > 1 }))
	if o == nil {
		return
	}
	r, fee := o.buildGatewayResult("late fee", o.gatewayRef), s.chooseAmount(o.price-1)
	r.body["gateway_fee_minor"], r.changes["gateway_fee_minor"] = fee, fee+1
	s.send(r, 200)
	s.countCase("retry", "applied")
	o.acceptsLateFee = false
	s.ledger.post(s.now, o.getKey("gateway_fee_expense"), o.getKey("cash_gateway"), fee)
}

func (s *simulation) capturePaidOrder() {
	o := chooseOne(s, filter(s.orders, func(o *order) bool { return o.gatewayRef != "" }))
	if o == nil {
		return
	}
	c := &capture{gatewayRef: s.generateID("ref"), order: o, unreturned: o.price}
	c.occurredAt = s.sendCapture(o, c.gatewayRef)
	o.secondCaptures = append(o.secondCaptures, c)
	s.ledger.post(c.occurredAt, o.getKey("cash_gateway"), o.getWalletKey(), o.price)
}

func (s *simulation) returnSecondCapture() {
	var captures []*capture
	for _, o := range s.orders {
		captures = slices.Concat(captures, o.listUnreturnedCaptures())
	}
	c := chooseOne(s, captures)
	if c == nil {
		return
	}
	o := c.order
	returned := &refund{id: s.generateID("r"), order: o, capture: c, amount: s.chooseAmount(c.unreturned), fault: "duplicate"}
	r := returned.buildRequest("capture return", "source")
	if len(o.listUnreturnedCaptures()) > 1 || s.hasChance(2) {
		r.body["gateway_ref"] = c.gatewayRef
	}
	switch s.chooseCase(r.route, []string{"to wallet", "spent", "pending", "made by provider"}) {
	case "to wallet":
		r.body["destination"] = "wallet"
		s.send(r, 422).Has(J{"field": "destination"})
		s.countCase(r.route, "to wallet")
		return
	case "spent":
		if balance := s.getBalance(o.getWalletKey()); balance > 0 {
			s.spendWallet(o.getWalletKey(), balance)
		}
	case "made by provider":
		r.body["gateway_refund_ref"] = s.generateID("provider")
	}
	s.sendCaptureReturn(returned, r)
}

// sendCaptureReturn debits the wallet at once, and leaves the sale as it is.
func (s *simulation) sendCaptureReturn(returned *refund, r *request) {
	o := returned.order
	at, isAccepted := s.resolveRefundTime(r, returned.capture.occurredAt)
	if !isAccepted {
		return
	}
	// A refund that the provider has made moves to the first day from which the wallet covers it.
	for r.body["gateway_refund_ref"] != nil && s.getBalance(o.getWalletKey()) >= returned.amount && s.ledger.getLowestBalance(o.getWalletKey(), at) < returned.amount {
		at = truncateToDay(at).Add(dayDuration)
		r.effectiveAt = at
	}
	if s.ledger.getLowestBalance(o.getWalletKey(), at) < returned.amount {
		s.send(r, 409).Has(J{"code": "insufficient_funds"})
		s.countCase(r.route, "spent")
		return
	}
	s.send(r, 201)
	returned.occurredAt, returned.isPending = at, r.body["gateway_refund_ref"] == nil
	returned.capture.unreturned -= returned.amount
	s.refunds = append(s.refunds, returned)
	name, target := "made by provider", "cash_gateway"
	if returned.isPending {
		name, target = "pending", "refund_clearing"
	}
	s.countCase(r.route, name)
	s.ledger.post(at, o.getWalletKey(), o.getKey(target), returned.amount)
}

func (m *model) finishCaptureReturn(at time.Time, returned *refund, outcome string) {
	o := returned.order
	target := o.getKey("cash_gateway")
	if outcome == "failed" {
		target = o.getWalletKey()
		returned.capture.unreturned += returned.amount
	}
	m.ledger.post(at, o.getKey("refund_clearing"), target, returned.amount)
}
