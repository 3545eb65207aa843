package gateway_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/gateway"
	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
	"github.com/reckon-ledger/reckon/internal/httpclient"
)

const refundJSON = `{"refund_id":"r-1","gateway_ref":"g-1","amount_minor":987654,"currency":"VND"}`

var refund = gateway.RefundRequest{RefundID: "r-1", GatewayRef: "g-1", AmountMinor: 987654, Currency: "VND"}

type refundFunc func(context.Context, gateway.RefundRequest) (gateway.Outcome, error)

func newRefundFunc(t *testing.T, handler http.Handler) refundFunc {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client := httpclient.New(httpclient.Config{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	endpoint := gateway.Endpoint{URL: server.URL, Secrets: []httpclient.Secret{httpclient.NewSecret()}}
	return func(ctx context.Context, refund gateway.RefundRequest) (gateway.Outcome, error) {
		return gateway.New(client).RequestRefund(ctx, endpoint, refund)
	}
}

func (requestRefund refundFunc) assertOutcome(t *testing.T, expected gateway.Outcome) {
	t.Helper()
	outcome, err := requestRefund(t.Context(), refund)
	assert.Equal(t, expected, outcome, "error: %v", err)
}

func TestDefiniteOutcomeRequires2xxAndKnownValue(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		status   int
		body     string
		expected gateway.Outcome
	}{
		{200, `{"outcome":"succeeded"}`, gateway.Succeeded},
		{201, `{"outcome":"failed","code":7}`, gateway.Failed},
		{202, `{"outcome":"pending 987654"}`, ""},
		{200, `{"outcome":987654}`, ""},
		{200, `{"outcome":"succeeded","outcome":"failed"}`, ""},
		{200, `{"outcome":"failed"`, ""},
		{204, ``, ""},
		{302, `{"outcome":"succeeded"}`, ""},
		{402, `{"outcome":"failed","amount_minor":987654}`, ""},
		{500, `{"outcome":"failed"}`, ""},
	} {
		requestRefund := newRefundFunc(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			assert.JSONEq(t, refundJSON, string(body))
			assert.Equal(t, "r-1", r.Header.Get("Idempotency-Key"))
			assert.NotEmpty(t, r.Header.Get("Webhook-Signature"))
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		}))
		outcome, err := requestRefund(t.Context(), refund)
		assert.Equal(t, test.expected, outcome, test)
		if test.expected != "" {
			require.NoError(t, err)
			continue
		}
		require.ErrorIs(t, err, gateway.ErrIndefinite, test)
		assert.NotContains(t, err.Error(), "987654")
	}
}

func TestRetryAfterDroppedResponseRefundsOnce(t *testing.T) {
	t.Parallel()
	provider := sandbox.New()
	provider.SetBehavior("r-1", sandbox.DropResponse)
	requestRefund := newRefundFunc(t, provider)

	_, err := requestRefund(t.Context(), refund)
	require.ErrorIs(t, err, gateway.ErrIndefinite)
	require.Equal(t, []gateway.RefundRequest{refund}, provider.ListRefunds())
	requestRefund.assertOutcome(t, gateway.Succeeded)

	recorder := httptest.NewRecorder()
	provider.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	assert.JSONEq(t, "["+refundJSON+"]", recorder.Body.String())
}

func TestDeclineIsFinal(t *testing.T) {
	t.Parallel()
	provider := sandbox.New()
	requestRefund := newRefundFunc(t, provider)
	for _, behavior := range []sandbox.Behavior{sandbox.Decline, sandbox.Succeed} {
		provider.SetBehavior("r-1", behavior)
		requestRefund.assertOutcome(t, gateway.Failed)
	}
	assert.Empty(t, provider.ListRefunds())
}

func TestConcurrentStalledRequestsRefundOnce(t *testing.T) {
	t.Parallel()
	provider := sandbox.New()
	provider.SetBehavior("r-1", sandbox.Stall)
	requestRefund := newRefundFunc(t, provider)

	var waiting sync.WaitGroup
	for range 5 {
		waiting.Go(func() { requestRefund.assertOutcome(t, gateway.Succeeded) })
	}
	require.Eventually(t, func() bool { return provider.CountRequests("r-1") == 5 }, 10*time.Second, time.Millisecond)

	timeoutCtx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := requestRefund(timeoutCtx, refund)
	require.ErrorIs(t, err, gateway.ErrIndefinite)
	require.Empty(t, provider.ListRefunds())

	provider.SetBehavior("r-1", sandbox.Succeed)
	waiting.Wait()
	assert.Len(t, provider.ListRefunds(), 1)
}

func TestSandboxRejectsReusedKeyAndInvalidRequest(t *testing.T) {
	t.Parallel()
	provider := sandbox.New()
	requestRefund := newRefundFunc(t, provider)
	requestRefund.assertOutcome(t, gateway.Succeeded)

	other := refund
	other.AmountMinor++
	_, err := requestRefund(t.Context(), other)
	require.ErrorContains(t, err, "status 422")
	_, err = requestRefund(t.Context(), gateway.RefundRequest{RefundID: "r-2"})
	require.ErrorContains(t, err, "status 400")
	assert.Len(t, provider.ListRefunds(), 1)
}
