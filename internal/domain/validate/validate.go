// Package validate validates requests from any source: the API, an event, a file or the Temporal UI. The request's
// types define the rules, and a field is required unless its JSON tag has omitzero.
package validate

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// Validator is a value with its own validation rules. A field's error continues a sentence that starts with the
// field's name; a struct's error is a Problem that names a field.
type Validator interface{ Validate() error }

// TimeValidator is a value whose validity depends on the current time.
type TimeValidator interface{ ValidateAt(now time.Time) error }

// Enum is a string with a fixed set of values.
type Enum interface{ Values() []string }

// ToStrings converts enum constants to strings.
func ToStrings[S ~string](values ...S) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return names
}

// Request returns the first problem in a request, or nil.
func Request[T any](request *T, now time.Time) *problem.Problem {
	return checkValue(reflect.ValueOf(request).Elem(), now)
}

// ParseJSONTag returns a field's JSON name, and whether the field is optional. The name is empty for an embedded struct.
func ParseJSONTag(field reflect.StructField) (name string, optional bool) {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name, name == "-" || options != ""
}

func checkValue(value reflect.Value, now time.Time) *problem.Problem {
	var invalid *problem.Problem
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && value.IsNil():
		return nil
	case kind == reflect.Pointer:
		return checkValue(value.Elem(), now)
	case kind == reflect.Struct:
		invalid = checkFields(value, now)
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		invalid = checkItems(value, now)
	}
	if invalid != nil {
		return invalid
	}
	return checkTypeRules(value, now)
}

// fieldInfo is the cached metadata of one struct field.
type fieldInfo struct {
	index              int
	name               string
	optional, embedded bool
}

var fieldsByType sync.Map // reflect.Type → []field

func getFields(structType reflect.Type) []fieldInfo {
	cached, _ := fieldsByType.Load(structType)
	fields, known := cached.([]fieldInfo)
	if !known {
		for declared := range structType.Fields() {
			if name, optional := ParseJSONTag(declared); declared.IsExported() {
				fields = append(fields, fieldInfo{index: declared.Index[0], name: name, optional: optional, embedded: declared.Anonymous})
			}
		}
		fieldsByType.Store(structType, fields)
	}
	return fields
}

func checkFields(value reflect.Value, now time.Time) *problem.Problem {
	for _, f := range getFields(value.Type()) {
		switch member := value.Field(f.index); {
		case f.embedded || !member.IsZero():
			if invalid := checkValue(member, now); invalid != nil {
				return invalid.WithParentField(f.name)
			}
		case f.optional:
		case member.CanInt():
			return problem.Invalid(f.name, "is required and must be above zero")
		default:
			return problem.Invalid(f.name, "is required")
		}
	}
	return nil
}

func checkItems(value reflect.Value, now time.Time) *problem.Problem {
	for i := range value.Len() {
		if invalid := checkValue(value.Index(i), now); invalid != nil {
			return invalid.WithParentField("[" + strconv.Itoa(i) + "]")
		}
	}
	return nil
}

func checkTypeRules(value reflect.Value, now time.Time) *problem.Problem {
	var err error
	switch typed := value.Addr().Interface().(type) {
	case Enum:
		if values := typed.Values(); !slices.Contains(values, value.String()) {
			return problem.Invalid("", "must be one of %s", strings.Join(values, ", "))
		}
	case TimeValidator:
		err = typed.ValidateAt(now)
	case Validator:
		err = typed.Validate()
	}
	if rejection := problem.FromError(err); rejection != nil || err == nil {
		return rejection
	}
	return problem.Invalid("", "%s", err)
}
