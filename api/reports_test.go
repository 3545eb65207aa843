package api_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func reportLines(c *apitest.Client, path string) []string {
	return strings.Split(strings.TrimSpace(string(c.Get(path+"&format=csv").Is(200).Body)), "\r\n")
}

func TestVATIsReportedAtEachOrdersOwnRateAndAgreesWithThePayable(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Server.SetClock("2027-01-20T00:00:00Z")
	c.SetPolicy(J{"vat_rates": []J{{"from": "2026-01-01", "bps": 0}, {"from": "2026-12-01", "bps": 800}, {"from": "2027-01-01", "bps": 1000}}})
	c.Settle("exempt", 5_000, J{"occurred_at": "2026-11-30T10:00:00Z"})
	c.Settle("december", 100_000, J{"occurred_at": "2026-12-31T10:00:00Z"})
	c.Settle("january", 110_000)
	c.Post("/refunds", J{"refund_id": "r1", "order_id": "december", "amount_minor": 50_000, "fault": "goodwill", "destination": "wallet"}).Is(201)
	c.Post("/adjustments", J{"adjustment_id": "vat", "reason": "VAT paid", "currency": "VND", "lines": []J{
		{"account": "vat_payable", "debit_minor": 7_407}, {"account": "cash_bank", "credit_minor": 7_407},
	}}).Is(201)

	for range 2 { // from the queue, and then from the totals
		c.Get("/reports/vat?currency=VND").Has(J{
			"rates.#.vat_bps": []int{0, 800, 1000}, "rates.#.vat_minor": []int{0, 3_704, 10_000}, "rates.#.taxable_minor": []int{5_000, 46_296, 100_000},
			"vat_minor": 13_704, "adjustments_minor": -7_407, "closing_minor": c.Balance("vat_payable", ""),
		})
		assert.Equal(t, []string{
			"line,vat_bps,currency,vat,vat_charged,vat_refunded,taxable,sales,refunded",
			"opening,,VND,7407,,,,,",
			"rate,800,VND,-3703,0,3703,-46297,0,46297",
			"rate,1000,VND,10000,10000,0,100000,100000,0",
			"adjustments,,VND,-7407,,,,,",
			"closing,,VND,6297,,,,,",
		}, reportLines(c, "/reports/vat?currency=VND&from=2027-01-01&to=2027-01-31"))
		sealAll(t, c)
	}
	c.RequireReconciled()
}

func TestIncomeFollowsTheTenantsDaysAndAnyInstant(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Server.SetClock("2027-02-10T00:00:00Z")
	c.Settle("january", 99_999, J{"occurred_at": "2027-01-31T16:30:00Z", "gateway_fee_minor": 1_500})
	c.Settle("february", 199_998, J{"occurred_at": "2027-01-31T17:30:00Z"})

	for query, want := range map[string]int{
		"from=2027-01-01&to=2027-01-31": 12_389, "from=2027-02-01": 27_777, "as_of=2027-01-31T17:30:00Z": 40_166,
		"to=2027-01-31T17:30:00Z": 12_389, "from=2027-01-31T16:30:01Z&to=2027-01-31T17:30:01Z": 27_777, "from=2027-02-02": 0,
	} {
		c.Get("/reports/income?currency=VND&" + query).Has(J{"net_income_minor": want})
	}
	assert.Equal(t, []string{"account,type,currency,amount", "revenue_commission,revenue,VND,13889", "gateway_fee_expense,expense,VND,1500", "net_income,total,VND,12389"},
		reportLines(c, "/reports/income?currency=VND&as_of=2027-01-31"))
	c.Get("/reports/income?currency=VND&from=2027-02-01&to=2027-01-31").IsInvalidField("from")
	c.Get("/reports/income?currency=VND&as_of=2027-02-01&to=2027-01-31").IsInvalidField("to")
	c.Get("/reports/income").IsInvalidField("currency")
}

func TestTrialBalanceAsCSVIsInMajorUnitsAndGoesByTheAcceptHeader(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Post("/topups", J{"topup_id": "t1", "owner_type": "customer", "owner_id": "c1", "amount_minor": 150, "currency": "RUB"}).Is(201)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.URL+"/v1/reports/trial-balance?currency=RUB", http.NoBody)
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + c.APIKey}, "Accept": {"text/csv"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)

	assert.Equal(t, "account,type,currency,debit,credit,balance,opening\r\ncash_gateway,asset,RUB,1.50,0.00,1.50,0.00\r\ncustomer_wallet,liability,RUB,0.00,1.50,1.50,0.00\r\n", string(body))
}

func TestStatementRunsABalanceAcrossPages(t *testing.T) {
	t.Parallel()
	const path = "/reports/statement?currency=VND&account=customer_wallet&owner_id=c1&from=2026-12-02"
	c := apitest.Start(t).Tenant()
	c.Server.SetClock("2027-01-10T00:00:00Z")
	c.Post("/topups", J{"topup_id": "t1", "owner_type": "customer", "owner_id": "c1", "amount_minor": 1_000, "currency": "VND", "occurred_at": "2026-12-01T00:00:00Z"}).Is(201)
	c.Post("/settlements", order("o1", "wallet", 300)).Is(201)
	c.Post("/settlements", order("backdated", "wallet", 100, J{"occurred_at": "2026-12-05T00:00:00Z"})).Is(201)
	c.Post("/adjustments", J{"adjustment_id": "gift", "reason": "=1+1", "currency": "VND", "lines": []J{
		{"account": "customer_wallet", "owner_id": "c1", "credit_minor": 50},
		{"account": "customer_wallet", "owner_id": "c2", "credit_minor": 7},
		{"account": "marketing_expense", "debit_minor": 57},
	}}).Is(201)

	first := c.Get(path + "&limit=2").Has(J{"opening_minor": 1_000, "items.#.record_id": []string{"backdated", "o1"}, "items.#.balance_minor": []int{900, 600}})
	c.Get(path + "&cursor=" + first.Get("next_cursor").String()).Has(J{"opening_minor": 600, "items.#": 1, "closing_minor": 650, "next_cursor": nil})

	lines := reportLines(c, path)
	require.Len(t, lines, 6)
	assert.True(t, strings.HasSuffix(lines[4], ",adjustment,gift,,'=1+1,VND,0,50,650"), lines[4])
	c.Get("/reports/statement?currency=VND&account=customer_wallet").Has(J{"closing_minor": 657})
	c.Get(path + "&cursor=x_1").IsInvalidField("cursor")
	c.Get("/reports/statement?currency=VND&account=nowhere").IsInvalidField("account")
}

func TestFilesHoldEveryPage(t *testing.T) {
	t.Parallel()
	const orders = 1_200
	c := apitest.Start(t).Tenant()
	items := make([]J, orders)
	for i := range items {
		items[i] = order(fmt.Sprint("o", i), "gateway", 99_999, J{"gateway_ref": fmt.Sprint("g", i), "agent_id": fmt.Sprintf("%04d", i)})
	}
	c.Post("/settlement-batches", J{"items": items[:1_000]}).Is(200)
	c.Post("/settlement-batches", J{"items": items[1_000:]}).Is(200)

	owners := reportLines(c, "/balances/agent_payable/owners?currency=VND")
	statement := reportLines(c, "/reports/statement?currency=VND&account=agent_payable")

	require.Len(t, owners, 1+orders)
	assert.Equal(t, "agent_payable,1199,VND,0,78703,78703", owners[orders])
	require.Len(t, statement, 3+orders)
	assert.True(t, strings.HasSuffix(statement[1+orders], fmt.Sprint(",", orders*78_703)), statement[1+orders])
}

func TestDeferredRevenueRollsForwardAndIsScheduledToItsEnd(t *testing.T) {
	t.Parallel()
	const path = "/reports/deferred-revenue?currency=VND"
	c := warrantyShop(t, "2027-01-15T10:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1")).Is(201)
	c.Post("/warranties", warrantyPurchase("w2")).Is(201)
	c.Server.SetClock("2027-04-01T10:00:00+07:00")
	c.Post("/periods/2027-03/close", nil).Is(200)

	// Each service month earns 92,592 from the 15th. By the ends of January to April, a warranty has earned
	// 17/31 of one (50,776), 1 + 14/28 (138,888), 2 + 17/31 (235,960) and 3 + 16/30 (327,158).
	c.Get(path).Has(J{
		"months.#.month": []string{"2027-01", "2027-02", "2027-03"}, "months.#.closing_minor": []int{2_222_222 - 2*50_776, 2_222_222 - 2*138_888, 2_222_222 - 2*235_960},
		"deferred_minor": c.Balance("deferred_revenue", ""), "scheduled.#": 10, "scheduled.0": J{"month": "2027-04", "amount_minor": 2 * (327_158 - 235_960)},
	})
	c.Get(path + "&from=2027-01-15T12:00:00Z&to=2027-02-28").Has(J{"opening_minor": 2_222_222, "months.#.released_minor": []int{2 * 50_776, 2 * (138_888 - 50_776)}, "scheduled": nil})
	lines := reportLines(c, path)
	assert.Equal(t, "2027-01,posted,VND,0,2222222,101552,2120670", lines[1])
	assert.Equal(t, "2028-01,scheduled,VND,83638,0,83638,0", lines[len(lines)-1], "twice what 17/31 leaves of the last 92,599")
}
