package apitest

import (
	"context"
	"io"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/reckon-ledger/reckon/client"
	"github.com/reckon-ledger/reckon/internal/apiclient"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

const (
	// WaitTimeout is how long a test waits for what should happen soon. It is long so that a busy machine fails nothing.
	WaitTimeout = 60 * time.Second
	// PollInterval is how often it looks meanwhile.
	PollInterval = 20 * time.Millisecond
	// Day is for moving the clock.
	Day = 24 * time.Hour
)

// J is a JSON object.
type J = apiclient.Object

// Client calls the API as one tenant. Like any good client, it sends a request again after a 503.
type Client struct {
	apiclient.Client
	TenantID uuid.UUID
	// Server is nil for a client of another process.
	Server *Server
	t      testing.TB
	// idempotencyKey is empty by default, which sends no header.
	idempotencyKey string
}

// Connect makes a client for a server that is already running.
func Connect(t testing.TB, url, key string) *Client {
	return &Client{Client: apiclient.Client{URL: url, APIKey: key, Patience: WaitTimeout}, t: t}
}

// For returns the client as used by a subtest.
func (c *Client) For(t testing.TB) *Client {
	other := *c
	other.t = t
	return &other
}

// WithoutRetries returns a client that never sends a request again.
func (c *Client) WithoutRetries() *Client {
	other := *c
	other.Patience = 0
	return &other
}

// Via returns the client as it calls another replica.
func (c *Client) Via(replica *Server) *Client {
	other := *c
	other.URL, other.Server = replica.URL, replica
	return &other
}

// WithScopes returns a client of the same tenant whose key has only these scopes.
func (c *Client) WithScopes(scopes ...tenant.Scope) *Client {
	issued, err := c.Server.Store.CreateKey(c.t.Context(), c.TenantID, scopes)
	require.NoError(c.t, err)
	other := *c
	other.APIKey = issued.Secret
	return &other
}

// WithIdempotencyKey returns a client whose writes all send key as their Idempotency-Key header.
func (c *Client) WithIdempotencyKey(key string) *Client {
	other := *c
	other.idempotencyKey = key
	return &other
}

// Open overrides the embedded client's, which would send a random Idempotency-Key.
func (c *Client) Open(ctx context.Context, method, path string, body any) (*http.Response, error) {
	return c.Client.SendRequest(client.WithIdempotencyKey(ctx, c.idempotencyKey), method, path, body)
}

// Get reads a path under /v1.
func (c *Client) Get(path string) Response { return c.Do(http.MethodGet, path, nil) }

// Post sends a body, which may be nil or raw bytes, to a path under /v1.
func (c *Client) Post(path string, body any) Response { return c.Do(http.MethodPost, path, body) }

// Do sends any request. It may be called from any goroutine: a failure gives a status of 0.
func (c *Client) Do(method, path string, body any) Response {
	answer := Response{t: c.t, request: method + " " + path}
	response, err := c.Open(c.t.Context(), method, path, body)
	if err == nil {
		defer response.Body.Close()
		answer.Status, answer.Header = response.StatusCode, response.Header
		answer.Body, err = io.ReadAll(response.Body)
	}
	if err != nil {
		answer.Status, answer.Body = 0, []byte(err.Error())
	}
	return answer
}

// WaitUntil reads a path until the answer has these values, as Has compares them.
func (c *Client) WaitUntil(path string, want J) Response {
	c.t.Helper()
	answer := c.Get(path)
	for deadline := time.Now().Add(WaitTimeout); !assert.ObjectsAreEqual(answer.pick(want), normalizeJSON(want)) && time.Now().Before(deadline); {
		time.Sleep(PollInterval)
		answer = c.Get(path)
	}
	return answer.Has(want)
}

// RunConcurrently makes n calls at the same moment, and returns their answers in order.
func RunConcurrently(n int, call func(i int) Response) []Response {
	answers, gate := make([]Response, n), make(chan struct{})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			<-gate
			answers[i] = call(i)
		})
	}
	close(gate)
	calls.Wait()
	return answers
}

// CountStatuses counts answers by their status.
func CountStatuses(answers []Response) map[int]int {
	counts := map[int]int{}
	for _, answer := range answers {
		counts[answer.Status]++
	}
	return counts
}

// Response is what the API said. Paths into its body are gjson's, such as items.0.status or items.#.
type Response struct {
	Status  int
	Header  http.Header
	Body    []byte
	t       testing.TB
	request string
}

// Get returns one value of the body.
func (a Response) Get(path string) gjson.Result { return gjson.GetBytes(a.Body, path) }

// Is requires the status.
func (a Response) Is(status int) Response {
	a.t.Helper()
	require.Equal(a.t, status, a.Status, "%s: %.2000s", a.request, a.Body)
	return a
}

// Has requires the values at these paths. Nil stands for a value that is null or missing.
func (a Response) Has(want J) Response {
	a.t.Helper()
	require.Equal(a.t, normalizeJSON(want), a.pick(want), "%s: %.2000s", a.request, a.Body)
	return a
}

// IsRejected requires a problem document with this status and code.
func (a Response) IsRejected(status int, code string) Response {
	a.t.Helper()
	a.Is(status).Has(J{"code": code, "status": status})
	require.Equal(a.t, "application/problem+json", a.Header.Get("Content-Type"))
	return a
}

// IsInvalidField requires a 422 that names the field.
func (a Response) IsInvalidField(field string) Response {
	a.t.Helper()
	return a.Is(http.StatusUnprocessableEntity).Has(J{"field": field})
}
