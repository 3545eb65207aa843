package importer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/importer"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

const (
	header    = "order_id,method,amount,currency,customer_id,agent_id,gateway_ref,occurred_at\n"
	mixedFile = header +
		"o1,gateway,99999,VND,c1,a1,r1,2024-02-01 00:30\n" +
		"o2,card,5,VND,c1,a1,,\n" +
		"\n" +
		"o3,wallet,12.50,RUB,c1,a1,,\n" +
		"o1,gateway,1,VND,c1,a1,r2,\n" +
		"Total,,,,,,,\n"
)

func runImport(t *testing.T, i importer.Importer, file string) (string, error) {
	t.Helper()
	var out strings.Builder
	i.Report = importer.NewTextReport(&out)
	err := i.Run(t.Context(), strings.NewReader(file))
	return out.String(), err
}

func buildOrdersFile(count int) string {
	var file strings.Builder
	for i := range count {
		fmt.Fprintf(&file, "o%d,gateway,1000,VND,c1,a1,r%[1]d,\n", i)
	}
	return header + file.String()
}

func TestImportReportsLinesAndIsIdempotent(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	books := apitest.Books{"cash_gateway": 99_999, "vat_payable": 7_407, "revenue_commission": 13_889, "agent_payable": 78_703}

	report, err := runImport(t, importer.Importer{Client: c.Client}, mixedFile)
	require.ErrorIs(t, err, importer.ErrLinesRejected)
	assert.Equal(t, `line 3 (o2) refused: method "card" must be one of gateway, wallet, partner_wallet, cod
line 5 (o3) failed: the order is recorded, but its payment failed: insufficient_funds
line 6 (o1) refused: order_id "o1" is also on line 2 with different values; keep one line for each order
line 7 skipped: a totals row
Note: occurred_at is empty on 2 of the lines, and defaults to the time of the import.
2 created, 0 already there, 2 refused.
The payment failed for 1 of those recorded.
Total booked: 99999 VND
Total failed: 12.50 RUB
`, report)
	c.HasBooks(books)
	c.Get("/settlements/o1").Has(apitest.J{"occurred_at": "2024-01-31T17:30:00Z"})

	report, err = runImport(t, importer.Importer{Client: c.Client}, strings.NewReplacer(",", ";", "99999", "99 999", "2024-02-01", "1 Feb 2024").Replace(mixedFile))
	require.ErrorIs(t, err, importer.ErrLinesRejected)
	assert.Contains(t, report, "0 created, 2 already there, 2 refused.")
	c.HasBooks(books)
}

func TestDryRunSendsNothing(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	_, err := testenv.Connect(t, c.Server.Config.DatabaseURL).Exec(t.Context(), "UPDATE tenants SET closed_through = '2024-02-29'")
	require.NoError(t, err)

	var out strings.Builder
	dryRun := importer.Importer{Client: c.Client, DryRun: true, Report: importer.NewJSONReport(&out)}
	require.ErrorIs(t, dryRun.Run(t.Context(), strings.NewReader(mixedFile)), importer.ErrLinesRejected)
	assert.JSONEq(t, `{
		"lines": [
			{"line": 3, "order_id": "o2", "outcome": "refused", "code": "invalid_field", "field": "method",
			 "detail": "method \"card\" must be one of gateway, wallet, partner_wallet, cod"},
			{"line": 6, "order_id": "o1", "outcome": "refused", "code": "id_conflict", "field": "order_id",
			 "detail": "order_id \"o1\" is also on line 2 with different values; keep one line for each order"},
			{"line": 7, "outcome": "skipped", "detail": "a totals row"}],
		"summary": {"dry_run": true, "valid": 2, "created": 0, "repeated": 0, "refused": 2, "skipped": 1, "failed": 0, "unapplied": 0,
			"in_closed_months": 1, "totals": {"RUB": "12.5", "VND": "99999"},
			"booked_totals": {"RUB": "12.5", "VND": "99999"}, "waiting_totals": {}, "failed_totals": {}, "voided_totals": {},
			"notes": ["occurred_at is empty on 2 of the lines, and defaults to the time of the import"]}}`, out.String())
	c.Get("/settlements").Has(apitest.J{"items.#": 0})
}

func TestAmbiguousLastLineRejectsFileBeforeSending(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	_, err := runImport(t, importer.Importer{Client: c.Client}, buildOrdersFile(1500)+"last,cod,1.234,VND,c1,a1,,\n")
	require.ErrorContains(t, err, `line 1502: amount "1.234"`)
	c.Get("/settlements").Has(apitest.J{"items.#": 0})
}

func TestImportResumesAfterLostResponse(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	target, err := url.Parse(c.URL)
	require.NoError(t, err)
	var batches atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method == http.MethodPost && response.StatusCode == http.StatusOK && batches.Add(1) == 2 {
			response.StatusCode = http.StatusInternalServerError // the client doesn't retry a 500
		}
		return nil
	}
	flaky := httptest.NewServer(proxy)
	defer flaky.Close()
	var terminal strings.Builder
	job := importer.Importer{Client: c.Client, Terminal: &terminal}
	job.Client.URL = flaky.URL

	report, err := runImport(t, job, buildOrdersFile(2500))
	require.ErrorContains(t, err, "stopped at line 1002; import the file again")
	assert.Contains(t, report, "1000 created")
	assert.Contains(t, terminal.String(), " 40%  1000 of 2500 rows")

	report, err = runImport(t, job, buildOrdersFile(2500))
	require.NoError(t, err)
	assert.Contains(t, report, "500 created, 2000 already there, 0 refused.")
	assert.EqualValues(t, 2_500_000, c.Balance("cash_gateway", ""))
}

func TestHeaderOnlyFileImportsNothing(t *testing.T) {
	t.Parallel()
	report, err := runImport(t, importer.Importer{Client: apitest.Start(t).Tenant().Client}, header)
	require.NoError(t, err)
	assert.Equal(t, "0 created, 0 already there, 0 refused.\n", report)
}
