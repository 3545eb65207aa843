package activities

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// CreatePayoutOrder recovers debt, and puts the earnings that can be paid out in a draft.
func (a *Activities) CreatePayoutOrder(ctx context.Context, request saga.CommandRequest[payout.Request]) (saga.CommandResult, error) {
	return createEntity(ctx, a.Store.DraftPayout, request)
}

// GetPayoutState returns a payout order's state.
func (a *Activities) GetPayoutState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.GetPayoutState(ctx, ref)
}

// ApprovePayout checks a draft again, and freezes its items.
func (a *Activities) ApprovePayout(ctx context.Context, request saga.CommandRequest[payout.Approval]) (saga.CommandResult, error) {
	return a.Store.ApprovePayout(ctx, request)
}

// MarkPayoutPaid commits the order, its earnings, its entry and all their events.
func (a *Activities) MarkPayoutPaid(ctx context.Context, request saga.CommandRequest[payout.Payment]) (saga.CommandResult, error) {
	return a.Store.MarkPayoutPaid(ctx, request)
}

// RejectPayout ends an approved order, and frees its earnings.
func (a *Activities) RejectPayout(ctx context.Context, request saga.CommandRequest[payout.Rejection]) (saga.CommandResult, error) {
	return a.Store.RejectPayout(ctx, request)
}

// CancelPayout ends a draft, and frees its earnings.
func (a *Activities) CancelPayout(ctx context.Context, request saga.CommandRequest[payout.Cancellation]) (saga.CommandResult, error) {
	return a.Store.CancelPayout(ctx, request)
}

// ReturnPayoutItem owes a bounced transfer again.
func (a *Activities) ReturnPayoutItem(ctx context.Context, request saga.CommandRequest[payout.Return]) (saga.CommandResult, error) {
	return a.Store.ReturnPayoutItem(ctx, request)
}
