package api_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

var noAgent = J{"agent_id": nil}

func hasStepEarnings(c *apitest.Client, orderID, status string, amounts ...int) {
	c.Get("/earnings?order_id=" + orderID).Has(J{"items.#.status": slices.Repeat([]string{status}, len(amounts)), "items.#.amount_minor": amounts})
}

func TestStepEarningsWaitForTheOrdersMoneyByAnyRoute(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	type request struct {
		path string
		body J
	}
	for route, requests := range map[string][]request{
		"creation": {{"", order("o1", "gateway", 100_000, noAgent, J{"gateway_ref": "r1"})}},
		"gateway result": {
			{"", order("o1", "gateway", 100_000, noAgent)},
			{"/o1/gateway-results", J{"gateway_ref": "r0", "outcome": "succeeded", "amount_minor": 5}},
			{"/o1/gateway-results", J{"gateway_ref": "r1", "outcome": "succeeded", "amount_minor": 100_000}},
		},
		"attempt": {
			{"", order("o1", "wallet", 100_000)},
			{"/o1/attempts", J{"attempt_id": "t2", "method": "gateway", "gateway_ref": "r1"}},
		},
		"remittance": {
			{"", order("o1", "wallet", 100_000, noAgent)},
			{"/o1/attempts", J{"attempt_id": "t2", "method": "cod", "agent_id": "lead"}},
			{"/o1/cod-collection", J{}},
			{"/o1/cod-remittance", J{"amount_minor": 90_000}},
		},
	} {
		c := server.Tenant()
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			c := c.For(t)
			first, second := planSteps(c, "o1")
			first.start("lead").do("complete", nil).Is(200)
			for _, r := range requests {
				hasStepEarnings(c, "o1", "accrued", 4_499)
				c.Post("/settlements"+r.path, r.body).Has(J{"order_id": "o1"})
			}
			c.Get("/settlements/o1").Has(J{"status": "settled", "stepped": true, "vat_minor": 7_407, "commission_minor": 92_593, "agent_net_minor": 0})
			hasStepEarnings(c, "o1", "money_received", 4_499)

			second.start("lead").do("complete", nil).Is(200)
			hasStepEarnings(c, "o1", "money_received", 4_499, 7_000)
			assert.EqualValues(t, 11_499, c.Balance("agent_payable", ""))
			c.Get("/events?event_name=CommissionAccrualStatusChanged").Has(J{"items.#.payload.delta_minor": []int{4_499, 7_000}})
		})
	}
}

func TestStepCompletedAsItsOrderSettlesIsNeverLeftAccrued(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	for i := range 5 {
		id := fmt.Sprint("o", i)
		s, _ := planSteps(c, id)
		s.start("lead")
		apitest.RunConcurrently(2, func(i int) apitest.Response {
			if i == 0 {
				return s.do("complete", nil)
			}
			return c.Post("/settlements", order(id, "gateway", 100_000, J{"gateway_ref": id}))
		})
		hasStepEarnings(c, id, "money_received", 4_499)
	}
}

func TestSettlementMustFitThePlan(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	planSteps(c, "o1")

	c.Post("/settlements", order("plain", "wallet", 100_000, noAgent)).IsInvalidField("agent_id")
	c.Post("/settlements", order("o1", "cod", 100_000, noAgent)).IsInvalidField("agent_id")
	c.Post("/settlements", order("o1", "wallet", 100_000, J{"currency": "RUB"})).IsRejected(422, "plan_currency_differs")
	c.Post("/settlements", order("o1", "wallet", 12_418)).IsRejected(422, "plan_exceeds_commission")
	c.Post("/settlements", order("o1", "wallet", 12_419, noAgent)).Is(201).Has(J{"status": "failed", "commission_minor": 11_499})
	c.Post("/settlements/o1/attempts", J{"attempt_id": "t2", "method": "cod"}).IsInvalidField("agent_id")
	c.Post("/settlements/o1/attempts", J{"attempt_id": "t2", "method": "gateway", "gateway_ref": "r1"}).Has(J{"status": "settled"})

	c.Get("/events?event_name=SettlementSettled").Has(J{"items.#": 1, "items.0.payload.agent_id": nil})
	c.HasBooks(Books{"cash_gateway": 12_419, "vat_payable": 920, "step_clearing": 11_499})
}

func TestVoidingCancelsStepsAndTheirEarnings(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	for _, hasSettlement := range []bool{true, false} {
		c := server.Tenant()
		first, second := planSteps(c, "o1")
		first.completeWithThree()
		second.start("lead")
		if hasSettlement {
			c.Post("/settlements", order("o1", "gateway", 100_000)).Is(201)
		}

		for range 2 {
			voided := c.Post("/orders/o1/void", nil).Is(200).Has(J{"status": "voided"})
			assert.Equal(t, hasSettlement, voided.Get("settlement").Exists())
		}

		c.Get("/steps?order_id=o1").Has(J{"items.#.status": []string{"completed", "cancelled"}})
		hasStepEarnings(c, "o1", "cancelled", 1_801, 1_799, 899)
		c.Get("/journal?order_id=o1").Has(J{"items.#": 2})
		c.HasBooks(Books{})
		second.do("complete", nil).IsRejected(409, "wrong_state")
		assert.NoError(t, server.Temporal().GetWorkflow(t.Context(), second.workflowID(), "").Get(t.Context(), nil), "the step's run ends")
	}
}

func TestVoidingTheLongestPlanCancelsEveryStep(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	terms := make([]J, 100)
	for i := range terms {
		terms[i] = stepTerms(fmt.Sprint("s", i), 100, 1_500)
	}
	c.Post("/orders/o1/steps", stepPlan("o1", J{"steps": terms})).Is(201).Has(J{"steps.99.step_revenue_minor": 99_999 - 99*999})

	c.Post("/orders/o1/void", nil).Is(200)

	c.Get("/orders/o1").Has(J{"steps.#.status": slices.Repeat([]string{"cancelled"}, 100)})
	c.Get("/orders/o1/steps").Has(J{"voided": true})
}

func TestMoneyForAVoidedPlanGoesToTheWallet(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	for _, id := range []string{"captured", "awaited", "cash", "wallet"} {
		planSteps(c, id)
		c.Post("/orders/"+id+"/void", nil).Is(200)
	}
	kept := J{"status": "voided", "unapplied_payments.#.reason": []string{"voided"}}

	c.Post("/settlements", order("captured", "gateway", 1_000, J{"gateway_ref": "r1"})).Is(201).Has(kept)
	c.Post("/settlements", order("awaited", "gateway", 200)).Is(201).Has(J{"status": "voided"})
	c.Post("/settlements/awaited/gateway-results", J{"gateway_ref": "r2", "outcome": "succeeded", "amount_minor": 200}).Has(kept)
	c.Post("/settlements", order("cash", "cod", 30)).Is(201)
	c.Post("/settlements/cash/cod-collection", nil).Has(kept)
	c.Post("/settlements", order("wallet", "wallet", 4)).Is(201).Has(J{"status": "voided"})

	c.HasBooks(Books{"cash_gateway": 1_200, "agent_debt": 30, "customer_wallet": 1_230})
}

func TestVoidingDatesItsReversal(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	server.SetClock("2027-03-10T10:00:00Z")
	for _, hasSettlement := range []bool{true, false} {
		c := server.Tenant()
		first, _ := planSteps(c, "o1")
		first.start("lead").do("complete", J{"occurred_at": "2027-02-01T10:00:00Z"}).Is(200)
		if hasSettlement {
			c.Post("/settlements", order("o1", "gateway", 100_000, J{"occurred_at": "2027-02-01T11:00:00Z"})).Is(201)
		}

		c.Post("/orders/o1/void", J{"occurred_at": "2027-02-02T10:00:00Z"}).Is(200)

		c.Get("/journal?order_id=o1").Has(J{"items.1.kind": "step_reversal", "items.1.effective_at": "2027-02-02T10:00:00Z"})
	}
}
