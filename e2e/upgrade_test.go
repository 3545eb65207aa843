package e2e_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// openSagasFixture's README lists its entities.
const openSagasFixture = "testdata/format1-open-sagas"

func TestUpgradeCompletesFormat1Sagas(t *testing.T) {
	t.Parallel()
	running := upFrom(t, openSagasFixture, directoryDatabases...)
	c := running.client()

	t.Run("KeepsClosedMonth", func(t *testing.T) { assertNovemberUnchanged(t, c.For(t)) })
	t.Run("DetectsDuplicates", func(t *testing.T) { resendCreations(t, c.For(t)) })
	t.Run("BalancesAfterUpgrade", func(t *testing.T) { c.For(t).HasBooks(balancesAfterUpgrade) })
	t.Run("ReconcilesAfterUpgrade", func(t *testing.T) { requireReconciliation(c.For(t)) })
	t.Run("RejectsFormat1Connection", func(t *testing.T) { assertFormat1CannotPost(t, running.env["RECKON_DATABASE_URL"]) })

	for _, scenario := range upgradeScenarios {
		t.Run(scenario.name, func(t *testing.T) {
			c := c.For(t)
			var executions []client.WorkflowRun
			for _, ref := range scenario.openWorkflows {
				executions = append(executions, running.getOpenWorkflow(t, ref.Saga, ref.ID))
			}
			c.SendAll(scenario.requests...)
			for path, expected := range scenario.expected {
				c.WaitUntil(path, expected)
			}
			for key, expected := range scenario.balances {
				account, owner, _ := strings.Cut(key, "/")
				assert.Equal(t, expected, c.Balance(account, owner), key)
			}
			for _, execution := range executions {
				requireCompletion(t, execution)
			}
		})
	}

	t.Run("BalancesAfterCompletion", func(t *testing.T) { c.For(t).HasBooks(balancesAfterCompletion) })
	t.Run("KeepsClosedMonthAfterCompletion", func(t *testing.T) { assertNovemberUnchanged(t, c.For(t)) })
	t.Run("ReconcilesAfterCompletion", func(t *testing.T) { requireReconciliation(c.For(t)) })
}

func requireReconciliation(c *apitest.Client) {
	c.Get("/dead-letters").Has(J{"items.#": 0})
	c.WaitUntil("/reconciliations/"+c.Post("/reconciliations", nil).Get("reconciliation_id").Str, expectedReconciliation)
}

// assertFormat1CannotPost inserts an entry on a connection with format 1's settings, and then with format 2's.
func assertFormat1CannotPost(t *testing.T, databaseURL string) {
	conn := testenv.Connect(t, databaseURL)
	insertEntry := func(settings string) error {
		tx, err := conn.Begin(t.Context())
		require.NoError(t, err)
		defer func() { require.NoError(t, tx.Rollback(t.Context())) }()
		_, err = tx.Exec(t.Context(), settings+`;
			INSERT INTO journal_entries (journal_entry_id, tenant_id, effective_at, effective_on, recorded_at, kind, currency, record_id, accounts, owners, amounts)
			SELECT gen_random_uuid(), tenant_id, now(), current_date, now(), 'adjustment', 'VND', 'a1', '{cash_bank, opening_equity}', '{"", ""}', '{1, -1}'
			FROM tenants`)
		return err
	}
	const format1Settings = "SET LOCAL application_name = reckon"
	var rejection *pgconn.PgError
	require.ErrorAs(t, insertEntry(format1Settings), &rejection)
	assert.Equal(t, "57P03", rejection.Code, "expected cannot_connect_now, which format 1 retries: %s", rejection.Message)
	assert.NoError(t, insertEntry(format1Settings+"; SET LOCAL reckon.format = 2"))
}

// assertNovemberUnchanged compares the journal byte for byte. A report may gain fields, but keeps each recorded value.
func assertNovemberUnchanged(t *testing.T, c *apitest.Client) {
	const november = "?currency=VND&from=2026-11-01&to=2026-11-30"
	recorded := filepath.Join(openSagasFixture, "november")
	for _, format := range []string{"csv", "hledger"} {
		journal := c.Get("/exports/journal?to=2026-11-30&format=" + format).Is(http.StatusOK)
		assert.Equal(t, string(readFile(t, recorded, "journal."+format)), string(journal.Body), format)
	}
	for report, query := range map[string]string{
		"trial-balance": "?currency=VND&as_of=2026-11-30", "income": november, "vat": november, "deferred-revenue": november,
	} {
		c.Get("/reports/" + report + query).Has(flattenJSON("@this", gjson.ParseBytes(readFile(t, recorded, report+".json"))))
	}
}

// flattenJSON maps the gjson path of each scalar under value, and of each array's length, to its value.
func flattenJSON(path string, value gjson.Result) J {
	if value.Type != gjson.JSON {
		return J{path: json.RawMessage(value.Raw)}
	}
	scalars := J{}
	if value.IsArray() {
		scalars[path+".#"] = len(value.Array())
	}
	for key, child := range value.ForEach {
		maps.Copy(scalars, flattenJSON(path+"."+key.String(), child))
	}
	return scalars
}

// resendCreations requires a 200 for each creation request that made the fixture.
func resendCreations(t *testing.T, c *apitest.Client) {
	var requests []apitest.Request
	require.NoError(t, json.Unmarshal(readFile(t, openSagasFixture, "requests.json"), &requests))
	creations := slices.DeleteFunc(requests, func(request apitest.Request) bool {
		isCollection := strings.Count(request.Path, "/") == 1 || strings.HasSuffix(request.Path, "/steps")
		return request.Method != http.MethodPost || !isCollection
	})
	require.NotEmpty(t, creations)
	for _, request := range creations {
		c.SendRequest(request).Is(http.StatusOK)
	}
	c.Post("/payout-orders", J{
		"payout_order_id": apitest.DraftPayout, "kind": "agency_commission", "currency": "VND", "all_recipients": true,
	}).Is(http.StatusOK)
}
