package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/client"
)

func TestRetryPolicy(t *testing.T) {
	t.Parallel()
	status := func(code int, header, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(header, value)
			w.WriteHeader(code)
		}
	}
	for name, test := range map[string]struct {
		first     http.HandlerFunc
		isRetried bool
	}{
		"RateLimited":              {status(429, "Retry-After", "1"), true},
		"Unavailable":              {status(503, "Retry-After", "soon"), true},
		"GatewayTimeout":           {status(504, "Server", "proxy"), true},
		"NoResponse":               {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true},
		"TruncatedResponse":        {status(201, "Content-Length", "100"), true},
		"RetryAfterExceedsTimeout": {status(503, "Retry-After", "3600"), false},
		"Rejection":                {status(409, "Server", "reckon"), false},
		"InternalError":            {status(500, "Server", "reckon"), false},
		"Redirect":                 {status(301, "Location", "/elsewhere"), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				assert.Contains(t, string(body), `"order_id":"o1"`)
				w.Header().Set("Content-Type", "application/json")
				if requests.Add(1) == 1 {
					test.first(w, r)
				} else {
					_, _ = io.WriteString(w, `{"status":"settled"}`)
				}
			}))
			defer server.Close()
			_, err := client.New(server.URL, "key").CreateSettlement(t.Context(), newSettlementRequest(1))
			assert.Equal(t, test.isRetried, err == nil, err)
			assert.Equal(t, test.isRetried, requests.Load() == 2)
		})
	}
}
