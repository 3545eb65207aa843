package modeltest

import (
	"testing"
	"time"
)

// TestRefundResultRetryAfterClampToStep covers a sequence that random requests seldom reach.
func TestRefundResultRetryAfterClampToStep(t *testing.T) {
	t.Parallel()
	s := startSimulation(t, 1)
	o := s.addOrder("a1", "VND", maxAmount)
	s.planOrder(o, o.price, []stepTerms{{weightBPS: 10_000, commissionBPS: 5_000}})
	s.startStep(o.steps[0], o.agent)
	s.payByGateway(o)
	r := &refund{id: "r1", order: o, amount: o.price, fault: "cancelled", borneBy: defaultBearer}
	s.sendRefund(r, "gateway refund")
	result := J{"outcome": "succeeded", "occurred_at": s.now.Format(time.RFC3339)}
	s.advanceClock()
	s.advanceClock()
	s.completeStep(o.steps[0])

	for range 2 {
		s.post(200, "/refunds/r1/gateway-results", result).Has(J{"booked_on": formatDay(s.now)})
	}
	r.isPending = false
	s.applyRefund(s.now, r, o.getKey("cash_gateway"))
	s.compareAll()
}
