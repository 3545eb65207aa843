package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// RecordEarnings is the batch workflow for the earnings that clients record.
func RecordEarnings(ctx workflow.Context, earnings saga.Batch[earning.Request]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.RecordEarnings, earnings)
}

// Earning confirms or cancels a recorded earning, and completes. An earning has no deadline, so it has no workflow between commands.
func Earning(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, nil)
	registerUpdate(ctx, w, a.ConfirmEarning) // confirm
	registerUpdate(ctx, w, a.CancelEarning)  // cancel
	return w.runUpdatesOnly(ctx)
}
