package activities

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// TopUp credits wallets with gateway payments.
func (a *Activities) TopUp(ctx context.Context, batch saga.Batch[funds.TopupRequest]) (saga.BatchResult, error) {
	return a.Store.TopUp(ctx, batch)
}

// TransferFromGateway records the provider's payments to the bank.
func (a *Activities) TransferFromGateway(ctx context.Context, batch saga.Batch[funds.GatewayTransferRequest]) (saga.BatchResult, error) {
	return a.Store.TransferFromGateway(ctx, batch)
}

// RepayDebt records what agents have paid back.
func (a *Activities) RepayDebt(ctx context.Context, batch saga.Batch[funds.DebtRepaymentRequest]) (saga.BatchResult, error) {
	return a.Store.RepayDebt(ctx, batch)
}

// Adjust posts entries that people made.
func (a *Activities) Adjust(ctx context.Context, batch saga.Batch[funds.AdjustmentRequest]) (saga.BatchResult, error) {
	return a.Store.Adjust(ctx, batch)
}

// ReverseTopup takes back a top-up or an unapplied payment that was reported by mistake.
func (a *Activities) ReverseTopup(ctx context.Context, request saga.CommandRequest[funds.TopupReversal]) (saga.CommandResult, error) {
	return a.Store.ReverseTopup(ctx, request)
}
