// Package delivery defines the rules of event delivery: error classification, retry schedules and webhook subscriptions.
package delivery

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/reckon-ledger/reckon/events"
)

// Event is an envelope being delivered. Consumers share it, so they must not mutate it.
type Event struct {
	events.Envelope
	// Body is the payload as a value of its event's type, ready for a type switch.
	Body events.Payload

	decodeOnce sync.Once
	decodeErr  error
}

// EstimateSize returns the approximate memory use of the event in bytes, including Body.
func (e *Event) EstimateSize() int { return 500 + 2*len(e.Payload) + len(e.Extensions) }

// DecodeBody decodes Payload into Body. Only the first call decodes; later calls return the same error.
func (e *Event) DecodeBody(unmarshal func(data []byte, target any) error) error {
	e.decodeOnce.Do(func() {
		definition, known := events.Lookup(e.EventName)
		if !known {
			e.decodeErr = fmt.Errorf("%w %q", events.ErrUnknownEvent, e.EventName)
			return
		}
		target := reflect.New(definition.Type)
		if unmarshal(e.Payload, target.Interface()) != nil { // the error is not wrapped, because it may contain an amount
			e.decodeErr = fmt.Errorf("the payload is not a valid %s", e.EventName)
			return
		}
		e.Body, _ = reflect.TypeAssert[events.Payload](target.Elem())
	})
	return e.decodeErr
}

type (
	fatalError     struct{ error }
	postponedError struct{ error }
	redactedError  struct {
		error
		summary string
	}
)

func (e fatalError) Unwrap() error     { return e.error }
func (e postponedError) Unwrap() error { return e.error }
func (e redactedError) Unwrap() error  { return e.error }

// Fatal marks err as non-retryable. The event is dead-lettered immediately.
func Fatal(err error) error { return fatalError{err} }

// Postpone marks err as an outage of Reckon's own infrastructure. The event is retried, and the attempt is not counted.
func Postpone(err error) error { return postponedError{err} }

// Redact wraps a cause that may contain host or table names. cause is only logged; tenants see summary.
func Redact(summary string, cause error) error { return redactedError{cause, summary} }

// IsFatal reports whether err came from Fatal.
func IsFatal(err error) bool {
	_, ok := errors.AsType[fatalError](err)
	return ok
}

// IsPostponed reports whether err came from Postpone.
func IsPostponed(err error) bool {
	_, ok := errors.AsType[postponedError](err)
	return ok
}
