package apitest_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestClientSendsIdempotencyKeyOnlyWhenSet(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NoError(t, json.NewEncoder(w).Encode(apitest.J{"keys": r.Header.Values("Idempotency-Key")}))
	}))
	defer server.Close()
	c := apitest.Connect(t, server.URL, "key")

	c.WithIdempotencyKey("key-1").Post("/topups", nil).Is(200).Has(apitest.J{"keys": []string{"key-1"}})
	c.Post("/topups", nil).Is(200).Has(apitest.J{"keys": nil})
}
