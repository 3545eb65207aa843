package api_test

import (
	"testing"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// buildRecognizedBooks returns warrantyBooks with revenue recognised.
func buildRecognizedBooks(revenue int64) Books {
	return sumBooks(warrantyBooks, Books{"deferred_revenue": -revenue, "revenue_warranty": revenue})
}

func TestCashIsASaleAtCollection(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	run("RemittedNextMonth", func(t *testing.T, c *apitest.Client) {
		createCollectedCash(c, "2026-11-30")
		nothingPayable(c)
		closePeriod(c, "2026-11")
		remitCash(c, salePrice, occurOn("2026-12-02")).Is(200)
		requireBooksOn(t, c, "2026-11-30", collectedCashBooks)
		c.Get("/reports/income?currency=VND&from=2026-12-01").Has(J{"revenue_minor": 0})
		c.HasEvents("o1", "SettlementCreated", "PaymentConfirmed", "CODCollected", "CODRemitted", "SettlementSettled")
		draftPayout(c).Has(J{"total_minor": 85_000})
		c.HasBooks(remittedCashBooks)
	})
	run("NoAgentPart", func(t *testing.T, c *apitest.Client) {
		createCollectedCash(c, "2026-11-30", J{"commission_bps": 10_000})
		remitCash(c, salePrice).Is(200).Has(J{"status": "settled"})
		c.HasBooks(Books{"cash_bank": salePrice, "vat_payable": 8_000, "revenue_commission": 100_000})
	})
	run("CaptureAfterCollection", func(t *testing.T, c *apitest.Client) {
		createCollectedCash(c, "2026-11-30")
		reportCapture(c, "ref-1").Is(200)
		c.HasBooks(sumBooks(collectedCashBooks, walletCaptureBooks))
	})
	run("FullRefund", func(t *testing.T, c *apitest.Client) {
		createCollectedCash(c, "2026-11-30")
		remitCash(c, salePrice).Is(200)
		postRefund(c, "r1", salePrice, "no_show").Is(201)
		c.HasBooks(Books{"cash_bank": salePrice, "customer_wallet": salePrice})
	})
}

func TestWarrantyRevenueByCalendarMonth(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	run("SplitByDays", func(t *testing.T, c *apitest.Client) {
		createWarranty(c, "2026-12-02")
		closePeriod(c, "2026-12")
		requireBooksOn(t, c, "2026-12-31", buildRecognizedBooks(96_774))
		c.HasBooks(buildRecognizedBooks(96_774))
	})
	run("TotalIsUnchanged", func(t *testing.T, c *apitest.Client) {
		createWarranty(c, "2025-01-31")
		closePeriod(c, "2026-01")
		c.HasBooks(buildRecognizedBooks(1_200_000))
	})
	for day, earnedMonths := range map[string]int64{"2027-01-01": 0, "2027-01-02": 1, "2027-01-07": 1} {
		run("CancellationRefundsWholeServiceMonths/"+day, func(t *testing.T, c *apitest.Client) {
			createWarranty(c, "2026-12-02")
			closePeriod(c, "2026-12")
			refunded := warrantyPrice - earnedMonths*108_000
			c.Post("/warranties/w1/cancel", occurOn(day, J{"destination": "wallet"})).Is(200).Has(J{"refund_minor": refunded})
			c.HasBooks(sumBooks(Books{"cash_gateway": warrantyPrice, "customer_wallet": refunded, "vat_payable": earnedMonths * 8_000, "revenue_warranty": earnedMonths * 100_000}))
		})
	}
}

func TestCrewRevenueIsNet(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	oneCancelledStep := Books{"agent_payable": -42_500, "revenue_commission": 42_500}
	run("CompletedBeforeSale", func(t *testing.T, c *apitest.Client) {
		createPlan(c, 85_000, "s1")[0].completeWithThree()
		c.HasBooks(Books{"step_clearing": -85_000, "agent_payable": 85_000})
		createSale(c, noAgent)
		c.HasBooks(saleBooks)
	})
	run("CompletedAndCancelledAfterSale", func(t *testing.T, c *apitest.Client) {
		steps := createPlan(c, 42_500, "s1", "s2")
		createSale(c, noAgent, occurOn("2026-12-10"))
		steps[0].completeWithThree()
		steps[1].do("cancel", occurOn("2027-01-02")).Is(200)
		requireBooksOn(t, c, "2026-12-31", sumBooks(saleBooks, Books{"agent_payable": -85_000, "step_clearing": 85_000}))
		requireLastEntryAt(t, c, "step_release", formatNoon("2027-01-02"))
		c.HasBooks(sumBooks(saleBooks, oneCancelledStep))
	})
	for name, cancelIndex := range map[string]int{"BeforeOrder": 0, "BeforeCollection": 1, "BeforeRemittance": 2, "AfterRemittance": 3} {
		run("CashWithStepCancelled"+name, func(t *testing.T, c *apitest.Client) {
			steps := createPlan(c, 42_500, "s1", "s2")
			for index, action := range []func(){
				func() { createOrder(c, "cod") },
				func() { c.Post("/settlements/o1/cod-collection", nil).Is(200) },
				func() { remitCash(c, salePrice).Is(200) },
				steps[0].completeWithThree,
			} {
				if index == cancelIndex {
					steps[1].do("cancel", occurOn("2026-12-01")).Is(200)
				}
				action()
				c.RequireReconciled()
			}
			c.HasBooks(sumBooks(remittedCashBooks, oneCancelledStep))
		})
	}
	run("Voided", func(t *testing.T, c *apitest.Client) {
		createPlan(c, 42_500, "s1", "s2")[0].completeWithThree()
		createOrder(c, "gateway", noAgent)
		c.Post("/orders/o1/void", nil).Is(200)
		c.HasBooks(Books{})
	})
	run("FullRefundWithOpenStep", func(t *testing.T, c *apitest.Client) {
		createPlan(c, 42_500, "s1", "s2")[0].completeWithThree()
		createSale(c, noAgent)
		postRefund(c, "r1", salePrice, "cancelled").Is(201)
		c.HasBooks(walletCaptureBooks)
	})
}
