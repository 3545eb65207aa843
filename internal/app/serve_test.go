package app_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func withRoles(enabledRoles ...app.Role) apitest.Option {
	return func(config *app.Config) { config.Roles = enabledRoles }
}

func TestRolesInSeparateProcesses(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, withRoles(app.RoleAPI))
	worker := server.Replica(withRoles(app.RoleWorker))
	server.Replica(withRoles(app.RoleDispatcher))
	c := server.Tenant()

	c.Settle("o1", 100_000)

	c.WaitUntil("/consumers", J{"items.#(pending>0)#|#": 0})
	c.Via(worker).Get("/policy").Is(404)
	status, _ := sendRequest(t, http.MethodGet, worker.URL+"/readyz", nil)
	assert.Equal(t, 200, status)
}

func TestDrainingServerIsNotReadyButServesRequests(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, func(config *app.Config) { config.DrainDelay = 3 * time.Second })
	var stopping sync.WaitGroup
	defer stopping.Wait()
	c := server.Tenant()

	stopping.Go(server.Stop)

	require.Eventually(t, func() bool { return server.CheckReady() != nil }, apitest.WaitTimeout, apitest.PollInterval)
	status, _ := sendRequest(t, http.MethodGet, server.URL+"/readyz", nil)
	assert.Equal(t, 503, status)
	c.WithoutRetries().Get("/policy").Is(200)
}

func TestRateLimitIsPerKeyAndFailsOpen(t *testing.T) {
	t.Parallel()
	redisURL, err := url.Parse(testenv.GetRedisURL(t))
	require.NoError(t, err)
	proxy := testenv.NewTCPProxy(t, redisURL.Host)
	redisURL.Host = proxy.Address()
	c := apitest.Start(t, func(config *app.Config) { config.RateLimit, config.RedisURL = 1, redisURL.String() }).Tenant().WithoutRetries()

	require.Eventually(t, func() bool { return c.Get("/policy").Get("code").Str == "rate_limited" }, apitest.WaitTimeout, time.Millisecond)
	c.WithScopes(tenant.ScopeRead).Get("/policy").Is(200)

	proxy.Disconnect()
	assert.Equal(t, map[int]int{200: 20}, apitest.CountStatuses(apitest.RunConcurrently(20, func(int) apitest.Response { return c.Get("/policy") })))
}

func TestMetricsUseSeparateListener(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, withRoles(app.RoleAPI, app.RoleWorker), func(config *app.Config) { config.MetricsListen = "127.0.0.1:0" })
	c := server.Tenant()
	c.Post("/settlements", apitest.BuildOrder("o1", "cod", 5)).Is(201)
	c.Settle("o2", 100_000)

	_, metrics := sendRequest(t, http.MethodGet, server.MetricsURL+"/metrics", nil)

	assert.Contains(t, metrics, "reckon_ready 1")
	assert.Contains(t, metrics, `reckon_waiting_records{saga="settlement"} 1`)
	assert.Contains(t, metrics, `reckon_request_duration_seconds_count{route="POST /v1/settlements",status="201"}`)
	assert.Contains(t, metrics, fmt.Sprintf(`reckon_consumer_pending_events{consumer="wallet",tenant="%s"} 1`, c.TenantID))
	status, _ := sendRequest(t, http.MethodGet, server.URL+"/metrics", nil)
	assert.Equal(t, 404, status)
}

// traceSink records the name and trace ID of each span.
type traceSink struct {
	collector.UnimplementedTraceServiceServer
	traces sync.Map
}

func (s *traceSink) Export(_ context.Context, request *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				s.traces.Store([2]string{span.GetName(), hex.EncodeToString(span.GetTraceId())}, true)
			}
		}
	}
	return &collector.ExportTraceServiceResponse{}, nil
}

func TestTracePropagatesFromRequestToConsumer(t *testing.T) {
	t.Parallel()
	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	sink, receiver := &traceSink{}, grpc.NewServer()
	collector.RegisterTraceServiceServer(receiver, sink)
	go func() { _ = receiver.Serve(listener) }()
	t.Cleanup(receiver.Stop)
	server := apitest.Start(t, func(config *app.Config) { config.OTLPEndpoint = "http://" + listener.Addr().String() })
	c := server.Tenant()

	body := `{"order_id":"o1","method":"gateway","gateway_ref":"r1","amount_minor":1000,"currency":"VND","customer_id":"c1","agent_id":"a1"}`
	status, _ := sendRequest(t, http.MethodPost, server.URL+"/v1/settlements", []byte(body),
		"Authorization", "Bearer "+c.APIKey, "Traceparent", "00-"+traceID+"-00f067aa0ba902b7-01")
	require.Equal(t, 201, status)
	c.WaitUntil("/consumers", J{"items.#(pending>0)#|#": 0})
	c.Get("/events?ordering_key=o1").Has(J{"items.0.trace_id": traceID})
	server.Stop()

	for _, name := range []string{"POST /v1/settlements", "RunWorkflow:Settle", "RunActivity:Settle", "deliver wallet"} {
		_, found := sink.traces.Load([2]string{name, traceID})
		assert.True(t, found, name)
	}
}
