package modeltest

import (
	"maps"
	"time"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// request is one POST, and what a retry of it needs.
type request struct {
	// route names the request in case counts.
	route, path string
	body        J
	// idField is set if the request creates an entity. A conflicting retry names that field.
	idField string
	// changes holds another valid value for each field that a retry may change.
	changes J
	// effectiveAt is set if the request takes occurred_at.
	effectiveAt time.Time
	// isReplayOnly marks a command that a later one can supersede, so that only its Idempotency-Key identifies a retry.
	isReplayOnly   bool
	idempotencyKey string
	status         int
}

func newCommand(route, path string, fields J) *request {
	body := J{}
	maps.Copy(body, fields)
	return &request{route: route, path: path, body: body}
}

// newCreation returns a request whose body has an int64 amount_minor.
func newCreation(route, path, idField string, body J) *request {
	amount, _ := body["amount_minor"].(int64)
	return &request{route: route, path: path, body: body, idField: idField, changes: J{"amount_minor": amount + 1}}
}

// send posts r, requires status, and keeps r for retries if their result is defined.
func (s *simulation) send(r *request, status int) apitest.Response {
	s.t.Helper()
	if r.isReplayOnly || s.hasChance(2) {
		r.idempotencyKey = s.generateID("key")
	}
	if r.status = status; status < 400 || r.idField == "" && r.idempotencyKey != "" {
		s.retryable = append(s.retryable, r)
	}
	return s.postWithKey(status, r.path, r.body, r.idempotencyKey)
}

// post sends a request that is never retried, and requires status.
func (s *simulation) post(status int, path string, body J) apitest.Response {
	s.t.Helper()
	return s.postWithKey(status, path, body, "")
}

func (s *simulation) postWithKey(status int, path string, body J, idempotencyKey string) apitest.Response {
	s.t.Helper()
	s.logStep("%d %s %v %s", status, path, body, idempotencyKey)
	s.now = s.now.Add(time.Millisecond)
	return s.client.WithIdempotencyKey(idempotencyKey).Post(path, body).Is(status)
}
