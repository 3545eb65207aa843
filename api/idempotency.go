package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const maxIdempotencyKeyLength = 255

// readIdempotencyID returns the ID derived from a write's Idempotency-Key, or uuid.Nil if it has none.
func readIdempotencyID(r *http.Request, tenantID uuid.UUID) (uuid.UUID, error) {
	keys := r.Header.Values(saga.IdempotencyKeyHeader)
	if len(keys) == 0 || r.Method == http.MethodGet {
		return uuid.Nil, nil
	}
	isUnprintable := func(c rune) bool { return c < ' ' || c > '~' }
	if len(keys) > 1 || keys[0] == "" || len(keys[0]) > maxIdempotencyKeyLength || strings.ContainsFunc(keys[0], isUnprintable) {
		return uuid.Nil, problem.Invalid(saga.IdempotencyKeyHeader, "must be given once, as 1 to %d printable ASCII characters", maxIdempotencyKeyLength)
	}
	return saga.DeriveIdempotencyID(tenantID, keys[0]), nil
}

// describeIdempotencyKey returns the header as a parameter of a route that stores its result.
func describeIdempotencyKey() *huma.Param {
	return &huma.Param{
		Name: saga.IdempotencyKeyHeader, In: "header",
		Description: "A retry with the same key and body replays the first result. The same key with another route or body gets 409.",
		Schema:      &huma.Schema{Type: huma.TypeString, MinLength: new(1), MaxLength: new(maxIdempotencyKeyLength)},
	}
}
