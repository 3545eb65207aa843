package saga

import (
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// Stateful is an entity that may wait for a person or a provider, in a workflow of its own.
type Stateful interface {
	books.Entity
	Saga() Name
	GetState() State
}

// Priced is an entity whose amount may appear in workflow histories. A payout order's may not.
type Priced interface {
	GetAmount() (money.Minor, money.Currency)
}

// Status is an entity's status. Its workflow converts it to the saga's own type to choose the next transition.
type Status string

// State is what an entity's workflow knows of it. It is the result of the workflow's state query.
type State struct {
	// Status is empty if the entity doesn't exist.
	Status Status `json:"status"`
	// IsOpen is true while the entity needs a workflow.
	IsOpen bool `json:"open"`
	// Description is display text: what an open entity waits for, or how a closed one ended.
	Description string `json:"description,omitzero"`
	// Deadline is when the entity changes by itself if no command arrives first.
	Deadline time.Time `json:"deadline,omitzero"`
	// HasPendingWork is true if the workflow has an activity to run, rather than only to wait.
	HasPendingWork bool `json:"-"`
}

// WorkflowInput is the input of an entity's workflow.
type WorkflowInput struct {
	Ref
	// Create is the request that creates the entity. It is nil if the entity already exists.
	Create *Creation `json:"create,omitempty"`
	// Changes are those that made the signal relay start the workflow.
	Changes []Change `json:"changes,omitempty"`
}

// Creation is a creation request as raw JSON, which the workflow decodes strictly.
type Creation struct {
	books.Origin
	Request json.RawMessage `json:"request"`
}

// Change describes a change that was made to an entity outside its own workflow. It is informational: the workflow reloads the state.
type Change struct {
	Command     CommandName    `json:"command"`
	Status      Status         `json:"status"`
	AmountMinor money.Minor    `json:"amount_minor,omitzero"`
	Currency    money.Currency `json:"currency,omitzero"`
	KeyID       uuid.UUID      `json:"key_id,omitzero"`
	WorkflowID  string         `json:"workflow_id,omitzero"`
	ChangedAt   time.Time      `json:"changed_at"`
}

// PendingSignal is a row of the signal outbox: an entity's undelivered changes, oldest first.
type PendingSignal struct {
	Ref
	OrderID ident.ID
	// IsClosed is true if the entity needs no workflow, so only a running one is signalled.
	IsClosed bool
	// Serial increases with each change, so that delivery doesn't delete a row that has changed since it was claimed.
	Serial  int64
	Changes []Change
}
