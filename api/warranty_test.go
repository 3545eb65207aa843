package api_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func warrantyWith(body J, fields []J) J {
	for _, replaced := range fields {
		maps.Copy(body, replaced)
	}
	return body
}

// warrantyPackage is the body of "care": 1,200,000 for twelve months.
func warrantyPackage(fields ...J) J {
	return warrantyWith(J{
		"package_id": "care", "name": "Home care", "price_minor": 1_200_000, "currency": "VND", "months": 12,
		"quotas": J{"maintenance": 2, "repair": 1}, "maintenance_every_months": 3,
	}, fields)
}

// warrantyShop is a tenant that sells "care", on a server whose clock is set.
func warrantyShop(t *testing.T, now string, options ...apitest.Option) *apitest.Client {
	t.Helper()
	server := apitest.Start(t, options...)
	server.SetClock(now)
	c := server.Tenant()
	c.Post("/warranty-packages", warrantyPackage()).Is(201)
	return c
}

// warrantyPurchase buys "care" with a captured payment, in the order "o-" and the warranty's id.
func warrantyPurchase(id string, fields ...J) J {
	return warrantyWith(J{
		"customer_warranty_id": id, "package_id": "care", "customer_id": "c1",
		"payment": J{"order_id": "o-" + id, "method": "gateway", "gateway_ref": "ref-" + id},
	}, fields)
}

func warrantyClaim(id, claimType string) J {
	return J{"warranty_claim_id": id, "customer_warranty_id": "w1", "type": claimType}
}

func sweepWarranties(t *testing.T, c *apitest.Client, now string) int {
	t.Helper()
	c.Server.SetClock(now)
	swept, err := c.Server.Store.SweepWarranties(t.Context(), c.TenantID)
	require.NoError(t, err)
	return swept
}

func TestWarrantyIsSoldThroughASettlementThatDefersItsNet(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-31T10:00:00+07:00")
	c.SetPolicy(J{"loyalty_bps": 100})

	c.Post("/warranties", warrantyPurchase("w1")).Is(201).Has(J{
		"status": "active", "net_minor": 1_111_111, "deferred_minor": 1_111_111, "recognized_minor": 0, "ends_on": "2028-01-30",
		"schedule.#": 12, "schedule.0.amount_minor": 92_592, "schedule.10.amount_minor": 92_592, "schedule.11.amount_minor": 92_599,
		"schedule.0.starts_on": "2027-01-31", "schedule.0.ends_on": "2027-02-27",
		"schedule.1.starts_on": "2027-02-28", "schedule.2.starts_on": "2027-03-31", "schedule.3.starts_on": "2027-04-30",
	})
	c.Post("/warranties", warrantyPurchase("w1")).Is(200)
	c.Post("/warranties", warrantyPurchase("w1", J{"customer_id": "c2"})).IsRejected(409, "id_conflict")

	c.HasBooks(Books{"cash_gateway": 1_200_000, "vat_payable": 88_889, "deferred_revenue": 1_111_111})
	assert.EqualValues(t, 1_111_111, c.Balance("deferred_revenue", "w1"))
	c.Get("/settlements/o-w1").Has(J{"status": "settled", "customer_warranty_id": "w1", "agent_id": nil, "commission_minor": 0, "agent_net_minor": 0})
	c.HasEvents("o-w1", "SettlementCreated", "PaymentConfirmed", "SettlementSettled").Has(J{"items.2.payload.agent_id": nil})
	c.Get("/settlements/o-w1").Has(J{"loyalty_bps": nil})
	c.HasEvents("w1", "WarrantyPackagePurchased")
	c.Get("/earnings").Has(J{"items.#": 0})
	c.Get("/warranties?customer_id=c1&status=active").Has(J{"items.#": 1, "items.0.schedule.#": 12})
	c.Server.Tenant().Get("/warranties/w1").Is(404)
}

func TestWarrantyFollowsItsOrderUntilThatSettles(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-10T10:00:00+07:00")
	buy := func(id, method string) apitest.Response {
		return c.Post("/warranties", warrantyPurchase(id, J{"payment": J{"order_id": "o-" + id, "method": method}})).Is(201)
	}

	buy("w1", "wallet").Has(J{"status": "failed", "deferred_minor": 0, "starts_on": nil, "schedule.#": 0})
	c.Post("/warranty-claims", warrantyClaim("k1", "repair")).IsRejected(409, "wrong_state")
	c.Post("/settlements/o-w1/attempts", J{"attempt_id": "t2", "method": "cod"}).IsInvalidField("method")
	c.Post("/settlements/o-w1/attempts", J{"attempt_id": "t2", "method": "partner_wallet", "partner_id": "p1"}).IsInvalidField("method")
	c.Post("/settlements/o-w1/attempts", J{"attempt_id": "t2", "method": "gateway"}).Is(200)
	c.Get("/warranties/w1").Has(J{"status": "pending_payment"})
	c.Post("/settlements/o-w1/gateway-results", J{"gateway_ref": "r1", "outcome": "failed"}).Is(200)
	c.Get("/warranties/w1").Has(J{"status": "failed"})

	c.Server.AdvanceClock(48 * time.Hour)
	c.TopUp("customer", "c1", 1_200_000)
	c.Post("/settlements/o-w1/attempts", J{"attempt_id": "t3", "method": "wallet"}).Has(J{"status": "settled"})
	c.Get("/warranties/w1").Has(J{"status": "active", "starts_on": "2027-01-12"})
	c.Post("/settlements/o-w1/gateway-results", J{"gateway_ref": "r2", "outcome": "succeeded", "amount_minor": 1_200_000}).Has(J{"unapplied_payments.#": 1})
	c.HasEvents("w1", "WarrantyPackagePurchased")

	buy("w2", "gateway").Has(J{"status": "pending_payment"})
	c.Post("/settlements/o-w2/gateway-results", J{"gateway_ref": "r3", "outcome": "succeeded", "amount_minor": 1_200_000}).Is(200)
	c.Get("/warranties/w2").Has(J{"status": "active"})

	buy("w3", "gateway")
	c.Post("/orders/o-w3/void", nil).Is(200)
	c.Get("/warranties/w3").Has(J{"status": "voided"})

	c.Server.SetClock(time.Now().Format(time.RFC3339)) // Temporal's timers keep real time
	c.SetPolicy(J{"gateway_timeout": "1s"})
	buy("w4", "gateway")
	c.WaitUntil("/warranties/w4", J{"status": "failed"})

	c.HasBooks(Books{"cash_gateway": 3_600_000, "customer_wallet": 1_200_000, "vat_payable": 2 * 88_889, "deferred_revenue": 2 * 1_111_111})
}

func TestWarrantyRefusalsNameTheirField(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-10T10:00:00+07:00")
	c.Settle("plain", 1_000)
	c.Post("/orders/planned/steps", J{"amount_minor": 1_000, "currency": "VND", "steps": []J{{"order_step_id": "s1", "weight_bps": 10_000, "commission_bps": 1}}}).Is(201)
	pay := func(payment J) apitest.Response {
		return c.Post("/warranties", warrantyPurchase("w1", J{"payment": payment}))
	}

	c.Post("/warranty-packages", warrantyPackage(J{"months": 0})).IsInvalidField("months")
	c.Post("/warranty-packages", warrantyPackage(J{"months": 61})).IsInvalidField("months")
	c.Post("/warranty-packages", warrantyPackage(J{"quotas": J{"repair": -1}})).IsInvalidField("quotas.repair")
	c.Post("/warranties", warrantyPurchase("w1", J{"starts_on": "2027-02-30"})).IsInvalidField("starts_on")
	c.Post("/warranties", warrantyPurchase("w1", J{"package_id": "none"})).Is(404).Has(J{"field": "package_id"})
	pay(J{"order_id": "o1", "method": "cod"}).IsInvalidField("payment.method")
	pay(J{"order_id": "o1", "method": "wallet", "gateway_ref": "r"}).IsInvalidField("payment.gateway_ref")
	pay(J{"order_id": "o1", "method": "gateway", "gateway_fee_minor": 1_200_001}).IsInvalidField("payment.gateway_fee_minor")
	pay(J{"order_id": "o1", "method": "gateway", "gateway_ref": "ref-plain"}).IsRejected(409, "gateway_ref_used")
	pay(J{"order_id": "plain", "method": "wallet"}).IsRejected(409, "id_conflict").Has(J{"field": "payment.order_id"})
	pay(J{"order_id": "planned", "method": "wallet"}).IsRejected(409, "id_conflict")
	c.Get("/warranties").Has(J{"items.#": 0})

	assert.Equal(t, map[int]int{201: 1, 409: 7}, apitest.CountStatuses(apitest.RunConcurrently(8, func(i int) apitest.Response {
		return c.Post("/warranties", warrantyPurchase(fmt.Sprint("w", i), J{"payment": J{"order_id": "shared", "method": "wallet"}}))
	})))
	c.Post("/settlements", order("shared", "wallet", 1_200_000)).IsRejected(409, "id_conflict")
}

func TestWarrantyClaimsDrawOnQuotasAndPayTheAgent(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-10T10:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1")).Is(201)
	done := J{"agent_id": "a1", "cost_minor": 150_000}

	c.Post("/warranty-claims", warrantyClaim("k1", "repair")).Is(201).Has(J{"status": "pending_approval", "order_id": nil})
	c.Post("/warranty-claims", warrantyClaim("k2", "repair")).IsRejected(409, "quota_exhausted")
	c.Post("/warranty-claims/k1/complete", done).IsRejected(409, "wrong_state")
	c.WithScopes(tenant.ScopeWrite).Post("/warranty-claims/k1/approve", nil).Is(403)
	for range 2 {
		c.Post("/warranty-claims/k1/reject", J{"reason": "Not covered"}).Is(200).Has(J{"status": "rejected"})
	}
	c.Post("/warranty-claims/k1/approve", nil).IsRejected(409, "wrong_state")
	c.Get("/warranties/w1").Has(J{"quotas_left.repair": 1, "open_claims": 0})

	c.Post("/warranty-claims", warrantyClaim("k2", "repair")).Is(201)
	freeOrder := c.Post("/warranty-claims/k2/approve", J{"agent_id": "a1"}).Is(200).Has(J{"status": "approved"}).Get("order_id").String()
	c.Get("/settlements/" + freeOrder).Is(404)
	c.Get("/orders/" + freeOrder).Is(200).Has(J{"warranty_claim.warranty_claim_id": "k2", "settlement": nil})
	for range 2 {
		c.Post("/warranty-claims/k2/complete", done).Is(200).Has(J{"status": "completed"})
	}
	c.Post("/warranty-claims/k2/complete", J{"agent_id": "a1", "cost_minor": 1}).IsRejected(409, "wrong_state")
	c.Post("/warranty-claims/k2/cancel", nil).IsRejected(409, "wrong_state")

	c.HasEvents("k2", "WarrantyClaimOpened", "WarrantyClaimApproved").Has(J{"items.0.payload.needs_approval": true, "items.1.payload.order_id": freeOrder})
	c.Get("/earnings?order_id=" + freeOrder).Has(J{"items.#": 1, "items.0.source": "warranty_job", "items.0.status": "money_received", "items.0.amount_minor": 150_000})
	c.HasBooks(Books{"cash_gateway": 1_200_000, "vat_payable": 88_889, "deferred_revenue": 1_111_111, "warranty_service_cost": 150_000, "agent_payable": 150_000})

	through := []*apitest.Client{c, c.Via(c.Server.Replica())}
	assert.Equal(t, map[int]int{201: 2, 409: 8}, apitest.CountStatuses(apitest.RunConcurrently(10, func(i int) apitest.Response {
		return through[i%2].Post("/warranty-claims", warrantyClaim(fmt.Sprint("m", i), "maintenance"))
	})))
	approved := c.Get("/warranty-claims?status=approved").Has(J{"items.#": 2}).Get("items.0.warranty_claim_id").String()
	c.Post("/warranty-claims/"+approved+"/cancel", nil).Has(J{"status": "cancelled"})
	c.Get("/warranties/w1").Has(J{"quotas_left": J{"maintenance": 1, "repair": 0}, "open_claims": 1, "claims_cost_minor": 150_000})
}

func TestWarrantyTakesClaimsOnlyOnTheDaysThatItCovers(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-31T23:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1", J{"starts_on": "2027-02-01"})).Is(201)

	c.Post("/warranty-claims", warrantyClaim("k1", "maintenance")).IsRejected(409, "warranty_not_started")
	c.Server.SetClock("2028-01-31T23:00:00+07:00")
	c.Post("/warranty-claims", warrantyClaim("k1", "maintenance")).Is(201)
	c.Server.SetClock("2028-02-01T00:00:00+07:00")
	c.Post("/warranty-claims", warrantyClaim("k2", "maintenance")).IsRejected(409, "wrong_state")

	sweepWarranties(t, c, "2028-02-01T04:30:00+07:00")
	c.Post("/warranty-claims/k1/complete", J{"agent_id": "a1", "cost_minor": 1_000}).Is(200)
}

func TestWarrantySweepAnnouncesMaintenanceOnceAndRecognisesTheRestOnExpiry(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-15T10:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1")).Has(J{"maintenance_due_on": "2027-04-15"})

	assert.Zero(t, sweepWarranties(t, c, "2027-04-14T23:00:00+07:00"))
	assert.Equal(t, 1, sweepWarranties(t, c, "2027-04-15T04:30:00+07:00"))
	assert.Zero(t, sweepWarranties(t, c, "2027-04-16T04:30:00+07:00"))
	assert.Equal(t, 1, sweepWarranties(t, c, "2028-01-14T23:00:00+07:00"))
	c.HasEvents("w1", "WarrantyPackagePurchased", "MaintenanceScheduled", "MaintenanceScheduled").
		Has(J{"items.1.payload.due_on": "2027-04-15", "items.2.payload.due_on": "2027-10-15"})

	assert.Equal(t, 1, sweepWarranties(t, c, "2028-01-15T04:30:00+07:00"))
	assert.Zero(t, sweepWarranties(t, c, "2028-01-16T04:30:00+07:00"))
	c.Get("/warranties/w1").Has(J{"status": "expired", "recognized_minor": 1_111_111, "deferred_minor": 0})
	c.Get("/events?ordering_key=w1").Has(J{"items.#": 17, "items.16.event_name": "WarrantyPackageExpired"}) // 13 calendar months are recognised
	c.HasBooks(Books{"cash_gateway": 1_200_000, "vat_payable": 88_889, "revenue_warranty": 1_111_111})
}

func TestWarrantyEventsReachTheCustomerTheAgentAndOps(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-15T10:00:00+07:00")
	c.SetPolicy(J{"loyalty_bps": 100})
	c.Post("/warranties", warrantyPurchase("w1")).Is(201)
	c.Post("/warranty-claims", warrantyClaim("k1", "repair")).Is(201)
	c.Post("/warranty-claims/k1/approve", J{"agent_id": "a1"}).Is(200)
	c.Post("/warranty-claims/k1/complete", J{"agent_id": "a1", "cost_minor": 150_000}).Is(200)
	sweepWarranties(t, c, "2027-04-15T04:30:00+07:00")
	c.Post("/warranties", warrantyPurchase("w2", J{"customer_id": "c2"})).Is(201)
	c.Post("/warranties/w2/cancel", J{"destination": "wallet"}).Has(J{"refund_minor": 1_200_000})
	sweepWarranties(t, c, "2028-01-15T04:30:00+07:00")
	c.AwaitConsumers()

	told := map[string][]string{}
	for _, notice := range c.Get("/notifications").Is(200).Get("items").Array() {
		recipient := notice.Get("recipient_id").String()
		told[recipient] = append(told[recipient], notice.Get("kind").String())
	}
	assert.Subset(t, told["c1"], []string{"warranty_purchased", "claim_opened", "claim_approved", "maintenance_due", "warranty_expired"})
	assert.Equal(t, []string{"claim_approved"}, told["a1"])
	assert.Equal(t, []string{"claim_needs_approval"}, told["ops"])
	c.Get("/credit-notes").Has(J{"items.#": 1, "items.0.amount_minor": 1_200_000, "items.0.vat_minor": 88_889})
	var rewards int
	require.NoError(t, testenv.Connect(t, c.Server.Config.DatabaseURL).QueryRow(t.Context(), "SELECT count(*) FROM loyalty_rewards WHERE amount_minor > 0").Scan(&rewards))
	assert.Zero(t, rewards)
}
