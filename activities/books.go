package activities

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// CheckClosing returns the rejection that closing a month would meet, if any.
func (a *Activities) CheckClosing(ctx context.Context, request period.Request) (*problem.Problem, error) {
	return a.Store.CheckClosing(ctx, request)
}

// ClosePeriod closes a month and those before it.
func (a *Activities) ClosePeriod(ctx context.Context, request period.Request) (*problem.Problem, error) {
	return a.Store.ClosePeriod(ctx, request)
}

// BeginReconciliations records that the books are to be checked.
func (a *Activities) BeginReconciliations(ctx context.Context, batch saga.Batch[audit.Request]) (saga.BatchResult, error) {
	return a.Store.BeginReconciliations(ctx, batch)
}

// FinishReconciliation checks the books, and raises the alerts and holds that follow.
func (a *Activities) FinishReconciliation(ctx context.Context, ref saga.Ref) (saga.State, error) {
	return a.Store.FinishReconciliation(ctx, ref)
}
