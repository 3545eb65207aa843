package worker

import (
	"context"

	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
	"github.com/reckon-ledger/reckon/workflows"
)

// DeadlineSweeper starts the ApplyDeadlines workflow when a deadline is overdue. It polls PostgreSQL
// instead of using a Schedule, because Temporal Cloud bills a Schedule's idle executions.
type DeadlineSweeper struct {
	Store    *db.Store
	Temporal temporalutil.Temporal
}

// Sweep is a Job. The workflow has one ID, so replicas that find the same deadlines share one execution.
func (s DeadlineSweeper) Sweep(ctx context.Context) (hasMore bool, err error) {
	tenantIDs, err := s.Store.ListTenantsPastDeadline(ctx)
	if err != nil || len(tenantIDs) == 0 {
		return false, err
	}
	options := client.StartWorkflowOptions{ID: s.Temporal.TaskQueue + "-apply-deadlines", TaskQueue: s.Temporal.TaskQueue, EnableEagerStart: true}
	_, err = s.Temporal.ExecuteWorkflow(ctx, options, workflows.ApplyDeadlines)
	return false, err
}
