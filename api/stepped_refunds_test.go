package api_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// settleCrewOfThree settles o1 for 100,000 with earnings of 1,801 (lead), 1,799 (h1) and 899 (h2) that can be paid at once.
// It returns the step that is still open.
func settleCrewOfThree(c *apitest.Client) crewStep {
	c.SetPolicy(J{"payout_delay": "0s"})
	first, second := planSteps(c, "o1")
	first.completeWithThree()
	c.Settle("o1", 100_000, noAgent)
	return second
}

func refundSteppedOrder(c *apitest.Client, id string, amount int, fault, destination string) apitest.Response {
	return c.Post("/refunds", J{"refund_id": id, "order_id": "o1", "amount_minor": amount, "fault": fault, "destination": destination})
}

func payCrew(c *apitest.Client, agents ...string) apitest.Response {
	id := uuid.NewString()
	c.Post("/payout-orders", J{"payout_order_id": id, "kind": "agency_commission", "currency": "VND", "recipient_ids": agents}).Is(201)
	c.Post("/payout-orders/"+id+"/approve", nil).Is(200)
	return c.Post("/payout-orders/"+id+"/mark-paid", nil).Is(200)
}

func TestRefundsShrinkUnpaidStepEarningsInProportion(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	open := settleCrewOfThree(c)
	refundSteppedOrder(c, "r1", 50_000, "cancelled", "wallet").IsRejected(409, "steps_still_open")
	open.do("cancel", nil).Is(200)

	refundSteppedOrder(c, "r1", 50_000, "cancelled", "wallet").Is(201).Has(J{"after_payout": false, "agent_net_minor": 0})
	c.Get("/earnings?order_id=o1").Has(J{"items.#.owed_minor": []int{901, 900, 450}})
	c.HasBooks(Books{
		"cash_gateway": 100_000, "customer_wallet": 50_000, "vat_payable": 3_704, "revenue_commission": 46_296 - 2_251,
		"agent_payable": 2_251,
	})

	refundSteppedOrder(c, "r2", 50_000, "cancelled", "wallet").Is(201)
	hasStepEarnings(c, "o1", "cancelled", 1_801, 1_799, 899)
	c.HasBooks(Books{"cash_gateway": 100_000, "customer_wallet": 100_000})
}

func TestRefundAfterPayoutFallsOnlyOnALeadAtFault(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	settleCrewOfThree(c).do("cancel", nil).Is(200)
	payCrew(c, "lead", "h1").Has(J{"total_minor": 3_600})

	refundSteppedOrder(c, "r1", 50_000, "no_show", "wallet").Is(201).Has(J{"after_payout": true})
	refundSteppedOrder(c, "r2", 50_000, "goodwill", "wallet").Is(201).Has(J{"after_payout": true})

	assert.EqualValues(t, 900, c.Balance("agent_debt", "lead"))
	c.HasBooks(Books{"cash_gateway": 100_000, "customer_wallet": 100_000, "cash_bank": -3_600, "agent_debt": 900, "agent_payable": 899, "refund_expense": 4_499 - 900})
}

func TestFullRefundCancelsOpenStepsOnceItIsPosted(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	open := settleCrewOfThree(c).start("lead")

	refundSteppedOrder(c, "declined", 100_000, "cancelled", "source").Has(J{"status": "pending"})
	c.Post("/refunds/declined/gateway-results", J{"outcome": "failed"}).Is(200)
	c.Get(open.path()).Has(J{"status": "in_progress"})

	refundSteppedOrder(c, "made", 100_000, "cancelled", "wallet").Has(J{"status": "settled"})
	c.Get(open.path()).Has(J{"status": "cancelled"})
	open.do("complete", nil).IsRejected(409, "wrong_state")
	c.HasBooks(Books{"cash_gateway": 100_000, "customer_wallet": 100_000})
}

func TestStepCompletedWhileARefundIsPendingIsHeldAndThenReversed(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	open := settleCrewOfThree(c).start("lead")
	refundSteppedOrder(c, "r1", 100_000, "cancelled", "source").Has(J{"status": "pending"})

	earningID := open.do("complete", nil).Is(200).Get("agents.0.earning_id").String()
	c.Get("/earnings/" + earningID).Has(J{"holds": []string{"pending_refund"}})

	c.Post("/refunds/r1/gateway-results", J{"outcome": "succeeded"}).Is(200)
	c.HasBooks(Books{})
}

func TestRefundThatCompletesThePriceReversesAStepWithNoPartOfIt(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	// The last step takes the remainder: 1 of the plan's 1,001, and none of the price of 108,000.
	c.Post("/orders/o1/steps", J{"amount_minor": 1_001, "currency": "VND", "steps": []J{
		{"order_step_id": "first", "weight_bps": 5_000, "commission_bps": 1_000},
		{"order_step_id": "second", "weight_bps": 5_000, "commission_bps": 1_000},
		{"order_step_id": "unweighted", "weight_bps": 0, "commission_bps": 10_000},
	}}).Is(201)
	c.Settle("o1", 108_000, noAgent)

	for _, stepID := range []string{"first", "second"} {
		c.Get("/steps/unweighted").Has(J{"status": "open"})
		c.Post("/refunds", refundOf(stepID, 54_000, J{"fault": "cancelled", "order_step_id": stepID})).Is(201)
	}

	c.Get("/steps/unweighted").Has(J{"status": "cancelled"})
	c.HasBooks(Books{"cash_gateway": 108_000, "customer_wallet": 108_000})
}

func TestComplaintHoldsOnlyTheShareOfTheAgentWhomItNames(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Publish("ComplaintOpened", J{"complaint_id": "k1", "order_id": "o1", "agent_id": "h1", "category": "damage", "opened_at": "2027-01-01T00:00:00Z"})
	settleCrewOfThree(c)

	c.Get("/earnings?order_id=o1").Has(J{"items.#.holds": [][]string{{}, {"open_complaint"}, {}}})
	payCrew(c, "lead", "h1", "h2").Has(J{"total_minor": 1_801 + 899})

	c.Publish("ComplaintResolved", J{"complaint_id": "k1", "order_id": "o1"})
	payCrew(c, "lead", "h1", "h2").Has(J{"total_minor": 1_799})
}

func TestEachAgentIsToldOnlyTheirOwnShare(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	settleCrewOfThree(c)

	shares := map[string]int{"lead": 1_801, "h1": 1_799, "h2": 899}
	for agent, share := range shares {
		c.WaitUntil("/notifications?kind=step_invitation&recipient_id="+agent, J{"items.#.subject": []string{"o1.1"}})
		c.WaitUntil("/notifications?kind=step_earned&recipient_id="+agent, J{"items.#.amount_minor": []int{share}, "items.0.args": J{"order": "o1"}})
		c.WaitUntil("/agents/"+agent+"/profile", J{"totals.0.steps_completed": 1, "totals.0.step_earned_minor": share})
	}
}
