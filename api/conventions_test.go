package api_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func TestAnIDIsTheIdempotencyKey(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	first := c.Post("/settlements", order("o1", "cod", 100_000, J{"occurred_at": "2026-06-01T00:00:00Z"})).Is(201)
	c.Post("/settlements/o1/cod-collection", nil).Is(200)
	c.SetPolicy(J{"commission_bps": 2_000})

	respelled := `{ "occurred_at":"2026-06-01T07:00:00+07:00", "agent_id":"a1", "customer_id":"c1",
		"currency":"vnd", "amount_minor":100000, "method":"cod", "order_id":"o1", "partner_id":null }`
	c.Post("/settlements", []byte(respelled)).Is(200).
		Has(J{"settlement_id": first.Get("settlement_id").String(), "status": "cod_collected", "commission_bps": 1_500})
	c.Post("/settlements", order("o1", "cod", 100_000)).IsRejected(409, "id_conflict").Has(J{"field": "order_id"})
}

func TestOneIDWithTwoAmountsAtTheSameMoment(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	through := []*apitest.Client{c, c.Via(server.Replica())}

	for round := range 10 {
		id := fmt.Sprint("o", round)
		answers := apitest.RunConcurrently(2, func(i int) apitest.Response {
			return through[i].Post("/settlements", order(id, "gateway", int64(100+i), J{"gateway_ref": fmt.Sprint(id, "-", i)}))
		})
		assert.Equal(t, map[int]int{201: 1, 409: 1}, apitest.CountStatuses(answers))
		c.Get("/journal?order_id=" + id).Has(J{"items.#": 1})
	}
}

func TestEachItemOfABatchStandsAlone(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	paid := order("o1", "gateway", 100_000, J{"gateway_ref": "r1"})
	items := []any{
		paid, paid, order("o1", "cod", 5), order("o2", "cod", 0), "text",
		order("o3", "gateway", 5, J{"gateway_ref": "r1"}), order("o4", "wallet", 5), order("o5", "cod", 5),
	}

	c.Post("/settlement-batches", J{"items": items}).Is(200).Has(J{
		"results.#.status_code":       []int{201, 200, 409, 422, 400, 409, 201, 201},
		"results.#.problem.code":      []string{"id_conflict", "invalid_field", "malformed", "gateway_ref_used"},
		"results.#.settlement.status": []string{"settled", "settled", "failed", "cod_pending"},
		"results.3.problem.field":     "amount_minor",
	})
	c.Post("/settlement-batches", J{"items": items}).Has(J{"results.#.status_code": []int{200, 200, 409, 422, 400, 409, 200, 200}})
	c.Get("/journal").Has(J{"items.#": 1})
}

func TestABatchHoldsAThousandItemsOfTheLongestIDs(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	items := make([]J, 1_001)
	for i := range items {
		id := fmt.Sprintf("%064d", i)
		items[i] = order(id, "gateway", 1_000, J{"gateway_ref": id, "customer_id": id, "agent_id": id, "partner_id": id})
	}

	c.Post("/settlement-batches", J{"items": items}).IsInvalidField("items")
	c.Post("/settlement-batches", J{"items": []J{}}).IsInvalidField("items")
	c.Post("/settlement-batches", J{"items": items[:1_000]}).Is(200).Has(J{"results.#(status_code==201)#|#": 1_000})
	assert.EqualValues(t, 1_000_000, c.Balance("cash_gateway", ""))

	seen := map[string]bool{}
	for cursor := "0"; cursor != ""; {
		page := c.Get("/events?limit=700&cursor=" + cursor).Is(200)
		for _, event := range page.Get("items").Array() {
			seen[event.Get("event_id").String()] = true
		}
		cursor = page.Get("next_cursor").String()
	}
	assert.Len(t, seen, 4_000)
}

func TestBadInputNamesItsFieldAndWritesNothing(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	for _, amount := range []string{"0", "-1", "1.5", "9007199254740993", "10000000000001", `"5"`, "null", "1e400", "99999999999999999999"} {
		body := `{"order_id":"o1","method":"cod","currency":"VND","customer_id":"c1","agent_id":"a1","amount_minor":` + amount + "}"
		c.Post("/settlements", []byte(body)).IsInvalidField("amount_minor")
	}
	for _, bad := range []struct {
		field string
		value any
	}{
		{"order_id", ""},
		{"order_id", strings.Repeat("x", 65)},
		{"order_id", "a/b"},
		{"customer_id", "a\x00"},
		{"agent_id", 7},
		{"method", "cheque"},
		{"currency", "XYZ"},
		{"commission_bps", 10_001},
		{"commission_bps", -1},
		{"gateway_ref", "only-for-gateways"},
		{"gateway_fee_minor", 1},
		{"colour", "red"},
		{"Order_ID", "o2"},
		{"occurred_at", "yesterday"},
		{"occurred_at", "0001-01-01T00:00:00Z"},
		{"occurred_at", time.Now().Add(time.Minute)},
	} {
		answer := c.Post("/settlements", order("o1", "cod", 5, J{bad.field: bad.value})).IsInvalidField(bad.field)
		assert.True(t, strings.HasPrefix(answer.Get("detail").String(), bad.field+" "), "%s", answer.Body)
	}
	c.Post("/settlements", order("o1", "partner_wallet", 5)).IsInvalidField("partner_id")
	c.Post("/settlements", order("o1", "gateway", 5, J{"gateway_fee_minor": 6})).IsInvalidField("gateway_fee_minor")
	c.Post("/settlements", []byte(`{"order_id":"o1","order_id":"o2"}`)).IsInvalidField("order_id")
	for _, body := range []string{"{", "[]", "{} {}", "\xff", strings.Repeat("[", 100_000)} {
		c.Post("/settlements", []byte(body)).IsRejected(400, "malformed")
	}
	c.Post("/settlements", bytes.Repeat([]byte(" "), 2<<20+1)).IsRejected(413, "body_too_large")
	for query, field := range map[string]string{
		"/settlements?limit=1001": "limit", "/settlements?limit=0": "limit", "/settlements?limit=x": "limit", "/settlements?state=failed": "state",
		"/settlements?cursor=%00": "cursor", "/journal?cursor=x": "cursor", "/events?cursor=-1": "cursor", "/alerts?cursor=x": "cursor",
		"/events?event_name=Nothing": "event_name", "/reports/trial-balance": "currency", "/journal?from=2027-02-30": "from",
		"/alerts?kind=%00": "kind",
	} {
		c.Get(query).IsInvalidField(field)
	}

	c.Get("/settlements").Has(J{"items": []J{}, "next_cursor": nil})
	c.Get("/events").Has(J{"items.#": 0})
}

func TestKeysScopesAndTenants(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, other := server.Tenant(), server.Tenant()
	c.Post("/settlements", order("o1", "cod", 5)).Is(201)

	apitest.Connect(t, server.URL, "").Get("/policy").IsRejected(401, "unauthorized")
	apitest.Connect(t, server.URL, "rk_wrong").Get("/policy").IsRejected(401, "unauthorized")
	reader := c.WithScopes(tenant.ScopeRead)
	reader.Get("/settlements/o1").Is(200)
	reader.Post("/orders/o1/void", nil).IsRejected(403, "forbidden")
	c.WithScopes(tenant.ScopeWrite).Do(http.MethodPatch, "/policy", J{}).IsRejected(403, "forbidden")

	other.Get("/settlements/o1").IsRejected(404, "not_found")
	other.Post("/orders/o1/void", nil).IsRejected(404, "not_found")
	other.Settle("o1", 7)
	c.Get("/settlements/o1").Has(J{"status": "cod_pending", "amount_minor": 5})

	key, err := server.Store.Authenticate(t.Context(), reader.APIKey)
	require.NoError(t, err)
	_, err = server.Store.RevokeKey(t.Context(), key.KeyID)
	require.NoError(t, err)
	reader.WaitUntil("/policy", J{"code": "unauthorized"})
}

func TestListsPageAndFilter(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	for i := range 5 {
		c.Settle(fmt.Sprint("o", i), 1_000, J{"agent_id": fmt.Sprint("a", i%2)})
	}

	c.Get("/settlements?limit=2").Has(J{"items.#.order_id": []string{"o0", "o1"}, "next_cursor": "o1"})
	c.Get("/settlements?limit=2&agent_id=a0&cursor=o0").Has(J{"items.#.order_id": []string{"o2", "o4"}, "next_cursor": nil})
	cursor := c.Get("/journal?limit=1&account=agent_payable&owner_id=a1").Has(J{"items.#.order_id": []string{"o1"}}).Get("next_cursor").String()
	c.Get("/journal?account=agent_payable&owner_id=a1&cursor=" + cursor).Has(J{"items.#.order_id": []string{"o3"}})
	c.Get("/journal?account=cash_gateway&owner_id=a1").Has(J{"items.#": 0})
	c.Get("/balances/agent_payable/owners?currency=VND&limit=1").Has(J{"items.#.owner_id": []string{"a0"}, "next_cursor": "a0"})
	c.Get("/balances/agent_payable/owners?currency=VND&cursor=a0").Has(J{"items.#.owner_id": []string{"a1"}, "items.0.balance_minor": 2 * 787})
}

func TestPolicyChangesOnlyWhatIsGiven(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	patch := func(change J) apitest.Response { return c.Do(http.MethodPatch, "/policy", change) }

	patch(J{"payout_delay": "90m", "loyalty_bps": 0, "locale": "vi"}).Is(200)
	patch(J{"refund_window": "a week"}).IsInvalidField("refund_window")
	patch(J{"vat_rates": []J{{"from": "2027-01-01"}}}).IsInvalidField("vat_rates[0].bps")
	patch(J{"vat_rates": []J{{"from": "2027-01-01", "bps": 1}, {"from": "2026-12-31T17:00:00Z", "bps": 2}}}).IsInvalidField("vat_rates[1].from")
	patch(J{"agent_faults": []string{"weather"}}).IsInvalidField("agent_faults[0]")

	c.Get("/policy").Has(J{"payout_delay": "1h30m", "refund_window": "168h", "locale": "vi", "commission_bps": 1_500, "vat_rates.#.bps": []int{800}})
}

func TestPublicPagesNeedNoKeyAndNoInternet(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	fetch := func(path string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		require.Equal(t, 200, response.StatusCode, path)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(body)
	}

	assert.Contains(t, fetch("/healthz"), "alive")
	assert.Contains(t, fetch("/readyz"), "ready")
	assert.Contains(t, fetch("/openapi.json"), "/v1/settlement-batches")
	assert.NotRegexp(t, `(src|href)="(https?:)?//`, fetch("/docs"))
	assert.Contains(t, fetch("/docs/swagger-ui-bundle.js"), "SwaggerUIBundle")
}
