package peers

import (
	"context"
	"fmt"
	"slices"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
)

const (
	visibilityPoll    = 500 * time.Millisecond
	visibilityTimeout = time.Minute
)

// StateTransitions waits for the runs that match a query and began since an instant to end, and sums their transitions.
func (s Servers) StateTransitions(ctx context.Context, query string, since time.Time) (runs int, total int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, visibilityTimeout)
	defer cancel()
	c, err := s.dial(ctx)
	if err != nil {
		return 0, 0, err
	}
	defer c.Close()
	ended, err := endedRuns(ctx, c, fmt.Sprintf("%s AND StartTime >= '%s'", query, since.UTC().Format(time.RFC3339Nano)))
	if err != nil {
		return 0, 0, err
	}
	for _, run := range ended {
		described, err := c.DescribeWorkflowExecution(ctx, run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId())
		if err != nil {
			return 0, 0, err
		}
		total += described.GetWorkflowExecutionInfo().GetStateTransitionCount()
	}
	return len(ended), total, nil
}

// endedRuns lists until the list stands still, since visibility lags behind the runs.
func endedRuns(ctx context.Context, c client.Client, query string) ([]*workflowpb.WorkflowExecutionInfo, error) {
	isRunning := func(run *workflowpb.WorkflowExecutionInfo) bool {
		return run.GetStatus() == enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING
	}
	for before := 0; ; time.Sleep(visibilityPoll) {
		runs, err := listRuns(ctx, c, query)
		if err != nil || (before > 0 && len(runs) == before && !slices.ContainsFunc(runs, isRunning)) {
			return runs, err
		}
		before = len(runs)
	}
}

func listRuns(ctx context.Context, c client.Client, query string) (runs []*workflowpb.WorkflowExecutionInfo, err error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: query}
	for {
		page, err := c.ListWorkflow(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("list the runs: %w", err)
		}
		runs = append(runs, page.GetExecutions()...)
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return runs, nil
		}
	}
}
