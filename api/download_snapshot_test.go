package api_test

import (
	"fmt"
	"io"
	"iter"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// collectDuringWrite returns every value of sequence, and calls write after reading the first.
func collectDuringWrite[T any](t *testing.T, sequence iter.Seq2[T, error], write func()) (values []T) {
	t.Helper()
	for value, err := range sequence {
		require.NoError(t, err)
		if values = append(values, value); len(values) == 1 {
			write()
		}
	}
	return values
}

func TestMultiPageDownloadsReadOneSnapshot(t *testing.T) {
	t.Parallel()
	const orderCount, agentShare = db.MaxPageSize + 1, 85_000
	server, vnd := apitest.Start(t), db.Snapshot{Currency: "VND"}
	// createTenant returns a tenant with two pages of entries and owners, and a function
	// that posts a sale before the first page and its partial refund after the last.
	createTenant := func(t *testing.T) (*apitest.Client, func()) {
		c := server.Tenant().For(t)
		items := make([]J, orderCount)
		for i := range items {
			id := fmt.Sprint("bulk-", i)
			items[i] = apitest.BuildOrder(id, "gateway", 108_000, J{"gateway_ref": id, "agent_id": id, "occurred_at": "2024-05-05T00:00:00Z"})
		}
		c.Post("/settlement-batches", J{"items": items[1:]}).Is(http.StatusOK)
		c.Post("/settlements", items[0]).Is(http.StatusCreated)
		return c, func() {
			c.Settle("backdated", 108_000, J{"agent_id": "last-agent", "occurred_at": "2024-01-01T00:00:00Z"})
			c.Post("/refunds", J{"refund_id": "r1", "order_id": "backdated", "amount_minor": 54_000, "fault": "service_quality", "destination": "wallet"}).Is(http.StatusCreated)
		}
	}

	t.Run("Journal", func(t *testing.T) {
		c, write := createTenant(t)
		assert.Len(t, collectDuringWrite(t, server.Store.StreamJournal(t.Context(), c.TenantID, db.JournalFilter{}), write), orderCount)
	})
	t.Run("Statement", func(t *testing.T) {
		c, write := createTenant(t)
		filter := db.StatementFilter{Account: ledger.AgentPayable, Range: db.Range{Snapshot: vnd}}
		pages := collectDuringWrite(t, server.Store.StreamStatement(t.Context(), c.TenantID, filter), write)
		require.Len(t, pages, 2)
		assert.EqualValues(t, orderCount*agentShare, pages[1].ClosingMinor)
	})
	t.Run("OwnerBalances", func(t *testing.T) {
		c, write := createTenant(t)
		assert.Len(t, collectDuringWrite(t, server.Store.StreamOwnerBalances(t.Context(), c.TenantID, vnd, ledger.AgentPayable), write), orderCount)
	})
}

func TestStalledDownloadReleasesItsConnection(t *testing.T) {
	t.Parallel()
	databaseURL := testenv.CreateDatabase(t)
	c := apitest.Start(t, func(config *app.Config) { config.DatabaseURL = databaseURL + "&pool_max_conns=1" }).Tenant()
	exportPadding(t, testenv.Connect(t, databaseURL), c)
	response, err := c.Open(t.Context(), http.MethodGet, "/exports/journal", nil)
	require.NoError(t, err)
	defer response.Body.Close()

	c.Settle("concurrent", 1000) // needs the pool's only connection

	file, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, 4*5000, len(exportRows(t, file))) //nolint:testifylint // assert.Len would print every row
}

func TestFailedDownloadIsReportedAsIncomplete(t *testing.T) {
	t.Parallel()
	databaseURL := testenv.CreateDatabase(t)
	c := apitest.Start(t, func(config *app.Config) { config.DatabaseURL = databaseURL }).Tenant()
	superuser := testenv.Connect(t, databaseURL)
	exportPadding(t, superuser, c)
	// The last page fails, because a NULL owner can't be scanned into a string.
	_, err := superuser.Exec(t.Context(), "ALTER TABLE journal_entries DROP CONSTRAINT whole_lines")
	require.NoError(t, err)
	_, err = superuser.Exec(t.Context(), `
		INSERT INTO journal_entries (journal_entry_id, tenant_id, effective_at, recorded_at, effective_on, kind, currency, record_id, memo, accounts, owners, amounts)
		VALUES (gen_random_uuid(), $1, now(), now(), current_date, 'adjustment', 'RUB', 'unreadable', '', '{cash_bank,opening_equity}', '{NULL,NULL}', '{1,-1}')`, c.TenantID)
	require.NoError(t, err)

	err = c.Download(t.Context(), "/exports/journal", io.Discard)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.ErrorContains(t, err, "is not whole")
	c.WithoutRetries().Get("/exports/journal?currency=RUB").IsRejected(http.StatusServiceUnavailable, "try_again")
}

func TestExportRejectsAnInvertedRange(t *testing.T) {
	t.Parallel()
	apitest.Start(t).Tenant().Get("/exports/journal?from=2024-02-01&to=2024-01-01").IsInvalidField("from")
}
