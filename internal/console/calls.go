package console

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// longestPage asks for a list of consumers, which the console shows in one piece.
var longestPage = url.Values{"limit": {strconv.Itoa(db.MaxPageSize)}}

// members are the fields of a request's body, each already JSON.
type members map[string]jsontext.Value

func text(s string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, s) // it mends what isn't UTF-8
	return quoted
}

// get reads a path under /v1.
func get[T any](v *visit, path string, query url.Values) (*T, error) {
	return call[T](v, http.MethodGet, path+"?"+query.Encode(), nil)
}

// list reads the page of a list that the visit's cursor asks for.
func list[T any](v *visit, path string, filter url.Values) (*db.Page[T], error) {
	filter.Set("cursor", v.r.FormValue("cursor"))
	filter.Set("limit", strconv.Itoa(pageSize))
	return get[db.Page[T]](v, path, filter)
}

func post[T any](v *visit, path string, body members) (*T, error) {
	encoded, err := json.Marshal(body, json.Deterministic(true)) // one idempotency key always has the same bytes
	if err != nil {
		return nil, err
	}
	return call[T](v, http.MethodPost, path, encoded)
}

func call[T any](v *visit, method, path string, body []byte) (*T, error) {
	answer := &reply{}
	if err := v.send(v.ctx, method, path, body, answer); err != nil {
		return nil, err
	}
	decoded := new(T)
	return decoded, json.Unmarshal(answer.body.Bytes(), decoded, jsontext.AllowInvalidUTF8(true))
}

// send returns the API's refusal as an error.
func (v *visit) send(ctx context.Context, method, path string, body []byte, answer *reply) error {
	request, err := http.NewRequestWithContext(ctx, method, "/v1"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if method != http.MethodGet {
		request.Header.Set("Idempotency-Key", string(v.getIdempotencyKey()))
	}
	answer.header = http.Header{}
	v.caller.ServeHTTP(answer, request)
	if !answer.refused {
		return nil
	}
	refusal := &problem.Problem{}
	if err := json.Unmarshal(answer.body.Bytes(), refusal); err != nil {
		return err
	}
	return refusal
}

// download streams the file of a route that ends in an id: XLSX for format=xlsx, and otherwise CSV.
func download(route string) func(*visit) error {
	return func(v *visit) error {
		id, err := v.id()
		if err != nil {
			return err
		}
		query := v.r.URL.Query()
		if query.Get("format") != "xlsx" {
			query.Set("format", "csv")
		}
		// A file may take longer than a page, and the API has its own limit for that.
		return v.send(v.r.Context(), http.MethodGet, route+"/"+string(id)+"?"+query.Encode(), nil, &reply{browser: v.w})
	}
}

// reply keeps the API's answer. If it has a browser, it keeps only a refusal and passes the rest on.
type reply struct {
	header  http.Header
	body    bytes.Buffer
	refused bool
	browser http.ResponseWriter
}

func (r *reply) Header() http.Header { return r.header }

func (r *reply) WriteHeader(status int) {
	if r.refused = status >= http.StatusBadRequest; r.passesOn() {
		maps.Copy(r.browser.Header(), r.header)
	}
}

func (r *reply) Write(chunk []byte) (int, error) {
	if r.passesOn() {
		return r.browser.Write(chunk)
	}
	return r.body.Write(chunk)
}

// Unwrap lets a download set its deadlines on the browser's connection.
func (r *reply) Unwrap() http.ResponseWriter { return r.browser }

func (r *reply) passesOn() bool { return r.browser != nil && !r.refused }
