// Package activities defines the activities that workflows execute. Each is one transaction or one
// external call, and is idempotent. A rejection is part of an activity's result, not an error.
package activities

import (
	"context"
	"fmt"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/gateway"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

// Activities holds the activities' dependencies. Each exported method is an activity.
type Activities struct {
	Store    *db.Store
	Temporal temporalutil.Temporal
	Gateway  *gateway.Client
}

// createEntity creates the entity of the calling workflow, as a batch of one.
func createEntity[R saga.Request](ctx context.Context, createBatch func(context.Context, saga.Batch[R]) (saga.BatchResult, error), request saga.CommandRequest[R]) (saga.CommandResult, error) {
	result, err := createBatch(ctx, saga.Batch[R]{
		TenantID: request.TenantID, Requests: []saga.BatchRequest[R]{{Origin: request.Origin, Items: []R{request.Command}}},
	})
	if err != nil {
		return saga.CommandResult{}, err
	}
	item := result.Items[0]
	if item.InternalError != "" {
		return saga.CommandResult{}, fmt.Errorf("%w: create %s %s: %s", books.ErrInvariantViolation, request.Saga, request.ID, item.InternalError)
	}
	return saga.CommandResult{Problem: item.Problem, Duplicate: item.Duplicate, State: result.EntityState}, nil
}
