// Package client is the Go client of Reckon's API. Its types and methods are generated from the OpenAPI description. It
// retries a request while the outcome is unknown, which is safe because the caller supplies the ID of each entity that
// it creates.
//
// A rejection is a [*Problem]. A failed payment is not an error, but an entity with that status.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/reckon-ledger/reckon/events"
)

//go:generate oapi-codegen -config oapi-codegen.yaml ../api/openapi.json

// DefaultPatience is the retry timeout of a call, unless [WithPatience] overrides it.
const DefaultPatience = time.Minute

var pathParameterPattern = regexp.MustCompile(`\{\w+\}`)

// Envelope is an event. Its Decode method returns the typed payload.
type Envelope = events.Envelope

// Client calls one server with one key. It is safe for concurrent use.
type Client struct {
	url, key     string
	retryTimeout time.Duration
	transport    http.RoundTripper
}

// Option overrides a Client default.
type Option func(*Client)

// WithPatience sets the retry timeout, measured from the start of a call. 0 disables retries.
func WithPatience(timeout time.Duration) Option { return func(c *Client) { c.retryTimeout = timeout } }

// WithTransport sets the HTTP transport, for example one that traces requests.
func WithTransport(transport http.RoundTripper) Option {
	return func(c *Client) { c.transport = transport }
}

// New returns a client for serverURL, such as http://127.0.0.1:8080.
func New(serverURL, apiKey string, options ...Option) *Client {
	c := &Client{url: strings.TrimSuffix(serverURL, "/"), key: strings.TrimSpace(apiKey), retryTimeout: DefaultPatience, transport: sharedTransport}
	for _, option := range options {
		option(c)
	}
	return c
}

// request is one operation's input.
type request struct {
	// path has one {parameter} for each element of ids.
	method, path string
	ids          []string
	query, body  any
	// cursor overrides the cursor in query.
	cursor string
}

func (r request) buildTarget() (string, error) {
	ids := r.ids
	path := pathParameterPattern.ReplaceAllStringFunc(r.path, func(string) (id string) {
		id, ids = ids[0], ids[1:]
		return url.PathEscape(id)
	})
	encoded, err := json.Marshal(r.query)
	if err != nil {
		return "", err
	}
	var members map[string]any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&members); err != nil {
		return "", err
	}
	query := url.Values{}
	for name, value := range members {
		query.Set(name, fmt.Sprint(value))
	}
	if r.cursor != "" {
		query.Set("cursor", r.cursor)
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?"), nil
}

// readResponse sends r and passes the body of a 2xx response to readBody.
func (c *Client) readResponse(ctx context.Context, r request, readBody func(io.Reader) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s %s: %w", r.method, r.path, err)
		}
	}()
	if body, ok := r.body.(validator); ok {
		if err := body.validate(); err != nil {
			return err
		}
	}
	target, err := r.buildTarget()
	var body []byte
	if err == nil && r.body != nil {
		body, err = json.Marshal(r.body)
	}
	if err != nil {
		return err
	}
	response, err := c.Send(ctx, r.method, target, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if rejection := ProblemIn(response); rejection != nil {
		return rejection
	}
	return readBody(response.Body)
}

// getOptionalBody returns the last of a variadic argument's bodies, or an empty one.
func getOptionalBody[T any](bodies []T) (body T) {
	if len(bodies) > 0 {
		body = bodies[len(bodies)-1]
	}
	return body
}

func call[T any](ctx context.Context, c *Client, r request) (*T, error) {
	var result T
	if err := c.readResponse(ctx, r, func(body io.Reader) error { return json.NewDecoder(body).Decode(&result) }); err != nil {
		return nil, err
	}
	return &result, nil
}

func (c *Client) download(ctx context.Context, r request, destination io.Writer) error {
	return c.readResponse(ctx, r, func(body io.Reader) error {
		_, err := io.Copy(destination, body)
		return err
	})
}
