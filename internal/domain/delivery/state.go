package delivery

import (
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Values lists the states.
func (Status) Values() []string {
	return validate.ToStrings(StatusPending, StatusDispatched, StatusFailed)
}

// EventDelivery is the delivery state of one event for one consumer.
type EventDelivery struct {
	EventID      uuid.UUID `json:"event_id"`
	Consumer     Consumer  `json:"consumer"`
	Status       Status    `json:"status"`
	Attempts     int       `json:"attempts" doc:"Since the event was written, or last replayed."`
	NextRetryAt  time.Time `json:"next_retry_at,omitzero"`
	DispatchedAt time.Time `json:"dispatched_at,omitzero"`
	Error        string    `json:"error,omitzero" doc:"Why the last attempt failed."`
}

// Backlog summarizes a consumer's undelivered events.
type Backlog struct {
	Name             Consumer    `json:"name"`
	EventNames       EventFilter `json:"event_names,omitzero" doc:"Absent if it takes every event."`
	Pending          int64       `json:"pending" doc:"Events on the way, in backoff, or waiting behind an earlier one of their key."`
	Dead             int64       `json:"dead" doc:"Dead letters that have not been replayed."`
	OldestPendingAt  time.Time   `json:"oldest_pending_at,omitzero"`
	OldestAgeSeconds int64       `json:"oldest_age_seconds" doc:"How long the oldest pending event has waited."`
}

// DeadLetterStatus indicates whether a dead letter has been replayed.
type DeadLetterStatus string

// The states of a dead letter. A replayed event that fails again creates a new dead letter.
const (
	Dead     DeadLetterStatus = "dead"
	Replayed DeadLetterStatus = "replayed"
)

// Values lists the states.
func (DeadLetterStatus) Values() []string { return validate.ToStrings(Dead, Replayed) }

// DeadLetter is an event whose delivery to a consumer failed permanently.
type DeadLetter struct {
	DeadLetterID uuid.UUID        `json:"dead_letter_id"`
	EventID      uuid.UUID        `json:"event_id"`
	EventName    events.Name      `json:"event_name"`
	OrderingKey  string           `json:"ordering_key"`
	Consumer     Consumer         `json:"consumer"`
	Status       DeadLetterStatus `json:"status"`
	Attempts     int              `json:"attempts"`
	Error        string           `json:"error"`
	Payload      json.RawMessage  `json:"payload" doc:"Null for a payout event, unless the key has payouts.manage."`
	CreatedAt    time.Time        `json:"created_at"`
	ReplayedAt   *time.Time       `json:"replayed_at"`
	ReplayedBy   uuid.UUID        `json:"replayed_by,omitzero" doc:"The API key that replayed it."`
}

// Key returns the dead letter's ID.
func (d *DeadLetter) Key() ident.ID { return ident.ID(d.DeadLetterID.String()) }
