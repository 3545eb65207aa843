package client

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"unicode"
)

const idempotencyKeyHeader = "Idempotency-Key"

type idempotencyKeyContextKey struct{}

// WithIdempotencyKey returns a context whose writes send key as their Idempotency-Key header, instead of a random one.
// Use it to retry one request across process restarts: store key first, and use the context for that request only.
// The server accepts 1 to 255 printable ASCII characters. An empty key sends no header.
func WithIdempotencyKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, idempotencyKeyContextKey{}, key)
}

// resolveIdempotencyKey returns the key for all attempts of one call, or "" to send no header.
func resolveIdempotencyKey(ctx context.Context, method string) (string, error) {
	key, isSet := ctx.Value(idempotencyKeyContextKey{}).(string)
	switch {
	case method == http.MethodGet:
		return "", nil
	case !isSet:
		return rand.Text(), nil
	case strings.ContainsFunc(key, unicode.IsControl) || strings.TrimSpace(key) != key: // HTTP would reject or trim these
		return "", fmt.Errorf("idempotency key %q is invalid: it has a control character, or leading or trailing whitespace", key)
	default:
		return key, nil
	}
}
