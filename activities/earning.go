package activities

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// RecordEarnings accrues the earnings that clients record.
func (a *Activities) RecordEarnings(ctx context.Context, batch saga.Batch[earning.Request]) (saga.BatchResult, error) {
	return a.Store.RecordEarnings(ctx, batch)
}

// ConfirmEarning starts a recorded earning's payout delay.
func (a *Activities) ConfirmEarning(ctx context.Context, request saga.CommandRequest[earning.Confirmation]) (saga.CommandResult, error) {
	return a.Store.ConfirmEarning(ctx, request)
}

// CancelEarning takes a recorded earning back.
func (a *Activities) CancelEarning(ctx context.Context, request saga.CommandRequest[earning.Cancellation]) (saga.CommandResult, error) {
	return a.Store.CancelEarning(ctx, request)
}
