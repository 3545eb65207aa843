package console

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/codec"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

const (
	// A page waits describeTimeout for Temporal, and asks it about maxDescribed runs.
	describeTimeout = 3 * time.Second
	maxDescribed    = 10
	// unattendedAfter is far longer than a worker takes to pick up a task.
	unattendedAfter = 30 * time.Second
)

// standing is why a record is still open: what it waits for, and what its run is doing.
type standing struct {
	db.OpenSagaView
	Run books.Run
	// Unknown says that Temporal didn't answer, and Lost that it has no open run for the record.
	Unknown, Lost bool
	// Unattended says that the run has work which no worker has done.
	Unattended bool
	Activities []pendingActivity
}

type pendingActivity struct {
	Name    string
	Attempt int32
	Paused  bool
	NextTry time.Time
	Failure string
	// Withheld says that there is a failure, which the key may not read.
	Withheld bool
}

// Troubled reports whether someone should look at it.
func (s standing) Troubled() bool {
	for _, activity := range s.Activities {
		if activity.Attempt > 1 || activity.Paused {
			return true
		}
	}
	return s.Late || s.Lost && !s.Waking || s.Unattended
}

// standings explains those of the records that are open.
func (v *visit) standings(of ...saga.Ref) ([]standing, error) {
	waits, err := v.store.ListOpenSagas(v.ctx, v.key.TenantID, of)
	ctx, cancel := context.WithTimeout(v.ctx, describeTimeout)
	defer cancel()
	explained := make([]standing, len(waits))
	for i, wait := range waits {
		explained[i] = standing{OpenSagaView: wait, Run: runOf(wait)}
		if i < maxDescribed {
			v.describe(ctx, &explained[i])
		}
	}
	return explained, err
}

func (v *visit) describe(ctx context.Context, s *standing) {
	if s.Unknown = v.API.Starter.TemporalHealth.Err() != nil; s.Unknown {
		return
	}
	described, err := v.Temporal.DescribeWorkflowExecution(ctx, s.Run.WorkflowID, "")
	if _, missing := errors.AsType[*serviceerror.NotFound](err); err != nil {
		s.Lost, s.Unknown = missing, !missing
		return
	}
	s.Lost = described.GetWorkflowExecutionInfo().GetStatus() != enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING
	if task := described.GetPendingWorkflowTask(); task != nil {
		s.Unattended = task.GetAttempt() > 1 || time.Since(timeOf(task.GetScheduledTime())) > unattendedAfter
	}
	for _, pending := range described.GetPendingActivities() {
		activity := pendingActivity{
			Name: pending.GetActivityType().GetName(), Attempt: pending.GetAttempt(),
			Paused: pending.GetPaused(), NextTry: timeOf(pending.GetNextAttemptScheduleTime()),
		}
		if failure := pending.GetLastFailure(); failure != nil {
			if activity.Withheld = !codec.CanReadWorkflow(v.key, s.Run.WorkflowID); !activity.Withheld {
				activity.Failure = messageOf(v.Failures.FailureToError(failure))
			}
		}
		s.Activities = append(s.Activities, activity)
	}
}

// messageOf leaves out the types and causes that the SDK adds, for an activity's own message already has its causes.
func messageOf(failure error) string {
	if own, ok := errors.AsType[*temporal.ApplicationError](failure); ok {
		return own.Message()
	}
	return failure.Error()
}

func timeOf(stamp *timestamppb.Timestamp) time.Time {
	if stamp == nil {
		return time.Time{}
	}
	return stamp.AsTime()
}

func runOf(wait db.OpenSagaView) books.Run { return books.Run{WorkflowID: wait.WorkflowID()} }

// runAddress is a run's page in the Temporal UI. Without a run id, the UI shows the workflow's latest.
func (v *visit) runAddress(run books.Run) string {
	switch {
	case run.WorkflowID == "":
		return ""
	case run.RunID == "":
		return v.inTemporal("/" + url.PathEscape(run.WorkflowID))
	default:
		return v.inTemporal("/" + url.PathEscape(run.WorkflowID) + "/" + url.PathEscape(run.RunID) + "/history")
	}
}

// runsAddress lists an order's runs in the Temporal UI.
func (v *visit) runsAddress(order ident.ID) string {
	query := fmt.Sprintf("%s=%q AND %s=%q", temporalutil.TenantAttribute.GetName(), v.key.TenantID, temporalutil.OrderAttribute.GetName(), order)
	return v.inTemporal("?query=" + url.QueryEscape(query))
}

func (v *visit) inTemporal(rest string) string {
	if v.TemporalUIURL == "" {
		return ""
	}
	return strings.TrimSuffix(v.TemporalUIURL, "/") + "/namespaces/" + url.PathEscape(v.Temporal.Namespace) + "/workflows" + rest
}
