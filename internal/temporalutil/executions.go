package temporalutil

import (
	"context"
	"errors"
	"fmt"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"golang.org/x/sync/errgroup"
)

// Format1WorkflowTypes are the types that format 1 ran and that no worker registers any more, as a visibility query's list.
const Format1WorkflowTypes = `("settlement", "refund", "step", "payout-order", "earning", "warranty", "warranty-claim", "recognition", "reconciliation", "CarryOut", "DraftPayout", "OpenClaims")`

// ListRunning returns the running executions on the task queue that also match a condition, which may be empty.
// The list comes from the visibility store, so it can lag behind.
func (t Temporal) ListRunning(ctx context.Context, condition string) (executions []*commonpb.WorkflowExecution, err error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("TaskQueue = %q AND ExecutionStatus = 'Running'", t.TaskQueue)}
	if condition != "" {
		request.Query += " AND " + condition
	}
	for {
		page, err := t.ListWorkflow(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("list running workflows: %w", err)
		}
		for _, info := range page.GetExecutions() {
			executions = append(executions, info.GetExecution())
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return executions, nil
		}
	}
}

// TerminateFormat1Workflows frees the workflow IDs that format 1's executions hold on this task queue. Their entities' rows have all
// their state, so the signal relay and the repair pass start new workflows from those. It is safe to interrupt and to repeat.
func (t Temporal) TerminateFormat1Workflows(ctx context.Context) error {
	executions, err := t.ListRunning(ctx, "WorkflowType IN "+Format1WorkflowTypes)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(maxConcurrentCalls)
	for _, execution := range executions {
		group.Go(func() error {
			// The run ID keeps a stale listing from terminating the new execution.
			err := t.TerminateWorkflow(ctx, execution.GetWorkflowId(), execution.GetRunId(), "replaced by the upgrade from format 1")
			if _, hasEnded := errors.AsType[*serviceerror.NotFound](err); err != nil && !hasEnded {
				return fmt.Errorf("terminate workflow %s of format 1: %w", execution.GetWorkflowId(), err)
			}
			return nil
		})
	}
	return group.Wait()
}
