package load

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/reckon-ledger/reckon/torture/record"
)

const (
	// patience is how long a request or a record may go without an outcome before it is called stuck.
	patience = 90 * time.Second
	// tryTimeout outlasts the server's own wait for an outcome.
	tryTimeout = 30 * time.Second
	retryPause = 250 * time.Millisecond
)

// reply is a definite answer, or none if its status is 0.
type reply struct {
	status int
	body   []byte
	// doubt says that a try went unanswered.
	doubt bool
}

// try sends a request once, to either replica. An empty idempotencyKey sends no header.
func (l *Load) try(ctx context.Context, tenant *record.Tenant, method, path, idempotencyKey string, body []byte) reply {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, l.URLs[rand.N(len(l.URLs))]+"/v1"+path, bytes.NewReader(body))
	if err != nil {
		return reply{doubt: true}
	}
	request.Header.Set("Authorization", "Bearer "+tenant.Key)
	request.Header.Set("Content-Type", "application/json")
	if idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", idempotencyKey)
	}
	response, err := l.http.Do(request)
	if err != nil {
		return reply{doubt: true}
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || saysTryAgain(response.StatusCode) {
		return reply{doubt: true}
	}
	return reply{status: response.StatusCode, body: answer}
}

func saysTryAgain(status int) bool {
	return status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests
}

// insist sends the same request until its answer is definite, as the API tells clients to.
func (l *Load) insist(ctx context.Context, tenant *record.Tenant, method, path, idempotencyKey string, body []byte) (last reply) {
	doubt := false
	l.until(ctx, fmt.Sprintf("%s %s of %s has no answer: %.300s", method, path, tenant.Name, body), func() bool {
		last = l.try(ctx, tenant, method, path, idempotencyKey, body)
		doubt = doubt || last.doubt
		return last.status != 0
	})
	if last.status >= http.StatusInternalServerError {
		l.complain(&l.broken, fmt.Sprintf("%s %s of %s got %s", method, path, tenant.Name, last.body))
	}
	last.doubt = doubt
	return last
}

// until looks again and again, and complains if its patience runs out.
func (l *Load) until(ctx context.Context, complaint string, done func() bool) {
	for deadline := time.Now().Add(patience); !done(); {
		if time.Now().After(deadline) {
			l.complain(&l.stuck, complaint)
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryPause + rand.N(retryPause)):
		}
	}
}

func (l *Load) complain(list *[]string, complaint string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*list = append(*list, complaint)
}

// manage makes a request that moves no money, and so is not put on record.
func manage[Out, In any](ctx context.Context, l *Load, tenant *record.Tenant, method, path string, in *In) (out Out, err error) {
	var body []byte
	if in != nil {
		body = encode(in)
	}
	got := l.insist(ctx, tenant, method, path, "", body)
	if got.status != http.StatusOK && got.status != http.StatusCreated {
		return out, fmt.Errorf("%s %s: %d %s", method, path, got.status, got.body)
	}
	return out, json.Unmarshal(got.body, &out)
}

func get[Out any](ctx context.Context, l *Load, tenant *record.Tenant, path string) (Out, error) {
	return manage[Out, struct{}](ctx, l, tenant, http.MethodGet, path, nil)
}

func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value) // plain data can't fail to encode
	return encoded
}

// note puts a call on record, with its answer.
func (l *Load) note(call *record.Call, got reply) {
	call.Status, call.Doubt, call.Took = got.status, got.doubt, time.Since(call.SentAt)
	// A problem's status is a number, which leaves the answer's empty.
	_ = json.Unmarshal(got.body, &call.Answer)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, call)
}
