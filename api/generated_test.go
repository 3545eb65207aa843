package api_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

var (
	requestSeed   = flag.Uint64("seed", 1, "the seed of the generated requests")
	requestRounds = flag.Int("rounds", 15, "how many requests to generate for each route")
)

// oddTexts holds no http URL, so none of them can be saved as one.
var oddTexts = []string{
	"", " ", ".", "..", "-", "0", "-1", "null", "\x00", "a\x00b", "\r\n", "%", "%00", "'", `"`, `\`, "{}", "=1+1", "<b>", "a/b", "a,b", "é", "\u202e", "\ufffd", "😀",
	strings.Repeat("x", 64), strings.Repeat("x", 65), strings.Repeat("😀", 1_000), strings.Repeat("x", 1_001), "webhook:", "webhook:" + strings.Repeat("x", 64),
	"00000000-0000-0000-0000-000000000000", "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF", "urn:uuid:" + apitest.PaidPayout, strings.ReplaceAll(apitest.PaidPayout, "-", ""),
	"0000-00-00", "0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "2025-02-29", "9999-12-31", "2025-13", "1970-01", "2999-12", "-1s", "87601h", "1e9h",
	"4611686018427387903", "9223372036854775807", "9223372036854775807_0_" + apitest.PaidPayout, "32503680000000000_" + apitest.PaidPayout, "XXX", "xau",
}

// oddJSON is written out, for Go's encoder would mend much of it.
var oddJSON = []string{
	"null", "true", "0", "-0", "-1", "1.5", "1e2", "1e400", "10001", "2147483648", "10000000000001", "9223372036854775807", "-9223372036854775808", "99999999999999999999",
	"[]", "{}", "[null]", "[[]]", "[{}]", `[""]`, `{"":null}`, `"\ud800"`, `"\u0000"`, `{"a":"\u0000"}`,
}

// edges are values at the ends of what a field allows, by its format or by a part of its name.
var edges = []struct {
	mark   string
	values []any
}{
	{"date-time", []any{"1970-01-01T00:00:00Z", "1970-01-01T23:59:59.999999999+23:59", "2025-01-31T17:00:00Z", "2025-06-30t16:59:59.9999999z", "2999-12-31T23:59:59Z"}},
	{"date", []any{"1970-01-01", "2024-02-29", "2025-01-31", "2999-12-31"}},
	{"_minor", []any{1, 2, 50_000, 80_000, 200_000, 9_999_999_999_999, 10_000_000_000_000}},
	{"_bps", []any{0, 1, 3_000, 9_999, 10_000}},
	{"currency", []any{"VND", "VND", "vnd", "USD", "KWD"}},
	{"period", []any{"1970-01", "2025-01", "2025-04", "2999-12"}},
	{"consumer", []any{"wallet", "notifications", "webhook:m-hook", "kafka"}},
	{"_window", []any{"0s", "1ns", "87600h"}},
	{"_timeout", []any{"0s", "1ns", "87600h"}},
	{"from", []any{"1970-01-01", "1970-01-01T00:00:00Z", "2025-02-28", "2999-12-31"}},
	{"as_of", []any{"1970-01-01", "2025-02-28T17:00:00Z", "2999-12-31", "2999-12-31T23:59:59.999999Z"}},
}

// generator makes requests from the description: some valid, and most with something odd in them.
type generator struct {
	*rand.Rand
	market *market
	names  []string
}

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

func (g generator) fresh() string {
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", g.Uint32(), g.Uint32())
}

func (g generator) valid(name string, s *shape) any {
	switch {
	case strings.HasSuffix(name, "url"):
		return g.market.receiver + "/" + pick(g, []string{"", "é", "?a=%00", "#x", " "})
	case len(s.Enum) > 0:
		return pick(g, s.Enum)
	case s.Items != nil:
		items := make([]any, 1+g.IntN(3))
		for i := range items {
			items[i] = g.valid(strings.TrimSuffix(name, "s"), s.Items)
		}
		return items
	case s.Properties != nil || s.Type == "object":
		object := map[string]any{}
		for _, property := range slices.Sorted(maps.Keys(s.Properties)) {
			if slices.Contains(s.Required, property) || g.IntN(4) == 0 {
				object[property] = g.valid(property, s.Properties[property])
			}
		}
		return object
	}
	for _, edge := range edges {
		if s.Format == edge.mark || strings.HasSuffix(name, edge.mark) || name == "to" && edge.mark == "as_of" {
			return pick(g, edge.values)
		}
	}
	switch {
	case s.Minimum != nil && s.Maximum != nil:
		return pick(g, []int64{*s.Minimum, *s.Maximum})
	case strings.Contains(fmt.Sprint(s.Type), "integer"):
		return pick(g, []int{0, 1, 12, 120, 1_000})
	case s.Type == "boolean":
		return g.IntN(2) == 0
	case len(s.Examples) > 0 && !strings.HasSuffix(name, "_id"):
		return pick(g, s.Examples)
	default:
		return pick(g, []string{g.market.ids[name], g.market.ids[name], pick(g, g.names), g.fresh(), g.fresh() + strings.Repeat(":", 28)})
	}
}

// mutate changes one place in a value: to another valid value, or to an odd one.
func (g generator) mutate(value any, name string, s *shape) any {
	if object, ok := value.(map[string]any); ok && g.IntN(20) > 0 {
		fields := s.Properties
		if fields == nil { // an event's payload
			fields = map[string]*shape{"extra": {}}
			for field := range object {
				fields[field] = &shape{}
			}
		}
		field := pick(g, slices.Sorted(maps.Keys(fields)))
		object[field] = g.mutate(object[field], field, fields[field])
		return object
	}
	if items, ok := value.([]any); ok && s.Items != nil && g.IntN(5) > 0 {
		i := g.IntN(len(items))
		if g.IntN(5) == 0 {
			return append(items, items[i])
		}
		items[i] = g.mutate(items[i], name, s.Items)
		return items
	}
	return pick(g, []any{g.valid(name, s), g.valid(name, s), pick(g, oddTexts), json.RawMessage(pick(g, oddJSON))})
}

func (g generator) request(t *testing.T, o operation) (path string, body []byte) {
	sample := pick(g, g.market.samples(t, o))
	segments, query := strings.Split(sample.Path, "/"), url.Values{}
	for i, segment := range strings.Split(o.Path, "/") {
		if placeholder.MatchString(segment) && g.IntN(3) == 0 {
			segments[i] = url.PathEscape(pick(g, []string{pick(g, oddTexts), "\xff", pick(g, g.names), fmt.Sprint(g.valid(strings.Trim(segment, "{}"), &shape{}))}))
		}
	}
	for _, parameter := range o.Parameters {
		if parameter.In == "query" && (parameter.Required || g.IntN(4) == 0) {
			query.Set(parameter.Name, fmt.Sprint(g.valid(parameter.Name, parameter.Schema)))
			if g.IntN(5) == 0 || parameter.Name == "cursor" {
				query.Set(parameter.Name, pick(g, append([]string{"\xff"}, oddTexts...)))
			}
		}
	}
	if o.body() != nil {
		body = g.body(t, o, sample)
	}
	return strings.Join(segments, "/") + "?" + query.Encode(), body
}

func (g generator) body(t *testing.T, o operation, sample apitest.Request) []byte {
	value := g.valid("", o.body())
	if g.IntN(3) > 0 {
		var object map[string]any
		encoded, err := json.Marshal(sample.Body)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(encoded, &object))
		for _, name := range o.body().Required[:min(1, len(o.body().Required))] {
			if strings.HasSuffix(name, "_id") && !strings.Contains(o.Path, "{") { // so that it is no repeat
				object[name] = g.fresh()
			}
		}
		if value = object; object == nil {
			value = map[string]any{}
		}
	}
	for range g.IntN(3) {
		value = g.mutate(value, "", o.body())
	}
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return encoded
}

func TestNoGeneratedRequestBreaksTheServer(t *testing.T) {
	t.Parallel()
	t.Logf("-seed %d", *requestSeed)
	server := apitest.Start(t, apitest.AllowLoopback)
	g := generator{Rand: rand.New(rand.NewPCG(*requestSeed, 0)), market: openMarket(t, server)}
	g.names = append(slices.Sorted(maps.Values(g.market.ids)), "m-awaited", "m-cash", "m-failed", "m-crewed", "m-warranty-order", "m-spare-step", "m-lead", "m-helper", "m-reserved")
	operations, once, statuses := describedOperations(t), g.market.WithoutRetries(), map[int]int{}

	for range *requestRounds {
		for _, i := range g.Perm(len(operations)) {
			o := operations[i]
			path, body := g.request(t, o)
			answer := once.Do(o.Method, path, body)
			statuses[answer.Status]++
			broke := answer.Status < 200 || answer.Status >= 500 || answer.Status == http.StatusTooManyRequests || strings.Contains(string(answer.Body), `"status_code":5`)
			assert.False(t, broke, "%s %.300s %.1000s: %d %.300s", o.Method, path, body, answer.Status, answer.Body)
			if answer.Status >= 400 {
				assert.NotEmpty(t, answer.Get("code").Str, "%s %.300s: %d is no problem document", o.Method, path, answer.Status)
			}
		}
	}

	t.Log(statuses)
	assert.Greater(t, statuses[201], *requestRounds, "too few requests were valid to reach the books")
	g.market.RequireReconciled()
	g.market.Get(`/dead-letters`).Has(J{`items.#(consumer!="settlements")#`: []J{}})
	assert.Empty(t, server.Logs.FilterLevelExact(zap.ErrorLevel).FilterMessageSnippet("request").All())
}
