package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// raiseUnbookedCapture reports a capture for an unknown order, and returns the path of the alert's page.
func raiseUnbookedCapture(c *apitest.Client, gatewayRef string) string {
	c.Post("/settlements/unknown/gateway-results", J{"outcome": "succeeded", "gateway_ref": gatewayRef, "amount_minor": 1_000}).Is(404)
	return "/console/alerts/" + c.Get("/alerts?subject="+gatewayRef).Get("items.0.alert_id").Str
}

func TestAlertPages(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)

	t.Run("OnlyAdminResolves", func(t *testing.T) {
		c := server.Tenant().For(t)
		path := raiseUnbookedCapture(c, "g1")
		operator := signIn(t, c.WithScopes(tenant.ScopeRead, tenant.ScopeWrite, tenant.ScopeOps))
		home := operator.get("/console").says("Unbooked capture Open").hides("/resolve")
		assert.Contains(t, home.links(), path)
		operator.get(path).says("Find this reference at the gateway", "reference g1").hides("/resolve", "Look into it")
		operator.post(path+"/resolve", home.form()).is(403)

		admin := signIn(t, c)
		assert.Contains(t, admin.get("/console").links(), path+"/resolve")
		admin.get(path + "/resolve").says("books no money").confirm().leadsTo(path).follow().says("An admin resolved this alert")
		admin.get("/console").says("No open alerts").hides("Unbooked capture")
		admin.get("/console/alerts").says("Unbooked capture Resolved").hides("/resolve")
	})

	t.Run("BookedCaptureLeavesOverview", func(t *testing.T) {
		c := server.Tenant().For(t)
		path := raiseUnbookedCapture(c, "ref-o1")
		c.Settle("o1", 1_000)
		v := signIn(t, c)
		v.get("/console").says("No open alerts")
		v.get(path).says("Resolved", "has since been booked")
	})

	t.Run("LinksToSubject", func(t *testing.T) {
		c := server.Tenant().For(t)
		c.Settle("o1", 1_000)
		c.Post("/settlements/o1/gateway-results", J{"outcome": "failed", "gateway_ref": "ref-o1"}).Is(200)
		c.Post("/gateway-transfers", J{"transfer_id": "t1", "amount_minor": 5_000, "currency": "VND"}).Is(201)
		v := signIn(t, c)
		list := v.get("/console/alerts").says("Payment contradicted Open", "Gateway overdrawn Open")
		assert.Subset(t, list.links(), []string{"/console/orders/o1", "/console/reports/statement?account=cash_gateway"})
		v.get("/console/orders/o1").says("Payment contradicted Open Resolve")
	})
}

func TestReconciliationPage(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.Post("/reconciliations", J{"reconciliation_id": "year-end"}).Has(J{"status": "clean"})
	v := signIn(t, c)
	const path = "/console/reconciliations/year-end"
	v.get("/console/search?q=year-end").leadsTo(path).follow().says("Clean", "Mismatches 0").hides("Format 1")
	signIn(t, server.Tenant()).get(path).is(404)
	signIn(t, c.WithScopes(tenant.ScopeWrite)).get(path).is(403)

	// The API can't post a date error, so the findings are stored directly.
	_, err := testenv.Connect(t, server.Config.DatabaseURL).Exec(t.Context(), `
		UPDATE reconciliations SET status = 'mismatched', mismatch_count = 1, format1_count = 1001,
			mismatches = '[{"record": "day_end_balance", "subject": "a1", "detail": "has a negative agent_debt", "recipient_ids": ["a1"]}]',
			format1_findings = '[{"record": "journal_entry", "subject": "e1", "detail": "is <b>before</b> its cause", "order_id": "o1"}]';
		INSERT INTO alerts SELECT tenant_id, gen_random_uuid(), 'format1_findings', reconciliation_id, 'date errors', now() FROM reconciliations`)
	require.NoError(t, err)

	assert.Contains(t, v.get("/console/alerts").says("Format 1 findings Open").links(), path)
	findings := v.get(path).hides("<b>before").says("Mismatched", "Day-end balance a1 has a negative agent_debt",
		"Format 1 findings 1001", "Journal entry e1 is <b>before</b> its cause", "They hold no earnings", "These are the first 1.")
	assert.Subset(t, findings.links(), []string{"/console/recipients/a1", "/console/orders/o1"})
}
