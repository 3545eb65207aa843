package activities

import (
	"context"
	"errors"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

// ApplyDeadlinePages applies one page of each tenant's overdue deadlines, and returns how many.
func (a *Activities) ApplyDeadlinePages(ctx context.Context, _ struct{}) (applied int, err error) {
	tenantIDs, err := a.Store.ListTenantsPastDeadline(ctx)
	for _, tenantID := range tenantIDs {
		count, failure := a.Store.ApplyDeadlines(ctx, tenantID)
		applied, err = applied+count, errors.Join(err, failure) // one tenant's failure must not stop the others
	}
	return applied, err
}

// RestartLostRuns starts a workflow for each open entity that has none, and signals each running workflow whose entity has
// closed. It returns how many. The list of workflows can lag, which costs a needless signal or a wait for the next pass.
func (a *Activities) RestartLostRuns(ctx context.Context, _ struct{}) (int, error) {
	if err := a.Temporal.TerminateFormat1Workflows(ctx); err != nil { // in case the list lagged at startup
		return 0, err
	}
	executions, err := a.Temporal.ListRunning(ctx, "")
	if err != nil {
		return 0, err
	}
	running := map[saga.Ref]bool{}
	for _, execution := range executions {
		if ref, ok := temporalutil.ParseWorkflowID(execution.GetWorkflowId()); ok {
			running[ref] = true
		}
	}
	var signals []saga.PendingSignal
	err = a.Store.ForEachOpenSaga(ctx, func(open db.OpenSaga) {
		if !running[open.Ref] && !open.HasPendingSignal {
			signals = append(signals, saga.PendingSignal{Ref: open.Ref, OrderID: open.OrderID})
		}
		delete(running, open.Ref)
	})
	if err != nil {
		return 0, err
	}
	for ref := range running {
		signals = append(signals, saga.PendingSignal{Ref: ref, IsClosed: true})
	}
	return len(signals), a.Temporal.SendSignals(ctx, signals, func(context.Context, saga.PendingSignal) error { return nil })
}
