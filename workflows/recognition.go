package workflows

import (
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// RequestRecognition is the batch workflow for POST /recognition-runs. It posts each period's first page, and Recognition posts the rest.
func RequestRecognition(ctx workflow.Context, periods saga.Batch[warranty.RecognitionRequest]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.RequestRecognition, periods)
}

// Recognition finishes recognising a period's warranty revenue. It has no timeout and needs no compensation:
// each page commits by itself, and a retry posts only what is left.
func Recognition(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, a.GetRecognitionState)
	w.usesRegularActivities = true // a period can have many pages

	for w.isActive(ctx) {
		switch warranty.RunStatus(w.state.Status) {
		case warranty.RunRunning:
			// Posting every page makes it completed. Another request for the period makes it running again, with a signal.
			w.execute(ctx, "recognise the remaining pages", a.FinishRecognition)
		default: // completed is closed
			w.failOnUnknownStatus()
		}
	}
	return w.complete(ctx)
}

// RecognizeLastMonth is what the monthly Schedule starts. Its period comes from the
// scheduled time, so a late execution and a backfill do what a punctual one would.
func RecognizeLastMonth(ctx workflow.Context, tenantID uuid.UUID) (*warranty.RecognitionRun, error) {
	period, err := executeLocalActivity(ctx, "find the scheduled period", a.PeriodOfFiring, warranty.ScheduleTrigger{TenantID: tenantID, ScheduledAt: getScheduledTime(ctx)})
	if err != nil {
		return nil, err
	}
	return executeActivity(ctx, "recognise "+string(period), a.RecognizeRevenue, warranty.NewRecognitionRef(tenantID, period))
}

// getScheduledTime returns the time that Temporal sets on a Schedule's execution, or the start time if Ops started it.
func getScheduledTime(ctx workflow.Context) time.Time {
	if scheduled, ok := workflow.GetTypedSearchAttributes(ctx).GetTime(temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime")); ok {
		return scheduled
	}
	return workflow.GetInfo(ctx).WorkflowStartTime
}
