package db

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var (
	plans = entityKind[step.Plan]{table: newTable[step.Plan]("plans", "order_id"), lockClass: orderLock}
	steps = entityKind[step.Step]{table: newTable[step.Step]("steps", "order_step_id"), lockClass: orderLock, getParentID: (*step.Step).Order}
)

// Plans reads step plans by order ID.
func (s *Store) Plans() Reader[step.Plan] { return Reader[step.Plan]{s, plans.table} }

// Steps reads steps and their crews.
func (s *Store) Steps() Reader[step.Step] { return Reader[step.Step]{s, steps.table} }

// PlanSteps divides orders into steps. If two orders race for a step ID, the primary key forces one to retry.
func (s *Store) PlanSteps(ctx context.Context, batch saga.Batch[step.PlanRequest]) (saga.BatchResult, error) {
	return createBatch(ctx, s, plans, batch, func(t *tx, requests []step.PlanRequest) (createFunc[step.PlanRequest, step.Plan], error) {
		freeOrders := t.queueLoadFreeOrders(mapSlice(requests, step.PlanRequest.Order))
		orders, err := settlements.load(ctx, t, mapSlice(requests, step.PlanRequest.Order)...)
		if err != nil {
			return nil, err
		}
		var ids []ident.ID
		for _, r := range requests {
			ids = append(ids, mapSlice(r.Steps, func(terms step.Terms) ident.ID { return terms.OrderStepID })...)
		}
		existingSteps, err := steps.load(ctx, t, ids...)
		return func(r step.PlanRequest) (*step.Plan, error) {
			if claim := freeOrders[r.OrderID]; claim != "" {
				return nil, warranty.NewFreeOrderConflict(r.OrderID, claim)
			}
			return step.CreatePlan(t.UnitOfWork, r, orders[r.OrderID] != nil, existingSteps)
		}, err
	})
}

// AdvanceStep closes the invitation window, if that is due.
func (s *Store) AdvanceStep(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return advanceEntity(ctx, s, steps, ref, func(t *tx, current *step.Step) error {
		current.ApplyDeadline(t.UnitOfWork)
		return nil
	})
}

// GetStepState returns a step's state.
func (s *Store) GetStepState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return loadState(ctx, s, steps, ref)
}

// AssignAgent invites an agent to a step.
func (s *Store) AssignAgent(ctx context.Context, request saga.CommandRequest[step.Assignment]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, steps, request, func(t *tx, current *step.Step) error { return current.Assign(t.UnitOfWork, request.Command) })
}

// AcceptInvitation puts an agent in a step's crew.
func (s *Store) AcceptInvitation(ctx context.Context, request saga.CommandRequest[step.Acceptance]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, steps, request, func(t *tx, current *step.Step) error { return current.Accept(t.UnitOfWork, request.Command) })
}

// DeclineInvitation releases an invited agent's share.
func (s *Store) DeclineInvitation(ctx context.Context, request saga.CommandRequest[step.Decline]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, steps, request, func(t *tx, current *step.Step) error { return current.Decline(t.UnitOfWork, request.Command) })
}

// OverrideSplit replaces a step's split.
func (s *Store) OverrideSplit(ctx context.Context, request saga.CommandRequest[step.Override]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, steps, request, func(t *tx, current *step.Step) error { return current.Override(t.UnitOfWork, request.Command) })
}

// CompleteStep posts a crew's shares.
func (s *Store) CompleteStep(ctx context.Context, request saga.CommandRequest[step.Completion]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, steps, request, func(t *tx, current *step.Step) error {
		orders, err := settlements.load(ctx, t, current.OrderID)
		if err != nil {
			return err
		}
		order := orders[current.OrderID]
		return current.Complete(t.UnitOfWork, request.Command, order != nil && order.Status == settlement.Settled)
	})
}

// CancelStep ends a step with nothing earned.
func (s *Store) CancelStep(ctx context.Context, request saga.CommandRequest[step.Cancellation]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, steps, request, func(t *tx, current *step.Step) error {
		orders, err := settlements.load(ctx, t, current.OrderID)
		if err != nil {
			return err
		}
		if err := current.Cancel(t.UnitOfWork, request.Command); err != nil {
			return err
		}
		if order := orders[current.OrderID]; order != nil {
			order.ReleaseStep(t.UnitOfWork, current)
		}
		return nil
	})
}
