package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
	"github.com/reckon-ledger/reckon/workflows"
)

// schedule is a Temporal Schedule that Reckon creates if it is missing. Its id and task queue are filled in from its name.
type schedule struct {
	name    string
	options client.ScheduleOptions
	action  client.ScheduleWorkflowAction
}

// listSchedules returns the Schedules that should exist for these tenants.
func listSchedules(tenants []tenant.Tenant) []schedule {
	expected := []schedule{{
		name:    "restart-lost-runs",
		options: client.ScheduleOptions{Spec: buildIntervalSpec(time.Minute)},
		action:  client.ScheduleWorkflowAction{Workflow: workflows.RestartLostRuns},
	}, {
		name:    "confirm-loyalty",
		options: client.ScheduleOptions{Spec: buildIntervalSpec(30 * time.Second)},
		action:  client.ScheduleWorkflowAction{Workflow: workflows.ConfirmLoyalty},
	}}
	for _, owner := range tenants {
		expected = append(expected,
			buildTenantSchedule(owner, "recognition", "0 4 1 * *", workflows.RecognizeLastMonth),
			buildTenantSchedule(owner, "warranty-sweep", "30 4 * * *", workflows.SweepWarranties),
			buildTenantSchedule(owner, "reconciliation", "0 5 * * *", workflows.ReconcileOnSchedule))
	}
	return expected
}

// buildTenantSchedule runs a workflow for one tenant, in its time zone. Choose an hour that daylight saving never skips.
func buildTenantSchedule[Result any](owner tenant.Tenant, name, cron string, run func(workflow.Context, uuid.UUID) (Result, error)) schedule {
	return schedule{
		name: fmt.Sprintf("%s-%s", name, owner.TenantID),
		options: client.ScheduleOptions{
			Spec:    client.ScheduleSpec{CronExpressions: []string{cron}, TimeZoneName: string(owner.TimeZone)},
			Overlap: enumspb.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL, // the default would drop all but one run of a backfill
		},
		action: client.ScheduleWorkflowAction{
			Workflow: run, Args: []any{owner.TenantID},
			TypedSearchAttributes: temporal.NewSearchAttributes(temporalutil.TenantAttribute.ValueSet(owner.TenantID.String())),
		},
	}
}

func buildIntervalSpec(interval time.Duration) client.ScheduleSpec {
	return client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: interval}}}
}

// ScheduleCreator creates the Schedules that are missing, a new tenant's among
// them. It leaves alone those that exist, which Ops may have paused or edited.
type ScheduleCreator struct {
	Store    *db.Store
	Temporal temporalutil.Temporal
	created  map[string]bool
}

// CreateMissing is a Job. A failure doesn't stop the other Schedules, and the first is returned.
func (k *ScheduleCreator) CreateMissing(ctx context.Context) (hasMore bool, err error) {
	tenants, err := k.Store.ListTenants(ctx)
	if err != nil {
		return false, err
	}
	if k.created == nil {
		k.created = map[string]bool{}
	}
	var firstErr error
	for _, expected := range listSchedules(tenants) {
		if k.created[expected.name] {
			continue
		}
		id := k.Temporal.TaskQueue + "-" + expected.name
		expected.action.ID, expected.action.TaskQueue = id, k.Temporal.TaskQueue
		expected.options.ID, expected.options.Action = id, &expected.action
		if _, err := k.Temporal.ScheduleClient().Create(ctx, expected.options); err != nil && !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
			firstErr = cmp.Or(firstErr, fmt.Errorf("create schedule %s: %w", id, err))
			continue
		}
		k.created[expected.name] = true
	}
	return false, firstErr
}
