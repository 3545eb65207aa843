package worker

import (
	"context"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/telemetry"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

const heartbeatInterval = 2 * time.Second

// workerInterceptor adds to every activity, local or regular, what they all need.
type workerInterceptor struct {
	interceptor.WorkerInterceptorBase
	notifier *temporalutil.CommitNotifier
}

func (w *workerInterceptor) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &activityInterceptor{ActivityInboundInterceptorBase: interceptor.ActivityInboundInterceptorBase{Next: next}, notifier: w.notifier}
}

type activityInterceptor struct {
	interceptor.ActivityInboundInterceptorBase
	notifier *temporalutil.CommitNotifier
}

// ExecuteActivity tells the store which execution is writing, sends heartbeats, counts failures, makes permanent
// ones non-retryable, and passes a creation's results to the request that waits for them in this process.
func (i *activityInterceptor) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	info := activity.GetInfo(ctx)
	if !info.IsLocalActivity {
		defer startHeartbeats(ctx)()
	}
	result, err := i.Next.ExecuteActivity(db.WithWorkflowExecution(ctx, books.Run{WorkflowID: info.WorkflowExecution.ID, RunID: info.WorkflowExecution.RunID}), in)
	if err == nil {
		i.notifyCommit(in.Args[0], result)
		return result, nil
	}
	telemetry.CountActivityFailure(info.ActivityType.Name)
	if db.IsPermanent(err) {
		err = temporal.NewNonRetryableApplicationError(err.Error(), "Permanent", nil)
	}
	return result, err
}

func (i *activityInterceptor) notifyCommit(input, output any) {
	request, ok := input.(interface{ GetRequestID() uuid.UUID })
	if !ok {
		return
	}
	switch result := output.(type) {
	case saga.BatchResult:
		i.notifier.Notify(request.GetRequestID(), result.Items)
	case saga.CommandResult:
		i.notifier.Notify(request.GetRequestID(), []saga.ItemResult{{Problem: result.Problem, Duplicate: result.Duplicate}})
	}
}

// startHeartbeats lets Temporal detect a dead worker, and lets a pause or reset by Ops reach the activity.
func startHeartbeats(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(heartbeatInterval)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			}
		}
	}()
	return func() { close(done) }
}
