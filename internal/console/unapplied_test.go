package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// captureUnapplied reports a capture that can't settle order o1, and returns the prefix of its commands' paths.
func captureUnapplied(c *apitest.Client, gatewayRef string, amount int64) string {
	result := c.Post("/settlements/o1/gateway-results", J{"outcome": "succeeded", "gateway_ref": gatewayRef, "amount_minor": amount}).Is(200)
	return "/console/unapplied-payments/" + result.Get("unapplied_payments.@reverse.0.topup_id").Str
}

func TestUnappliedPaymentForms(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	const orderPath = "/console/orders/o1"

	t.Run("ReturnsSelectedCapture", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.Settle("o1", 108_000)
		captureUnapplied(c, "g2", 108_000)
		path := captureUnapplied(c, "g3", 108_000)
		v := signIn(t, c)
		assert.Subset(t, v.get(orderPath).says("Top-up journal entry").links(), []string{path + "/return", path + "/reverse"})

		form := v.get(path+"/return").confirm("amount_minor", "108001").is(409)
		form.confirm("amount_minor", "8000").leadsTo(orderPath)
		form.confirm("amount_minor", "8000").follow().hides(path+"/reverse").
			says("g2 Already paid ₫108,000 ₫0", "g3 Already paid ₫108,000 ₫8,000", "Returns an unapplied payment", "Return of unapplied payment", "Refund clearing")
		refundPath := "/console/refunds/" + form.form().Get("refund_id")
		v.get(refundPath+"/gateway-result").says("puts it back in the customer's wallet").confirm("outcome", "succeeded").follow().
			says("An unapplied payment, not the sale", "g3").hides("VAT reversed", "Borne by")

		form = v.get(path + "/return")
		assert.Contains(t, form.body, `name="amount_minor" value="100000"`)
		form.confirm("amount_minor", "100000", "gateway_refund_ref", "re-1").follow().says("g3 Already paid ₫108,000 ₫108,000").hides(path)
		v.get("/console/refunds/"+form.form().Get("refund_id")).says("Settled", "refund reference re-1")
		assert.EqualValues(t, 108_000, c.Balance("customer_wallet", "c1"))
		assert.EqualValues(t, 85_000, c.Balance("agent_payable", "a1"))
	})

	t.Run("OnlyAdminReverses", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.Settle("o1", 108_000)
		path := captureUnapplied(c, "g2", 10_800)
		operator := signIn(t, c.WithScopes(tenant.ScopeRead, tenant.ScopeWrite, tenant.ScopeOps))
		operator.post(path+"/reverse", operator.get(orderPath).says("Return to source").hides("/reverse").form("reason", "typo")).is(403)
		signIn(t, server.Tenant()).get(path + "/reverse").is(404)

		v := signIn(t, c)
		form := v.get(path + "/reverse").says("takes ₫10,800 out of the wallet of customer c1")
		form.confirm().is(422)
		form.confirm("reason", "<b>typo</b>").leadsTo(orderPath)
		form.confirm("reason", "<b>typo</b>").follow().says("Top-up reversal", "<b>typo</b>").hides("Unapplied payments", "<b>typo")
		v.get(path+"/reverse").says("isn't waiting for that", "Reversed because <b>typo</b>")
		assert.Zero(t, c.Balance("customer_wallet", "c1"))
	})

	t.Run("StaleReturnFormDoesNotRefundSale", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.Post("/settlements", apitest.BuildOrder("o1", "gateway", 108_000)).Is(201)
		path := captureUnapplied(c, "g1", 10_800)
		v := signIn(t, c)
		stale := v.get(path + "/return")
		v.get(path+"/reverse").confirm("reason", "typo").follow()
		c.Post("/settlements/o1/gateway-results", J{"outcome": "succeeded", "gateway_ref": "g1", "amount_minor": 108_000}).Has(J{"status": "settled"})

		stale.confirm("amount_minor", "10800").is(422)
		c.Get("/refunds").Has(J{"items.#": 0})
	})

	t.Run("CashHasNoReturn", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.Post("/settlements", apitest.BuildOrder("o1", "cod", 108_000)).Is(201)
		c.Post("/orders/o1/void", nil).Is(200)
		topupID := c.Post("/settlements/o1/cod-collection", nil).Is(200).Get("unapplied_payments.0.topup_id").Str
		v := signIn(t, c)
		v.get(orderPath).says("Cash Voided ₫108,000").hides("Return to source")
		v.get("/console/unapplied-payments/"+topupID+"/reverse").says("agent's debt for the cash").confirm("reason", "not collected").follow()
		assert.Zero(t, c.Balance("agent_debt", "a1"))
	})
}
