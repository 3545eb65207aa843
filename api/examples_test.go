package api_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/reckon-ledger/reckon/api"
	"github.com/reckon-ledger/reckon/internal/apitest"
)

// examplesInOrder are the examples that together make one story.
var examplesInOrder = []string{
	"patch /policy", "post /adjustments", "post /topups", "post /settlements", "post /settlement-batches", "post /refunds",
	"post /gateway-transfers", "post /earnings", "post /warranty-packages", "post /warranties", "post /warranty-claims", "post /events",
}

func TestEveryRequestBodyHasAnExampleThatWorks(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	spec, err := json.Marshal(api.New(api.Services{}).Spec())
	require.NoError(t, err)
	examples := map[string][]byte{}
	for path, item := range gjson.GetBytes(spec, "paths").Map() {
		for method, operation := range item.Map() {
			if body := operation.Get("requestBody.content.application/json"); body.Exists() {
				require.True(t, body.Get("example").IsObject(), path)
				examples[method+" "+strings.TrimPrefix(path, "/v1")] = []byte(body.Get("example").Raw)
			}
		}
	}
	send := func(route string) apitest.Response {
		method, path, _ := strings.Cut(route, " ")
		return c.Do(strings.ToUpper(method), regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "absent"), examples[route])
	}

	for _, route := range examplesInOrder {
		answer := send(route)
		assert.Contains(t, []int{http.StatusOK, http.StatusCreated}, answer.Status, "%s: %s", route, answer.Body)
		assert.Empty(t, answer.Get("results.#.problem").Array(), route)
	}
	// The others need a record in some state. A body is checked before its record is looked for.
	for route := range examples {
		if route == "post /subscriptions" { // saving it would look its host up
			continue
		}
		answer := send(route)
		assert.NotContains(t, []int{0, http.StatusBadRequest, http.StatusInternalServerError}, answer.Status, "%s: %s", route, answer.Body)
		assert.NotEqual(t, "invalid_field", answer.Get("code").Str, "%s: %s", route, answer.Body)
	}
}
