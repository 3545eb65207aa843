package main

import (
	"bytes"
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/events"
)

const repositoryRoot = "../.."

func loadCurrentContract(t *testing.T) contract {
	t.Helper()
	c, err := buildContract(repositoryRoot)
	require.NoError(t, err)
	return c
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	t.Parallel()
	c := loadCurrentContract(t)
	files, err := renderFiles(c)
	require.NoError(t, err)
	for path, expected := range files {
		actual, err := os.ReadFile(filepath.Join(repositoryRoot, filepath.Clean(path)))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(expected, actual), "%s is stale: run go generate ./events", path)
	}
	schemas, err := os.ReadDir(filepath.Join(repositoryRoot, "events/schemas"))
	require.NoError(t, err)
	assert.Len(t, schemas, len(c.listSchemas()), "events/schemas holds a file of no event")
}

// validatePayload validates payload against the embedded schema, with a validator independent of the generator.
func validatePayload(t *testing.T, name events.Name, payload []byte) error {
	t.Helper()
	definition, _ := events.Lookup(name)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(definition.Schema()))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource("schema.json", document))
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(payload))
	require.NoError(t, err)
	return compiler.MustCompile("schema.json").Validate(value)
}

// generateSample returns a JSON value that matches s. If sparse is set, it uses null and omits fields wherever s allows.
func generateSample(s *schema, name string, sparse bool) string {
	switch {
	case sparse && s.Type.Nullable:
		return "null"
	case s.Enum != nil:
		return strconv.Quote(s.Enum[0])
	case s.Items != nil:
		return "[" + generateSample(s.Items, name, sparse) + "]"
	case s.Properties != nil:
		var members []string
		for _, name := range s.propertyOrder {
			if !sparse || s.isRequired(name) {
				members = append(members, fmt.Sprintf("%q:%s", name, generateSample(s.Properties[name], name, sparse)))
			}
		}
		return "{" + strings.Join(members, ",") + "}"
	case name == "currency":
		return `"VND"`
	}
	return map[string]string{
		"date-time": `"2027-01-31T17:30:00.5Z"`, "date": `"2027-01-31"`, "uuid": `"0194c1a0-0000-7000-8000-000000000001"`,
		"string": strconv.Quote(name), "integer": "2", "number": "1.50", "boolean": "true",
	}[cmp.Or(s.Format, s.Type.Name)]
}

func TestEveryPayloadMatchesItsSchemaUnderBothEncoders(t *testing.T) {
	t.Parallel()
	for _, e := range loadCurrentContract(t).Events {
		for _, sparse := range []bool{false, true} {
			expected := generateSample(e.Payload, "", sparse)
			require.NoError(t, validatePayload(t, e.Name, []byte(expected)))

			payload, err := events.Envelope{EventName: e.Name, Payload: []byte(expected)}.Decode()
			require.NoError(t, err)
			assert.NotEmpty(t, payload.OrderingKey(), e.Name)
			assert.NotEmpty(t, payload.AggregateID(), e.Name)
			if _, named := e.Payload.Properties[string(e.Key)]; named {
				assert.EqualValues(t, e.Key, payload.OrderingKey(), e.Name)
			}

			actual, err := json.Marshal(payload)
			require.NoError(t, err)
			assert.Equal(t, expected, string(actual))
			actual, err = stdjson.Marshal(payload)
			require.NoError(t, err)
			assert.Equal(t, expected, string(actual))
		}
	}
}

func TestInboundSchemasAllowUnknownFieldsAndReportInvalidOnes(t *testing.T) {
	t.Parallel()
	const settlement = `{"order_id":"o-1","settlement":{"method":%q,"amount_minor":%s,"currency":"vnd","customer_id":"c-1"}}`
	for payload, field := range map[string]string{
		`{"order_id":"o-1","customer_id":null,"unheard_of":1}`: "",
		fmt.Sprintf(settlement, "cod", "1"):                    "",
		`{}`:                                                   "order_id",
		`{"order_id":"o 1"}`:                                   "/order_id",
		`{"order_id":"o-1","completed_at":"today"}`:            "/completed_at",
		fmt.Sprintf(settlement, "cheque", "1"):                 "/settlement/method",
		fmt.Sprintf(settlement, "cod", "0"):                    "/settlement/amount_minor",
		fmt.Sprintf(settlement, "cod", "1.5"):                  "/settlement/amount_minor",
		fmt.Sprintf(settlement, "cod", "9007199254740993"):     "/settlement/amount_minor",
	} {
		if err := validatePayload(t, events.NameOrderCompleted, []byte(payload)); field == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, field)
		}
	}
}
