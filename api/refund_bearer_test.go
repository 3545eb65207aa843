package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestRefundBearer(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	agentBorneBooks := sumBooks(saleBooks, halfRefundBooks, Books{"agent_payable": -42_500})
	platformBorneBooks := sumBooks(saleBooks, halfRefundBooks, Books{"refund_expense": 42_500})
	for name, example := range map[string]struct {
		fault, publishedFault, expectedBearer string
		borneBy                               any
		expected                              Books
	}{
		"GoodwillDefaultsToPlatform": {"goodwill", "goodwill", "platform", nil, platformBorneBooks},
		"CancelledDefaultsToAgent":   {"cancelled", "no_show", "agent", nil, agentBorneBooks},
		"ExplicitAgent":              {"goodwill", "goodwill", "agent", "agent", agentBorneBooks},
		"ExplicitPlatform":           {"damage", "damage", "platform", "platform", platformBorneBooks},
	} {
		run(name, func(t *testing.T, c *apitest.Client) {
			createSale(c)
			postRefund(c, "r1", 54_000, example.fault, J{"borne_by": example.borneBy}).Is(201).Has(J{"borne_by": example.expectedBearer})
			listEvents(c, "RefundSettled").Has(J{
				"items.0.payload.borne_by": example.expectedBearer, "items.0.payload.agent_debt_minor": 0,
				"items.0.payload.fault": example.publishedFault, "items.0.payload.cause": example.fault,
			})
			draftPayout(c).Has(J{"total_minor": example.expected["agent_payable"]})
			c.HasBooks(example.expected)
		})
	}
	run("FixedAtAcceptance", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		postRefund(c, "r1", salePrice, "damage", toSource).Is(201)
		c.SetPolicy(J{"agent_faults": []string{}})
		reportRefundResult(c, "r1", "succeeded").Is(200).Has(J{"borne_by": "agent"})
		c.HasBooks(Books{})
	})
	run("AgentPartBecomesDebtAfterPayout", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		draftPayout(c).pay()
		postRefund(c, "r1", 54_000, "damage").Is(201)
		listEvents(c, "RefundSettled").Has(J{"items.0.payload.agent_debt_minor": 42_500, "items.0.payload.after_payout": true})
		c.HasBooks(sumBooks(paidSaleBooks, halfRefundBooks, Books{"agent_debt": 42_500}))
	})
	run("BothBearersInTurn", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		postRefund(c, "r1", 54_000, "goodwill").Is(201)
		postRefund(c, "r2", 54_000, "damage").Is(201)
		c.HasBooks(sumBooks(walletCaptureBooks, Books{"refund_expense": 42_500, "agent_payable": 42_500}))
	})
}

// TestRefundTimingDoesNotChangePositions inserts a refund at every index of each payout lifecycle.
func TestRefundTimingDoesNotChangePositions(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	for fault, expected := range map[string]struct{ agentPosition, refundExpense int64 }{"damage": {42_500, 0}, "goodwill": {85_000, 42_500}} {
		for _, lifecycle := range [][]string{{"draft", "approve", "reject"}, {"draft", "approve", "mark-paid", "return"}} {
			for index := range len(lifecycle) + 1 {
				actions := slices.Insert(slices.Clone(lifecycle), index, "refund")
				run(fmt.Sprintf("%s/%s", fault, strings.Join(actions, ",")), func(t *testing.T, c *apitest.Client) {
					createSale(c)
					var payout payoutOrder
					for _, action := range actions {
						switch action {
						case "refund":
							postRefund(c, "r1", 54_000, fault).Is(201)
						case "draft":
							payout = draftPayout(c)
						case "return":
							returnTransfer(payout).Is(200)
						case "reject":
							payout.do(action, J{"reason": "wrong file"}).Is(200)
						default:
							payout.do(action, nil).Is(200)
						}
					}
					c.HasBooks(sumBooks(saleBooks, halfRefundBooks, Books{"agent_payable": expected.agentPosition - 85_000, "refund_expense": expected.refundExpense}))
					draftPayout(c).Has(J{"total_minor": expected.agentPosition})
				})
			}
		}
	}
}

func TestDebtRecovery(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	buildDebtBooks := func(amount int64) Books { return Books{"agent_debt": amount, "opening_equity": amount} }
	run("RejectionAfterFullRefund", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		payout := draftPayout(c)
		payout.do("approve", nil).Is(200)
		postRefund(c, "r1", salePrice, "cancelled").Is(201)
		payout.do("reject", J{"reason": "refunded"}).Is(200)
		nothingPayable(c)
		c.HasBooks(walletCaptureBooks)
	})
	run("RejectedDraftPostsNothing", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		owe(c, "a1", 90_000)
		nothingPayable(c)
		c.HasBooks(sumBooks(saleBooks, buildDebtBooks(90_000)))
	})
	for code, example := range map[string]struct {
		debt   int64
		status int
	}{"nothing_payable": {90_000, 422}, "total_changed": {5_000, 409}} {
		run("RejectedApprovalPostsNothing/"+code, func(t *testing.T, c *apitest.Client) {
			createSale(c)
			payout := draftPayout(c)
			owe(c, "a1", example.debt)
			payout.do("approve", J{"expected_total_minor": 85_000}).IsRejected(example.status, code)
			c.HasBooks(sumBooks(saleBooks, buildDebtBooks(example.debt)))
		})
	}
	run("WriteOffUsesUnfrozenEarningsFirst", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		draftPayout(c)
		owe(c, "a1", 100_000)
		writeOffDebt(c, 100_000).Is(409)
		c.HasBooks(sumBooks(saleBooks, buildDebtBooks(100_000)))
		writeOffDebt(c, 15_000).Is(201)
		c.HasBooks(sumBooks(saleBooks, Books{"agent_payable": -85_000, "opening_equity": 100_000, "bad_debt_expense": 15_000}))
	})
	run("WriteOffLeavesFrozenEarnings", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		draftPayout(c).do("approve", nil).Is(200)
		owe(c, "a1", 100_000)
		writeOffDebt(c, 100_000).Is(201)
		c.HasBooks(sumBooks(saleBooks, Books{"opening_equity": 100_000, "bad_debt_expense": 100_000}))
	})
}

func TestReturnedTransferKeepsItsOrders(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	run("RefundAndHold", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		c.Settle("o2", salePrice)
		payout := draftPayout(c)
		payout.pay()
		returnTransfer(payout).Is(200)
		c.Get("/earnings?source=returned_payout").Has(J{"items.#.order_id": []string{"o1", "o2"}})
		postRefund(c, "r1", salePrice, "no_show", toSource).Is(201)
		c.Get("/earnings?source=returned_payout&order_id=o1").Has(J{"items.0.holds": []string{"pending_refund"}})
		reportRefundResult(c, "r1", "succeeded").Is(200).Has(J{"agent_debt_minor": 0})
		c.HasBooks(saleBooks)
	})
	run("ReturnedTwice", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		for _, refundID := range []string{"r1", "r2"} {
			payout := draftPayout(c)
			payout.pay()
			returnTransfer(payout).Is(200)
			postRefund(c, refundID, 54_000, "damage").Is(201).Has(J{"agent_debt_minor": 0})
		}
		c.HasBooks(walletCaptureBooks)
	})
	run("RefundDatedBetweenPaymentAndReturn", func(t *testing.T, c *apitest.Client) {
		createSale(c, occurOn("2026-12-10"))
		returnTransfer(payOutOn(c, "2026-12-12"), occurOn("2026-12-20")).Is(200)
		postRefund(c, "r1", 54_000, "damage", occurOn("2026-12-15")).Is(201)
		draftPayout(c).Has(J{"total_minor": 42_500})
		c.HasBooks(sumBooks(saleBooks, halfRefundBooks, Books{"agent_payable": -42_500}))
	})
}

func TestStepRefunds(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	// createTwoSteps sells 1,080,000 in two steps that earn 250,000 each. It completes s1 and returns s2.
	createTwoSteps := func(c *apitest.Client) crewStep {
		steps := createPlan(c, 250_000, "s1", "s2")
		steps[0].start("a1").do("complete", nil).Is(200)
		c.Settle("o1", 1_080_000, noAgent)
		return steps[1].start("a2")
	}
	firstStep, secondStep := J{"order_step_id": "s1"}, J{"order_step_id": "s2"}
	oneStepBooks := Books{"cash_gateway": 1_080_000, "customer_wallet": 540_000, "vat_payable": 40_000, "revenue_commission": 250_000, "agent_payable": 250_000}
	run("BeforeStepCancellation", func(t *testing.T, c *apitest.Client) {
		steps := createPlan(c, 250_000, "s1", "s2")
		c.Settle("o1", 1_080_000, occurOn("2026-12-10", noAgent))
		steps[1].do("cancel", occurOn("2026-12-20")).Is(200)
		postRefund(c, "r1", 540_000, "cancelled", occurOn("2026-12-19", secondStep)).IsRejected(422, "before_cause")
		postRefund(c, "r1", 540_000, "cancelled", occurOn("2026-12-20", secondStep)).Is(201)
		c.HasBooks(Books{"cash_gateway": 1_080_000, "customer_wallet": 540_000, "vat_payable": 40_000, "revenue_commission": 250_000, "step_clearing": 250_000})
	})
	run("CancelledStep", func(t *testing.T, c *apitest.Client) {
		createTwoSteps(c).do("cancel", nil).Is(200)
		postRefund(c, "r1", 540_001, "cancelled", secondStep).IsRejected(409, "refund_exceeds_price")
		postRefund(c, "r1", 540_000, "cancelled", J{"order_step_id": "s3"}).IsInvalidField("order_step_id")
		postRefund(c, "r1", 540_000, "cancelled", secondStep).Is(201)
		postRefund(c, "r2", 1, "cancelled", secondStep).IsRejected(409, "refund_exceeds_price")
		c.HasBooks(oneStepBooks)
	})
	run("OpenStepIsCancelledByItsFullRefund", func(t *testing.T, c *apitest.Client) {
		createTwoSteps(c)
		postRefund(c, "r1", 540_000, "cancelled", secondStep, toSource).Is(201)
		postRefund(c, "r2", 1, "cancelled", secondStep).IsRejected(409, "refund_exceeds_price")
		reportRefundResult(c, "r1", "succeeded").Is(200)
		c.Get("/steps/s2").Has(J{"status": "cancelled"})
		c.HasBooks(sumBooks(oneStepBooks, Books{"cash_gateway": -540_000, "customer_wallet": -540_000}))
	})
	run("LaterRefundSpreadsOverRemainders", func(t *testing.T, c *apitest.Client) {
		openStep := createTwoSteps(c)
		postRefund(c, "r1", 270_000, "damage", firstStep).Is(201)
		openStep.do("complete", nil).Is(200)
		c.Get("/earnings").Has(J{"items.#.owed_minor": []int{125_000, 250_000}})
		postRefund(c, "r2", 405_000, "damage").Is(201)
		c.Get("/earnings").Has(J{"items.#.owed_minor": []int{62_500, 125_000}})
		postRefund(c, "r3", 405_000, "damage").Is(201)
		c.HasBooks(Books{"cash_gateway": 1_080_000, "customer_wallet": 1_080_000})
	})

	// The lead earns 34,000 of the 85,000, and two helpers earn 51,000.
	for name, example := range map[string]struct {
		fault, borneBy         string
		crewPart, platformPart int64
	}{
		"LeadFault": {"damage", "agent", 17_000, 25_500},
		"Cancelled": {"cancelled", "agent", 42_500, 0},
		"Duplicate": {"duplicate", "agent", 42_500, 0},
		"Goodwill":  {"goodwill", "platform", 0, 42_500},
	} {
		for _, isPaid := range []bool{false, true} {
			run(fmt.Sprintf("Crew/%s/IsPaid=%t", name, isPaid), func(t *testing.T, c *apitest.Client) {
				createPlan(c, 85_000, "s1")[0].completeWithThree()
				createSale(c, noAgent)
				expected := sumBooks(saleBooks, Books{"agent_payable": -example.crewPart})
				if isPaid {
					draftPayout(c).pay()
					expected = sumBooks(paidSaleBooks, Books{"agent_debt": example.crewPart})
				}
				postRefund(c, "r1", 54_000, example.fault, J{"borne_by": example.borneBy}).Is(201)
				require.Equal(t, min(example.crewPart, 17_000), c.Balance("agent_debt", "lead")+getUnpaidReduction(c, "lead"))
				c.HasBooks(sumBooks(expected, halfRefundBooks, Books{"refund_expense": example.platformPart}))
			})
		}
	}
}

// getUnpaidReduction returns what refunds took from the first earning of recipientID before payout.
func getUnpaidReduction(c *apitest.Client, recipientID string) int64 {
	return c.Get("/earnings?recipient_id=" + recipientID).Get("items.0.reversed_minor").Int()
}
