package console_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestReportPagesShowOpeningAndClosingBalances(t *testing.T) {
	t.Parallel()
	const emptyRange = "currency=VND&from=2090-01-01&to=2090-01-31"
	v := signIn(t, openMarket(apitest.Start(t)).Client)

	v.get("/console/reports/trial-balance?"+emptyRange).says("Opening balance Debits Credits Closing balance", "₫1,111,111 ₫0 ₫0 ₫1,111,111")
	v.get("/console/reports/income?" + emptyRange).says("Nothing was posted")
	v.get("/console/reports/deferred-revenue?" + emptyRange).says("Opening balance ₫1,111,111 Closing balance ₫1,111,111")
	v.get("/console/reports/statement?account=deferred_revenue&" + emptyRange).says("Opening balance ₫1,111,111 No entries in this range Closing balance ₫1,111,111")
}

func TestOverviewSeparatesBalancesFromRecentMovement(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Settle("old", 216_000, J{"occurred_at": "2024-01-01T00:00:00Z"})
	c.Settle("recent", 108_000)

	signIn(t, c).await("/console?currency=VND", "At the gateway ₫324,000 In ₫108,000").says("Net income ₫15,000")
}

func TestXLSXDownloadLinks(t *testing.T) {
	t.Parallel()
	m := openMarket(apitest.Start(t))
	m.Post("/payout-orders/"+m.payoutID+"/approve", nil).Is(200)
	v := signIn(t, m.Client)

	var dispositions []string
	for _, path := range []string{"/console/reports/statement", "/console/payouts/" + m.payoutID} {
		for _, link := range v.get(path).links() {
			if strings.HasSuffix(link, "format=xlsx") {
				dispositions = append(dispositions, v.get(link).is(200).header.Get("Content-Disposition"))
			}
		}
	}
	assert.Equal(t, []string{"attachment; filename=journal.xlsx", "attachment; filename=statement.xlsx", "attachment; filename=payout-order.xlsx"}, dispositions)
}
