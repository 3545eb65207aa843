package books

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// AlertKind classifies an alert. Each saga declares its own kinds.
type AlertKind string

// Validate checks the syntax of a kind in a client's filter.
func (k AlertKind) Validate() error { return ident.ID(k).Validate() }

// Alert reports a condition that needs an operator's review.
type Alert struct {
	AlertID   uuid.UUID `json:"alert_id"`
	Kind      AlertKind `json:"kind"`
	Subject   ident.ID  `json:"subject" doc:"The id of the order, event or other record concerned."`
	Message   string    `json:"message"`
	CreatedAt time.Time `json:"created_at"`
}

// Key returns the alert's ID.
func (a *Alert) Key() ident.ID { return ident.ID(a.AlertID.String()) }

// AlertStatus is open or resolved.
type AlertStatus string

// The statuses of an alert.
const (
	AlertOpen     AlertStatus = "open"
	AlertResolved AlertStatus = "resolved"
)

// Values lists the statuses.
func (AlertStatus) Values() []string { return validate.ToStrings(AlertOpen, AlertResolved) }

// AlertState is an alert with its current status.
type AlertState struct {
	Alert
	Status     AlertStatus `json:"status" doc:"An unbooked_capture is also resolved while its gateway_ref is booked."`
	ResolvedAt time.Time   `json:"resolved_at,omitzero" doc:"When a person resolved it."`
	ResolvedBy uuid.UUID   `json:"resolved_by,omitzero" doc:"The API key that resolved it."`
}
