package console

import (
	"crypto/rand"
	"net/http"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// idempotencyKey identifies one rendering of a form, so that the API replays its first result for every later submission.
type idempotencyKey string

func newIdempotencyKey() idempotencyKey { return idempotencyKey(rand.Text()) }

// getIdempotencyKey returns the posted form's key, or a new one if the form has none.
func (v *visit) getIdempotencyKey() idempotencyKey {
	if key := v.r.PostFormValue("idempotency_key"); key != "" {
		return idempotencyKey(key)
	}
	return newIdempotencyKey()
}

// getRetryKey returns the key of a form that is rendered again after failure. After a 5xx the command may have been
// applied, so the key stays. After a 4xx the same key would replay the rejection.
func (v *visit) getRetryKey(failure *problem.Problem) idempotencyKey {
	if failure.Status >= http.StatusInternalServerError {
		return v.getIdempotencyKey()
	}
	return newIdempotencyKey()
}
