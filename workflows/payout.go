package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// PayoutOrder waits for an approver, and then for whoever makes the transfers. It has no timeouts. The compensations are cancel
// and reject, which free the earnings, and return-item, which starts a new execution and owes a bounced transfer again.
// Items and amounts stay in the database, so the history is the same for one recipient as for a thousand.
func PayoutOrder(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, a.GetPayoutState)
	w.usesRegularActivities = true // an order can have 100,000 earnings
	registerCreate(ctx, w, a.CreatePayoutOrder)
	registerUpdate(ctx, w, a.ApprovePayout)    // approve
	registerUpdate(ctx, w, a.CancelPayout)     // cancel
	registerUpdate(ctx, w, a.MarkPayoutPaid)   // mark-paid
	registerUpdate(ctx, w, a.RejectPayout)     // reject
	registerUpdate(ctx, w, a.ReturnPayoutItem) // return-item

	for w.isActive(ctx) {
		switch payout.Status(w.state.Status) {
		case payout.Draft:
			// approve makes it pending_payment, and cancel makes it cancelled.
			w.waitForChange(ctx)
		case payout.PendingPayment:
			// mark-paid makes it paid, and reject makes it rejected.
			w.waitForChange(ctx)
		default: // paid, rejected and cancelled are closed
			w.failOnUnknownStatus()
		}
	}
	return w.complete(ctx)
}
