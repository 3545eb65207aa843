// Package workflows defines each saga as a Temporal workflow. PostgreSQL is the source of truth: every activity
// decides from locked rows, so a workflow can be reset, terminated or started twice without changing the books.
package workflows

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/activities"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const (
	// localActivityTimeout is shorter than a workflow task's 10 seconds, so that the task needs no renewal.
	localActivityTimeout = 7 * time.Second

	activityTimeout          = time.Hour
	activityHeartbeatTimeout = 10 * time.Second
	initialRetryInterval     = 250 * time.Millisecond
	maxRetryInterval         = 10 * time.Second
)

// a is nil. Its method values only name activities, and the worker supplies the receiver.
var a *activities.Activities

// activity is a method of activities.Activities.
type activity[In, Out any] = func(context.Context, In) (Out, error)

// executeLocalActivity tries an activity once inside the workflow task, which costs Temporal no state transition, and falls back to
// executeActivity. Cancelling the workflow doesn't stop it, because its outcome would be unknown.
func executeLocalActivity[In, Out any](ctx workflow.Context, summary string, run activity[In, Out], in In) (out Out, err error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	options := workflow.LocalActivityOptions{Summary: summary, ScheduleToCloseTimeout: localActivityTimeout, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}}
	err = workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, options), run, in).Get(ctx, &out)
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); err == nil || ok && failure.NonRetryable() {
		return out, err
	}
	return executeActivity(ctx, summary, run, in)
}

// executeActivity runs a regular activity, for an external call or for work that can outlast localActivityTimeout.
func executeActivity[In, Out any](ctx workflow.Context, summary string, run activity[In, Out], in In) (out Out, err error) {
	err = startActivity(ctx, summary, run, in).Get(ctx, &out)
	return out, err
}

// startActivity starts a regular activity with unlimited retries. Ops can see, pause and reset it.
func startActivity[In, Out any](ctx workflow.Context, summary string, run activity[In, Out], in In) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary: summary, StartToCloseTimeout: activityTimeout, HeartbeatTimeout: activityHeartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: initialRetryInterval, MaximumInterval: maxRetryInterval},
	}), run, in)
}

// createBatch is the body of a batch workflow. The signal relay starts a workflow for each created entity that has to wait.
func createBatch[R saga.Request](ctx workflow.Context, create activity[saga.Batch[R], saga.BatchResult], batch saga.Batch[R]) ([]saga.ItemResult, error) {
	result, err := executeLocalActivity(ctx, "create", create, batch)
	return result.Items, err
}

// processPages runs an activity until it reports an empty page, and returns the total count. After maxPages it
// returns a continue-as-new error for the calling workflow, to keep its history short.
func processPages(ctx workflow.Context, summary string, processPage activity[struct{}, int]) (total int, err error) {
	const maxPages = 200
	for range maxPages {
		count, err := executeLocalActivity(ctx, summary, processPage, struct{}{})
		if total += count; err != nil || count == 0 {
			return total, err
		}
		if err := ctx.Err(); err != nil {
			return total, err
		}
	}
	return total, workflow.NewContinueAsNewError(ctx, workflow.GetInfo(ctx).WorkflowType.Name)
}
