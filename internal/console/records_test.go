package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func TestClaimForms(t *testing.T) {
	t.Parallel()
	m := openMarket(apitest.Start(t))
	v := signIn(t, m.Client)

	secondApproval := v.get("/console/claims/k1/approve")
	v.get("/console/claims/k1/approve").confirm("agent_id", "a8").follow()
	secondApproval.confirm("agent_id", "a9").is(409).says("differs from that of the approve that is already applied", "Agent a8")

	v.get("/console/claims/k1/complete").confirm("agent_id", "a8", "cost_minor", "50000").follow().says("Reverse completion")
	signIn(t, m.WithScopes(tenant.ScopeRead, tenant.ScopeWrite)).get("/console/claims/k1").is(200).hides("Reverse completion")
	v.get("/console/claims/k1/reverse").confirm("reason", "<b>typo</b>").follow().says("Approved", "Reversed because <b>typo</b>").hides("<b>typo")
	v.get("/console/claims/k1/complete").confirm("agent_id", "a8", "cost_minor", "5000").follow()
	assert.EqualValues(t, 5_000, m.Balance("agent_payable", "a8"))
}

func TestRecordPages(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	server.SetClock("2026-03-10T05:00:00Z")

	t.Run("RefundShowsBearerAndDebt", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.SetPolicy(J{"payout_delay": "0s"})
		c.Settle("o1", 108_000)
		c.Post("/payout-orders/"+draft(c)+"/approve", nil).Is(200)
		for _, fault := range []string{"goodwill", "cancelled"} {
			c.Post("/refunds", J{"refund_id": fault, "order_id": "o1", "amount_minor": 54_000, "fault": fault, "destination": "wallet"}).Is(201)
		}
		v := signIn(t, c)
		v.get("/console/refunds/goodwill").says("Borne by Platform").hides("debt")
		v.get("/console/refunds/cancelled").says("Borne by Agent", "Became agents' debt ₫42,500")
		v.get("/console/orders/o1").says("Goodwill borne by the platform", "₫42,500 refunded at the platform's cost")
	})

	t.Run("CrewOrderShowsCrewPartAndRefundedStep", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.Post("/orders/o1/steps", J{"amount_minor": 108_000, "currency": "VND", "steps": []J{
			{"order_step_id": "s1", "weight_bps": 5_000, "commission_bps": 5_000}, {"order_step_id": "s2", "weight_bps": 5_000, "commission_bps": 5_000},
		}}).Is(201)
		c.Settle("o1", 108_000)
		v := signIn(t, c)
		v.get("/console/orders/o1").says("Crews' part of it ₫54,000", "Step clearing")
		v.get("/console/steps/s2/cancel").says("becomes revenue").confirm().follow()
		c.Post("/refunds", J{"refund_id": "r1", "order_id": "o1", "order_step_id": "s2", "amount_minor": 54_000, "fault": "cancelled", "destination": "wallet"}).Is(201)
		v.get("/console/orders/o1").says("Cancelled step's commission journal entry")
		v.get("/console/refunds/r1").says("Step s2")
	})

	t.Run("BookingDateShowsOnlyIfDifferent", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.Post("/periods/2026-01/close", nil).Is(200)
		const occurredAt = "2026-01-15T05:00:00Z"
		c.Settle("late", 108_000, J{"occurred_at": occurredAt})
		c.Post("/refunds", J{"refund_id": "r1", "order_id": "late", "amount_minor": 1_000, "fault": "goodwill", "destination": "wallet", "occurred_at": occurredAt}).Is(201)
		c.Settle("timely", 108_000, J{"occurred_at": "2026-03-01T20:00:00Z"}) // 2 March in the tenant's zone
		v := signIn(t, c)
		v.get("/console/orders/late").says("Booked on 2026-02-01")
		v.get("/console/refunds/r1").says("Booked on 2026-02-01")
		v.get("/console/orders/timely").is(200).hides("Booked on")
	})

	t.Run("WarrantyShowsPartialMonthAndCancellationDate", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.Post("/warranty-packages", J{"package_id": "care", "name": "Home care", "price_minor": 1_296_000, "currency": "VND", "months": 12, "quotas": J{"repair": 1}}).Is(201)
		c.Post("/warranties", J{
			"customer_warranty_id": "w1", "package_id": "care", "customer_id": "c1", "starts_on": "2026-01-15",
			"payment": J{"order_id": "cover", "method": "gateway", "gateway_ref": "g1"},
		}).Is(201)
		c.Post("/recognition-runs", J{"period": "2026-02"}).Is(201)
		v := signIn(t, c)
		v.await("/console/warranties/w1", "2026-03-14 Partly recognised").says("2026-02-14 Recognised", "2026-04-14 Deferred")
		c.Post("/warranties/w1/cancel", J{"destination": "wallet"}).Is(200)
		v.get("/console/warranties/w1").says("Cancelled as of 10 Mar 2026").hides("Partly")
	})
}
