package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// TopUp credits wallets with gateway payments.
func TopUp(ctx workflow.Context, topups saga.Batch[funds.TopupRequest]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.TopUp, topups)
}

// Topup reverses a top-up, and completes. A top-up never waits, so it has no workflow until then.
func Topup(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, nil)
	registerUpdate(ctx, w, a.ReverseTopup) // reverse
	return w.runUpdatesOnly(ctx)
}

// TransferFromGateway records the provider's payments to the bank.
func TransferFromGateway(ctx workflow.Context, transfers saga.Batch[funds.GatewayTransferRequest]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.TransferFromGateway, transfers)
}

// RepayDebt records what agents have paid back.
func RepayDebt(ctx workflow.Context, repayments saga.Batch[funds.DebtRepaymentRequest]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.RepayDebt, repayments)
}

// Adjust posts entries that people made.
func Adjust(ctx workflow.Context, adjustments saga.Batch[funds.AdjustmentRequest]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.Adjust, adjustments)
}
