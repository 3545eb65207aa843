package activities

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/step"
)

// PlanSteps divides orders into steps.
func (a *Activities) PlanSteps(ctx context.Context, batch saga.Batch[step.PlanRequest]) (saga.BatchResult, error) {
	return a.Store.PlanSteps(ctx, batch)
}

// GetStepState returns a step's state.
func (a *Activities) GetStepState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.GetStepState(ctx, ref)
}

// ExpireInvitations gives the lead the shares of unanswered invitations once the helper_invite_window has passed.
func (a *Activities) ExpireInvitations(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.AdvanceStep(ctx, ref)
}

// AssignAgent invites an agent to a step.
func (a *Activities) AssignAgent(ctx context.Context, request saga.CommandRequest[step.Assignment]) (saga.CommandResult, error) {
	return a.Store.AssignAgent(ctx, request)
}

// AcceptInvitation puts an agent in a step's crew.
func (a *Activities) AcceptInvitation(ctx context.Context, request saga.CommandRequest[step.Acceptance]) (saga.CommandResult, error) {
	return a.Store.AcceptInvitation(ctx, request)
}

// DeclineInvitation gives an agent's share back.
func (a *Activities) DeclineInvitation(ctx context.Context, request saga.CommandRequest[step.Decline]) (saga.CommandResult, error) {
	return a.Store.DeclineInvitation(ctx, request)
}

// OverrideSplit replaces a step's split.
func (a *Activities) OverrideSplit(ctx context.Context, request saga.CommandRequest[step.Override]) (saga.CommandResult, error) {
	return a.Store.OverrideSplit(ctx, request)
}

// CompleteStep posts a crew's shares.
func (a *Activities) CompleteStep(ctx context.Context, request saga.CommandRequest[step.Completion]) (saga.CommandResult, error) {
	return a.Store.CompleteStep(ctx, request)
}

// CancelStep ends a step with nothing earned.
func (a *Activities) CancelStep(ctx context.Context, request saga.CommandRequest[step.Cancellation]) (saga.CommandResult, error) {
	return a.Store.CancelStep(ctx, request)
}
