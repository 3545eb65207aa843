// Package events owns Reckon's public event contract: the envelope, every payload, the registry
// that says who produces each event and how it is ordered, and a JSON Schema for each payload.
//
// Adding a field or an enum value is a minor version. Removing one, or changing its type or
// meaning, makes a new event. Consumers ignore the fields that they don't know.
package events

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/google/uuid"
)

// ErrUnknownEvent means that a name is not in the registry.
var ErrUnknownEvent = errors.New("unknown event")

// Payload is the body of an event. Each one is a struct named as its event.
type Payload interface {
	EventName() Name
	// OrderingKey groups the events that reach a consumer one at a time, in order.
	OrderingKey() string
	// AggregateID is the id of the record that the event is about.
	AggregateID() string
}

// Envelope carries a payload to a consumer.
type Envelope struct {
	// The same in every delivery of an event, so consumers deduplicate on it.
	EventID   uuid.UUID `json:"event_id"`
	EventName Name      `json:"event_name"`
	// The payload's version, as major.minor.
	EventVersion string `json:"event_version"`
	// The kind of record that the event is about.
	AggregateType string `json:"aggregate_type"`
	// That record's id.
	AggregateID string `json:"aggregate_id"`
	// A tenant's events with the same key reach a consumer one at a time, in order.
	OrderingKey string `json:"ordering_key"`
	// In UTC.
	OccurredAt time.Time `json:"occurred_at"`
	Producer   Producer  `json:"producer"`
	// The trace of the request that caused the event.
	TraceID  string          `json:"trace_id"`
	Payload  json.RawMessage `json:"payload"`
	TenantID uuid.UUID       `json:"tenant_id"`
	// Rises within an ordering key, with gaps.
	Sequence int64 `json:"sequence"`
	// The fields that another service put in its envelope beyond these.
	Extensions json.RawMessage `json:"extensions,omitzero"`
}

// Decode returns the payload as a value of its event's type, ready for a type switch.
func (e Envelope) Decode() (Payload, error) {
	definition, ok := Lookup(e.EventName)
	if !ok {
		return nil, fmt.Errorf("%w %q", ErrUnknownEvent, e.EventName)
	}
	target := reflect.New(definition.Type)
	if err := json.Unmarshal(e.Payload, target.Interface()); err != nil {
		return nil, fmt.Errorf("decode %s: %w", e.EventName, err)
	}
	payload, _ := reflect.TypeAssert[Payload](target.Elem()) // the registry holds only Payload types
	return payload, nil
}
