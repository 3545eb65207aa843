package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// Settle is the batch workflow for orders. Those paid from a wallet or already captured are settled when it completes.
func Settle(ctx workflow.Context, orders saga.Batch[settlement.Request]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.Settle, orders)
}

// Settlement waits for one order's money. It needs no compensation, because nothing is posted until money has moved.
// A command for a settled, failed or voided order starts a new execution, so late money is never dropped.
func Settlement(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, a.GetSettlementState)
	registerCreate(ctx, w, a.CreateSettlement)
	registerUpdate(ctx, w, a.ApplyGatewayResult) // gateway-result
	registerUpdate(ctx, w, a.CollectCash)        // cod-collection
	registerUpdate(ctx, w, a.RemitCash)          // cod-remittance
	registerUpdate(ctx, w, a.RetryPayment)       // attempt
	registerUpdate(ctx, w, a.VoidOrder)          // void

	for w.isActive(ctx) {
		switch settlement.Status(w.state.Status) {
		case settlement.AwaitingGateway:
			// gateway-result makes it settled or failed, and void makes it voided. After the policy's gateway_timeout it fails.
			w.waitForChangeOrDeadline(ctx, "gateway timeout", a.ExpireGatewayPayment)
		case settlement.CODPending:
			// cod-collection makes it cod_collected. An attempt or a capture pays it otherwise, and void makes it voided. There is no timeout.
			w.waitForChange(ctx)
		case settlement.CODCollected:
			// cod-remittance makes it settled. After the policy's cod_remit_window the agent's earnings are held, and it goes on waiting.
			w.waitForChangeOrDeadline(ctx, "cash remittance deadline", a.MarkCashOverdue)
		default: // settled, failed and voided are closed
			w.failOnUnknownStatus()
		}
	}
	return w.complete(ctx)
}
