package e2e_test

import (
	"net/http"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// completionTime dates the requests after the upgrade, so that no expected value depends on the clock.
const completionTime = "2026-12-20T09:00:00Z"

// balancesAfterUpgrade is the trial balance of openSagasFixture before any new request.
var balancesAfterUpgrade = apitest.Books{
	// The upgrade leaves these as format 1 posted them.
	"cash_gateway": 7_020_000, "cash_bank": 915_000, "agent_cod_receivable": 1_296_000,
	"customer_wallet": 216_000, "agent_payable": 2_460_000, "loyalty_liability": 1_080, "opening_equity": 1_000_000,
	"deferred_revenue": 1_900_000, "revenue_warranty": 500_000, "warranty_service_cost": 30_000, "marketing_expense": 1_080,

	// With the collected cash, there are 11 unrefunded sales by one agent, 4 by crews and 2 of warranties.
	"vat_payable":  11*8_000 + 4*80_000 + 2*96_000,
	"cod_clearing": 2 * 85_000,
	// Of the 5 open crew orders, 3 are sold and each has completed one step. crew-finished stays revenue and an expense.
	"revenue_commission":       11*15_000 + 3*500_000 + 1_000_000,
	"step_clearing":            3*500_000 - 5*250_000,
	"agent_commission_expense": 500_000,
}

// balancesAfterCompletion is the trial balance after upgradeScenarios. The clearing accounts are empty.
var balancesAfterCompletion = apitest.Books{
	// Two crew orders are captured; two pending refunds and the second capture are returned.
	"cash_gateway": 7_020_000 + 2*1_080_000 - 2*54_000 - 108_000,
	// Three remittances and three payouts.
	"cash_bank": 915_000 + 2*108_000 + 1_080_000 - 3*85_000,
	// The refunds of sale-after-refund, sale-loyalty, crew-finished and the two warranties.
	"customer_wallet": 108_000 + 54_000 + 1_080_000 + 1_080_000 + 918_000,
	// 7 unpaid sales less two halves for no_show, 5 crews, the helpers of crew-finished, and two claims.
	"agent_payable": 7*85_000 - 2*42_500 + 5*500_000 + 2*50_000 + 30_000 + 20_000,
	// Three of the 11 sales are half refunded. The warranties keep the VAT on what they earned.
	"vat_payable":        11*8_000 - 3*4_000 + 5*80_000 + 16_000 + 28_000,
	"revenue_commission": 11*15_000 - 3*7_500 + 5*500_000,
	"revenue_warranty":   200_000 + 350_000,
	// The platform bears refund-goodwill and the helpers' shares of crew-finished.
	"refund_expense":        42_500 + 2*50_000,
	"warranty_service_cost": 50_000, "loyalty_liability": 540, "marketing_expense": 540, "opening_equity": 1_000_000,
}

// expectedReconciliation holds right after the upgrade and after upgradeScenarios. refund-before-sale precedes
// its sale and makes its agent's payable negative, and wallet-before-topup makes its customer's wallet negative.
var expectedReconciliation = J{
	"status": "clean", "mismatch_count": 0, "format1_count": 3,
	"format1_findings.#.record":   []string{"journal_entry", "day_end_balance", "day_end_balance"},
	"format1_findings.0.order_id": "sale-after-refund",
	"format1_findings.1.subject":  "agent-sale-after-refund",
	"format1_findings.2.subject":  "customer-wallet-before-topup",
}

// upgradeScenario completes entities of openSagasFixture. The scenarios run in order.
type upgradeScenario struct {
	name string
	// openWorkflows were started by format 1, and must complete after requests.
	openWorkflows []saga.Ref
	requests      []apitest.Request
	// expected maps a GET path to values in its response.
	expected map[string]J
	// balances maps an account and its owner, as in "agent_payable/a1", to its balance.
	balances map[string]int64
}

var upgradeScenarios = []upgradeScenario{
	newCashScenario("cash-november"),
	newCashScenario("cash-december"),
	newCrewScenario("crew-settled"),
	newCrewScenario("crew-november-settled"),
	newCrewScenario("crew-unsettled", newCrewSettlement("crew-unsettled")),
	newCrewScenario("crew-november-unsettled", newCrewSettlement("crew-november-unsettled")),
	newCrewScenario("crew-cash", newRemittance("crew-cash", 1_080_000)),
	{
		name:     "crew-finished",
		requests: []apitest.Request{newRefund("crew-finished", 1_080_000, "no_show", "wallet")},
		expected: map[string]J{"/refunds/refund-crew-finished": {"status": "settled", "borne_by": "agent"}},
		balances: map[string]int64{
			"agent_payable/lead-crew-finished-1": 0, "agent_payable/helper-crew-finished-1": 50_000,
			"agent_payable/lead-crew-finished-2": 0, "agent_payable/helper-crew-finished-2": 50_000,
			"agent_commission_expense/": 0,
		},
	},
	{
		name:          "claim-open",
		openWorkflows: []saga.Ref{{Saga: "warranty-claim", ID: "claim-open"}},
		requests: []apitest.Request{
			newPost("/warranty-claims/claim-open/approve", J{}),
			newPost("/warranty-claims/claim-open/complete", J{"agent_id": "agent-claim-open", "cost_minor": 20_000, "occurred_at": completionTime}),
		},
		expected: map[string]J{"/warranty-claims/claim-open": {"status": "completed"}, "/warranty-claims/claim-completed": {"status": "completed"}},
	},
	{
		name:     "warranties",
		requests: []apitest.Request{newPost("/recognition-runs", J{"period": "2026-12"})},
		// warranty-september-15 catches up on 15 to 30 November, which format 1 left for December.
		expected: map[string]J{"/recognition-runs/2026-12": {"status": "completed", "warranties": 2, "months": 3}},
		balances: map[string]int64{
			"deferred_revenue/warranty-september-1":  1_200_000 - 4*100_000,
			"deferred_revenue/warranty-september-15": 1_200_000 - 3*100_000 - 100_000*17/31,
		},
	},
	// September and October are earned. The date is in the closed month, so November's revenue is reversed in December.
	newWarrantyCancellationScenario("warranty-september-1", "2026-11-01T09:00:00Z", 200_000, 1_080_000),
	// Three service months and the claims' 50,000 are earned. The 17 days from 15 December are reversed.
	newWarrantyCancellationScenario("warranty-september-15", completionTime, 350_000, 918_000),
	newPendingRefundScenario("goodwill", refund.BorneByPlatform, 85_000),
	newPendingRefundScenario("no-show", refund.BorneByAgent, 42_500),
	{
		name: "sale-captured-twice",
		requests: []apitest.Request{
			newRefund("sale-captured-twice", 108_000, "duplicate", "source"),
			newRefundSuccess("refund-sale-captured-twice"),
		},
		expected: map[string]J{
			"/refunds/refund-sale-captured-twice": {"status": "settled", "gateway_ref": "ref-second-capture"},
			"/settlements/sale-captured-twice":    {"refunded_minor": 0, "unapplied_payments.0.returned_minor": 108_000},
		},
		balances: map[string]int64{"customer_wallet/customer-sale-captured-twice": 0, "agent_payable/agent-sale-captured-twice": 85_000},
	},
	{
		name:     "sale-loyalty",
		requests: []apitest.Request{newRefund("sale-loyalty", 54_000, "no_show", "wallet")},
		expected: map[string]J{"/customers/customer-sale-loyalty/loyalty?currency=VND": {"balances.0.confirmed_minor": 540}},
	},
	{
		name:     "Format1FindingsHoldNoEarnings",
		requests: []apitest.Request{newDraft(dateErrorPayout, "agent-wallet-before-topup")},
		expected: map[string]J{
			"/payout-orders/" + dateErrorPayout: {"total_minor": 85_000},
			"/alerts?kind=format1_findings":     {"items.#": 1},
		},
	},
	{
		name:          "payouts",
		openWorkflows: []saga.Ref{{Saga: "payout-order", ID: apitest.ApprovedPayout}, {Saga: "payout-order", ID: apitest.DraftPayout}},
		requests: []apitest.Request{
			newPost("/payout-orders/"+apitest.ApprovedPayout+"/mark-paid", J{}),
			newPost("/payout-orders/"+apitest.DraftPayout+"/approve", J{}),
			newPost("/payout-orders/"+apitest.DraftPayout+"/mark-paid", J{}),
			newDraft(repeatedPayout, "agent-sale-returned"),
			newPost("/payout-orders/"+repeatedPayout+"/approve", J{}),
			newPost("/payout-orders/"+repeatedPayout+"/mark-paid", J{}),
		},
		expected: map[string]J{
			"/payout-orders/" + apitest.ApprovedPayout: {"status": "paid", "total_minor": 85_000},
			"/payout-orders/" + apitest.DraftPayout:    {"status": "paid", "total_minor": 85_000},
			"/payout-orders/" + repeatedPayout:         {"status": "paid", "total_minor": 85_000},
			// The earning of the returned transfer has its order, for refunds and holds.
			"/earnings?recipient_id=agent-sale-returned": {"items.#.order_id": []string{"sale-returned", "sale-returned"}},
		},
	},
}

const (
	// repeatedPayout pays the returned item of apitest.PaidPayout again.
	repeatedPayout = "0b6f4c1e-6d0a-4a53-9a55-000000000005"
	// dateErrorPayout drafts the earning of an order that has a date error.
	dateErrorPayout = "0b6f4c1e-6d0a-4a53-9a55-000000000006"
)

func newCashScenario(orderID string) upgradeScenario {
	return upgradeScenario{
		name:          orderID,
		openWorkflows: []saga.Ref{{Saga: "settlement", ID: ident.ID(orderID)}},
		requests:      []apitest.Request{newRemittance(orderID, 108_000)},
		expected:      map[string]J{"/settlements/" + orderID: {"status": "settled"}},
		balances:      map[string]int64{"agent_payable/agent-" + orderID: 85_000},
	}
}

// newCrewScenario completes the order's second step, and then sends payment.
func newCrewScenario(orderID string, payment ...apitest.Request) upgradeScenario {
	stepID := orderID + "-2"
	return upgradeScenario{
		name:          orderID,
		openWorkflows: []saga.Ref{{Saga: "step", ID: ident.ID(stepID)}},
		requests:      append([]apitest.Request{newPost("/steps/"+stepID+"/complete", J{"occurred_at": completionTime})}, payment...),
		expected: map[string]J{
			"/settlements/" + orderID: {"status": "settled"},
			"/steps/" + stepID:        {"status": "completed"},
		},
		balances: map[string]int64{"agent_payable/lead-" + stepID: 200_000, "agent_payable/helper-" + stepID: 50_000},
	}
}

// newPendingRefundScenario reports the gateway's success for refund-SUFFIX, which refunds half of sale-SUFFIX.
func newPendingRefundScenario(suffix string, bearer refund.Bearer, agentPayable int64) upgradeScenario {
	refundID := "refund-" + suffix
	return upgradeScenario{
		name:          refundID,
		openWorkflows: []saga.Ref{{Saga: "refund", ID: ident.ID(refundID)}},
		requests:      []apitest.Request{newRefundSuccess(refundID)},
		expected:      map[string]J{"/refunds/" + refundID: {"status": "settled", "borne_by": bearer}},
		balances:      map[string]int64{"agent_payable/agent-sale-" + suffix: agentPayable},
	}
}

func newWarrantyCancellationScenario(warrantyID, occurredAt string, recognized, refunded int64) upgradeScenario {
	path := "/warranties/" + warrantyID
	return upgradeScenario{
		name:     warrantyID,
		requests: []apitest.Request{newPost(path+"/cancel", J{"destination": "wallet", "occurred_at": occurredAt})},
		expected: map[string]J{path: {"status": "cancelled", "recognized_minor": recognized}},
		balances: map[string]int64{"customer_wallet/customer-" + warrantyID: refunded, "deferred_revenue/" + warrantyID: 0},
	}
}

func newDraft(payoutOrderID, recipientID string) apitest.Request {
	return newPost("/payout-orders", J{"payout_order_id": payoutOrderID, "kind": "agency_commission", "currency": "VND", "recipient_ids": []string{recipientID}})
}

func newPost(path string, body J) apitest.Request {
	return apitest.Request{Method: http.MethodPost, Path: path, Body: body}
}

func newRemittance(orderID string, amount int64) apitest.Request {
	return newPost("/settlements/"+orderID+"/cod-remittance", J{"amount_minor": amount, "occurred_at": completionTime})
}

func newCrewSettlement(orderID string) apitest.Request {
	return newPost("/settlements", apitest.BuildOrder(orderID, "gateway", 1_080_000, J{"gateway_ref": "ref-" + orderID, "agent_id": nil, "occurred_at": completionTime}))
}

func newRefund(orderID string, amount int64, fault tenant.Fault, destination refund.Destination) apitest.Request {
	return newPost("/refunds", J{
		"refund_id": "refund-" + orderID, "order_id": orderID, "amount_minor": amount, "fault": fault, "destination": destination, "occurred_at": completionTime,
	})
}

func newRefundSuccess(refundID string) apitest.Request {
	return newPost("/refunds/"+refundID+"/gateway-results", J{"outcome": "succeeded", "occurred_at": completionTime})
}
