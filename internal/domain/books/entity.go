package books

import (
	"cmp"
	"encoding/hex"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

// Entity is a row that a decision creates or updates.
type Entity interface{ Key() ident.ID }

// Origin identifies the request that caused a transaction. It is zero for timers and sweeps.
type Origin struct {
	RequestID uuid.UUID `json:"request_id,omitzero"`
	KeyID     uuid.UUID `json:"key_id,omitzero"`
	TraceID   string    `json:"trace_id,omitzero"`
	// IdempotencyID is derived from the request's Idempotency-Key header, if it has one.
	IdempotencyID uuid.UUID `json:"idempotency_id,omitzero"`
	// EventTime is the time of the inbound event that carried the request. It is the default for
	// occurred_at, and is kept out of the request so that it doesn't change the request hash.
	EventTime calendar.Timestamp `json:"event_time,omitzero"`
}

// GetResultID returns the ID under which a command's result is stored, which is the same for every retry of one
// Idempotency-Key.
func (o Origin) GetResultID() uuid.UUID { return cmp.Or(o.IdempotencyID, o.RequestID) }

// DeriveTraceID returns a trace ID derived from id, for a request that has none.
func DeriveTraceID(id uuid.UUID) string { return hex.EncodeToString(id[:]) }

// Run identifies a Temporal workflow execution.
type Run struct {
	WorkflowID string `json:"workflow_id,omitzero" doc:"The workflow that last changed the record."`
	RunID      string `json:"run_id,omitzero"`
}

// AuditFields records who created and last updated an entity, and when.
type AuditFields struct {
	Run
	CreatedAt time.Time `json:"created_at"`
	CreatedBy uuid.UUID `json:"created_by,omitzero" doc:"The API key that created the record."`
	UpdatedAt time.Time `json:"updated_at"`
	UpdatedBy uuid.UUID `json:"updated_by,omitzero" doc:"The API key behind the last change. Timers and Ops have none."`
	// RequestID distinguishes a retry of the creating request from a duplicate request.
	RequestID uuid.UUID `json:"-"`
	// RequestHash distinguishes a duplicate request from a different request with the same entity ID.
	RequestHash []byte `json:"-"`
}

// Audited is an entity that embeds AuditFields.
type Audited interface {
	Entity
	GetAuditFields() *AuditFields
}

// GetAuditFields implements Audited for the embedding entity.
func (s *AuditFields) GetAuditFields() *AuditFields { return s }
