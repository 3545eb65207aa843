package httpclient

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var allowLoopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}

func startServer(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func postMessage(t *testing.T, config Config, url string, secrets ...Secret) (Response, error) {
	t.Helper()
	client := New(config)
	defer client.Close()
	return client.Post(t.Context(), Message{URL: url, ID: "m-1", Body: []byte(`{"a":1}`), Secrets: secrets})
}

func TestSignatureVerifiesWithEachSecret(t *testing.T) {
	t.Parallel()
	current, previous := NewSecret(), NewSecret()
	url := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for secret, valid := range map[Secret]bool{current: true, previous: true, NewSecret(): false} {
			verifier, err := standardwebhooks.NewWebhook(string(secret))
			if assert.NoError(t, err) {
				assert.Equal(t, valid, verifier.Verify(body, r.Header) == nil)
			}
		}
		assert.Equal(t, "m-1", r.Header.Get("Idempotency-Key"))
		w.WriteHeader(http.StatusNoContent)
	})
	response, err := postMessage(t, Config{Allow: allowLoopback}, url, current, previous)
	require.NoError(t, err)
	assert.True(t, response.IsSuccess())
}

func TestPostRequiresSecretAndAllowedAddress(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	url := startServer(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })

	_, err := postMessage(t, Config{Allow: allowLoopback}, url)
	require.ErrorContains(t, err, "no secret")
	_, err = postMessage(t, Config{}, url, NewSecret())
	require.ErrorIs(t, err, ErrNotAllowed)

	// Skip CheckURL, which a host name that resolves to loopback would pass.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, strings.Replace(url, "127.0.0.1", "localhost", 1), nil)
	require.NoError(t, err)
	_, err = New(Config{}).http.Do(request) //nolint:bodyclose // There is no response.
	require.Equal(t, ErrNotAllowed, redactError(err))
	assert.Zero(t, requests.Load())
}

func TestRedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	target := startServer(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	url := startServer(t, http.RedirectHandler(target, http.StatusTemporaryRedirect).ServeHTTP)
	response, err := postMessage(t, Config{Allow: allowLoopback}, url, NewSecret())
	require.NoError(t, err)
	assert.Equal(t, http.StatusTemporaryRedirect, response.StatusCode)
	assert.False(t, response.IsSuccess())
}

func TestLongResponseIsTruncated(t *testing.T) {
	t.Parallel()
	url := startServer(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 4*MaxResponseBytes)) })
	response, err := postMessage(t, Config{Allow: allowLoopback}, url, NewSecret())
	require.NoError(t, err)
	assert.Len(t, response.Body, MaxResponseBytes)
}

func TestStalledResponseTimesOut(t *testing.T) {
	t.Parallel()
	for _, afterHeaders := range []bool{false, true} {
		url := startServer(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if afterHeaders {
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		})
		_, err := postMessage(t, Config{Allow: allowLoopback, Timeout: 100 * time.Millisecond}, url, NewSecret())
		require.ErrorIs(t, err, ErrTimeout)
	}
}

func TestErrorsRedactURLAndResponse(t *testing.T) {
	t.Parallel()
	url := startServer(t, func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); assert.NoError(t, err) {
			_, _ = io.WriteString(conn, "private\r\n\r\n")
			_ = conn.Close()
		}
	})
	_, err := postMessage(t, Config{Allow: allowLoopback}, url+"?token=private", NewSecret())
	require.ErrorIs(t, err, ErrNoResponse)
	assert.NotContains(t, err.Error(), "private")
}

func TestUntrustedCertificateIsRejected(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	_, err := postMessage(t, Config{Allow: allowLoopback}, server.URL, NewSecret())
	require.ErrorContains(t, err, "certificate")
}
