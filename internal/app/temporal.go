package app

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/activities"
	"github.com/reckon-ledger/reckon/internal/gateway"
	"github.com/reckon-ledger/reckon/internal/health"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
	"github.com/reckon-ledger/reckon/worker"
)

func (a *App) openTemporal(context.Context) error {
	options, err := a.config.BuildClientOptions(a.log)
	if err != nil {
		return err
	}
	if options.Interceptors, err = a.tracer.NewTemporalInterceptors(); err != nil {
		return err
	}
	connection, err := client.NewLazyClient(options)
	if err != nil {
		return fmt.Errorf("set up Temporal's client: %w", err)
	}
	a.onStop(connection.Close)
	a.sagaClient.Temporal = temporalutil.Temporal{Client: connection, Namespace: a.config.TemporalNamespace, TaskQueue: a.config.TemporalTaskQueue}

	var stopWorker func()
	a.onStop(func() {
		if stopWorker != nil {
			stopWorker()
		}
	})
	a.sagaClient.TemporalHealth = health.NewMonitor("Temporal", func(ctx context.Context) error {
		_, err := connection.CheckHealth(ctx, nil)
		if err == nil && stopWorker == nil {
			stopWorker, err = a.initializeTemporal(ctx)
		}
		return err
	}, a.log)
	a.runInBackground(a.sagaClient.TemporalHealth.Watch)
	return nil
}

// initializeTemporal does what has to wait until Temporal first responds.
func (a *App) initializeTemporal(ctx context.Context) (stopWorker func(), err error) {
	if err := a.sagaClient.Temporal.AddSearchAttributes(ctx); err != nil {
		return nil, err
	}
	if !a.config.hasRole(RoleWorker) {
		return func() {}, nil
	}
	if err := a.sagaClient.Temporal.TerminateFormat1Workflows(ctx); err != nil {
		return nil, err
	}
	w := worker.New(&activities.Activities{Store: a.Store, Temporal: a.sagaClient.Temporal, Gateway: gateway.New(a.httpClient)}, a.sagaClient.Notifier)
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the worker: %w", err)
	}
	return w.Stop, nil
}
