package api_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

var (
	exportCurrencies = []money.Currency{"VND", "RUB", "KWD"}
	exportIDs        = []string{"a", "a:b", ":", "::x:", "007", "-1", "date:2020-01-01", "1e5"}
	exportReasons    = []string{
		"plain", "a; date:never, order:forged [2020-13-45]", "one\n    assets:cash_bank  5 VND\n\ninclude missing.journal",
		"cr\rlf\r\n\ttab\u2028", "(code) * ! | #", "=HYPERLINK(\"x\")", "Hoàn tiền, возврат", " ; ",
	}
)

// exportAwkwardBooks posts a settlement and an adjustment for each awkward id and reason, in each currency.
func exportAwkwardBooks(c *apitest.Client) {
	for _, currency := range exportCurrencies {
		for i, id := range exportIDs {
			c.Settle(id+string(currency), 99_999+int64(i), apitest.J{"currency": currency, "agent_id": id, "gateway_fee_minor": 1234})
			c.Post("/adjustments", apitest.J{
				"adjustment_id": string(currency) + id, "reason": exportReasons[i], "currency": currency,
				"lines": []apitest.J{{"account": "opening_equity", "debit_minor": 1000 + i}, {"account": "customer_wallet", "owner_id": id, "credit_minor": 1000 + i}},
			}).Is(http.StatusCreated)
		}
	}
}

// exportBulk posts entries of four lines that all take effect at one instant.
func exportBulk(c *apitest.Client, thousands int) {
	for batch := range thousands {
		items := make([]apitest.J, 1000)
		for i := range items {
			id := fmt.Sprintf("bulk-%d-%d", batch, i)
			items[i] = apitest.BuildOrder(id, "gateway", 1000, apitest.J{"gateway_ref": id, "occurred_at": "2024-05-05T05:05:05Z"})
		}
		c.Post("/settlement-batches", apitest.J{"items": items}).Is(http.StatusOK)
	}
}

func exportRows(t *testing.T, file []byte) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func exportHledger(t *testing.T, journal []byte, args ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), "hledger", append([]string{"-f", "-"}, args...)...)
	command.Stdin, command.Env = bytes.NewReader(journal), append(command.Environ(), "LC_ALL=C.UTF-8")
	out, err := command.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return out
}

// exportTrialBalance is each account's debits less its credits in major units, where that isn't zero.
func exportTrialBalance(c *apitest.Client, currency money.Currency) map[string]string {
	nets := map[string]string{}
	for _, account := range c.Get("/reports/trial-balance?currency=" + string(currency)).Is(http.StatusOK).Get("accounts").Array() {
		if net := account.Get("debit_minor").Int() - account.Get("credit_minor").Int(); net != 0 {
			nets[account.Get("account").String()] = currency.Format(money.Minor(net))
		}
	}
	return nets
}

func TestHledgerAgreesWithTheTrialBalance(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	exportAwkwardBooks(c)
	journal := c.Get("/exports/journal?format=hledger").Is(http.StatusOK).Body

	for _, currency := range exportCurrencies {
		got := map[string]string{}
		for _, row := range exportRows(t, exportHledger(t, journal, "balance", "cur:"+string(currency), "--depth=2", "--no-total", "-O", "csv")) {
			_, account, _ := strings.Cut(row["account"], ":")
			got[account] = strings.TrimSuffix(row["balance"], " "+string(currency))
		}
		require.Len(t, got, 7)
		assert.Equal(t, exportTrialBalance(c, currency), got)
	}
	exportHledger(t, journal, "check", "ordereddates")
	assert.Equal(t, "order\n", string(exportHledger(t, journal, "tags")))
	assert.NotContains(t, string(exportHledger(t, journal, "tags", "--values")), "forged")
	assert.Len(t, strings.Fields(string(exportHledger(t, journal, "accounts", "customer_wallet", "--depth=3"))), len(exportIDs), "one subaccount an owner")
	assert.Contains(t, string(exportHledger(t, journal, "notes")), "Hoàn tiền, возврат")
}

func TestTheCSVExportAgreesWithTheTrialBalanceAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	exportAwkwardBooks(c)

	for _, currency := range exportCurrencies {
		sums, texts := map[string]decimal.Decimal{}, map[string]bool{}
		for _, row := range exportRows(t, c.Get("/exports/journal?currency="+string(currency)).Is(http.StatusOK).Body) {
			sums[row["account"]] = sums[row["account"]].Add(decimal.RequireFromString(row["debit"])).Sub(decimal.RequireFromString(row["credit"]))
			texts[row["owner_id"]], texts[row["memo"]] = true, true
		}
		got := map[string]string{}
		for account, sum := range sums {
			got[account] = sum.StringFixed(currency.Decimals())
		}
		assert.Equal(t, exportTrialBalance(c, currency), got)
		for _, text := range []string{"a:b", "007", "-1", "1e5", `'=HYPERLINK("x")`, exportReasons[1], exportReasons[2]} {
			assert.Contains(t, texts, text)
		}
	}
}

func TestAnExportIsOfOneTenantAndOfItsOwnDays(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.Settle("january", 1000, apitest.J{"occurred_at": "2024-01-31T16:59:59Z"})
	c.Settle("february", 1000, apitest.J{"occurred_at": "2024-01-31T17:00:00Z"})
	c.Settle("march", 1000, apitest.J{"occurred_at": "2024-02-29T17:00:00Z"})

	rows := exportRows(t, c.WithScopes(tenant.ScopeRead).Get("/exports/journal?from=2024-02-01&to=2024-02-29").Is(http.StatusOK).Body)
	require.Len(t, rows, 4)
	for _, row := range rows {
		assert.Equal(t, "february 2024-02-01", row["order_id"]+" "+row["effective_on"])
	}
	assert.Empty(t, exportRows(t, server.Tenant().Get("/exports/journal").Is(http.StatusOK).Body))
	c.WithScopes(tenant.ScopeWrite).Get("/exports/journal").Is(http.StatusForbidden)
	c.Get("/exports/journal?from=yesterday").IsInvalidField("from")
	c.Get("/tenant").Has(apitest.J{"tenant_id": c.TenantID, "time_zone": apitest.Zone, "closed_through": nil})
}

func TestTheFormatIsChosenByParameterThenByAccept(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	for _, test := range []struct{ query, accept, mediaType, fileName string }{
		{"", "", "text/csv", "journal.csv"},
		{"", "application/json", "text/csv", "journal.csv"},
		{"", "text/plain", "text/plain", "reckon.journal"},
		{"?format=CSV", "text/plain", "text/csv", "journal.csv"},
		{"?format=hledger", "*/*", "text/plain", "reckon.journal"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.URL+"/v1/exports/journal"+test.query, nil)
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + c.APIKey}, "Accept": {test.accept}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, test.mediaType+"; charset=utf-8", response.Header.Get("Content-Type"), test)
		assert.Equal(t, "attachment; filename="+test.fileName, response.Header.Get("Content-Disposition"), test)
	}
	assert.Empty(t, c.Get("/exports/journal?format=pdf").IsInvalidField("format").Header.Get("Content-Disposition"))
	c.Get("/exports/journal?format=csv&format=csv").IsInvalidField("format")
	c.Get("/policy?format=csv").IsInvalidField("format")
}

// exportPadding adds entries straight to the journal, until an export is more than the sockets' buffers hold.
func exportPadding(t *testing.T, superuser *pgx.Conn, c *apitest.Client) {
	t.Helper()
	_, err := superuser.Exec(t.Context(), `
		INSERT INTO journal_entries (journal_entry_id, tenant_id, effective_at, recorded_at, effective_on, kind, currency, record_id, memo, accounts, owners, amounts)
		SELECT gen_random_uuid(), $1, now(), now(), current_date, 'adjustment', 'VND', 'a' || n, repeat('ề', 1000),
		       '{cash_bank,cash_gateway,opening_equity,vat_payable}', '{"","","",""}', '{1,1,-1,-1}'
		FROM generate_series(1, 5000) n`, c.TenantID)
	require.NoError(t, err)
}

func TestAnExportHasEachEntryOnceAcrossPages(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	exportBulk(c, 2)
	c.Settle("last", 1000)

	lines := map[string]int{}
	for _, row := range exportRows(t, c.Get("/exports/journal").Is(http.StatusOK).Body) {
		lines[row["order_id"]]++
	}
	require.Len(t, lines, 2001)
	for order, count := range lines {
		require.Equal(t, 4, count, order)
	}
}
