package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	maxWebhookBytes = 32 << 20
	secretPrefix    = "whsec_"
)

// VerifyWebhook returns the event in r, if it was signed with secret in the last five minutes. An event may be
// delivered more than once, with the same EventID.
func VerifyWebhook(r *http.Request, secret string) (Envelope, error) {
	// With an empty secret, for example from an unset variable, anyone could forge a signature.
	if key, _ := strings.CutPrefix(secret, secretPrefix); strings.TrimSpace(key) == "" {
		return Envelope{}, errors.New("verify a webhook: the secret is empty")
	}
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return Envelope{}, fmt.Errorf("read the webhook secret: %w", err)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxWebhookBytes))
	if err != nil {
		return Envelope{}, fmt.Errorf("read a webhook: %w", err)
	}
	if err := verifier.Verify(body, r.Header); err != nil {
		return Envelope{}, fmt.Errorf("verify a webhook: %w", err)
	}
	var event Envelope
	if err := json.Unmarshal(body, &event); err != nil {
		return Envelope{}, fmt.Errorf("decode a webhook: %w", err)
	}
	return event, nil
}
