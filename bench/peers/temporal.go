package peers

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"google.golang.org/grpc"
)

const (
	activityTimeout = 10 * time.Second
	// workflowTimeout ends the runs that an interrupted benchmark leaves behind.
	workflowTimeout = 5 * time.Minute
)

// temporal is a client with a worker on it, as eager starts and eager activities need.
type temporal struct {
	client.Client
	worker worker.Worker
	queue  string
}

func (s Servers) dial(ctx context.Context, options ...grpc.DialOption) (client.Client, error) {
	c, err := client.DialContext(ctx, client.Options{
		HostPort:          s.TemporalAddress,
		Namespace:         s.TemporalNamespace,
		Logger:            log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
		ConnectionOptions: client.ConnectionOptions{DialOptions: options},
	})
	if err != nil {
		return nil, fmt.Errorf("connect to Temporal: %w", err)
	}
	return c, nil
}

func (s *Scratch) startTemporal(ctx context.Context, register func(worker.Registry), options ...grpc.DialOption) (*temporal, error) {
	c, err := s.servers.dial(ctx, options...)
	if err != nil {
		return nil, err
	}
	// The default of two pollers would hold 32 clients back.
	pollers := worker.NewPollerBehaviorAutoscaling(worker.PollerBehaviorAutoscalingOptions{})
	w := worker.New(c, s.name, worker.Options{WorkflowTaskPollerBehavior: pollers, ActivityTaskPollerBehavior: pollers})
	register(w)
	if err := w.Start(); err != nil {
		c.Close()
		return nil, fmt.Errorf("start a worker: %w", err)
	}
	return &temporal{Client: c, worker: w, queue: s.name}, nil
}

func (t *temporal) stop() {
	t.worker.Stop()
	t.Close()
}

func (t *temporal) startOptions(id string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{ID: id, TaskQueue: t.queue, WorkflowExecutionTimeout: workflowTimeout}
}
