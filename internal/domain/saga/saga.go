// Package saga defines the messages that pass between the API, the workflows and the activities.
package saga

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// MaxBatchWeight is the largest total weight of the items that one batch workflow creates.
const MaxBatchWeight = 1000

// Name is a kind of entity. It is the first segment of the IDs of that entity's workflows.
type Name string

// GetWorkflowType returns the Temporal type of the workflow that owns an entity of this kind.
func (n Name) GetWorkflowType() string { return string(n) + "-saga" }

// Ref identifies one entity.
type Ref struct {
	Saga     Name      `json:"saga"`
	TenantID uuid.UUID `json:"tenant_id"`
	ID       ident.ID  `json:"id"`
}

// WorkflowID returns the ID of the entity's workflow.
func (r Ref) WorkflowID() string { return fmt.Sprintf("%s/%s/%s", r.Saga, r.TenantID, r.ID) }

// Request asks for an entity to be created under an ID that the client chose.
type Request interface {
	Saga() Name
	Key() ident.ID
}

// Waitable is a request whose entity may have to wait for a person or a provider.
type Waitable interface {
	// MayWait reports whether the request is created by the entity's own workflow instead of by a batch workflow.
	MayWait() bool
}

// Weighted is a request that counts as several items of a batch, for its size (one per kilobyte) or for its cost.
type Weighted interface{ Weight() int }

// OrderScoped is a request or entity that belongs to an order, by whose ID Ops can search for its workflows.
type OrderScoped interface{ Order() ident.ID }

// GetOrderID returns the ID of the order that a request or entity belongs to, or "".
func GetOrderID[T any](subject T) ident.ID {
	if scoped, ok := any(subject).(OrderScoped); ok {
		return scoped.Order()
	}
	return ""
}

// BatchRequest holds the items that one API request asks to create.
type BatchRequest[R Request] struct {
	books.Origin
	Items []R `json:"items"`
}

// Batch holds the requests that one batch workflow creates in one transaction.
type Batch[R Request] struct {
	TenantID uuid.UUID         `json:"tenant_id"`
	Requests []BatchRequest[R] `json:"submissions"`
}

// GetRequestID returns the ID of the batch's first request, or uuid.Nil for a batch that Ops started without one.
func (g Batch[R]) GetRequestID() uuid.UUID {
	if len(g.Requests) == 0 {
		return uuid.Nil
	}
	return g.Requests[0].RequestID
}

// ItemResult is the result of one item. The zero value means that the item was created.
type ItemResult struct {
	Duplicate bool             `json:"repeated,omitzero"`
	Problem   *problem.Problem `json:"problem,omitzero"`
	// InternalError is a failure of Reckon that no retry can fix. It is for Ops, not for the client.
	InternalError string `json:"fault,omitzero"`
}

// BatchResult is the result of a batch.
type BatchResult struct {
	// Items follow the order of the batch's requests and their items.
	Items []ItemResult `json:"outcomes"`
	// EntityState is set if the batch ran in the workflow of its only item's entity.
	EntityState State `json:"entity_state,omitzero"`
}

// CommandName is the name of a Temporal update.
type CommandName string

// The changes that are not commands of their own entity.
const (
	// CreateCommand is the update that carries a creation request.
	CreateCommand CommandName = "create"
	// DeadlineCommand names a change that the deadline sweep made.
	DeadlineCommand CommandName = "deadline"
)

// Command asks an entity to change.
type Command interface {
	Saga() Name
	CommandName() CommandName
}

// CommandRequest is a command, or a creation request, addressed to one entity.
type CommandRequest[C any] struct {
	Ref
	books.Origin
	Command C `json:"command"`
}

// GetRequestID returns the ID of the API request that sent the command.
func (c CommandRequest[C]) GetRequestID() uuid.UUID { return c.RequestID }

// CommandResult is the result of an activity of an entity's workflow.
type CommandResult struct {
	Problem *problem.Problem `json:"problem,omitzero"`
	// Duplicate is true if a creation request found its entity already created.
	Duplicate bool  `json:"duplicate,omitzero"`
	State     State `json:"state"`
	// Changes were made outside the workflow, and the signal relay had not yet delivered them.
	Changes []Change `json:"changes,omitempty"`
}

// DeriveRequestID derives the request ID of a command that has none, such as an update from the Temporal UI, from a stable source.
func DeriveRequestID(ref Ref, source string) uuid.UUID {
	return uuid.NewSHA1(ref.TenantID, []byte(string(ref.Saga)+"/"+string(ref.ID)+"/"+source))
}
