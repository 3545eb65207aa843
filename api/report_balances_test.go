package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestReportsWithOpeningBalances(t *testing.T) {
	t.Parallel()
	const february, march = "currency=VND&from=2027-02-01&to=2027-02-28", "currency=VND&from=2027-03-01&to=2027-03-31"
	tenantClient := apitest.Start(t).Tenant()
	tenantClient.Server.SetClock("2027-04-10T00:00:00Z")
	tenantClient.Settle("january", 108_000, J{"occurred_at": "2027-01-15T00:00:00Z", "gateway_fee_minor": 2_000})
	tenantClient.Settle("february", 216_000, J{"occurred_at": "2027-02-15T00:00:00Z"})
	tenantClient.Settle("april", 108_000)

	t.Run("TrialBalance", func(t *testing.T) {
		c := tenantClient.For(t)
		c.Get("/reports/trial-balance?" + february).Has(J{
			"accounts.#.account":       []string{"cash_gateway", "agent_payable", "vat_payable", "revenue_commission", "gateway_fee_expense"},
			"accounts.#.opening_minor": []int{106_000, 85_000, 8_000, 15_000, 2_000},
			"accounts.#.debit_minor":   []int{216_000, 0, 0, 0, 0},
			"accounts.#.credit_minor":  []int{0, 170_000, 16_000, 30_000, 0},
			"accounts.#.balance_minor": []int{322_000, 255_000, 24_000, 45_000, 2_000},
			"debit_minor":              216_000, "credit_minor": 216_000, "balanced": true,
		})
		assert.Equal(t, []string{"account,type,currency,debit,credit,balance,opening", "cash_gateway,asset,VND,216000,0,322000,106000"},
			reportLines(c, "/reports/trial-balance?"+february)[:2])
	})
	t.Run("TrialBalanceWithoutFrom", func(t *testing.T) {
		tenantClient.For(t).Get("/reports/trial-balance?currency=VND").Has(J{"accounts.0.opening_minor": 0, "accounts.0.balance_minor": 430_000})
	})
	t.Run("TrialBalanceWithoutMovement", func(t *testing.T) {
		tenantClient.For(t).Get("/reports/trial-balance?" + march).Has(J{
			"accounts.#": 5, "accounts.0.opening_minor": 322_000, "accounts.0.balance_minor": 322_000, "debit_minor": 0, "balanced": true,
		})
	})
	t.Run("IncomeIsMovementOnly", func(t *testing.T) {
		c := tenantClient.For(t)
		c.Get("/reports/income?" + february).Has(J{
			"revenue.#.balance_minor": []int{30_000}, "revenue.0.opening_minor": nil, "expenses.#": 0, "net_income_minor": 30_000,
		})
		assert.Equal(t, []string{"account,type,currency,amount", "net_income,total,VND,0"}, reportLines(c, "/reports/income?"+march))
	})
	t.Run("StatementWithoutMovement", func(t *testing.T) {
		c, path := tenantClient.For(t), "/reports/statement?account=agent_payable&owner_id=a1&"+march
		c.Get(path).Has(J{"opening_minor": 255_000, "items.#": 0, "closing_minor": 255_000})
		assert.Equal(t, []string{",,,opening,,,,VND,0,0,255000", ",,,closing,,,,VND,0,0,255000"}, reportLines(c, path)[1:])
	})
	t.Run("StatementWithMovement", func(t *testing.T) {
		lines := reportLines(tenantClient.For(t), "/reports/statement?account=agent_payable&"+february)
		assert.Equal(t, []string{lines[0], ",,,opening,,,,VND,0,0,85000", lines[2], ",,,closing,,,,VND,0,0,255000"}, lines)
	})
}

func TestDeferredRevenueFileWithoutMovement(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-15T10:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1")).Is(http.StatusCreated)

	assert.Equal(t, []string{"month,basis,currency,opening,added,released,closing", ",posted,VND,1111111,0,0,1111111"},
		reportLines(c, "/reports/deferred-revenue?currency=VND&from=2027-01-20&to=2027-01-25"))
}

func TestStatementRejectsACursorAfterABackdatedEntry(t *testing.T) {
	t.Parallel()
	const path = "/reports/statement?currency=VND&account=agent_payable&limit=1"
	c := apitest.Start(t).Tenant()
	c.Settle("second", 108_000, J{"occurred_at": "2024-02-01T00:00:00Z"})
	c.Settle("third", 108_000, J{"occurred_at": "2024-03-01T00:00:00Z"})
	lastPage := path + "&cursor=" + c.Get(path).Get("next_cursor").String()
	c.Get(lastPage).Has(J{"closing_minor": 170_000, "next_cursor": nil})

	c.Settle("first", 108_000, J{"occurred_at": "2024-01-01T00:00:00Z"})

	c.Get(lastPage).IsRejected(http.StatusConflict, "statement_changed")
	assert.Contains(t, reportLines(c, lastPage), ",,,closing,,,,VND,0,0,255000")
}
