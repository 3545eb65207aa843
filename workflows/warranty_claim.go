package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// WarrantyClaim waits for Ops to approve a repair, and then for an agent to do the work. It has no timeouts. Creation uses one of the
// warranty's quota. The compensations are reject and cancel, which give that back, and reverse, which takes back a completion's earning.
func WarrantyClaim(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, a.GetClaimState)
	registerCreate(ctx, w, a.CreateClaim)
	registerUpdate(ctx, w, a.ApproveClaim)  // approve
	registerUpdate(ctx, w, a.RejectClaim)   // reject
	registerUpdate(ctx, w, a.CompleteClaim) // complete
	registerUpdate(ctx, w, a.CancelClaim)   // cancel
	registerUpdate(ctx, w, a.ReverseClaim)  // reverse

	for w.isActive(ctx) {
		switch warranty.ClaimStatus(w.state.Status) {
		case warranty.ClaimPendingApproval:
			// approve makes it approved, reject makes it rejected, and cancel makes it cancelled. Maintenance skips this state.
			w.waitForChange(ctx)
		case warranty.ClaimApproved:
			// complete makes it completed, and cancel makes it cancelled. A reverse brings a completed claim back here.
			w.waitForChange(ctx)
		default: // completed, rejected and cancelled are closed
			w.failOnUnknownStatus()
		}
	}
	return w.complete(ctx)
}
