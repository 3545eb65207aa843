package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// anyIDWillDo lists the routes whose path names no record, but a party, an account, a month, or something to create.
var anyIDWillDo = []string{
	"GET /balances/{account}", "GET /balances/{account}/owners", "GET /periods/{period}", "POST /periods/{period}/close",
	"GET /recipients/{recipient_id}/earnings", "GET /recipients/{recipient_id}/wallet",
	"GET /customers/{customer_id}/loyalty", "GET /agents/{agent_id}/profile", "POST /orders/{order_id}/steps",
}

func TestEveryRouteNeedsItsScopeAndKeepsTenantsApart(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.AllowLoopback)
	owner, operations := openMarket(t, server), describedOperations(t)
	owner.Get("/gateway-secret").Is(200) // made on the first reading
	before := rowsOf(t, owner.Client)

	t.Run("keys and scopes", func(t *testing.T) {
		stranger := server.Tenant().For(t)
		for _, o := range operations {
			move := owner.sample(t, o)
			apitest.Connect(t, server.URL, "").SendRequest(move).IsRejected(401, "unauthorized")
			apitest.Connect(t, server.URL, "rk_wrong").SendRequest(move).IsRejected(401, "unauthorized")
			require.NotEmpty(t, o.Security, "%s", o)
			others := tenant.AllScopes()
			for _, enough := range o.Security {
				others = slices.DeleteFunc(others, func(scope tenant.Scope) bool { return slices.Contains(enough.Key, scope) })
				stranger.WithScopes(enough.Key...).Do(o.Method, strings.Split(move.Path, "?")[0]+"?past=admission", nil).IsInvalidField("past")
				assert.False(t, o.Method != http.MethodGet && slices.Contains(enough.Key, tenant.ScopeRead), "%s changes things for a reader", o)
			}
			owner.For(t).WithScopes(others...).SendRequest(move).IsRejected(403, "forbidden")
		}
	})

	t.Run("another tenant", func(t *testing.T) {
		for _, o := range operations {
			stranger, move := server.Tenant().For(t), owner.sample(t, o)
			answer := stranger.SendRequest(move)
			assert.NotContains(t, string(answer.Body), owner.TenantID.String(), "%s", o)
			if strings.Contains(o.Path, "{") && !slices.Contains(anyIDWillDo, o.String()) {
				answer.IsRejected(404, "not_found")
			}
			if o.Method != http.MethodGet {
				assert.Contains(t, []int{200, 201, 404, 409, 422}, answer.Status, "%s: %s", o, answer.Body)
				continue
			}
			owner.For(t).SendRequest(move).Is(200)
			if answer.Status != http.StatusNotFound {
				shown := string(answer.Is(200).Body)
				for part := range strings.SplitSeq(strings.Split(move.Path, "?")[0], "/") {
					shown = strings.ReplaceAll(shown, `"`+part+`"`, `""`)
				}
				assert.NotRegexp(t, `\bm-[a-z]|_minor":-?[1-9]|"event_id"|"closed"`, shown, "%s", o)
			}
		}
	})

	assert.Equal(t, before, rowsOf(t, owner.Client), "a refused or foreign request changed the owner's rows")
}

// rowsOf digests a tenant's rows, by table, once the background work on them is done.
func rowsOf(t *testing.T, c *apitest.Client) map[string]string {
	c.AwaitConsumers()
	_, err := c.Server.Store.SealEntries(t.Context())
	require.NoError(t, err)
	conn := testenv.Connect(t, c.Server.Config.DatabaseURL)
	rows, _ := conn.Query(t.Context(), `SELECT table_name FROM information_schema.columns JOIN pg_tables ON tablename = table_name
		WHERE column_name = 'tenant_id' AND table_name NOT IN ('api_keys', 'receipts')`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	require.Contains(t, tables, "settlements")
	digests := map[string]string{}
	for _, table := range tables {
		var digest string
		query := fmt.Sprintf("SELECT md5(coalesce(string_agg(r::text, '' ORDER BY r::text), '')) FROM %s r WHERE tenant_id = $1", table)
		require.NoError(t, conn.QueryRow(t.Context(), query, c.TenantID).Scan(&digest))
		digests[table] = digest
	}
	return digests
}
