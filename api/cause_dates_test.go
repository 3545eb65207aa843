package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// requireLastEntryAt requires the effective_at of the latest entry of one kind.
func requireLastEntryAt(t *testing.T, c *apitest.Client, kind, expected string) {
	t.Helper()
	effectiveAt := c.Get("/journal").Get(`items.#(kind=="` + kind + `")#|@reverse|0.effective_at`).Time()
	expectedAt, err := time.Parse(time.RFC3339, expected)
	require.NoError(t, err)
	require.Equal(t, expectedAt.UTC(), effectiveAt.UTC(), "effective_at of the %s entry", kind)
}

func TestEntryBeforeCause(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	const earlierDay, causeDay = "2026-11-10", "2026-12-10"
	onCauseDay, reason := occurOn(causeDay), J{"reason": "mistyped"}
	completeStep := func(c *apitest.Client) { createPlan(c, 85_000, "s1")[0].start("a1").do("complete", onCauseDay).Is(200) }
	for name, example := range map[string]struct {
		// setUp creates the cause at noon on causeDay, and returns the request's path.
		setUp     func(c *apitest.Client) string
		body      J
		entryKind string
		expected  Books
	}{
		"RefundBeforeSale": {
			func(c *apitest.Client) string { createSale(c, onCauseDay); return "/refunds" }, refundOf("r1", salePrice), "refund", walletCaptureBooks,
		},
		"RefundBeforeStepCompletion": {
			func(c *apitest.Client) string {
				completeStep(c)
				createSale(c, noAgent, occurOn("2026-11-01"))
				return "/refunds"
			}, refundOf("r1", salePrice), "refund", walletCaptureBooks,
		},
		"ReturnBeforeUnappliedPayment": {
			func(c *apitest.Client) string {
				createSale(c, occurOn("2026-11-01"))
				reportCapture(c, "ref-2", onCauseDay).Is(200)
				return "/refunds"
			}, refundOf("r1", salePrice, toSource, J{"fault": "duplicate"}), "unapplied_return",
			sumBooks(saleBooks, Books{"cash_gateway": salePrice, "refund_clearing": salePrice}),
		},
		"RemittanceBeforeCollection": {
			func(c *apitest.Client) string {
				createCollectedCash(c, causeDay)
				return "/settlements/o1/cod-remittance"
			},
			J{"amount_minor": salePrice},
			"cod_remittance", remittedCashBooks,
		},
		"AttemptBeforeOrder": {
			func(c *apitest.Client) string {
				c.Post("/topups", buildTopup(occurOn("2026-11-01"))).Is(201)
				createOrder(c, "cod", onCauseDay)
				return "/settlements/o1/attempts"
			}, J{"attempt_id": "second", "method": "wallet"}, "settlement", saleBooks,
		},
		"VoidBeforeStepCompletion": {func(c *apitest.Client) string { completeStep(c); return "/orders/o1/void" }, J{}, "step_reversal", Books{}},
		"PaymentBeforeEarning": {
			func(c *apitest.Client) string { createSale(c, onCauseDay); return approveAllEarned(c) + "/mark-paid" }, J{}, "payout", paidSaleBooks,
		},
		"PaymentBeforeReturnedTransfer": {
			func(c *apitest.Client) string {
				createSale(c, occurOn("2026-11-01"))
				returnTransfer(payOutOn(c, "2026-11-02"), onCauseDay).Is(200)
				return approveAllEarned(c) + "/mark-paid"
			}, J{}, "payout", paidSaleBooks,
		},
		"ReturnBeforePayment": {
			func(c *apitest.Client) string {
				createSale(c, occurOn("2026-11-01"))
				payout := payOutOn(c, causeDay)
				return payout.path + "/" + payout.returnOf(0)
			}, reason, "payout_return", saleBooks,
		},
		"CancellationBeforeEarning": {
			func(c *apitest.Client) string {
				c.Post("/earnings", occurOn(causeDay, earningOfA1("e1", "referral_reward", 500))).Is(201)
				return "/earnings/e1/cancel"
			}, J{}, "earning_cancellation", Books{},
		},
		"ReversalBeforeTopup": {
			func(c *apitest.Client) string {
				c.Post("/topups", buildTopup(onCauseDay)).Is(201)
				return "/topups/t1/reverse"
			}, reason, "topup_reversal", Books{},
		},
		"ReversalBeforeLateFee": {
			func(c *apitest.Client) string {
				createSale(c, occurOn("2026-11-01"))
				topupID := reportCapture(c, "ref-2", occurOn("2026-11-01")).Is(200).Get("unapplied_payments.0.topup_id").Str
				reportCapture(c, "ref-2", onCauseDay, J{"gateway_fee_minor": 2_000}).Is(200)
				return "/topups/" + topupID + "/reverse"
			}, reason, "topup_reversal", saleBooks,
		},
		"CancellationBeforeWarrantyPayment": {
			func(c *apitest.Client) string { createWarranty(c, causeDay); return "/warranties/w1/cancel" },
			J{"destination": "wallet"},
			"refund",
			Books{"cash_gateway": warrantyPrice, "customer_wallet": warrantyPrice},
		},
		"ClaimBeforeWarrantyPayment": {
			func(c *apitest.Client) string {
				createWarranty(c, causeDay)
				c.Post("/warranty-claims", warrantyClaim("k1", "maintenance")).Is(201)
				return "/warranty-claims/k1/complete"
			}, J{"agent_id": "a1", "cost_minor": 500}, "warranty_claim", sumBooks(warrantyBooks, Books{"warranty_service_cost": 500, "agent_payable": 500}),
		},
		"ReversalBeforeClaimCompletion": {
			func(c *apitest.Client) string {
				createClaim(c, "maintenance")
				completeClaim(c, "a1", 500, onCauseDay).Is(200)
				return "/warranty-claims/k1/reverse"
			}, reason, "warranty_claim_reversal", warrantyBooks,
		},
	} {
		run(name, func(t *testing.T, c *apitest.Client) {
			path := example.setUp(c)
			detail := c.Post(path, occurOn(earlierDay, example.body)).IsRejected(422, "before_cause").IsInvalidField("occurred_at").Get("detail").Str
			require.Contains(t, detail, earlierDay)
			require.Contains(t, detail, causeDay)

			// 01:00 in the tenant's time zone is still the previous day in UTC.
			earlierHour := mergeFields(example.body, J{"occurred_at": causeDay + "T01:00:00+07:00"})
			require.Contains(t, []int{200, 201}, c.Post(path, earlierHour).Status)
			c.Post(path, earlierHour).Is(200)
			requireLastEntryAt(t, c, example.entryKind, formatNoon(causeDay))
			c.HasBooks(example.expected)
		})
	}
}

func TestMovedMoneyIsNeverRejectedForItsDate(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	const causeDay = "2026-12-10"
	onCauseDay, earlier := occurOn(causeDay), occurOn("2026-11-10")
	for route, report := range listCaptureRoutes() {
		run("Capture/"+route, func(t *testing.T, c *apitest.Client) {
			createOrder(c, "gateway", onCauseDay)
			for _, gatewayRef := range []string{"ref-1", "ref-1", "ref-2", "ref-2"} {
				report(c, gatewayRef, earlier)
			}
			requireLastEntryAt(t, c, "settlement", formatNoon(causeDay))
			requireLastEntryAt(t, c, "topup", formatNoon(causeDay))
			c.HasBooks(sumBooks(saleBooks, walletCaptureBooks))
		})
	}
	run("CashCollection", func(t *testing.T, c *apitest.Client) {
		createOrder(c, "cod", onCauseDay)
		for range 2 {
			c.Post("/settlements/o1/cod-collection", earlier).Is(200)
		}
		requireLastEntryAt(t, c, "cod_collection", formatNoon(causeDay))
		c.HasBooks(collectedCashBooks)
	})
	run("ProviderRefund", func(t *testing.T, c *apitest.Client) {
		createSale(c, onCauseDay)
		postRefund(c, "r1", salePrice, "no_show", toSource, earlier, J{"gateway_refund_ref": "re-1"}).Is(201)
		requireLastEntryAt(t, c, "refund", formatNoon(causeDay))
		c.HasBooks(Books{})
	})
	run("RefundResultBeforeStepCompletion", func(t *testing.T, c *apitest.Client) {
		step := createPlan(c, 85_000, "s1")[0].start("a1")
		createSale(c, noAgent, earlier)
		postRefund(c, "r1", salePrice, "cancelled", toSource, earlier).Is(201)
		step.do("complete", onCauseDay).Is(200)
		for range 2 {
			reportRefundResult(c, "r1", "succeeded", occurOn("2026-11-11")).Is(200)
		}
		requireLastEntryAt(t, c, "refund", formatNoon(causeDay))
		c.HasBooks(Books{})
	})
	run("ProviderRefundWhileTheWalletWasEmpty", func(t *testing.T, c *apitest.Client) {
		createDoubleCapture(c)
		spendWallet(c, occurOn("2026-12-13"))
		c.Post("/topups", buildTopup(occurOn("2026-12-20"))).Is(201)
		returnDuplicate(c, "r1", occurOn("2026-12-15", J{"gateway_refund_ref": "re-1"})).Is(201).Has(J{"booked_on": "2026-12-20"})
		c.HasBooks(sumBooks(saleBooks, saleBooks))
	})
}

func TestDayEndBalances(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	november, insufficientFunds := occurOn("2026-11-10"), J{"status": "failed", "failure_reason": "insufficient_funds"}
	run("WalletOrderBeforeTopup", func(t *testing.T, c *apitest.Client) {
		c.Post("/topups", buildTopup(occurOn("2026-12-10"))).Is(201)
		createOrder(c, "wallet", november).Has(insufficientFunds)
		c.Post("/settlements/o1/attempts", occurOn("2026-12-09", J{"attempt_id": "second", "method": "wallet"})).Is(200).Has(insufficientFunds)
		c.Post("/settlement-batches", J{"items": []J{apitest.BuildOrder("o2", "wallet", 1, november)}}).Has(J{"results.0.settlement.status": "failed"})
		publishSettlement(c, apitest.BuildOrder("o3", "wallet", 1), J{"completed_at": november["occurred_at"]})
		c.Get("/settlements/o3").Has(insufficientFunds)
		postAdjustment(c, J{"account": "customer_wallet", "owner_id": "c1"}, J{"account": "cash_bank"}, 1, november).IsRejected(409, "insufficient_funds")
		c.Post("/settlements/o1/attempts", occurOn("2026-12-10", J{"attempt_id": "third", "method": "wallet"})).Is(200).Has(J{"status": "settled"})
		c.HasBooks(saleBooks)
	})
	run("PartnerWalletOrderBeforeTopup", func(t *testing.T, c *apitest.Client) {
		c.TopUp("partner", "p1", salePrice)
		createOrder(c, "partner_wallet", november, J{"partner_id": "p1"}).Has(insufficientFunds)
		c.HasBooks(Books{"cash_gateway": salePrice, "partner_wallet": salePrice})
	})
	run("WarrantyBeforeTopup", func(t *testing.T, c *apitest.Client) {
		c.TopUp("customer", "c1", warrantyPrice)
		createWarrantyPackage(c)
		c.Post("/warranties", buildWarrantyPurchase(november, J{"method": "wallet", "gateway_ref": nil})).Is(201).Has(J{"status": "failed"})
		c.HasBooks(Books{"cash_gateway": warrantyPrice, "customer_wallet": warrantyPrice})
	})
	run("WalletMustCoverEveryLaterDay", func(t *testing.T, c *apitest.Client) {
		c.Post("/topups", buildTopup(occurOn("2026-11-01"))).Is(201)
		c.Post("/topups", buildTopup(occurOn("2026-12-20"), J{"topup_id": "t2"})).Is(201)
		c.Post("/settlement-batches", J{"items": []J{apitest.BuildOrder("o1", "wallet", salePrice, occurOn("2026-12-10")), apitest.BuildOrder("o2", "wallet", 1, november)}}).
			Has(J{"results.#.settlement.status": []string{"settled", "failed"}})
		c.Post("/settlements", apitest.BuildOrder("o3", "wallet", 1, november)).Has(insufficientFunds)
		reverseTopup(c, "t1", november).IsRejected(409, "insufficient_funds")
		c.HasBooks(sumBooks(saleBooks, walletCaptureBooks))
	})
	run("RepaymentBeforeDebt", func(t *testing.T, c *apitest.Client) {
		createCollectedCash(c, "2026-11-01")
		remitCash(c, 0, occurOn("2026-12-10")).Is(200)
		repayment := J{"repayment_id": "p1", "agent_id": "a1", "amount_minor": salePrice, "currency": "VND"}
		c.Post("/debt-repayments", occurOn("2026-12-09", repayment)).IsRejected(422, "before_cause")
		c.Post("/debt-repayments", occurOn("2026-12-10", repayment)).Is(201)
		c.HasBooks(remittedCashBooks)
	})
	run("WriteOffBeforeDebt", func(t *testing.T, c *apitest.Client) {
		owe(c, "a1", 500)
		writeOffDebt(c, 500, november).IsRejected(409, "insufficient_funds")
		c.HasBooks(Books{"agent_debt": 500, "opening_equity": 500})
	})
	run("WarrantyThatStartedBeforeItsPayment", func(t *testing.T, c *apitest.Client) {
		createWarranty(c, "2027-01-07", J{"starts_on": "2026-10-01"})
		recognize(c, "2026-12").Is(201)
		c.WaitUntil("/recognition-runs/2026-12", J{"status": "completed"})
		requireBooksOn(t, c, "2027-01-06", Books{})
		requireBooksOn(t, c, "2027-01-07", buildRecognizedBooks(300_000))
		c.HasBooks(buildRecognizedBooks(300_000))
	})
	run("CauseKeepsItsDateWhenACloseMovesItsEntry", func(t *testing.T, c *apitest.Client) {
		closePeriod(c, "2026-12")
		createSale(c, occurOn("2026-12-10"))
		postRefund(c, "r1", 54_000, "goodwill", occurOn("2026-12-09")).IsRejected(422, "before_cause")
		postRefund(c, "r1", 54_000, "goodwill", occurOn("2026-12-11")).Is(201).Has(J{"booked_on": "2027-01-01"})
		returnTransfer(payOutOn(c, "2026-12-12"), occurOn("2026-12-13")).Is(200)
		requireBooksOn(t, c, "2026-12-31", Books{})
		c.HasBooks(sumBooks(saleBooks, halfRefundBooks, Books{"refund_expense": 42_500}))
	})
	run("WalletIsCheckedOnTheBookingDate", func(t *testing.T, c *apitest.Client) {
		c.Post("/topups", buildTopup(occurOn("2026-12-10"))).Is(201)
		closePeriod(c, "2026-12")
		createOrder(c, "wallet", november).Has(J{"status": "settled", "booked_on": "2027-01-01"})
		requireBooksOn(t, c, "2026-12-31", walletCaptureBooks)
		c.HasBooks(saleBooks)
	})
}
