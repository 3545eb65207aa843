// Package gateway requests refunds from a payment gateway, and defines which responses are definite.
package gateway

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/reckon-ledger/reckon/internal/httpclient"
)

// ErrIndefinite means that the refund may or may not have been made. Retry the request; never release the refund.
var ErrIndefinite = errors.New("the gateway gave no definite answer")

// Outcome is the definite result of a refund request.
type Outcome string

// The values of Outcome.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
)

// RefundRequest is the request body. RefundID is the idempotency key.
type RefundRequest struct {
	RefundID    string `json:"refund_id"`
	GatewayRef  string `json:"gateway_ref"`
	AmountMinor int64  `json:"amount_minor"`
	Currency    string `json:"currency"`
}

// RefundResponse is the body of a definite response.
type RefundResponse struct {
	Outcome Outcome `json:"outcome"`
}

// Endpoint is the URL of a tenant's gateway and the secrets that sign requests to it.
type Endpoint struct {
	URL     string
	Secrets []httpclient.Secret
}

// Client sends refund requests to gateways.
type Client struct{ httpClient *httpclient.Client }

// New returns a Client that is subject to the address restrictions of client.
func New(client *httpclient.Client) *Client { return &Client{httpClient: client} }

// RequestRefund is idempotent. Every error wraps ErrIndefinite, including a 4xx, because a proxy can reject the retry
// of a request that the gateway executed. No error includes the response body, which may contain the amount.
func (c *Client) RequestRefund(ctx context.Context, endpoint Endpoint, refund RefundRequest) (Outcome, error) {
	body, err := json.Marshal(refund)
	if err != nil {
		return "", fmt.Errorf("%w: the request is not valid UTF-8", ErrIndefinite)
	}
	response, err := c.httpClient.Post(ctx, httpclient.Message{
		URL: endpoint.URL, ID: refund.RefundID, Body: body, Secrets: endpoint.Secrets,
	})
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrIndefinite, err)
	}
	if !response.IsSuccess() {
		return "", fmt.Errorf("%w: status %d", ErrIndefinite, response.StatusCode)
	}
	var result RefundResponse
	if json.Unmarshal(response.Body, &result) != nil || (result.Outcome != Succeeded && result.Outcome != Failed) {
		return "", fmt.Errorf("%w: status %d without an outcome of %q or %q", ErrIndefinite, response.StatusCode, Succeeded, Failed)
	}
	return result.Outcome, nil
}
