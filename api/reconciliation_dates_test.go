package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestReconciliationFindsDateErrors(t *testing.T) {
	t.Parallel()
	run := startScenarios(t)
	// moveEntry shifts an entry by dayCount days. That also breaks its seal, so other mismatches accompany the expected one.
	moveEntry := func(t *testing.T, c *apitest.Client, entryID string, dayCount int) {
		tamper(t, c.Server.Config.DatabaseURL, fmt.Sprintf(
			"UPDATE journal_entries SET effective_on = effective_on + %d, effective_at = effective_at + %[1]d * interval '1 day' WHERE journal_entry_id = '%s'", dayCount, entryID))
	}
	for name, example := range map[string]struct {
		// setUp returns the response that names the entry to move from 12 December to the 2nd.
		setUp          func(c *apitest.Client) apitest.Response
		record, detail string
		expectedHolds  []string
		expected       Books
	}{
		"RefundBeforeSale": {
			func(c *apitest.Client) apitest.Response {
				return postRefund(c, "r1", 54_000, "goodwill", occurOn("2026-12-12"))
			},
			"journal_entry", "is booked on 2026-12-02, before its cause",
			[]string{"mismatch"},
			sumBooks(saleBooks, halfRefundBooks, Books{"refund_expense": 42_500}),
		},
		"NegativeDebt": {
			func(c *apitest.Client) apitest.Response {
				postAdjustment(c, J{"account": "agent_debt", "owner_id": "a1"}, J{"account": "cash_bank"}, 500, occurOn("2026-12-10")).Is(201)
				return c.Post("/debt-repayments", occurOn("2026-12-12", J{"repayment_id": "p1", "agent_id": "a1", "amount_minor": 500, "currency": "VND"}))
			}, "day_end_balance", "negative agent_debt in VND at the end of 2026-12-02", []string{"mismatch"}, saleBooks,
		},
		"NegativeWallet": {
			func(c *apitest.Client) apitest.Response {
				c.Post("/topups", buildTopup(occurOn("2026-12-10"))).Is(201)
				return spendWallet(c, occurOn("2026-12-12", J{"agent_id": "a2"}))
			}, "day_end_balance", "negative customer_wallet in VND at the end of 2026-12-02", []string{}, sumBooks(saleBooks, saleBooks),
		},
	} {
		run(name, func(t *testing.T, c *apitest.Client) {
			createSale(c, occurOn("2026-12-10"))
			entryID := example.setUp(c).Is(201).Get("journal_entry_id").Str
			sealAll(t, c)

			moveEntry(t, c, entryID, -10)
			findings := c.Post("/reconciliations", nil).Is(201).Has(J{"status": "mismatched"})
			require.Contains(t, findings.Get(`mismatches.#(record=="`+example.record+`")#.detail`).Raw, example.detail)
			c.Get("/earnings?order_id=o1").Has(J{"items.0.holds": example.expectedHolds})

			moveEntry(t, c, entryID, 10)
			c.Post("/reconciliations", nil).Is(201).Has(J{"status": "clean"})
			c.Get("/earnings?order_id=o1").Has(J{"items.0.holds": []string{}})
			c.HasBooks(example.expected)
		})
	}
}
