package api

import (
	"bytes"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// readInput decodes input from the query of a GET, and otherwise from body. An empty body is treated as {}.
func readInput[In any](r *http.Request, body []byte, input *In, now time.Time) error {
	if r.Method == http.MethodGet {
		return readQuery(r.URL.RawQuery, input, now)
	}
	if r.URL.RawQuery != "" {
		if err := readQuery(r.URL.RawQuery, &noInput{}, now); err != nil {
			return err
		}
	}
	if limited, ok := any(input).(interface{ CheckSize(bytes int) error }); ok {
		if err := limited.CheckSize(len(body)); err != nil {
			return err
		}
	}
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}")
	}
	return decode.UnmarshalAndValidate(body, input, now)
}

// readQuery decodes query parameters as the members of a JSON object, so that they get the same validation and errors as a body.
func readQuery[In any](query string, input *In, now time.Time) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return problem.New(http.StatusBadRequest, decode.CodeMalformed, "the query is not well formed")
	}
	members := make(map[string]string, len(values))
	for name, occurrences := range values {
		if len(occurrences) > 1 {
			return problem.Invalid(name, "is given more than once")
		}
		if occurrences[0] != "" {
			members[name] = occurrences[0]
		}
	}
	object, err := json.Marshal(members, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return problem.New(http.StatusBadRequest, decode.CodeMalformed, "the query is not UTF-8")
	}
	return decode.UnmarshalAndValidate(object, input, now, json.StringifyNumbers(true))
}
