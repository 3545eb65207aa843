package api_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/workflows"
)

func refundToWallet(c *apitest.Client, id, orderID string, amount int64) {
	c.Post("/refunds", J{"refund_id": id, "order_id": orderID, "amount_minor": amount, "fault": "goodwill", "destination": "wallet"}).Is(201)
}

// sweepLoyalty runs what the Schedule runs, and returns how many rewards it confirmed.
func sweepLoyalty(t *testing.T, server *apitest.Server) (confirmed int) {
	t.Helper()
	run, err := server.Temporal().ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: server.Config.TemporalTaskQueue}, workflows.ConfirmLoyalty)
	require.NoError(t, err)
	require.NoError(t, run.Get(t.Context(), &confirmed))
	return confirmed
}

func TestAnOrdersEventStartsItsSettlementOnce(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	carried := J{"method": "gateway", "gateway_ref": "r1", "amount_minor": 99_999, "currency": "vnd", "customer_id": "c1", "agent_id": "a1", "till": 7}

	trace := c.Publish("OrderStageChanged", J{"order_id": "o1", "stage": "paying", "settlement": carried}).Get("trace_id").String()
	c.Publish("OrderCompleted", J{"order_id": "o1", "settlement": carried})
	c.WaitUntil("/settlements/o1", J{"status": "settled", "agent_net_minor": 78_703})
	c.AwaitConsumers()
	c.Get("/events?event_name=SettlementSettled").Has(J{"items.#.trace_id": []string{trace}})
	c.Post("/settlements", order("o1", "gateway", 99_999, J{"gateway_ref": "r1"})).Is(200)
	c.Get("/alerts").Has(J{"items.#": 0})

	c.Publish("OrderCompleted", J{"order_id": "o1", "settlement": order("o1", "cod", 5)})
	c.AwaitConsumers()
	c.Get("/alerts").Has(J{"items.#.kind": []string{"settlement_differs"}, "items.0.subject": "o1"})
	c.HasBooks(Books{"cash_gateway": 99_999, "vat_payable": 7_407, "revenue_commission": 13_889, "agent_payable": 78_703})
}

func TestACarriedSettlementThatIsRefusedWaitsAsADeadLetter(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"vat_rates": []J{{"from": "2020-01-01", "bps": 800}}})

	c.Publish("OrderCompleted", J{"order_id": "o1", "settlement": order("o1", "cod", 100, J{"occurred_at": "2019-06-01T00:00:00Z"})})
	c.Publish("OrderCompleted", J{"order_id": "o2", "settlement": order("o2", "cod", 100)})
	c.WaitUntil("/dead-letters", J{"items.#.ordering_key": []string{"o1"}, "items.0.consumer": "settlements"})
	c.WaitUntil("/settlements/o2", J{"status": "cod_pending"})

	c.SetPolicy(J{"vat_rates": []J{{"from": "2019-01-01", "bps": 800}}})
	c.Post("/dead-letters/replay", J{"consumer": "settlements"}).Is(200)
	c.WaitUntil("/settlements/o1", J{"status": "cod_pending"})
}

func TestAnOrdersWarrantyIsBackedByPaymentWhicheverCameFirst(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()

	c.Settle("paid-first", 100_000)
	c.Publish("OrderCompleted", J{"order_id": "paid-first", "completed_at": "2026-03-01T07:00:00+07:00", "warranty_days": 10})
	c.Publish("OrderCompleted", J{"order_id": "paid-first"})
	c.Publish("OrderCompleted", J{"order_id": "done-first", "customer_id": "c2"})
	c.Publish("OrderCompleted", J{"order_id": "bare", "warranty_days": 0})
	c.WaitUntil("/orders/done-first", J{"warranty.payment_backed": false, "paid": false})
	c.Settle("done-first", 100_000)
	c.AwaitConsumers()

	c.Get("/orders/done-first").Has(J{"warranty.payment_backed": true, "paid": true})
	c.Get("/orders/paid-first").Has(J{"warranty": J{"issued_at": "2026-03-01T00:00:00Z", "expires_at": "2026-03-11T00:00:00Z", "payment_backed": true}})
	c.Get("/orders/bare").Is(200).Has(J{"warranty": nil})
	c.Get("/events?event_name=WarrantyIssued").Has(J{"items.#.payload.payment_backed": []bool{true, false}, "items.#.payload.customer_id": []string{"c1", "c2"}})
	c.WaitUntil("/notifications?recipient_id=c2", J{"items.#.kind": []string{"warranty_issued"}})
}

func TestAnOrdersTimelineFollowsItsCash(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.TopUp("customer", "o1", 5) // a customer with the order's id

	c.Post("/settlements", order("o1", "cod", 100_000)).Is(201)
	c.Publish("OrderStageChanged", J{"order_id": "o1", "stage": "working", "changed_at": "2026-03-01T10:00:00Z"})
	c.Publish("OrderStageChanged", J{"order_id": "o1", "stage": "on_the_way", "changed_at": "2026-03-01T09:00:00Z"})
	c.Post("/settlements/o1/cod-collection", nil).Is(200)
	c.WaitUntil("/orders/o1", J{"stage": "working", "paid": true, "settled": false, "cod_reconciled": false})
	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 100_000}).Is(200)
	refundToWallet(c, "r1", "o1", 1_000)
	c.AwaitConsumers()

	c.Get("/orders/o1").Has(J{
		"settled": true, "cod_reconciled": true, "settlement.refunded_minor": 1_000, "refunds.#.refund_id": []string{"r1"}, "truncated": false,
		"entries.#.kind": []string{"cod_collection", "cod_remittance", "settlement", "refund"},
		"events.#.event_name": []string{
			"SettlementCreated", "OrderStageChanged", "OrderStageChanged", "PaymentConfirmed", "CODCollected", "CODRemitted", "SettlementSettled", "RefundSettled",
		},
		"events.3.deliveries.#.consumer": []string{"notifications", "orders"}, "events.3.deliveries.#.status": []string{"dispatched", "dispatched"},
	})
	c.Get("/notifications?recipient_id=c1").Has(J{"items.#.kind": []string{"order_stage_changed", "order_stage_changed", "payment_confirmed", "refund_settled"}})
	c.Get("/notifications?recipient_id=a1").Has(J{"items.#.kind": []string{"cod_collected"}})
	for _, path := range []string{"/orders/o1", "/orders/a%00", "/credit-notes/r1", "/agents/a%00/profile", "/customers/a%00/loyalty"} {
		server.Tenant().Get(path).IsRejected(404, "not_found")
	}
}

func TestNotificationsAreInTheTenantsLanguage(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Settle("o1", 1_234_567)
	c.Post("/settlements", order("o2", "wallet", 123_450, J{"currency": "RUB"})).Is(201)
	c.AwaitConsumers()

	for locale, want := range map[string][]string{
		"en": {
			"We have received your payment of ₫1,234,567 for order o1.",
			"Your payment of RUB\u00a01,234.50 for order o2 didn't go through: there isn't enough in the wallet. Please try again.",
		},
		"vi": {
			"Chúng tôi đã nhận được khoản thanh toán 1.234.567\u00a0₫ cho đơn hàng o1 của bạn.",
			"Thanh toán 1.234,50\u00a0RUB cho đơn hàng o2 không thành công: số dư ví không đủ. Vui lòng thử lại.",
		},
		"ru": {
			"Мы получили оплату 1\u00a0234\u00a0567\u00a0₫ по заказу o1.",
			"Не удалось оплатить заказ o2 на сумму 1\u00a0234,50\u00a0₽: в кошельке недостаточно средств. Попробуйте ещё раз.",
		},
	} {
		c.SetPolicy(J{"locale": locale})
		c.Get("/notifications?recipient_id=c1").Has(J{"items.#.text": want, "items.0.locale": locale})
	}
}

func TestACallForHelpReachesOpsAndNotTheOtherParty(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Post("/settlements", order("o1", "cod", 100)).Is(201)

	c.Publish("SosTriggered", J{"order_id": "o1", "triggered_by": "c1", "reason": "gas leak"})
	c.AwaitConsumers()

	c.Get("/alerts?kind=sos").Has(J{"items.#.message": []string{"c1 called for help on order o1: gas leak"}})
	c.Get("/notifications").Has(J{"items.#.recipient_id": []string{"ops", "c1"}, "items.#.recipient_type": []string{"staff", "customer"}})
}

func TestAnAgentsProfileAndInboxHoldOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"payout_delay": "0s"})
	c.Get("/agents/a1/profile").Has(J{"ratings": 0, "average_rating": nil, "totals": []J{}})
	for _, rating := range []J{{"rating_id": "r1", "score": 5}, {"rating_id": "r1", "score": 5}, {"rating_id": "r2", "score": 4}, {"rating_id": "r3", "score": 4}} {
		rating["agent_id"] = "a1"
		c.Publish("RatingCreated", rating)
		c.Publish("AgentFavorited", J{"customer_id": "c1", "agent_id": "a1"})
	}
	first, _ := planSteps(c, "o1")
	first.start("a1").invite("a2", 4_000).Is(200)
	first.accept("a2").Is(200)
	first.do("complete", nil).Is(200)
	c.Settle("o1", 99_999)
	const payout = "/payout-orders/0b0e7c52-6a0f-4d0c-9a51-0f1f5c3a7e11"
	c.Post("/payout-orders", J{"payout_order_id": payout[len("/payout-orders/"):], "kind": "agency_commission", "currency": "VND"}).Is(201)
	c.Post(payout+"/approve", nil).Is(200)
	c.Post(payout+"/mark-paid", nil).Is(200)
	c.AwaitConsumers()

	c.Get("/agents/a1/profile").Has(J{
		"ratings": 3, "average_rating": 4.33, "favorites": 1,
		"totals.0.steps_completed": 1, "totals.0.step_earned_minor": 2_700, "totals.0.payouts": 1, "totals.0.paid_minor": 2_700,
	})
	c.WithScopes(tenant.ScopeRead).Get("/agents/a1/profile").Has(J{"totals.0.payouts": 1, "totals.0.paid_minor": nil})
	c.Get("/notifications?recipient_id=a2").Has(J{
		"items.0.text": "You are invited to step o1.1 of order o1 as a helper. Please accept or decline.",
		"items.1.text": "You have earned ₫1,799 for step o1.1 of order o1.",
	})
	c.Get("/orders/o1").Has(J{"steps.#": 2, "events.0.event_name": "StepAgentAssigned"})
}

func TestLoyaltyFollowsRefundsBeforeAndAfterItIsConfirmed(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	hasLoyalty := func(pending, confirmed int64) {
		t.Helper()
		c.AwaitConsumers()
		c.Get("/customers/c1/loyalty").Has(J{"balances": []J{{"currency": "VND", "pending_minor": pending, "confirmed_minor": confirmed}}})
		assert.Equal(t, confirmed, c.Balance("loyalty_liability", "c1"))
		assert.Equal(t, confirmed, c.Balance("marketing_expense", ""))
	}
	c.Settle("unrewarded", 99_999)
	c.SetPolicy(J{"loyalty_bps": 150})
	c.Settle("o1", 99_999)
	c.SetPolicy(J{"loyalty_bps": 9_000})
	hasLoyalty(1_499, 0)

	refundToWallet(c, "r1", "o1", 33_333)
	refundToWallet(c, "r0", "unrewarded", 5)
	assert.Zero(t, sweepLoyalty(t, server))
	hasLoyalty(999, 0)

	server.AdvanceClock(7 * 24 * time.Hour)
	assert.Equal(t, 1, sweepLoyalty(t, server))
	assert.Zero(t, sweepLoyalty(t, server))
	hasLoyalty(0, 999)

	refundToWallet(c, "r2", "o1", 66)
	hasLoyalty(0, 999)
	refundToWallet(c, "r3", "o1", 1)
	hasLoyalty(0, 998)
	refundToWallet(c, "r4", "o1", 66_599)
	hasLoyalty(0, 0)
	c.Get("/orders/o1").Has(J{"loyalty.status": "cancelled"})
}

func TestTheScheduleConfirmsLoyaltyPageAfterPage(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.WithSchedules).Tenant()
	c.SetPolicy(J{"loyalty_bps": 100, "refund_window": "0s"})
	for batch := range 2 {
		items := make([]J, 600)
		for i := range items {
			id := fmt.Sprint("o", batch, "-", i)
			items[i] = order(id, "gateway", 1_000, J{"gateway_ref": id})
		}
		c.Post("/settlement-batches", J{"items": items}).Is(200)
	}
	c.AwaitConsumers()

	schedule := c.Server.Temporal().ScheduleClient().GetHandle(t.Context(), c.Server.Config.TemporalTaskQueue+"-confirm-loyalty")
	require.Eventually(t, func() bool { return schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}) == nil }, apitest.WaitTimeout, apitest.PollInterval)

	c.WaitUntil("/customers/c1/loyalty?currency=vnd", J{"balances.0.confirmed_minor": 12_000, "balances.0.pending_minor": 0})
	assert.EqualValues(t, 12_000, c.Balance("loyalty_liability", "c1"))
}

func TestEachRefundHasANumberedCreditNoteWithItsVAT(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	server.SetClock("2027-12-31T16:00:00Z")
	c := server.Tenant()
	c.Settle("o1", 100_000)
	c.Settle("o2", 100_000)

	refundToWallet(c, "r1", "o1", 50_000)
	refundToWallet(c, "r2", "o1", 50_000)
	c.AwaitConsumers()
	server.AdvanceClock(2 * time.Hour)
	refundToWallet(c, "r3", "o2", 100_000)

	c.WaitUntil("/credit-notes", J{
		"items.#.number":    []string{"CN-2027-000001", "CN-2027-000002", "CN-2028-000001"},
		"items.#.vat_minor": []int{3_703, 3_704, 7_407}, "items.#.net_minor": []int{46_297, 46_296, 92_593},
	})
	c.Get("/credit-notes?order_id=o2").Has(J{"items.#.refund_id": []string{"r3"}})
}

func TestReplayingEveryEventAppliesNothingTwice(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.SetPolicy(J{"loyalty_bps": 100, "refund_window": "0s"})
	c.Publish("OrderCompleted", J{"order_id": "o1", "settlement": order("o1", "gateway", 100_000, J{"gateway_ref": "r1"})})
	c.Publish("OrderCompleted", J{"order_id": "o1", "settlement": order("o1", "cod", 1)})
	c.Publish("SosTriggered", J{"order_id": "o1"})
	first, _ := planSteps(c, "o2")
	first.start("a1").do("complete", nil).Is(200)
	c.WaitUntil("/orders/o1", J{"loyalty.status": "pending"})
	require.Equal(t, 1, sweepLoyalty(t, server))
	refundToWallet(c, "r1", "o1", 10_000)
	views := func() (bodies []string) {
		c.AwaitConsumers()
		for _, path := range []string{"/notifications", "/alerts", "/credit-notes", "/customers/c1/loyalty", "/agents/a1/profile", "/journal", "/events"} {
			bodies = append(bodies, string(c.Get(path).Is(200).Body))
		}
		return bodies
	}
	before, replayed := views(), map[string]bool{}

	for _, event := range c.Get("/events").Get("items.#.event_id").Array() {
		for _, consumer := range c.Get("/events/" + event.String() + "/deliveries").Get("items.#.consumer").Array() {
			c.Post("/events/"+event.String()+"/replay", J{"consumer": consumer.String()}).Is(200)
			replayed[consumer.String()] = true
		}
	}

	assert.Equal(t, before, views())
	for _, consumer := range []string{"settlements", "notifications", "alerts", "orders", "agent-profiles", "loyalty", "credit-notes"} {
		assert.True(t, replayed[consumer], consumer)
	}
}
