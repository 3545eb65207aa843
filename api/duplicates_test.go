package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

// commandCase is one command, with the state that accepts it and the books that it leaves.
type commandCase struct {
	// setUp returns the command's path.
	setUp func(c *apitest.Client) string
	body  J
	// changedFields holds another valid value for each field of body but occurred_at, which is changed too.
	changedFields J
	expected      Books
}

func listCommandCases() map[string]commandCase {
	const orderDay, commandDay = "2026-12-10", "2026-12-15"
	setUpOrder := func(method, path string) func(*apitest.Client) string {
		return func(c *apitest.Client) string { createOrder(c, method, occurOn(orderDay)); return path }
	}
	setUpStep := func(action string, prepare func(crewStep)) func(*apitest.Client) string {
		return func(c *apitest.Client) string { prepare(createPlan(c, 85_000, "s1")[0]); return "/steps/s1/" + action }
	}
	offerLead, startStep := func(s crewStep) { s.offerLead("a1").Is(200) }, func(s crewStep) { s.start("a1") }
	setUpPayout := func(action string, earlierActions ...string) func(*apitest.Client) string {
		return func(c *apitest.Client) string {
			createSale(c, occurOn(orderDay))
			payout := draftPayout(c)
			for _, earlier := range earlierActions {
				payout.do(earlier, nil).Is(200)
			}
			return payout.path + "/" + action
		}
	}
	setUpClaim := func(claimType, action string) func(*apitest.Client) string {
		return func(c *apitest.Client) string { createClaim(c, claimType); return "/warranty-claims/k1/" + action }
	}
	setUpEarning := func(action string) func(*apitest.Client) string {
		return func(c *apitest.Client) string {
			c.Post("/earnings", occurOn(orderDay, earningOfA1("e1", "agency_commission", 500))).Is(201)
			return "/earnings/e1/" + action
		}
	}
	setUpPendingRefund := func(c *apitest.Client) string {
		createSale(c, occurOn(orderDay))
		postRefund(c, "r1", salePrice, "no_show", toSource, occurOn(orderDay)).Is(201)
		return "/refunds/r1/gateway-results"
	}
	reason, otherReason := J{"reason": "first"}, J{"reason": "second"}
	return map[string]commandCase{
		"GatewayResult": {
			setUpOrder("gateway", "/settlements/o1/gateway-results"), buildCapture("ref-o1", occurOn(commandDay), J{"gateway_fee_minor": 2_000}),
			J{"amount_minor": 100_000, "gateway_fee_minor": 3_000},
			sumBooks(saleBooks, Books{"cash_gateway": -2_000, "gateway_fee_expense": 2_000}),
		},
		"Attempt": {
			setUpOrder("wallet", "/settlements/o1/attempts"), occurOn(commandDay, J{"attempt_id": "second", "method": "gateway", "gateway_ref": "ref-o1"}),
			J{"gateway_ref": "ref-2", "gateway_fee_minor": 3_000},
			saleBooks,
		},
		"CashCollection": {setUpOrder("cod", "/settlements/o1/cod-collection"), occurOn(commandDay), nil, collectedCashBooks},
		"CashRemittance": {
			func(c *apitest.Client) string {
				createCollectedCash(c, orderDay)
				return "/settlements/o1/cod-remittance"
			},
			occurOn(commandDay, J{"amount_minor": salePrice}),
			J{"amount_minor": 1},
			remittedCashBooks,
		},
		"OrderVoid": {setUpOrder("cod", "/orders/o1/void"), occurOn(commandDay), nil, Books{}},
		"PlanVoid": {
			func(c *apitest.Client) string { createPlan(c, 85_000, "s1"); return "/orders/o1/void" }, occurOn(commandDay), nil, Books{},
		},
		"RefundSuccess": {setUpPendingRefund, occurOn(commandDay, J{"outcome": "succeeded"}), nil, Books{}},
		"RefundFailure": {setUpPendingRefund, occurOn(commandDay, J{"outcome": "failed"}), nil, saleBooks},
		"TopupReversal": {
			func(c *apitest.Client) string {
				c.Post("/topups", buildTopup(occurOn(orderDay))).Is(201)
				return "/topups/t1/reverse"
			}, occurOn(commandDay, reason), otherReason, Books{},
		},
		"StepAssignment": {
			setUpStep("assignments", startStep),
			J{"agent_id": "h1", "role": "specialist", "split_bps": 1_000, "specialty": "gas", "assigned_by": "d1"},
			J{"role": "helper", "split_bps": 2_000, "specialty": "water", "assigned_by": "d2"},
			Books{},
		},
		"StepAcceptance": {setUpStep("accept", offerLead), J{"agent_id": "a1"}, J{"agent_id": "a2"}, Books{}},
		"StepDecline":    {setUpStep("decline", offerLead), J{"agent_id": "a1"}, J{"agent_id": "a2"}, Books{}},
		"StepSplit": {
			setUpStep("split", startStep),
			J{"overridden_by": "a1", "reason": "first", "splits": []J{{"agent_id": "a1", "split_bps": 6_000}, {"agent_id": "h1", "split_bps": 4_000}}},
			J{"overridden_by": "h1", "reason": "second"},
			Books{},
		},
		"StepCompletion":      {setUpStep("complete", startStep), occurOn(commandDay), nil, Books{"step_clearing": -85_000, "agent_payable": 85_000}},
		"StepCancellation":    {setUpStep("cancel", startStep), occurOn(commandDay), nil, Books{}},
		"EarningConfirmation": {setUpEarning("confirm"), J{}, nil, Books{"agent_commission_expense": 500, "agent_payable": 500}},
		"EarningCancellation": {setUpEarning("cancel"), occurOn(commandDay), nil, Books{}},
		"PayoutApproval":      {setUpPayout("approve"), J{"expected_total_minor": 85_000}, J{"expected_total_minor": 1}, saleBooks},
		"PayoutCancellation":  {setUpPayout("cancel"), J{}, nil, saleBooks},
		"PayoutRejection":     {setUpPayout("reject", "approve"), reason, otherReason, saleBooks},
		"PayoutPayment":       {setUpPayout("mark-paid", "approve"), occurOn(commandDay), nil, paidSaleBooks},
		"PayoutReturn": {
			func(c *apitest.Client) string {
				createSale(c, occurOn(orderDay))
				payout := payOutOn(c, orderDay)
				return payout.path + "/" + payout.returnOf(0)
			}, occurOn(commandDay, reason), otherReason, saleBooks,
		},
		"WarrantyCancellation": {
			func(c *apitest.Client) string { createWarranty(c, orderDay); return "/warranties/w1/cancel" },
			occurOn(commandDay, J{"destination": "wallet"}), toSource,
			Books{"cash_gateway": warrantyPrice, "customer_wallet": warrantyPrice},
		},
		"ClaimApproval":     {setUpClaim("repair", "approve"), J{"agent_id": "a1"}, J{"agent_id": "a2"}, warrantyBooks},
		"ClaimRejection":    {setUpClaim("repair", "reject"), reason, otherReason, warrantyBooks},
		"ClaimCancellation": {setUpClaim("repair", "cancel"), J{}, nil, warrantyBooks},
		"ClaimCompletion": {
			setUpClaim("maintenance", "complete"), occurOn(commandDay, J{"agent_id": "a1", "cost_minor": 500}),
			J{"agent_id": "a2", "cost_minor": 600},
			sumBooks(warrantyBooks, Books{"warranty_service_cost": 500, "agent_payable": 500}),
		},
		"ClaimReversal": {
			func(c *apitest.Client) string {
				createClaim(c, "maintenance")
				completeClaim(c, "a1", 500, occurOn(orderDay)).Is(200)
				return "/warranty-claims/k1/reverse"
			}, occurOn(commandDay, reason), otherReason, warrantyBooks,
		},
	}
}

func requireKeyConflict(response apitest.Response) {
	response.IsRejected(409, "id_conflict").Has(J{"field": "Idempotency-Key"})
}

func TestCommandDuplicates(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	for name, command := range listCommandCases() {
		run(name, func(t *testing.T, c *apitest.Client) {
			path, keyed, changedFields := command.setUp(c), c.WithIdempotencyKey("key-1"), mergeFields(command.changedFields)
			keyed.Post(path, command.body).Is(200)
			eventCount := c.Get("/events").Get("items.#").Int()

			keyed.Post(path, command.body).Is(200)
			c.Post(path, command.body).Is(200)
			if occurredAt, isDated := command.body["occurred_at"].(string); isDated {
				changedFields["occurred_at"] = formatNoon("2026-12-16")
				restamped := mergeFields(command.body, J{"occurred_at": strings.Replace(occurredAt, "T12", "T13", 1)})
				expectedStatus := http.StatusOK
				if name == "CashRemittance" {
					expectedStatus = http.StatusConflict
				}
				c.Post(path, restamped).Is(expectedStatus)
				keyed.Post(path, restamped).Is(expectedStatus)
			}
			for field, value := range changedFields {
				changed := mergeFields(command.body, J{field: value})
				c.Post(path, changed).Is(409).Has(J{"field": field})
				requireKeyConflict(keyed.Post(path, changed))
			}
			requireKeyConflict(keyed.Do(http.MethodPatch, "/policy", J{"loyalty_bps": 1}))

			c.Get("/events").Has(J{"items.#": eventCount})
			c.HasBooks(command.expected)
		})
	}
}

func TestRemittanceDuplicates(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	halfRemittedBooks := sumBooks(remittedCashBooks, Books{"cash_bank": -54_000, "agent_debt": 54_000})
	for name, second := range map[string]struct{ day, key string }{"AnotherDay": {"2026-12-12", ""}, "NewKey": {"2026-12-11", "key-2"}} {
		run(name, func(t *testing.T, c *apitest.Client) {
			createCollectedCash(c, "2026-12-10")
			remitCash(c.WithIdempotencyKey("key-1"), 54_000, occurOn("2026-12-11")).Is(200)
			rejection := remitCash(c.WithIdempotencyKey(second.key), 54_000, occurOn(second.day)).Is(409)
			require.Contains(t, rejection.Get("detail").Str, "/debt-repayments")
			c.HasBooks(halfRemittedBooks)
			c.Post("/debt-repayments", occurOn(second.day, J{"repayment_id": "p1", "agent_id": "a1", "amount_minor": 54_000, "currency": "VND"})).Is(201)
			c.HasBooks(remittedCashBooks)
		})
	}
	run("TemporalUpdate", func(t *testing.T, c *apitest.Client) {
		createCollectedCash(c, "2027-01-07")
		require.Nil(t, sendSettlementUpdate(t, c, "cod-collection", occurOn("2027-01-07")))
		require.Equal(t, "occurred_at", sendSettlementUpdate(t, c, "cod-collection", J{"occurred_at": scenarioTime}).Field)
		c.HasBooks(collectedCashBooks)
	})
}

// sendSettlementUpdate sends an update to the open workflow of order o1, and returns its rejection.
func sendSettlementUpdate(t *testing.T, c *apitest.Client, name string, command J) *problem.Problem {
	t.Helper()
	temporal, workflowID := c.Server.Temporal(), fmt.Sprintf("settlement/%s/o1", c.TenantID)
	require.Eventually(t, func() bool {
		_, err := temporal.DescribeWorkflowExecution(t.Context(), workflowID, "")
		return err == nil
	}, apitest.WaitTimeout, apitest.PollInterval)
	update, err := temporal.UpdateWorkflow(t.Context(), client.UpdateWorkflowOptions{
		WorkflowID: workflowID, UpdateName: name, Args: []any{command}, WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	require.NoError(t, err)
	err = update.Get(t.Context(), nil)
	rejection := temporalutil.ParseRejectionError(err)
	if rejection == nil {
		require.NoError(t, err)
	}
	return rejection
}

func TestRepeatedCaptures(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	fee, feeBooks := J{"gateway_fee_minor": 2_000}, Books{"cash_gateway": -2_000, "gateway_fee_expense": 2_000}
	for route, report := range listCaptureRoutes() {
		run("LateFeeIsPostedOnce/"+route, func(t *testing.T, c *apitest.Client) {
			createSale(c)
			report(c, "ref-o1", fee)
			report(c, "ref-o1", fee)
			report(c, "ref-o1")
			c.Get("/settlements/o1").Has(fee)
			c.HasBooks(sumBooks(saleBooks, feeBooks))
		})
	}
	run("LateFeeOfUnappliedPayment", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		reportCapture(c, "ref-2", occurOn("2027-01-07")).Is(200)
		for range 2 {
			reportCapture(c, "ref-2", fee).Is(200)
		}
		reportCapture(c, "ref-2", J{"gateway_fee_minor": 1}).Is(409).Has(J{"field": "gateway_fee_minor"})
		c.HasBooks(sumBooks(saleBooks, walletCaptureBooks, feeBooks))
	})
	run("LateFeeTwiceInOneBatch", func(t *testing.T, c *apitest.Client) {
		c.Post("/settlement-batches", J{"items": []J{buildSale(), buildSale(), buildSale(fee), buildSale(fee), buildSale(J{"gateway_fee_minor": 1})}}).
			Has(J{"results.#.status_code": []int{201, 200, 200, 200, 409}})
		c.HasBooks(sumBooks(saleBooks, feeBooks))
	})
	otherAmount := J{"amount_minor": 100_000}
	for route, report := range map[string]func(c *apitest.Client){
		"GatewayResult": func(c *apitest.Client) {
			reportCapture(c, "ref-o1", otherAmount).Is(409).Has(J{"field": "amount_minor"})
		},
		"Settlement": func(c *apitest.Client) { c.Post("/settlements", buildSale(otherAmount)).Is(409) },
		"BatchItem": func(c *apitest.Client) {
			c.Post("/settlement-batches", J{"items": []J{buildSale(otherAmount)}}).Has(J{"results.0.status_code": 409})
		},
		"Event": func(c *apitest.Client) { publishSettlement(c, buildSale(otherAmount)) },
	} {
		run("AnotherAmountAlerts/"+route, func(t *testing.T, c *apitest.Client) {
			createSale(c)
			report(c)
			report(c)
			requireAlerts(t, c, "payment_contradicted", "o1", "open")
			c.HasBooks(saleBooks)
		})
	}
	run("AnotherAmountAlerts/Topup", func(t *testing.T, c *apitest.Client) {
		topup := buildTopup(J{"gateway_ref": "ref-1"})
		c.Post("/topups", topup).Is(201)
		for range 2 {
			c.Post("/topups", mergeFields(topup, otherAmount)).Is(409)
		}
		requireAlerts(t, c, "topup_contradicted", "t1", "open")
		c.HasBooks(walletCaptureBooks)
	})
	run("FailureAfterSuccessAlerts", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		for range 2 {
			c.Post("/settlements/o1/gateway-results", J{"gateway_ref": "ref-o1", "outcome": "failed"}).Is(200).Has(J{"status": "settled"})
		}
		requireAlerts(t, c, "payment_contradicted", "o1", "open")
		c.HasBooks(saleBooks)
	})
}

func TestIdempotencyKeyReplay(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	run("AssignmentAfterDecline", func(t *testing.T, c *apitest.Client) {
		step := createPlan(c, 85_000, "s1")[0]
		keyed := crewStep{c.WithIdempotencyKey("key-1"), "s1"}
		keyed.offerLead("a1").Is(200)
		step.do("decline", J{"agent_id": "a1"}).Is(200)
		keyed.offerLead("a1").Is(200).Has(J{"agents.#.status": []string{"declined"}})
		c.HasEvents("s1", "StepAgentAssigned")
		c.HasBooks(Books{})
	})
	run("SplitAfterLaterSplit", func(t *testing.T, c *apitest.Client) {
		step := createPlan(c, 85_000, "s1")[0].start("a1")
		keyed, firstSplit := crewStep{c.WithIdempotencyKey("key-1"), "s1"}, map[string]int{"a1": 6_000, "h1": 4_000}
		keyed.override("a1", firstSplit).Is(200)
		step.override("a1", map[string]int{"a1": 9_000, "h1": 1_000}).Is(200)
		keyed.override("a1", firstSplit).Is(200).Has(J{"agents.#.split_bps": []int{9_000, 1_000}})
		c.HasBooks(Books{})
	})
	run("CompletionAfterReversal", func(t *testing.T, c *apitest.Client) {
		createClaim(c, "maintenance")
		completeClaim(c.WithIdempotencyKey("key-1"), "a1", 500).Is(200)
		reverseClaim(c).Is(200)
		completeClaim(c.WithIdempotencyKey("key-1"), "a1", 500).Is(200).Has(J{"status": "approved"})
		c.HasBooks(warrantyBooks)
	})
	run("PolicyAfterLaterChange", func(t *testing.T, c *apitest.Client) {
		c.WithIdempotencyKey("key-1").SetPolicy(J{"commission_bps": 1})
		c.SetPolicy(J{"commission_bps": 1_500})
		c.WithIdempotencyKey("key-1").SetPolicy(J{"commission_bps": 1})
		createSale(c)
		c.HasBooks(saleBooks)
	})
	run("SecretRotation", func(t *testing.T, c *apitest.Client) {
		keyed := c.WithIdempotencyKey("key-1")
		first := keyed.Post("/gateway-secret/rotate", nil).Is(200)
		require.JSONEq(t, string(first.Body), string(keyed.Post("/gateway-secret/rotate", nil).Is(200).Body))
		c.HasBooks(Books{})
	})
	run("Rejection", func(t *testing.T, c *apitest.Client) {
		createOrder(c, "cod")
		remitCash(c.WithIdempotencyKey("key-1"), salePrice).IsRejected(409, "wrong_state")
		c.Post("/settlements/o1/cod-collection", nil).Is(200)
		remitCash(c.WithIdempotencyKey("key-1"), salePrice).IsRejected(409, "wrong_state")
		c.HasBooks(collectedCashBooks)
	})
	run("ConcurrentRetries", func(t *testing.T, c *apitest.Client) {
		createCollectedCash(c, "2027-01-07")
		responses := apitest.RunConcurrently(6, func(int) apitest.Response { return remitCash(c.WithIdempotencyKey("key-1"), salePrice) })
		require.Equal(t, map[int]int{200: 6}, apitest.CountStatuses(responses))
		c.HasBooks(remittedCashBooks)
	})
	run("CloseOfAnotherMonth", func(t *testing.T, c *apitest.Client) {
		keyed := c.WithIdempotencyKey("key-1")
		closePeriod(keyed, "2026-11")
		closePeriod(keyed, "2026-11")
		requireKeyConflict(keyed.Post("/periods/2026-12/close", nil))
		c.Get("/periods/2026-12").Has(J{"status": "open"})
		c.HasBooks(Books{})
	})
}

func TestRejectedCloseSurvivesWorkflowReset(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	server.SetClock(scenarioTime)
	c, temporal := server.Tenant(), server.Temporal()
	workflowID := fmt.Sprintf("period/%s/2027-01/close", c.TenantID)
	c.Post("/periods/2027-01/close", nil).IsRejected(409, "period_not_finished")

	server.SetClock("2027-02-02T10:00:00+07:00")
	resetWorkflow(t, temporal, workflowID)

	var rejection *problem.Problem
	require.NoError(t, temporal.GetWorkflow(t.Context(), workflowID, "").Get(t.Context(), &rejection))
	require.NotNil(t, rejection)
	c.Get("/periods/2027-01").Has(J{"status": "open"})
	closePeriod(c, "2027-01")
	c.HasBooks(Books{})
}
