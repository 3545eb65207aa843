// Package problem defines rejections: errors that a caller can act on, each with a stable code. Any other error is a
// failure of Reckon or of its infrastructure.
package problem

import (
	"errors"
	"fmt"
	"strings"
)

// Code is the stable identifier of a rejection. Each saga declares the codes of its own rules.
type Code string

// The codes that every route shares.
const (
	CodeInvalid    Code = "invalid_field"
	CodeNotFound   Code = "not_found"
	CodeIDConflict Code = "id_conflict"
	CodeWrongState Code = "wrong_state"
	CodeTryAgain   Code = "try_again"
	CodeInternal   Code = "internal"
)

// Problem is a rejection. Its detail is safe to show to the caller.
type Problem struct {
	Status int    `json:"status"`
	Code   Code   `json:"code"`
	Field  string `json:"field,omitzero" doc:"The field at fault, such as lines[2].account."`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return p.Detail }

// New returns a rejection with any HTTP status.
func New(status int, code Code, format string, args ...any) *Problem {
	return &Problem{Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalid rejects a field. The message continues a sentence that starts with the field's name.
func Invalid(field, format string, args ...any) *Problem {
	return Unprocessable(CodeInvalid, field, format, args...)
}

// Unprocessable is Invalid for a rule that has a code of its own.
func Unprocessable(code Code, field, format string, args ...any) *Problem {
	return New(422, code, format, args...).WithParentField(field)
}

// Conflict returns a 409 rejection, for a valid request that conflicts with the current state.
func Conflict(code Code, format string, args ...any) *Problem {
	return New(409, code, format, args...)
}

// WrongState returns a 409 rejection that names the entity's state and the violated rule.
func WrongState[S ~string](entity string, state S, rule string) *Problem {
	return Conflict(CodeWrongState, "the %s is %s: %s", entity, state, rule)
}

// NotFound returns a 404 rejection for an entity that the tenant doesn't have.
func NotFound[K ~string](entity string, id K) *Problem {
	return New(404, CodeNotFound, "there is no %s %q", entity, id)
}

// TryAgain returns a 503 problem: the outcome is unknown, and the same request may be retried.
func TryAgain(cause string) *Problem {
	return New(503, CodeTryAgain, "%s; send the same request again", cause)
}

// WithField returns a copy with Field set. Detail is unchanged, so it must be a complete sentence.
func (p *Problem) WithField(field string) *Problem {
	result := *p
	result.Field = field
	return &result
}

// WithParentField returns a copy whose field path is prefixed with parent, a field name or an index such as "[2]".
func (p *Problem) WithParentField(parent string) *Problem {
	if parent == "" {
		return p
	}
	result := *p
	switch {
	case p.Field == "":
		result.Field, result.Detail = parent, parent+" "+p.Detail
		return &result
	case !strings.HasPrefix(p.Field, "["):
		parent += "."
	}
	result.Field = parent + p.Field
	if strings.HasPrefix(p.Detail, p.Field) {
		result.Detail = parent + p.Detail
	}
	return &result
}

// FromError returns the Problem in err's chain, or nil if there is none.
func FromError(err error) *Problem {
	rejection, _ := errors.AsType[*Problem](err)
	return rejection
}
