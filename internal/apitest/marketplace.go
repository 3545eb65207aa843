package apitest

import (
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
)

// The payout orders of the marketplace. Its other ids all start with "m-".
const (
	PaidPayout     = "0b6f4c1e-6d0a-4a53-9a55-000000000001"
	ApprovedPayout = "0b6f4c1e-6d0a-4a53-9a55-000000000002"
	DraftPayout    = "0b6f4c1e-6d0a-4a53-9a55-000000000003"

	// decade keeps a record waiting for as long as a fixture may be used.
	decade = "87600h"
)

// Request is one request of the marketplace.
type Request struct {
	Method, Path string
	Body         J
}

func newPost(path string, body J) Request { return Request{http.MethodPost, path, body} }

func newSale(id, method string, amount int64, fields J) Request {
	return newPost("/settlements", BuildOrder(id, method, amount, J{"customer_id": "m-customer", "agent_id": "m-agent"}, fields))
}

func newDraft(id, agent string) Request {
	return newPost("/payout-orders", J{"payout_order_id": id, "kind": "agency_commission", "currency": "VND", "recipient_ids": []string{agent}})
}

func newPurchase(id string, payment J) Request {
	return newPost("/warranties", J{"customer_warranty_id": id, "package_id": "m-package", "customer_id": "m-customer", "payment": payment})
}

func newClaim(id string) Request {
	return newPost("/warranty-claims", J{"warranty_claim_id": id, "customer_warranty_id": "m-warranty", "type": "repair"})
}

func newReward(id string) Request {
	return newPost("/earnings", J{"earning_id": id, "kind": "referral_reward", "recipient_id": "m-friend", "amount_minor": 7_000, "currency": "VND"})
}

// OpeningRequests makes a record of every kind, and leaves every saga in flight.
var OpeningRequests = []Request{
	{http.MethodPatch, "/policy", J{
		"payout_delay": "0s", "loyalty_bps": 100,
		"gateway_timeout": decade, "helper_invite_window": decade, "cod_remit_window": decade, "refund_window": decade,
	}},
	newPost("/topups", J{"topup_id": "m-topup", "owner_type": "customer", "owner_id": "m-customer", "amount_minor": 500_000, "currency": "VND"}),
	newPost("/gateway-transfers", J{"transfer_id": "m-transfer", "amount_minor": 400_000, "currency": "VND"}),
	newPost("/adjustments", J{"adjustment_id": "m-adjustment", "reason": "A fee, charged late", "currency": "VND", "lines": []J{
		{"account": "refund_expense", "debit_minor": 1_000}, {"account": "cash_gateway", "credit_minor": 1_000},
	}}),

	newSale("m-paid", "gateway", 100_000, J{"gateway_ref": "m-ref-1"}),
	newDraft(PaidPayout, "m-agent"),
	newPost("/payout-orders/"+PaidPayout+"/approve", nil),
	newPost("/payout-orders/"+PaidPayout+"/mark-paid", nil),
	newPost("/refunds", J{"refund_id": "m-refund", "order_id": "m-paid", "amount_minor": 50_000, "fault": "no_show", "destination": "wallet"}),
	newPost("/debt-repayments", J{"repayment_id": "m-repayment", "agent_id": "m-agent", "amount_minor": 1_000, "currency": "VND"}),
	newPost("/refunds", J{"refund_id": "m-reserved", "order_id": "m-paid", "amount_minor": 20_000, "fault": "goodwill", "destination": "source"}),

	newSale("m-second", "wallet", 60_000, J{"agent_id": "m-second-agent"}),
	newDraft(ApprovedPayout, "m-second-agent"),
	newPost("/payout-orders/"+ApprovedPayout+"/approve", nil),
	newPost("/settlement-batches", J{"items": []J{newSale("m-third", "wallet", 30_000, J{"agent_id": "m-third-agent"}).Body}}),
	newDraft(DraftPayout, "m-third-agent"),

	newSale("m-awaited", "gateway", 200_000, nil),
	newSale("m-cash", "cod", 80_000, nil),
	newPost("/settlements/m-cash/cod-collection", nil),
	newSale("m-failed", "wallet", 9_000_000, nil),

	newPost("/orders/m-crewed/steps", J{"amount_minor": 99_999, "currency": "VND", "steps": []J{
		{"order_step_id": "m-step", "weight_bps": 7_000, "commission_bps": 1_500},
		{"order_step_id": "m-spare-step", "weight_bps": 3_000, "commission_bps": 1_500},
	}}),
	newPost("/steps/m-step/assignments", J{"agent_id": "m-lead", "role": "lead"}),
	newPost("/steps/m-step/accept", J{"agent_id": "m-lead"}),
	newPost("/steps/m-step/assignments", J{"agent_id": "m-helper", "role": "helper", "split_bps": 3_000}),
	newPost("/steps/m-step/assignments", J{"agent_id": "m-unwilling", "role": "helper", "split_bps": 1_000}),

	newReward("m-earning"),
	newReward("m-spare-earning"),

	newPost("/warranty-packages", J{
		"package_id": "m-package", "name": "Home care", "price_minor": 1_200_000, "currency": "VND", "months": 60, "quotas": J{"maintenance": 2, "repair": 5},
	}),
	newPurchase("m-warranty", J{"order_id": "m-warranty-order", "method": "gateway", "gateway_ref": "m-ref-2", "occurred_at": "2025-01-01T00:00:00Z"}),
	newPurchase("m-spare-warranty", J{"order_id": "m-spare-warranty-order", "method": "gateway", "gateway_ref": "m-ref-3"}),
	newClaim("m-claim"),
	newClaim("m-weak-claim"),
	newClaim("m-spare-claim"),
	newPost("/recognition-runs", J{"period": "2025-02"}),
	newPost("/periods/2025-02/close", nil),

	newPost("/events", J{"event_id": "0b6f4c1e-6d0a-4a53-9a55-000000000004", "event_name": "ComplaintOpened", "payload": J{"complaint_id": "m-complaint", "order_id": "m-paid", "agent_id": "m-agent"}}),
	newPost("/reconciliations", J{"reconciliation_id": "m-reconciliation"}),
}

// ClosingRequests finishes all that Opening left in flight. Fixtures of earlier versions hold only the records of their own Opening.
var ClosingRequests = []Request{
	newPost("/refunds/m-reserved/gateway-results", J{"outcome": "succeeded"}),
	newPost("/payout-orders/"+ApprovedPayout+"/mark-paid", nil),
	newPost("/payout-orders/"+DraftPayout+"/approve", nil),
	newPost("/payout-orders/"+DraftPayout+"/reject", J{"reason": "The account is closed"}),

	newPost("/settlements/m-awaited/gateway-results", J{"gateway_ref": "m-ref-4", "outcome": "succeeded", "amount_minor": 200_000}),
	newPost("/settlements/m-cash/cod-remittance", J{"amount_minor": 80_000}),
	newPost("/settlements/m-failed/attempts", J{"attempt_id": "m-attempt", "method": "cod"}),
	newPost("/orders/m-failed/void", nil),

	newPost("/steps/m-step/accept", J{"agent_id": "m-helper"}),
	newPost("/steps/m-step/decline", J{"agent_id": "m-unwilling"}),
	newPost("/steps/m-step/split", J{"overridden_by": "m-lead", "splits": []J{{"agent_id": "m-lead", "split_bps": 6_000}, {"agent_id": "m-helper", "split_bps": 4_000}}}),
	newPost("/steps/m-step/complete", nil),
	newPost("/steps/m-spare-step/cancel", nil),
	newSale("m-crewed", "gateway", 99_999, J{"gateway_ref": "m-ref-5", "agent_id": nil}),

	newPost("/earnings/m-earning/confirm", nil),
	newPost("/earnings/m-spare-earning/cancel", nil),

	newPost("/warranty-claims/m-claim/approve", nil),
	newPost("/warranty-claims/m-claim/complete", J{"agent_id": "m-agent", "cost_minor": 15_000}),
	newPost("/warranty-claims/m-weak-claim/reject", nil),
	newPost("/warranty-claims/m-spare-claim/cancel", nil),
	newPost("/warranties/m-spare-warranty/cancel", J{"destination": "wallet"}),
	newPost("/recognition-runs", J{"period": "2025-03"}),
}

// SendAll makes the moves, each of which must succeed, and waits for the consumers.
func (c *Client) SendAll(moves ...Request) {
	c.t.Helper()
	for _, move := range moves {
		answer := c.SendRequest(move)
		require.Contains(c.t, []int{http.StatusOK, http.StatusCreated}, answer.Status, "%s: %s", answer.request, answer.Body)
	}
	c.AwaitConsumers()
}

// SendRequest sends one move.
func (c *Client) SendRequest(move Request) Response { return c.Do(move.Method, move.Path, move.Body) }

// CloseMarketplace plays Closing on books that have had Opening, however long ago, and checks how they end.
func (c *Client) CloseMarketplace() {
	c.t.Helper()
	for _, move := range OpeningRequests {
		if path := move.Path; path == "/settlements" || path == "/refunds" || path == "/topups" || strings.HasPrefix(path, "/warranties") {
			c.SendRequest(move).Is(http.StatusOK) // still known as a repeat
		}
	}
	c.SendAll(ClosingRequests...)
	for path, status := range map[string]string{
		"/settlements/m-awaited": "settled", "/settlements/m-cash": "settled", "/settlements/m-failed": "voided", "/refunds/m-reserved": "settled",
		"/payout-orders/" + ApprovedPayout: "paid", "/steps/m-step": "completed", "/warranty-claims/m-claim": "completed",
	} {
		c.Get(path).Has(J{"status": status})
	}
	const captured, paidOut = 500_000 + 100_000 + 2*1_200_000 + 200_000 + 99_999, 78_704 + 47_223
	require.EqualValues(c.t, captured-400_000-1_000-20_000, c.Balance("cash_gateway", ""))
	require.EqualValues(c.t, 400_000+1_000+80_000-paidOut, c.Balance("cash_bank", ""))
	c.Get("/dead-letters").Has(J{"items.#": 0})
	c.WaitUntil("/reconciliations/"+c.Post("/reconciliations", nil).Get("reconciliation_id").Str, J{"status": "clean"})
}
