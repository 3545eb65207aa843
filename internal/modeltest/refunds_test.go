package modeltest

import (
	"slices"
	"time"
)

var (
	// payoutStages lists the stages that an order's earnings can be at. The last that applies is the order's.
	payoutStages = []string{"before draft", "rejected", "paid", "returned", "drafted", "approved"}
	refundScopes = []string{"solo", "crew", "step"}
)

func (m *model) getPayoutStage(o *order) string {
	stageIndex := 0
	for _, e := range m.listEarnings(o) {
		isUnpaid := e.owed > 0
		for index, applies := range []bool{true, isUnpaid && e.wasRejected, e.paid > 0, isUnpaid && e.original != nil, isUnpaid && e.payout != nil, e.isFrozen()} {
			if applies {
				stageIndex = max(stageIndex, index)
			}
		}
	}
	return payoutStages[stageIndex]
}

func (r *refund) getScope() string {
	switch {
	case r.step != nil:
		return "step"
	case r.order.steps != nil:
		return "crew"
	default:
		return "solo"
	}
}

func (r *refund) buildRequest(route, destination string) *request {
	return newCreation(route, "/refunds", "refund_id", J{
		"refund_id": r.id, "order_id": r.order.id, "amount_minor": r.amount, "fault": r.fault, "destination": destination,
	})
}

// resolveRefundTime clamps the date of a refund that the provider has made, and resolves that of any other.
func (s *simulation) resolveRefundTime(r *request, cause time.Time) (effectiveAt time.Time, isAccepted bool) {
	if r.body["gateway_refund_ref"] != nil {
		return s.clampTime(r, cause), true
	}
	return s.resolveTime(r, cause)
}

func (m *model) getRefundCause(r *refund) time.Time {
	cause := getLatest(r.order.settledAt, m.getLastCompletion(r.order, r.step))
	for _, st := range r.order.steps {
		if r.step == nil || r.step == st {
			cause = getLatest(cause, st.cancelledAt)
		}
	}
	return cause
}

func (s *simulation) refundOrder() {
	refundable := filter(s.orders, func(o *order) bool { return o.status == "settled" && s.getUnreserved(o, nil) > 0 })
	if crewOrders := filter(refundable, func(o *order) bool { return o.steps != nil }); len(crewOrders) > 0 && s.hasChance(3) {
		refundable = crewOrders
	}
	o := chooseByCase(s, "refund", refundable, s.getPayoutStage)
	if o == nil {
		return
	}
	r := &refund{id: s.generateID("r"), order: o, fault: s.chooseCase("refund", faults), borneBy: s.chooseCase("refund", bearers)}
	if s.hasChance(2) {
		r.step = chooseOne(s, filter(o.steps, func(named *step) bool { return s.getUnreserved(o, named) > 0 }))
	}
	r.amount = s.chooseAmount(min(s.getUnreserved(o, nil), s.getUnreserved(o, r.step)))
	route := "refund"
	if o.method == "gateway" {
		route = chooseOne(s, []string{"refund", "refund", "gateway refund", "provider refund"})
	}
	s.sendRefund(r, route)
}

func (r *refund) buildSaleRequest(route string) *request {
	sent := r.buildRequest(route, "source")
	switch route {
	case "refund":
		sent.body["destination"] = "wallet"
	case "provider refund":
		sent.body["gateway_refund_ref"] = "provider-" + r.id
	}
	if r.borneBy != defaultBearer {
		sent.body["borne_by"] = r.borneBy
	}
	if r.step != nil {
		sent.body["order_step_id"] = r.step.id
	}
	if r.order.secondCaptures != nil {
		sent.body["gateway_ref"] = r.order.gatewayRef
	}
	return sent
}

// sendRefund refunds a sale. The route is "refund" (to the wallet), "gateway refund" or "provider refund".
func (s *simulation) sendRefund(r *refund, route string) {
	o, sent := r.order, r.buildSaleRequest(route)
	switch {
	case r.fault == "duplicate" && r.borneBy == defaultBearer:
		s.send(sent, 422).Has(J{"field": "borne_by"})
		return
	case len(r.listOpenSteps()) > 0 && r.amount < getUnrefunded(o, r.step):
		s.send(sent, 409).Has(J{"code": "steps_still_open"})
		return
	}
	at, isAccepted := s.resolveRefundTime(sent, s.getRefundCause(r))
	if !isAccepted {
		return
	}
	s.send(sent, 201)
	r.occurredAt = at
	s.refunds = append(s.refunds, r)
	switch route {
	case "refund":
		s.applyRefund(at, r, o.getWalletKey())
	case "provider refund":
		s.applyRefund(at, r, o.getKey("cash_gateway"))
	default:
		r.isPending = true
	}
}

func (s *simulation) applyRefund(at time.Time, r *refund, target balanceKey) {
	stage, scope := s.getPayoutStage(r.order), r.getScope()
	for _, name := range slices.Concat(listCases("refund", stage, scope, r.fault, r.borneBy), listCases(formatCase("refund", stage, scope), r.fault, r.borneBy)) {
		s.countCase(name)
	}
	s.postRefund(at, r, target)
	if r.order.isRewardConfirmed { // a consumer posts the clawback
		s.client.AwaitConsumers()
	}
}

func (s *simulation) reportRefundResult() {
	r := chooseOne(s, filter(s.refunds, func(r *refund) bool { return r.isPending }))
	if r == nil {
		return
	}
	group, cause := "capture return", r.occurredAt
	if r.capture == nil {
		group, cause = "gateway refund", getLatest(cause, s.getRefundCause(r))
	}
	outcome := s.chooseCase(group, []string{"succeeded", "succeeded", "failed"})
	s.countCase(group, outcome)
	sent := newCommand("refund result", "/refunds/"+r.id+"/gateway-results", J{"outcome": outcome})
	at := s.clampTime(sent, cause)
	s.send(sent, 200)
	r.isPending = false
	if r.capture != nil {
		s.finishCaptureReturn(at, r, outcome)
	} else if outcome == "succeeded" {
		s.applyRefund(at, r, r.order.getKey("cash_gateway"))
	}
}
