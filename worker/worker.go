// Package worker runs the background work: the Temporal worker, its Schedules, the signal relay and the deadline sweep.
package worker

import (
	"time"

	"go.temporal.io/sdk/interceptor"
	temporalworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/activities"
	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
	"github.com/reckon-ledger/reckon/workflows"
)

const (
	stopTimeout = 10 * time.Second
	// workflowCacheSize bounds the memory of open entities. The SDK's default is 10,000, but their histories are short to replay.
	workflowCacheSize = 256
)

func init() { temporalworker.SetStickyWorkflowCacheSize(workflowCacheSize) }

// New returns a worker with every workflow and activity registered.
func New(a *activities.Activities, notifier *temporalutil.CommitNotifier) temporalworker.Worker {
	w := temporalworker.New(a.Temporal.Client, a.Temporal.TaskQueue, temporalworker.Options{
		WorkerStopTimeout: stopTimeout,
		Interceptors:      []interceptor.WorkerInterceptor{&workerInterceptor{notifier: notifier}},
		// The default two pollers both poll the sticky queue when it has a backlog, and new executions starve.
		WorkflowTaskPollerBehavior: temporalworker.NewPollerBehaviorAutoscaling(temporalworker.PollerBehaviorAutoscalingOptions{}),
	})
	w.RegisterActivity(a)
	RegisterWorkflows(w)
	return w
}

// RegisterWorkflows registers every workflow with a worker or a replayer.
func RegisterWorkflows(registry temporalworker.WorkflowRegistry) {
	registerEntity := func(name saga.Name, run func(workflow.Context, saga.WorkflowInput) (string, error)) {
		registry.RegisterWorkflowWithOptions(run, workflow.RegisterOptions{Name: name.GetWorkflowType()})
	}

	registry.RegisterWorkflow(workflows.Settle)
	registerEntity(settlement.Saga, workflows.Settlement)

	registry.RegisterWorkflow(workflows.PlanSteps)
	registerEntity(step.Saga, workflows.OrderStep)

	registerEntity(payout.Saga, workflows.PayoutOrder)

	registry.RegisterWorkflow(workflows.OpenRefunds)
	registerEntity(refund.Saga, workflows.Refund)

	registry.RegisterWorkflow(workflows.RecordEarnings)
	registerEntity(earning.Saga, workflows.Earning)

	registry.RegisterWorkflow(workflows.OfferPackages)
	registry.RegisterWorkflow(workflows.SellWarranties)
	registerEntity(warranty.Saga, workflows.Warranty)
	registry.RegisterWorkflow(workflows.SweepWarranties)
	registerEntity(warranty.ClaimSaga, workflows.WarrantyClaim)
	registry.RegisterWorkflow(workflows.RecognizeLastMonth)
	registry.RegisterWorkflow(workflows.RequestRecognition)
	registerEntity(warranty.RecognitionSaga, workflows.Recognition)

	registry.RegisterWorkflow(workflows.TopUp)
	registerEntity(funds.TopupSaga, workflows.Topup)
	registry.RegisterWorkflow(workflows.TransferFromGateway)
	registry.RegisterWorkflow(workflows.RepayDebt)
	registry.RegisterWorkflow(workflows.Adjust)

	registry.RegisterWorkflow(workflows.ClosePeriod)
	registry.RegisterWorkflow(workflows.Reconcile)
	registry.RegisterWorkflow(workflows.ReconcileOnSchedule)
	registerEntity(audit.Saga, workflows.Reconciliation)

	registry.RegisterWorkflow(workflows.ApplyDeadlines)
	registry.RegisterWorkflow(workflows.RestartLostRuns)
	registry.RegisterWorkflow(workflows.ConfirmLoyalty)
}
