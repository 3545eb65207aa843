package console

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var idempotencyKeyInput = regexp.MustCompile(`<input type="hidden" name="idempotency_key" value="([^"]+)"`)

// recordingCaller responds to every API request with status, and records its Idempotency-Key header.
type recordingCaller struct {
	status int
	keys   []string
}

func (*recordingCaller) Check(string) error { return nil }

func (c *recordingCaller) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.keys = append(c.keys, r.Header.Values("Idempotency-Key")...)
	w.WriteHeader(c.status)
	fmt.Fprintf(w, `{"status": %d, "detail": "stub response"}`, c.status)
}

// requestConfirmation requests a confirmation page, with key in the form. It returns the key in the response's form, if any.
func requestConfirmation(t *testing.T, caller *recordingCaller, method, key string) string {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, "/console/confirm", strings.NewReader(url.Values{"idempotency_key": {key}}.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response := httptest.NewRecorder()
	require.NoError(t, confirm(&visit{Console: &Console{}, ctx: t.Context(), w: response, r: request, caller: caller},
		func(*visit) (confirmView[struct{}], error) {
			return confirmView[struct{}]{command: command{path: "/orders/o1/void", Offered: true}}, nil
		},
		func(confirmView[struct{}]) string { return Path }))
	if match := idempotencyKeyInput.FindStringSubmatch(response.Body.String()); match != nil {
		return match[1]
	}
	return ""
}

func TestConfirmationIdempotencyKey(t *testing.T) {
	t.Parallel()

	t.Run("IsNewForEachRenderingAndSameForEachSubmission", func(t *testing.T) {
		t.Parallel()
		caller := &recordingCaller{status: http.StatusOK}
		key := requestConfirmation(t, caller, http.MethodGet, "")
		require.NotEmpty(t, key)
		assert.NotEqual(t, key, requestConfirmation(t, caller, http.MethodGet, ""))
		requestConfirmation(t, caller, http.MethodPost, key)
		requestConfirmation(t, caller, http.MethodPost, key)
		assert.Equal(t, []string{key, key}, caller.keys)
	})

	t.Run("IsReplacedAfterRejection", func(t *testing.T) {
		t.Parallel()
		key := requestConfirmation(t, &recordingCaller{status: http.StatusConflict}, http.MethodPost, "key-1")
		assert.NotContains(t, []string{"", "key-1"}, key)
	})

	t.Run("IsKeptAfterUnknownOutcome", func(t *testing.T) {
		t.Parallel()
		assert.Equal(t, "key-1", requestConfirmation(t, &recordingCaller{status: http.StatusServiceUnavailable}, http.MethodPost, "key-1"))
	})

	t.Run("IsGeneratedWhenFormHasNone", func(t *testing.T) {
		t.Parallel()
		caller := &recordingCaller{status: http.StatusOK}
		requestConfirmation(t, caller, http.MethodPost, "")
		require.Len(t, caller.keys, 1)
		assert.NotEmpty(t, caller.keys[0])
	})
}
