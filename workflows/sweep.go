package workflows

import (
	"go.temporal.io/sdk/workflow"
)

// ApplyDeadlines applies, a page per transaction, the deadlines that no timer has: those of entities with no
// running workflow, and those that fall due together. It returns how many this execution applied.
func ApplyDeadlines(ctx workflow.Context) (int, error) {
	return processPages(ctx, "apply overdue deadlines", a.ApplyDeadlinePages)
}

// RestartLostRuns is the repair pass. It starts a workflow for each open entity whose own was terminated or cancelled, and returns how many.
func RestartLostRuns(ctx workflow.Context) (int, error) {
	return executeActivity(ctx, "start missing workflows", a.RestartLostRuns, struct{}{})
}
