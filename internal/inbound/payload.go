package inbound

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/order"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const maxDepth = 32

var (
	// portableNumberPattern matches the numbers that PostgreSQL and any consumer's JSON library can parse.
	portableNumberPattern = regexp.MustCompile(`^-?[\d.]{1,100}([eE][-+]?\d{1,2})?$`)
	allowUnknownFields    = json.RejectUnknownMembers(false)
	englishPrinter        = message.NewPrinter(language.English)
)

// getSchemas returns the published schema of each inbound event, so that validation can't diverge from the contract.
var getSchemas = sync.OnceValue(func() map[events.Name]*jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.RegisterFormat(&jsonschema.Format{Name: "date-time", Validate: func(value any) error {
		if text, ok := value.(string); ok {
			return new(Instant).UnmarshalText([]byte(text))
		}
		return nil
	}})
	compiled := map[events.Name]*jsonschema.Schema{}
	for _, name := range Name("").Values() {
		definition, _ := events.Lookup(events.Name(name))
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(definition.Schema()))
		if err = errors.Join(err, compiler.AddResource("urn:event:"+name, document)); err != nil {
			panic(err) // the schemas are generated and embedded
		}
		compiled[definition.Name] = compiler.MustCompile("urn:event:" + name)
	}
	return compiled
})

// parsePayload returns event's decoded payload, or its first problem.
func parsePayload(event events.Envelope, now time.Time) (events.Payload, *problem.Problem) {
	if jsontext.Value(event.Payload).Kind() != '{' {
		return nil, problem.Invalid("", "must be an object")
	}
	if invalid := checkStorable(event.Payload); invalid != nil {
		return nil, invalid
	}
	if invalid := checkSchema(event); invalid != nil {
		return nil, invalid
	}
	definition, _ := events.Lookup(event.EventName)
	exact := reflect.New(definition.Type)
	if invalid := decode.Unmarshal(event.Payload, exact.Interface(), allowUnknownFields); invalid != nil {
		return nil, invalid
	}
	// encoding/json matches names case-insensitively, which would let such a field override a validated one.
	payload, err := event.Decode()
	if err != nil || !isEqualJSON(payload, exact.Interface()) {
		return nil, problem.Invalid("", "has a field whose name differs from a known one only in letter case")
	}
	request, err := ExtractSettlementRequest(payload)
	if err == nil && request != nil {
		err = checkSettlement(request, payload, now)
	}
	if err != nil {
		return nil, problem.FromError(err).WithParentField("settlement")
	}
	return payload, nil
}

func isEqualJSON(a, b any) bool {
	first, _ := json.Marshal(a) // both values were decoded from JSON
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

func checkStorable(document []byte) *problem.Problem {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document))
	for {
		token, err := decoder.ReadToken()
		var reason string
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			reason = "is not valid JSON"
		case decoder.StackDepth() > maxDepth:
			reason = "is nested more than " + strconv.Itoa(maxDepth) + " deep"
		case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
			reason = "must not hold the character NUL"
		case token.Kind() == '0' && !portableNumberPattern.MatchString(token.String()):
			reason = "must have at most 100 digits, and an exponent of at most two"
		default:
			continue
		}
		return problem.Invalid(decode.FormatFieldPath(decoder.StackPointer()), "%s", reason)
	}
}

func checkSchema(event events.Envelope) *problem.Problem {
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(event.Payload)) // checkStorable has checked the syntax
	failure, failed := errors.AsType[*jsonschema.ValidationError](getSchemas()[event.EventName].Validate(document))
	if !failed {
		return nil
	}
	for len(failure.Causes) > 0 {
		failure = failure.Causes[0]
	}
	field := strings.Join(failure.InstanceLocation, ".")
	switch violation := failure.ErrorKind.(type) {
	case *kind.Required:
		return problem.Invalid(violation.Missing[0], "is required").WithParentField(field)
	case *kind.Format:
		return problem.Invalid(field, "%s", violation.Err)
	case *kind.Pattern:
		if violation.Want == ident.Pattern {
			return problem.Invalid(field, "%s", ident.ID("").Validate())
		}
		return problem.Invalid(field, "must match %s", violation.Want)
	default:
		return problem.Invalid(field, "doesn't fit the event's schema: %.200s", violation.LocalizedString(englishPrinter))
	}
}

func checkSettlement(request *settlement.Request, payload events.Payload, now time.Time) error {
	if string(request.OrderID) != payload.OrderingKey() {
		return problem.Invalid("order_id", "must be the event's order")
	}
	if invalid := validate.Request(request, now); invalid != nil {
		return invalid
	}
	return nil
}

// ExtractSettlementRequest returns the settlement request in payload, decoded as by POST /settlements, or nil if there is none.
func ExtractSettlementRequest(payload events.Payload) (*settlement.Request, error) {
	embedded := order.GetEmbeddedSettlement(payload)
	if embedded == nil {
		return nil, nil
	}
	body, _ := json.Marshal(embedded) // it was decoded from JSON
	request := &settlement.Request{OrderID: ident.ID(payload.OrderingKey())}
	if invalid := decode.Unmarshal(body, request); invalid != nil {
		return nil, invalid
	}
	return request, nil
}
