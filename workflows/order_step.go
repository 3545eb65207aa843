package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/step"
)

// PlanSteps is the batch workflow that divides orders into steps.
func PlanSteps(ctx workflow.Context, plans saga.Batch[step.PlanRequest]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.PlanSteps, plans)
}

// OrderStep assembles one step's crew and waits for its work. It starts with the step's first command, and completes early
// whenever the step has no lead. Only completion posts earnings, which a void or a refund of the order reverses.
func OrderStep(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, a.GetStepState)
	registerUpdate(ctx, w, a.AssignAgent)       // assign
	registerUpdate(ctx, w, a.AcceptInvitation)  // accept
	registerUpdate(ctx, w, a.DeclineInvitation) // decline
	registerUpdate(ctx, w, a.OverrideSplit)     // split
	registerUpdate(ctx, w, a.CompleteStep)      // complete
	registerUpdate(ctx, w, a.CancelStep)        // cancel

	for w.isActive(ctx) {
		switch step.Status(w.state.Status) {
		case step.Open:
			// A lead is invited. Their accept makes it in_progress, and cancel makes it cancelled. There is no timeout.
			w.waitForChange(ctx)
		case step.InProgress:
			// complete makes it completed, and cancel makes it cancelled. After the policy's helper_invite_window,
			// unanswered invitations expire and their shares return to the lead.
			w.waitForChangeOrDeadline(ctx, "invitation window", a.ExpireInvitations)
		default: // completed and cancelled are closed
			w.failOnUnknownStatus()
		}
	}
	return w.complete(ctx)
}
