package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/books"
)

func reverseClaim(c *apitest.Client, fields ...J) apitest.Response {
	return c.Post("/warranty-claims/k1/reverse", mergeFields(J{"reason": "mistyped"}, fields...))
}

func TestClaimReversal(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	for stage, example := range map[string]struct {
		advancePayout func(c *apitest.Client)
		// expected is what remains of the reversed completion.
		expected Books
	}{
		"Unpaid":  {func(*apitest.Client) {}, Books{}},
		"Drafted": {func(c *apitest.Client) { draftPayout(c) }, Books{}},
		"Approved": {
			func(c *apitest.Client) { draftPayout(c).do("approve", nil).Is(200) }, Books{"agent_payable": 500_000, "agent_debt": 500_000},
		},
		"Paid":     {func(c *apitest.Client) { draftPayout(c).pay() }, Books{"cash_bank": -500_000, "agent_debt": 500_000}},
		"Returned": {func(c *apitest.Client) { returnTransfer(payOutOn(c, "2026-12-20")).Is(200) }, Books{}},
	} {
		for _, agentID := range []string{"a1", "a2"} {
			run(stage+"/CompletedAgainBy_"+agentID, func(t *testing.T, c *apitest.Client) {
				createClaim(c, "maintenance")
				completeClaim(c, "a1", 500_000, occurOn("2026-12-10")).Is(200)
				example.advancePayout(c)
				reverseClaim(c).Is(200).Has(J{"status": "approved"})
				c.HasBooks(sumBooks(warrantyBooks, example.expected))
				completeClaim(c, agentID, 50_000, occurOn("2026-12-10")).IsRejected(422, "before_cause")
				completeClaim(c, agentID, 50_000).Is(200)
				c.Get("/warranties/w1").Has(J{"claims_cost_minor": 50_000})
				c.AwaitConsumers()
				c.HasBooks(sumBooks(warrantyBooks, example.expected, Books{"warranty_service_cost": 50_000, "agent_payable": 50_000}))
			})
		}
	}
	run("TwiceThenCancelled", func(t *testing.T, c *apitest.Client) {
		createClaim(c, "maintenance")
		reverseClaim(c).IsRejected(409, "wrong_state")
		for range 2 {
			completeClaim(c, "a1", 500).Is(200)
			reverseClaim(c.WithScopes("read", "write")).Is(403)
			reverseClaim(c).Is(200).Has(J{"status": "approved"})
		}
		c.Post("/warranty-claims/k1/cancel", nil).Is(200)
		c.Get("/warranties/w1").Has(J{"quotas_left.maintenance": 2})
		c.HasBooks(warrantyBooks)
	})
	run("BackdatedCorrection", func(t *testing.T, c *apitest.Client) {
		createClaim(c, "maintenance")
		completeClaim(c, "a1", 500_000, occurOn("2026-12-10")).Is(200)
		reverseClaim(c, occurOn("2026-12-10")).Is(200)
		completeClaim(c, "a1", 50_000, occurOn("2026-12-10")).Is(200)
		requireBooksOn(t, c, "2026-12-10", sumBooks(warrantyBooks, Books{"warranty_service_cost": 50_000, "agent_payable": 50_000}))
		c.Post("/warranties/w1/cancel", occurOn("2026-12-09", J{"destination": "wallet"})).IsRejected(422, "before_cause")
	})
	run("LowerCostAfterWarrantyCancellation", func(t *testing.T, c *apitest.Client) {
		createClaim(c, "maintenance")
		completeClaim(c, "a1", 500_000, occurOn("2026-12-10")).Is(200)
		c.Post("/warranties/w1/cancel", occurOn("2026-12-20", J{"destination": "wallet"})).Is(200)
		reverseClaim(c).Is(200)
		completeClaim(c, "a1", 50_000).Is(200)
		require.Contains(t, requireAlerts(t, c, "warranty_under_refunded", "w1", "open").Get("items.0.message").Str, "is owed 486000 VND")
	})
	run("LowerCostAfterFailedCancellation", func(t *testing.T, c *apitest.Client) {
		createClaim(c, "maintenance")
		completeClaim(c, "a1", 500_000, occurOn("2026-12-10")).Is(200)
		warrantyRefundEnds(c, c.Post("/warranties/w1/cancel", occurOn("2026-12-20", J{"destination": "source"})).Is(200), "failed").Is(200)
		reverseClaim(c, occurOn("2026-12-21")).Is(200)
		completeClaim(c, "a1", 50_000, occurOn("2026-12-21")).Is(200)
		c.Post("/warranties/w1/cancel", occurOn("2026-12-22", J{"destination": "wallet"})).Is(200).Has(J{"refund_minor": 1_242_000})
	})
	run("AfterWarrantyCancellation", func(t *testing.T, c *apitest.Client) {
		createClaim(c, "maintenance")
		completeClaim(c, "a1", 200_000, occurOn("2026-12-10")).Is(200)
		c.Post("/warranties/w1/cancel", occurOn("2026-12-20", J{"destination": "wallet"})).Is(200).Has(J{"refund_minor": 1_080_000})
		reverseClaim(c).Is(200)
		completeClaim(c, "a2", 200_000).Is(200)
		c.HasBooks(Books{
			"cash_gateway": warrantyPrice, "customer_wallet": 1_080_000, "vat_payable": 16_000, "revenue_warranty": 200_000,
			"warranty_service_cost": 200_000, "agent_payable": 200_000,
		})
	})
}

func TestMistakeDetection(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	run("DebtWrittenOffTwice", func(t *testing.T, c *apitest.Client) {
		owe(c, "a1", 500)
		require.Equal(t, map[int]int{201: 1, 409: 3}, apitest.CountStatuses(apitest.RunConcurrently(4, func(int) apitest.Response { return writeOffDebt(c, 500) })))
		c.HasBooks(Books{"opening_equity": 500, "bad_debt_expense": 500})
	})
	run("GatewayOverdrawn", func(t *testing.T, c *apitest.Client) {
		createSale(c, occurOn("2026-12-10"))
		for _, transfer := range []J{
			occurOn("2026-12-09", J{"transfer_id": "early", "amount_minor": 8_000}), {"transfer_id": "exact", "amount_minor": 100_000}, {"transfer_id": "excess", "amount_minor": 1},
		} {
			c.Post("/gateway-transfers", mergeFields(transfer, J{"currency": "VND"})).Is(201)
		}
		c.Get("/alerts?kind=gateway_overdrawn").Has(J{"items.#.subject": []string{"early", "excess"}})
		c.HasBooks(sumBooks(saleBooks, Books{"cash_gateway": -salePrice - 1, "cash_bank": salePrice + 1}))
	})
	run("FreeOrderOfClaim", func(t *testing.T, c *apitest.Client) {
		orderID := createClaim(c, "maintenance").Get("order_id").Str
		freeOrder := J{"order_id": orderID}
		c.Post("/settlements", buildSale(freeOrder)).IsRejected(409, "warranty_claim_order")
		c.Post("/settlement-batches", J{"items": []J{buildSale(freeOrder)}}).Has(J{"results.0.problem.code": "warranty_claim_order"})
		c.Post("/orders/"+orderID+"/steps", stepPlan(orderID)).IsRejected(409, "warranty_claim_order")
		c.Post("/warranties", mergeFields(buildWarrantyPurchase(freeOrder, J{"gateway_ref": "ref-2"}), J{"customer_warranty_id": "w2"})).Is(409)
		c.Publish("OrderCompleted", J{"order_id": orderID, "settlement": buildSale(freeOrder)})
		c.WaitUntil("/dead-letters", J{"items.#": 1})
		c.HasBooks(warrantyBooks)
	})
}

func TestLoyaltyRedemption(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"loyalty_bps": 100, "refund_window": "0s"})
	createSale(c)
	c.AwaitConsumers()
	require.Equal(t, 1, sweepLoyalty(t, c.Server))
	redeemLoyalty := func() apitest.Response {
		return postAdjustment(c, J{"account": "loyalty_liability", "owner_id": "c1"}, J{"account": "customer_wallet", "owner_id": "c1"}, 1_000)
	}

	redeemLoyalty().Is(201)
	redeemLoyalty().IsRejected(409, "insufficient_funds")
	c.Get("/customers/c1/loyalty").Has(J{"balances.0.confirmed_minor": 80})
	postRefund(c, "r1", salePrice, "no_show").Is(201)
	c.AwaitConsumers()

	c.Get("/customers/c1/loyalty").Has(J{"balances.0.confirmed_minor": 0})
	listEvents(c, "CustomerBalanceChanged").Has(J{
		"items.#.payload.account":     []string{"loyalty_liability", "loyalty_liability", "customer_wallet", "loyalty_liability"},
		"items.#.payload.delta_minor": []int{1_080, -1_000, 1_000, -80}, "items.#.payload.balance_minor": []int{1_080, 80, 1_000, 0},
	})
	c.HasBooks(sumBooks(walletCaptureBooks, Books{"customer_wallet": 1_000, "marketing_expense": 1_000}))
}

func TestCorrectionNotices(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	requireNotification := func(c *apitest.Client, kind string, recipientIDs ...string) {
		c.AwaitConsumers()
		c.Get("/notifications?kind=" + kind).Has(J{"items.#.recipient_id": append([]string{}, recipientIDs...)})
	}
	run("RefundAfterPayout", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		draftPayout(c).pay()
		postRefund(c, "r1", 54_000, "damage").Is(201)
		requireNotification(c, "refund_settled", "c1")
		requireNotification(c, "refund_charged", "a1")
		requireNotification(c, "debt_increased", "a1")
		c.HasBooks(sumBooks(paidSaleBooks, halfRefundBooks, Books{"agent_debt": 42_500}))
	})
	run("CrewRefund", func(t *testing.T, c *apitest.Client) {
		createPlan(c, 85_000, "s1")[0].completeWithThree()
		createSale(c, noAgent)
		postRefund(c, "r1", 54_000, "damage").Is(201)
		requireNotification(c, "refund_charged", "lead")
	})
	run("PlatformBorneRefund", func(t *testing.T, c *apitest.Client) {
		createSale(c)
		postRefund(c, "r1", 54_000, "goodwill").Is(201)
		requireNotification(c, "refund_settled", "c1")
		requireNotification(c, "refund_charged")
		c.HasBooks(sumBooks(saleBooks, halfRefundBooks, Books{"refund_expense": 42_500}))
	})
	run("ShortRemittance", func(t *testing.T, c *apitest.Client) {
		createCollectedCash(c, "2027-01-07")
		remitCash(c, 100_000).Is(200)
		requireNotification(c, "debt_increased", "a1")
		c.HasBooks(sumBooks(remittedCashBooks, Books{"cash_bank": -8_000, "agent_debt": 8_000}))
	})
	run("ReturnedTransferIsNotifiedAndLeavesTheProfile", func(t *testing.T, c *apitest.Client) {
		createSale(c, occurOn("2026-12-10"))
		returnTransfer(payOutOn(c, "2026-12-12")).Is(200)
		draftPayout(c).pay()
		requireNotification(c, "payout_returned", "a1")
		c.Get("/agents/a1/profile").Has(J{"totals.0.payouts": 1, "totals.0.paid_minor": 85_000})
		c.HasBooks(paidSaleBooks)
	})
	run("WalletAdjustmentAndReversal", func(t *testing.T, c *apitest.Client) {
		c.Post("/topups", buildTopup()).Is(201)
		postAdjustment(c, J{"account": "marketing_expense"}, J{"account": "customer_wallet", "owner_id": "c1"}, 500).Is(201)
		reverseTopup(c, "t1").Is(200)
		listEvents(c, "CustomerBalanceChanged").Has(J{"items.#.payload.delta_minor": []int{500, -salePrice}, "items.#.payload.owner_id": []string{"c1", "c1"}})
		c.HasBooks(Books{"marketing_expense": 500, "customer_wallet": 500})
	})
}

func TestTurnoverLimit(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	// Reaching the limit through the API takes 400,000 maximum amounts, so the sealed totals are raised instead.
	addTurnover := func(amount int64) {
		for _, table := range []string{"account_totals", "month_totals"} {
			tamper(t, c.Server.Config.DatabaseURL, fmt.Sprintf(
				"UPDATE %s SET debit_minor = debit_minor + %[2]d, credit_minor = credit_minor + %[2]d WHERE account = 'cash_gateway' AND currency = 'VND'", table, amount))
		}
	}
	createSale(c)
	sealAll(t, c)
	addTurnover(int64(books.MaxTurnover))
	c.Post("/topups", buildTopup()).Is(201)
	sealAll(t, c)

	c.Post("/settlements", buildSale(J{"order_id": "o2", "gateway_ref": "ref-2"})).IsRejected(409, "balance_limit")
	requireAlerts(t, c, "unbooked_capture", "ref-2", "open")
	postRefund(c, "r1", 1, "goodwill").IsRejected(409, "balance_limit")
	postAdjustment(c, J{"account": "cash_bank"}, J{"account": "opening_equity"}, 1).IsRejected(409, "balance_limit")
	c.Get("/reports/trial-balance?currency=VND").Is(200).Has(J{"balanced": true})
	c.Settle("o3", salePrice, J{"currency": "RUB"})
	c.Server.Tenant().Settle("o1", salePrice)

	addTurnover(-int64(books.MaxTurnover))
	c.HasBooks(sumBooks(saleBooks, walletCaptureBooks))
}

func TestWarrantyRefundMadeAtProvider(t *testing.T) {
	t.Parallel()
	startScenarios(t)("PostedAtOnce", func(t *testing.T, c *apitest.Client) {
		createWarranty(c, "2026-12-02")
		cancel := func(destination, ref string) apitest.Response {
			return c.Post("/warranties/w1/cancel", occurOn("2026-12-20", J{"destination": destination, "gateway_refund_ref": ref}))
		}
		cancel("wallet", "re_1").IsInvalidField("destination")
		for range 2 {
			cancel("source", "re_1").Is(200).Has(J{"status": "cancelled", "refund_minor": warrantyPrice})
		}
		cancel("source", "re_2").Is(409).Has(J{"field": "gateway_refund_ref"})
		c.HasBooks(Books{})
	})
}
