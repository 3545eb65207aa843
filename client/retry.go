package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	initialBackoff = 100 * time.Millisecond
	maxBackoff     = 2 * time.Second
)

// sharedTransport pools enough connections for concurrent callers, and times out on an unresponsive server.
var sharedTransport = &http.Transport{
	Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: 90 * time.Second,
	TLSHandshakeTimeout: 10 * time.Second, ResponseHeaderTimeout: 2 * time.Minute,
}

// Send sends a request to path, such as /v1/policy. The caller must close the response body. It retries after a 429,
// 502, 503, 504 or connection error, until the retry timeout expires. All attempts of a write send the same
// Idempotency-Key: see [WithIdempotencyKey]. It follows no redirect, which could turn a POST into a successful GET.
func (c *Client) Send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	if !strings.HasPrefix(c.url, "http://") && !strings.HasPrefix(c.url, "https://") {
		return nil, fmt.Errorf("the server's URL must start with http:// or https://, and is %q", c.url)
	}
	idempotencyKey, err := resolveIdempotencyKey(ctx, method)
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(c.retryTimeout)
	for backoff := initialBackoff; ; backoff = min(2*backoff, maxBackoff) {
		request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+c.key)
		request.Header.Set("Content-Type", "application/json")
		if idempotencyKey != "" {
			request.Header.Set(idempotencyKeyHeader, idempotencyKey)
		}
		response, err := c.sendAttempt(request)
		delay := parseRetryAfter(response) + backoff/2 + rand.N(backoff/2)
		if !isRetryable(response, err) || ctx.Err() != nil || delay > time.Until(deadline) {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(delay):
		}
	}
}

// sendAttempt buffers a JSON response body, so that a truncated body is retried like a connection error.
func (c *Client) sendAttempt(request *http.Request) (*http.Response, error) {
	response, err := c.transport.RoundTrip(request)
	if err != nil || !strings.Contains(response.Header.Get("Content-Type"), "json") {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func isRetryable(response *http.Response, err error) bool {
	if err != nil {
		_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return !isUntrusted
	}
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

func parseRetryAfter(response *http.Response) time.Duration {
	if response == nil {
		return 0
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31) // 0 if the header is missing or invalid
	return time.Duration(seconds) * time.Second
}
