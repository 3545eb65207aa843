package client_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/client"
)

// recordingTransport responds with 503 to the first failureCount requests, and with an empty object to the rest.
type recordingTransport struct {
	failureCount int
	requests     []*http.Request
}

func (r *recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	r.requests = append(r.requests, request)
	response := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}
	if len(r.requests) <= r.failureCount {
		response.StatusCode = http.StatusServiceUnavailable
	}
	return response, nil
}

// getKeys returns the Idempotency-Key values of all requests, in order.
func (r *recordingTransport) getKeys() (keys []string) {
	for _, request := range r.requests {
		keys = append(keys, request.Header.Values("Idempotency-Key")...)
	}
	return keys
}

func newRecordingClient(failureCount int) (*client.Client, *recordingTransport) {
	transport := &recordingTransport{failureCount: failureCount}
	return client.New("http://127.0.0.1", "key", client.WithTransport(transport)), transport
}

func TestIdempotencyKey(t *testing.T) {
	t.Parallel()
	settle := func(ctx context.Context, c *client.Client) error {
		_, err := c.CreateSettlement(ctx, newSettlementRequest(1))
		return err
	}

	t.Run("IsStableAcrossRetriesAndNewForEachCall", func(t *testing.T) {
		t.Parallel()
		c, transport := newRecordingClient(2)
		require.NoError(t, settle(t.Context(), c))
		require.NoError(t, settle(t.Context(), c))
		keys := transport.getKeys()
		require.Len(t, keys, 4)
		assert.Equal(t, []string{keys[0], keys[0]}, keys[1:3])
		assert.NotEqual(t, keys[0], keys[3])
	})

	t.Run("IsSentWithEveryWriteMethod", func(t *testing.T) {
		t.Parallel()
		for _, method := range []string{http.MethodPost, http.MethodPatch, http.MethodPut, http.MethodDelete} {
			c, transport := newRecordingClient(0)
			response, err := c.Send(t.Context(), method, "/v1/policy", nil)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			require.Len(t, transport.getKeys(), 1, method)
			assert.Regexp(t, `^[!-~]{16,255}$`, transport.getKeys()[0])
		}
	})

	t.Run("IsOmittedFromGet", func(t *testing.T) {
		t.Parallel()
		c, transport := newRecordingClient(0)
		for _, ctx := range []context.Context{t.Context(), client.WithIdempotencyKey(t.Context(), "job-7")} {
			_, err := c.GetSettlement(ctx, "o1")
			require.NoError(t, err)
		}
		assert.Empty(t, transport.getKeys())
	})

	t.Run("ComesFromContext", func(t *testing.T) {
		t.Parallel()
		c, transport := newRecordingClient(1)
		require.NoError(t, settle(client.WithIdempotencyKey(t.Context(), "job 7"), c))
		assert.Equal(t, []string{"job 7", "job 7"}, transport.getKeys())
	})

	t.Run("IsOmittedWhenEmpty", func(t *testing.T) {
		t.Parallel()
		c, transport := newRecordingClient(0)
		require.NoError(t, settle(client.WithIdempotencyKey(t.Context(), ""), c))
		assert.Empty(t, transport.getKeys())
	})

	t.Run("FailsBeforeSendingWhenInvalidInHTTP", func(t *testing.T) {
		t.Parallel()
		c, transport := newRecordingClient(0)
		for _, key := range []string{"job\n7", " ", "job-7 "} {
			assert.ErrorContains(t, settle(client.WithIdempotencyKey(t.Context(), key), c), "idempotency key")
		}
		assert.Empty(t, transport.requests)
	})
}
