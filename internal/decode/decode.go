// Package decode parses a client's JSON into a request, or returns a problem that names the invalid field.
package decode

import (
	"encoding"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Error codes for a body that can't be decoded.
const (
	CodeMalformed    problem.Code = "malformed"
	CodeUnknownField problem.Code = "unknown_field"
)

// maxItems is the maximum length of any list in a request. Some lists have a lower limit.
const maxItems = 1000

// strictOptions rejects unknown fields, and stops at the first item past maxItems because a few bytes of JSON can
// decode to a large struct.
var strictOptions = json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ any) error {
	switch containerKind, tokenCount := decoder.StackIndex(decoder.StackDepth()); {
	case containerKind == '[' && tokenCount >= maxItems:
		return problem.Invalid(FormatFieldPath(decoder.StackPointer().Parent()), "has too many items: no list takes more than 1,000")
	case containerKind == '{' && tokenCount > 2*maxItems: // the index counts both names and values
		return problem.Invalid(FormatFieldPath(decoder.StackPointer()), "is one field too many: no object takes more than 1,000")
	default:
		return errors.ErrUnsupported // falls back to default decoding
	}
})))

// UnmarshalAndValidate decodes data into request and validates it. Field names are case-sensitive, and an unknown or
// duplicate name is an error.
func UnmarshalAndValidate[T any](data []byte, request *T, now time.Time, options ...json.Options) error {
	if invalid := Unmarshal(data, request, options...); invalid != nil {
		return invalid
	}
	if invalid := validate.Request(request, now); invalid != nil {
		return invalid
	}
	return nil
}

// Unmarshal decodes data into target without validating it.
func Unmarshal(data []byte, target any, options ...json.Options) *problem.Problem {
	if err := json.Unmarshal(data, target, append([]json.Options{strictOptions}, options...)...); err != nil {
		return convertToProblem(err)
	}
	return nil
}

func convertToProblem(err error) *problem.Problem {
	if rejection := problem.FromError(err); rejection != nil {
		return rejection
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return problem.Invalid(FormatFieldPath(syntax.JSONPointer), "is given more than once")
		}
		return problem.New(http.StatusBadRequest, CodeMalformed, "the body is not valid JSON in UTF-8, at byte %d", syntax.ByteOffset).
			WithField(FormatFieldPath(syntax.JSONPointer))
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || semantic.JSONPointer == "":
		return problem.New(http.StatusBadRequest, CodeMalformed, "the request must be a JSON object")
	case errors.Is(err, json.ErrUnknownName):
		return problem.Unprocessable(CodeUnknownField, FormatFieldPath(semantic.JSONPointer), "is not a field of this request")
	default:
		return problem.Invalid(FormatFieldPath(semantic.JSONPointer), "%s", describeExpectedType(semantic))
	}
}

// describeExpectedType returns the message for a field whose value doesn't match its type.
func describeExpectedType(err *json.SemanticError) string {
	expectedType := err.GoType
	if expectedType == nil {
		return "has a value of the wrong kind"
	}
	isTextUnmarshaler := reflect.PointerTo(expectedType).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	switch kind := expectedType.Kind(); {
	case expectedType == reflect.TypeFor[uuid.UUID]():
		return "must be a UUID"
	case expectedType == reflect.TypeFor[time.Time]():
		return "must be an RFC 3339 time"
	case isTextUnmarshaler && err.JSONKind == '"' && err.Err != nil:
		return err.Err.Error()
	case isTextUnmarshaler || kind == reflect.String:
		return "must be a string"
	case reflect.Int <= kind && kind <= reflect.Uint64:
		return "must be a whole number within its limits"
	case kind == reflect.Bool:
		return "must be true or false"
	case kind == reflect.Slice:
		return "must be an array"
	case kind == reflect.Struct || kind == reflect.Map:
		return "must be an object"
	default:
		return "has a value of the wrong kind"
	}
}

// FormatFieldPath converts /lines/2/account to lines[2].account, truncated to 200 characters.
func FormatFieldPath(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer[:min(len(pointer), 1024)].Tokens() {
		if _, err := strconv.Atoi(token); err == nil && path.Len() > 0 {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	return fmt.Sprintf("%.200s", strings.TrimPrefix(path.String(), "."))
}
