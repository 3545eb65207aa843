package db

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
)

var (
	selectStepsOfOrders = mustGetStatement("StepsOfOrders")

	errHasSettlement = errors.New("the order has a settlement")
)

// loadWorks returns the work of each locked order that has a plan. If none has one, it costs one statement.
// No recipient is locked: an accrued earning is in no payout, so its order's lock is sufficient.
func (t *tx) loadWorks(ctx context.Context, orders ...ident.ID) (map[ident.ID]*step.PlanState, error) {
	found, err := plans.load(ctx, t, orders...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	works := make(map[ident.ID]*step.PlanState, len(found))
	for order, plan := range found {
		works[order] = &step.PlanState{Plan: plan, StepsByID: map[ident.ID]*step.Step{}}
	}
	planned := toStrings(slices.Collect(maps.Keys(found)))
	queueQuery(t, func(s *step.Step) error {
		works[s.OrderID].StepsByID[s.OrderStepID] = new(*s)
		return nil
	}, selectStepsOfOrders, t.tenantID, planned)
	return works, forEachRow(ctx, t, func(e *earning.Earning) error {
		if e.Source == earning.FromStep && e.Status == earning.Accrued {
			works[e.OrderID].Accrued = append(works[e.OrderID].Accrued, new(*e))
		}
		return nil
	}, selectEarningsOfOrders, t.tenantID, planned)
}

// withCrewPayment wraps an action that may settle an order, so that it also releases the crews' earnings.
func withCrewPayment(ctx context.Context, act entityAction[settlement.Settlement]) entityAction[settlement.Settlement] {
	return func(t *tx, order *settlement.Settlement) error {
		if err := act(t, order); err != nil || !order.Stepped {
			return err
		}
		works, err := t.loadWorks(ctx, order.OrderID)
		if err == nil {
			order.ReleaseCrewEarnings(t.UnitOfWork, works[order.OrderID])
		}
		return err
	}
}

// voidPlan voids an order that has no settlement. It fails with errHasSettlement if one was created concurrently.
func (s *Store) voidPlan(ctx context.Context, request saga.CommandRequest[settlement.Void]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, plans, request, func(t *tx, _ *step.Plan) error {
		found, err := settlements.load(ctx, t, request.ID)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			return errHasSettlement
		}
		works, err := t.loadWorks(ctx, request.ID)
		if err != nil {
			return err
		}
		return settlement.VoidPlan(t.UnitOfWork, request.Command, works[request.ID])
	})
}
