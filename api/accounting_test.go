package api_test

import (
	"maps"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

const (
	scenarioTime  = "2027-01-08T10:00:00+07:00"
	salePrice     = 108_000
	warrantyPrice = 1_296_000
)

// The balances that the fixtures below leave, at 8% VAT and 15% commission.
var (
	saleBooks          = Books{"cash_gateway": salePrice, "vat_payable": 8_000, "revenue_commission": 15_000, "agent_payable": 85_000}
	collectedCashBooks = Books{"agent_cod_receivable": salePrice, "vat_payable": 8_000, "revenue_commission": 15_000, "cod_clearing": 85_000}
	remittedCashBooks  = Books{"cash_bank": salePrice, "vat_payable": 8_000, "revenue_commission": 15_000, "agent_payable": 85_000}
	warrantyBooks      = Books{"cash_gateway": warrantyPrice, "vat_payable": 96_000, "deferred_revenue": 1_200_000}
	// walletCaptureBooks is a top-up or an unapplied payment of salePrice.
	walletCaptureBooks = Books{"cash_gateway": salePrice, "customer_wallet": salePrice}
	// paidSaleBooks is saleBooks after the agent's payout.
	paidSaleBooks = sumBooks(saleBooks, Books{"agent_payable": -85_000, "cash_bank": -85_000})
	// halfRefundBooks is a refund of 54,000 to the wallet, without the agent's part of 42,500.
	halfRefundBooks = Books{"customer_wallet": 54_000, "vat_payable": -4_000, "revenue_commission": -7_500}
)

// scenarioFunc is a subtest with a tenant of its own.
type scenarioFunc func(t *testing.T, c *apitest.Client)

// startScenarios starts a server at scenarioTime, and returns a function that runs parallel subtests on it.
// Their tenants have no payout delay.
func startScenarios(t *testing.T, options ...apitest.Option) (run func(name string, scenario scenarioFunc)) {
	t.Helper()
	server := apitest.Start(t, options...)
	server.SetClock(scenarioTime)
	return func(name string, scenario scenarioFunc) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := server.Tenant().For(t)
			c.SetPolicy(J{"payout_delay": "0s"})
			scenario(t, c)
		})
	}
}

// sumBooks adds balances account by account, and omits those that total zero.
func sumBooks(parts ...Books) Books {
	total := Books{}
	for _, part := range parts {
		for account, balance := range part {
			total[account] += balance
		}
	}
	maps.DeleteFunc(total, func(_ string, balance int64) bool { return balance == 0 })
	return total
}

// mergeFields returns a copy of base with fields replaced.
func mergeFields(base J, fields ...J) J { return warrantyWith(J{}, append([]J{base}, fields...)) }

// formatNoon returns noon of day in the tenant's time zone.
func formatNoon(day string) string { return day + "T12:00:00+07:00" }

// occurOn returns fields with an occurred_at of noon on day.
func occurOn(day string, fields ...J) J {
	return mergeFields(J{"occurred_at": formatNoon(day)}, fields...)
}

// buildSale returns the settlement request of order o1, captured as ref-o1.
func buildSale(fields ...J) J {
	return mergeFields(apitest.BuildOrder("o1", "gateway", salePrice, J{"gateway_ref": "ref-o1"}), fields...)
}

func createSale(c *apitest.Client, fields ...J) apitest.Response {
	return c.Settle("o1", salePrice, fields...)
}

// createOrder creates order o1 without a capture.
func createOrder(c *apitest.Client, method string, fields ...J) apitest.Response {
	return c.Post("/settlements", apitest.BuildOrder("o1", method, salePrice, fields...)).Is(201)
}

// createCollectedCash creates order o1 in cash and collects it on day.
func createCollectedCash(c *apitest.Client, day string, fields ...J) {
	createOrder(c, "cod", occurOn(day, fields...))
	c.Post("/settlements/o1/cod-collection", occurOn(day)).Is(200)
}

func remitCash(c *apitest.Client, amount int64, fields ...J) apitest.Response {
	return c.Post("/settlements/o1/cod-remittance", mergeFields(J{"amount_minor": amount}, fields...))
}

func buildCapture(gatewayRef string, fields ...J) J {
	return mergeFields(J{"gateway_ref": gatewayRef, "outcome": "succeeded", "amount_minor": salePrice}, fields...)
}

func reportCapture(c *apitest.Client, gatewayRef string, fields ...J) apitest.Response {
	return c.Post("/settlements/o1/gateway-results", buildCapture(gatewayRef, fields...))
}

// buildTopup returns top-up t1 of salePrice for customer c1.
func buildTopup(fields ...J) J {
	return mergeFields(J{"topup_id": "t1", "owner_type": "customer", "owner_id": "c1", "amount_minor": salePrice, "currency": "VND"}, fields...)
}

// postRefund refunds order o1, by default to the wallet.
func postRefund(c *apitest.Client, refundID string, amount int64, fault string, fields ...J) apitest.Response {
	return c.Post("/refunds", refundOf(refundID, amount, mergeFields(J{"fault": fault}, fields...)))
}

func reportRefundResult(c *apitest.Client, refundID, outcome string, fields ...J) apitest.Response {
	return c.Post("/refunds/"+refundID+"/gateway-results", mergeFields(J{"outcome": outcome}, fields...))
}

// publishSettlement posts an OrderCompleted event that carries settlement, and waits for the consumers.
func publishSettlement(c *apitest.Client, settlement J, payloadFields ...J) {
	c.Publish("OrderCompleted", mergeFields(J{"order_id": settlement["order_id"], "settlement": settlement}, payloadFields...))
	c.AwaitConsumers()
}

// createWarrantyPackage offers "care" at warrantyPrice, which earns 100,000 in each of 12 service months.
func createWarrantyPackage(c *apitest.Client) {
	c.Post("/warranty-packages", warrantyPackage(J{"price_minor": warrantyPrice})).Is(201)
}

// buildWarrantyPurchase returns the purchase of warranty w1 in order o-w1, with paymentFields in its payment.
func buildWarrantyPurchase(paymentFields ...J) J {
	return warrantyPurchase("w1", J{"payment": mergeFields(J{"order_id": "o-w1", "method": "gateway", "gateway_ref": "ref-w1"}, paymentFields...)})
}

// createWarranty sells warranty w1 on day.
func createWarranty(c *apitest.Client, day string, fields ...J) {
	createWarrantyPackage(c)
	c.Post("/warranties", mergeFields(buildWarrantyPurchase(occurOn(day)), fields...)).Is(201)
}

// createClaim sells warranty w1 on 2 December and opens claim k1 on it.
func createClaim(c *apitest.Client, claimType string) apitest.Response {
	createWarranty(c, "2026-12-02")
	return c.Post("/warranty-claims", warrantyClaim("k1", claimType)).Is(201)
}

func completeClaim(c *apitest.Client, agentID string, cost int64, fields ...J) apitest.Response {
	return c.Post("/warranty-claims/k1/complete", mergeFields(J{"agent_id": agentID, "cost_minor": cost}, fields...))
}

// createPlan divides order o1 into equally weighted steps, each of which earns its crew commission.
func createPlan(c *apitest.Client, commission int, stepIDs ...string) (steps []crewStep) {
	var terms []J
	for _, stepID := range stepIDs {
		terms, steps = append(terms, stepTerms(stepID, 10_000/len(stepIDs), 10_000)), append(steps, crewStep{c, stepID})
	}
	c.Post("/orders/o1/steps", J{"amount_minor": commission * len(stepIDs), "currency": "VND", "steps": terms}).Is(201)
	return steps
}

// payOutOn drafts and approves everything payable, and marks it paid on day.
func payOutOn(c *apitest.Client, day string) payoutOrder {
	payout := draftPayout(c)
	payout.do("approve", nil).Is(200)
	payout.do("mark-paid", occurOn(day)).Is(200)
	return payout
}

func returnTransfer(payout payoutOrder, fields ...J) apitest.Response {
	return payout.do(payout.returnOf(0), mergeFields(J{"reason": "account closed"}, fields...))
}

// postAdjustment posts a two-line adjustment. Each line is an account, with its owner_id if it has one.
func postAdjustment(c *apitest.Client, debit, credit J, amount int64, fields ...J) apitest.Response {
	return c.Post("/adjustments", mergeFields(J{"adjustment_id": uuid.NewString(), "reason": "correction", "currency": "VND", "lines": []J{
		mergeFields(debit, J{"debit_minor": amount}), mergeFields(credit, J{"credit_minor": amount}),
	}}, fields...))
}

func writeOffDebt(c *apitest.Client, amount int64, fields ...J) apitest.Response {
	return postAdjustment(c, J{"account": "bad_debt_expense"}, J{"account": "agent_debt", "owner_id": "a1"}, amount, fields...)
}

func closePeriod(c *apitest.Client, month string) { c.Post("/periods/"+month+"/close", nil).Is(200) }

// requireBooksOn requires the balances at the end of day.
func requireBooksOn(t *testing.T, c *apitest.Client, day string, expected Books) {
	t.Helper()
	actual := Books{}
	for _, account := range c.Get("/reports/trial-balance?currency=VND&to=" + day).Is(200).Get("accounts").Array() {
		actual[account.Get("account").Str] = account.Get("balance_minor").Int()
	}
	require.Equal(t, expected, sumBooks(actual), "balances at the end of %s", day)
}

// requireAlerts requires the statuses of the alerts of one kind for subject, oldest first.
func requireAlerts(t *testing.T, c *apitest.Client, kind, subject string, statuses ...string) apitest.Response {
	t.Helper()
	return c.Get("/alerts?kind=" + kind + "&subject=" + subject).Has(J{"items.#.status": append([]string{}, statuses...)})
}

// listEvents returns the tenant's events with one name.
func listEvents(c *apitest.Client, name string) apitest.Response {
	return c.Get("/events?event_name=" + name).Is(200)
}
