package faults

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
)

// Queries for Reckon's runs.
const (
	ofReckon = "TaskQueue = 'reckon'"
	running  = ofReckon + " AND ExecutionStatus = 'Running'"
)

const reason = "torture"

var errNoTarget = errors.New("there is no run to pick")

// meddling is what Ops can do to a run.
type meddling func(context.Context, client.Client, *commonpb.WorkflowExecution, *rand.Rand) error

// upset meddles with one of the latest runs. The run may have ended and Temporal may be down, so it tries until it succeeds.
func upset(ops client.Client, query string, meddle meddling) strike {
	return func(ctx context.Context, random *rand.Rand) error {
		for {
			run, err := pickRun(ctx, ops, query, random)
			if err == nil {
				err = meddle(ctx, ops, run, random)
			}
			if err == nil || ctx.Err() != nil {
				return err
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// pickRun gives each type of workflow the same chance.
func pickRun(ctx context.Context, ops client.Client, query string, random *rand.Rand) (*commonpb.WorkflowExecution, error) {
	page, err := ops.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: query, PageSize: 200})
	if err != nil {
		return nil, err
	}
	byType := map[string][]*commonpb.WorkflowExecution{}
	for _, run := range page.GetExecutions() {
		byType[run.GetType().GetName()] = append(byType[run.GetType().GetName()], run.GetExecution())
	}
	if len(byType) == 0 {
		return nil, errNoTarget
	}
	runs := byType[slices.Sorted(maps.Keys(byType))[random.IntN(len(byType))]]
	return runs[random.IntN(len(runs))], nil
}

func cancelRun(ctx context.Context, ops client.Client, run *commonpb.WorkflowExecution, _ *rand.Rand) error {
	// Temporal takes a cancel for a run that has ended, and does nothing.
	now, err := ops.DescribeWorkflowExecution(ctx, run.GetWorkflowId(), run.GetRunId())
	if err != nil || now.GetWorkflowExecutionInfo().GetStatus() != enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return errors.Join(err, errNoTarget)
	}
	return ops.CancelWorkflow(ctx, run.GetWorkflowId(), run.GetRunId())
}

func terminateRun(ctx context.Context, ops client.Client, run *commonpb.WorkflowExecution, _ *rand.Rand) error {
	return ops.TerminateWorkflow(ctx, run.GetWorkflowId(), run.GetRunId(), reason)
}

// resetRun rewinds a run, open or ended, to any of its workflow tasks.
func resetRun(ctx context.Context, ops client.Client, run *commonpb.WorkflowExecution, random *rand.Rand) error {
	var tasks []int64
	for history := ops.GetWorkflowHistory(ctx, run.GetWorkflowId(), run.GetRunId(), false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		event, err := history.Next()
		if err != nil {
			return err
		}
		if event.GetEventType() == enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			tasks = append(tasks, event.GetEventId())
		}
	}
	if len(tasks) == 0 {
		return errNoTarget
	}
	_, err := ops.ResetWorkflowExecution(ctx, &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: client.DefaultNamespace, WorkflowExecution: run, Reason: reason, WorkflowTaskFinishEventId: tasks[random.IntN(len(tasks))],
	})
	return err
}

// Hasten runs the sweep for lost runs every few seconds until ctx ends. Left to its Schedule, it would come once a minute.
func Hasten(ctx context.Context, ops client.Client) {
	for sweep := ops.ScheduleClient().GetHandle(ctx, "reckon-restart-lost-runs"); ctx.Err() == nil; time.Sleep(3 * time.Second) {
		_ = sweep.Trigger(ctx, client.ScheduleTriggerOptions{}) // if it never runs, what is stuck will be reported
	}
}

// Unfinished lists the workflows that are still running.
func Unfinished(ctx context.Context, ops client.Client) (ids []string, err error) {
	page, err := ops.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: running + " AND TemporalScheduledById IS NULL"})
	for _, run := range page.GetExecutions() {
		ids = append(ids, "workflow "+run.GetExecution().GetWorkflowId())
	}
	return ids, err
}
