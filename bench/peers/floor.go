package peers

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/grpc"

	"github.com/reckon-ledger/reckon/bench/load"
)

// Floor measures the least that a Temporal workflow can cost: an eager start and one local activity.
func Floor(clients int) Peer {
	return func(ctx context.Context, on *Scratch, duration time.Duration) (load.Figures, error) {
		f := &floor{scratch: on}
		t, err := on.startTemporal(ctx,
			func(r worker.Registry) { r.RegisterWorkflow(f.workflow) },
			grpc.WithChainUnaryInterceptor(f.noteEagerStarts))
		if err != nil {
			return load.Figures{}, err
		}
		defer t.stop()

		figures, err := load.Plan{Clients: clients, Duration: duration}.Run(ctx, func(ctx context.Context, _ int) error {
			options := t.startOptions(on.newID())
			options.EnableEagerStart = true
			run, err := t.ExecuteWorkflow(ctx, options, f.workflow, options.ID)
			if err != nil {
				return err
			}
			return run.Get(ctx, nil)
		})
		if err == nil && figures.Count > 0 && !f.startedEagerly.Load() {
			return load.Figures{}, errors.New("the Temporal server granted no eager start, so this is not its floor")
		}
		return figures, err
	}
}

type floor struct {
	scratch        *Scratch
	startedEagerly atomic.Bool
}

func (f *floor) workflow(ctx workflow.Context, id string) error {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: activityTimeout})
	return workflow.ExecuteLocalActivity(ctx, f.scratch.insert, id).Get(ctx, nil)
}

// noteEagerStarts watches the wire, because the SDK falls back to a plain start in silence.
func (f *floor) noteEagerStarts(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if started, ok := reply.(*workflowservice.StartWorkflowExecutionResponse); ok && started.GetEagerWorkflowTask() != nil {
		f.startedEagerly.Store(true)
	}
	return err
}
