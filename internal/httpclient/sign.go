package httpclient

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const secretBytes = 32

// Secret is a signing key in the Standard Webhooks format: whsec_ followed by base64.
type Secret string

// NewSecret returns a random secret.
func NewSecret() Secret {
	key := make([]byte, secretBytes)
	_, _ = rand.Read(key) // never fails
	return Secret("whsec_" + base64.StdEncoding.EncodeToString(key))
}

func signMessage(header http.Header, message Message, now time.Time) error {
	if len(message.Secrets) == 0 {
		return errors.New("sign: there is no secret")
	}
	signatures := make([]string, len(message.Secrets))
	for i, secret := range message.Secrets {
		signer, err := standardwebhooks.NewWebhook(string(secret))
		if err != nil {
			return fmt.Errorf("sign: %w", err)
		}
		if signatures[i], err = signer.Sign(message.ID, now, message.Body); err != nil {
			return fmt.Errorf("sign: %w", err)
		}
	}
	header.Set(standardwebhooks.HeaderWebhookID, message.ID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return nil
}
