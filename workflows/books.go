package workflows

import (
	"github.com/google/uuid"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// ClosePeriod recognises a finished month's warranty revenue, and then closes it with the months before it. It returns the rejection, if any.
func ClosePeriod(ctx workflow.Context, request period.Request) (*problem.Problem, error) {
	request.Origin = fillRequestID(request.Origin, saga.Ref{Saga: period.Saga, TenantID: request.TenantID}, workflow.GetInfo(ctx).FirstRunID)
	if rejection, err := executeLocalActivity(ctx, "check that the month has ended", a.CheckClosing, request); rejection != nil || err != nil {
		return rejection, err
	}
	if _, err := executeActivity(ctx, "recognise warranty revenue", a.RecognizeBeforeClosing, request); err != nil {
		return nil, err
	}
	return executeLocalActivity(ctx, "close the month", a.ClosePeriod, request)
}

// Reconcile is the batch workflow that records reconciliations. Each then runs in Reconciliation.
func Reconcile(ctx workflow.Context, requests saga.Batch[audit.Request]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.BeginReconciliations, requests)
}

// ReconcileOnSchedule is Reconcile as a tenant's daily Schedule starts it. The reconciliation's ID is the run ID.
func ReconcileOnSchedule(ctx workflow.Context, tenantID uuid.UUID) ([]saga.ItemResult, error) {
	ref := saga.Ref{Saga: audit.Saga, TenantID: tenantID, ID: ident.ID(workflow.GetInfo(ctx).FirstRunID)}
	return Reconcile(ctx, saga.Batch[audit.Request]{TenantID: tenantID, Requests: []saga.BatchRequest[audit.Request]{{
		Origin: books.Origin{RequestID: saga.DeriveRequestID(ref, "schedule")},
		Items:  []audit.Request{{ReconciliationID: ref.ID}},
	}}})
}

// Reconciliation checks one snapshot of the books, and returns clean or mismatched.
func Reconciliation(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	state, err := executeActivity(ctx, "check the books", a.FinishReconciliation, input.Ref)
	return state.Description, err
}
