package activities

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// Settle commits a batch's settlements, their entries and their events.
func (a *Activities) Settle(ctx context.Context, batch saga.Batch[settlement.Request]) (saga.BatchResult, error) {
	return a.Store.Settle(ctx, batch)
}

// CreateSettlement creates the settlement of an order that may wait.
func (a *Activities) CreateSettlement(ctx context.Context, request saga.CommandRequest[settlement.Request]) (saga.CommandResult, error) {
	return createEntity(ctx, a.Store.Settle, request)
}

// GetSettlementState returns a settlement's state.
func (a *Activities) GetSettlementState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.GetSettlementState(ctx, ref)
}

// ExpireGatewayPayment fails a payment whose gateway_timeout has passed.
func (a *Activities) ExpireGatewayPayment(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.ApplySettlementDeadline(ctx, ref)
}

// MarkCashOverdue raises an alert, and holds the agent's earnings, once the cod_remit_window has passed.
func (a *Activities) MarkCashOverdue(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.ApplySettlementDeadline(ctx, ref)
}

// ApplyGatewayResult applies what the gateway says of a payment.
func (a *Activities) ApplyGatewayResult(ctx context.Context, request saga.CommandRequest[settlement.GatewayResult]) (saga.CommandResult, error) {
	return a.Store.ApplyGatewayResult(ctx, request)
}

// RetryPayment makes a new attempt to take an order's money.
func (a *Activities) RetryPayment(ctx context.Context, request saga.CommandRequest[settlement.Attempt]) (saga.CommandResult, error) {
	return a.Store.RetryPayment(ctx, request)
}

// CollectCash records that the agent has the order's cash.
func (a *Activities) CollectCash(ctx context.Context, request saga.CommandRequest[settlement.CODCollection]) (saga.CommandResult, error) {
	return a.Store.CollectCash(ctx, request)
}

// RemitCash records the cash that the agent has handed in.
func (a *Activities) RemitCash(ctx context.Context, request saga.CommandRequest[settlement.CODRemittance]) (saga.CommandResult, error) {
	return a.Store.RemitCash(ctx, request)
}

// VoidOrder calls off an order whose money hasn't been taken.
func (a *Activities) VoidOrder(ctx context.Context, request saga.CommandRequest[settlement.Void]) (saga.CommandResult, error) {
	return a.Store.VoidOrder(ctx, request)
}
