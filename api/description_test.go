package api_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/api"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

var placeholder = regexp.MustCompile(`\{\w+\}`)

// shape is as much of a JSON Schema as the tests read.
type shape struct {
	Ref              string `json:"$ref"`
	Type             any
	Format           string
	Enum, Examples   []any
	Minimum, Maximum *int64
	Items            *shape
	Properties       map[string]*shape
	Required         []string
}

// operation is one route, as the OpenAPI description gives it.
type operation struct {
	Method, Path string
	Security     []struct{ Key []tenant.Scope }
	Parameters   []struct {
		Name, In string
		Required bool
		Schema   *shape
	}
	RequestBody struct {
		Content map[string]struct{ Schema *shape }
	}
}

func (o operation) String() string { return o.Method + " " + o.Path }

// body is nil for a route that takes none.
func (o operation) body() *shape { return o.RequestBody.Content["application/json"].Schema }

// describedOperations lists every route, with each reference replaced by its schema.
func describedOperations(t testing.TB) (operations []operation) {
	encoded, err := json.Marshal(api.New(api.Services{}).Spec())
	require.NoError(t, err)
	var description struct {
		Paths      map[string]map[string]operation
		Components struct{ Schemas map[string]*shape }
	}
	require.NoError(t, json.Unmarshal(encoded, &description))
	var resolve func(*shape)
	resolve = func(s *shape) {
		if s == nil {
			return
		}
		if s.Ref != "" {
			*s = *description.Components.Schemas[path.Base(s.Ref)]
		}
		resolve(s.Items)
		for _, property := range s.Properties {
			resolve(property)
		}
	}
	for route, methods := range description.Paths {
		for method, o := range methods {
			o.Method, o.Path = strings.ToUpper(method), strings.TrimPrefix(route, "/v1")
			resolve(o.body())
			operations = append(operations, o)
		}
	}
	slices.SortFunc(operations, func(a, b operation) int { return cmp.Compare(a.String(), b.String()) })
	require.NotEmpty(t, operations)
	return operations
}

// market is a tenant with a record of every kind, and a request for each route that is about those records.
type market struct {
	*apitest.Client
	// receiver is the only URL that a test may save.
	receiver string
	ids      map[string]string
	moves    []apitest.Request
}

func openMarket(t *testing.T, server *apitest.Server) *market {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"outcome":"succeeded"}`)) }))
	t.Cleanup(receiver.Close)
	m := &market{Client: server.Tenant(), receiver: receiver.URL}
	subscribe := apitest.Request{Method: http.MethodPost, Path: "/subscriptions", Body: J{"subscription_id": "m-hook", "url": m.receiver, "event_names": []string{"RefundSettled"}}}
	m.SendAll(append([]apitest.Request{subscribe}, apitest.OpeningRequests...)...)
	m.SendAll(
		apitest.Request{Method: http.MethodPost, Path: "/topups", Body: J{"topup_id": "m-unspent-topup", "owner_type": "partner", "owner_id": "m-partner", "amount_minor": 5_000, "currency": "VND"}},
		apitest.Request{Method: http.MethodPost, Path: "/warranty-claims", Body: J{"warranty_claim_id": "m-completed-claim", "customer_warranty_id": "m-warranty", "type": "maintenance"}},
		apitest.Request{Method: http.MethodPost, Path: "/warranty-claims/m-completed-claim/complete", Body: J{"agent_id": "m-claim-agent", "cost_minor": 3_000}},
	)
	m.Post("/settlements/m-unknown/gateway-results", J{"gateway_ref": "m-unbooked-ref", "outcome": "succeeded", "amount_minor": 1_000}).IsRejected(404, "not_found")
	m.ids = map[string]string{
		"order_id": "m-paid", "refund_id": "m-refund", "topup_id": "m-topup", "transfer_id": "m-transfer", "repayment_id": "m-repayment",
		"adjustment_id": "m-adjustment", "order_step_id": "m-step", "earning_id": "m-earning", "recipient_id": "m-second-agent", "agent_id": "m-agent",
		"customer_id": "m-customer", "package_id": "m-package", "customer_warranty_id": "m-warranty", "warranty_claim_id": "m-claim",
		"complaint_id": "m-complaint", "subscription_id": "m-hook", "reconciliation_id": "m-reconciliation", "payout_order_id": apitest.PaidPayout,
		"period": "2025-02", "account": "cash_gateway", "currency": "VND",
		"alert_id":         m.Get("/alerts?kind=unbooked_capture").Get("items.0.alert_id").Str,
		"item_id":          m.Get("/payout-orders/" + apitest.PaidPayout).Get("items.0.payout_order_item_id").Str,
		"event_id":         m.Get("/events?event_name=RefundSettled").Get("items.0.event_id").Str,
		"journal_entry_id": m.Get("/journal").Get("items.0.journal_entry_id").Str,
	}
	m.moves = slices.Concat(apitest.OpeningRequests, apitest.ClosingRequests, []apitest.Request{
		subscribe,
		{Method: http.MethodGet, Path: "/orders/m-crewed/steps"},
		{Method: http.MethodGet, Path: "/balances/agent_payable/owners"},
		{Method: http.MethodPost, Path: "/subscriptions/m-hook/rotate-secret", Body: J{"rotation_id": "m-rotation"}},
		{Method: http.MethodPost, Path: "/dead-letters/replay", Body: J{"consumer": "webhook:m-hook"}},
		{Method: http.MethodPost, Path: "/events/" + m.ids["event_id"] + "/replay", Body: J{"consumer": "notifications"}},
		{Method: http.MethodPost, Path: "/payout-orders/" + apitest.PaidPayout + "/items/" + m.ids["item_id"] + "/return", Body: J{"reason": "It bounced"}},
		{Method: http.MethodPost, Path: "/topups/m-unspent-topup/reverse", Body: J{"reason": "The amount was mistyped"}},
		{Method: http.MethodPost, Path: "/warranty-claims/m-completed-claim/reverse", Body: J{"reason": "The cost was mistyped"}},
	})
	return m
}

// samples returns well-formed requests for a route, without their queries.
func (m *market) samples(t testing.TB, o operation) (found []apitest.Request) {
	pattern := regexp.MustCompile("^" + placeholder.ReplaceAllString(o.Path, "[^/]+") + "$")
	for _, move := range m.moves {
		if move.Method == o.Method && pattern.MatchString(move.Path) {
			found = append(found, move)
		}
	}
	if len(found) > 0 {
		return found
	}
	return []apitest.Request{{Method: o.Method, Path: placeholder.ReplaceAllStringFunc(o.Path, func(name string) string {
		id := m.ids[strings.Trim(name, "{}")]
		require.NotEmpty(t, id, "%s is new: give openMarket a record for %s", o, name)
		return id
	})}}
}

// sample is the first of samples, with the query that the route requires.
func (m *market) sample(t testing.TB, o operation) apitest.Request {
	move, separator := m.samples(t, o)[0], "?"
	for _, parameter := range o.Parameters {
		if parameter.In == "query" && parameter.Required {
			move.Path, separator = move.Path+separator+parameter.Name+"="+m.ids[parameter.Name], "&"
		}
	}
	return move
}
