// Package apiclient is the API client of Reckon's own commands and tests. It calls any route by path, and retries while
// the outcome is unknown.
package apiclient

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/reckon-ledger/reckon/client"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// Client calls one server with one key.
type Client struct {
	URL    string `help:"Where the API is." default:"http://127.0.0.1:8080"`
	APIKey string `help:"An API key." required:""`
	// Patience is the timeout for retries after a 429, a 503 or a connection error.
	Patience time.Duration `help:"How long to keep trying while the server is busy or away." default:"1m"`
}

// Object is a JSON object for inline request bodies.
type Object map[string]any

// SendRequest sends a request to path under /v1 and returns the response of any status. The caller must close its body.
// A []byte body is sent unchanged, and any other as JSON.
func (c Client) SendRequest(ctx context.Context, method, path string, body any) (*http.Response, error) {
	encoded, isRaw := body.([]byte)
	if !isRaw && body != nil {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return nil, fmt.Errorf("encode a request: %w", err)
		}
	}
	return client.New(c.URL, c.APIKey, client.WithPatience(c.Patience)).Send(ctx, method, "/v1"+path, encoded)
}

// Call decodes a 2xx response as a T, and returns any other as a *problem.Problem.
func Call[T any](ctx context.Context, c Client, method, path string, body any) (result T, err error) {
	response, err := c.SendRequest(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	if err := ParseProblem(response); err != nil {
		return result, fmt.Errorf("%s %s: %w", method, path, err)
	}
	if err := json.UnmarshalRead(response.Body, &result); err != nil {
		return result, fmt.Errorf("%s %s: decode the response: %w", method, path, err)
	}
	return result, nil
}

// ParseProblem returns the problem in a non-2xx response, and nil for a 2xx.
func ParseProblem(response *http.Response) error {
	if p := client.ProblemIn(response); p != nil {
		return &problem.Problem{Status: int(p.Status), Code: problem.Code(p.Code), Field: p.Field, Detail: p.Detail}
	}
	return nil
}
