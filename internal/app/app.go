// Package app wires a Reckon process, and sets the order in
// which its components start and stop. Both `reckon up` and `reckon serve` run it.
package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/health"
	"github.com/reckon-ledger/reckon/internal/httpclient"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/internal/telemetry"
	"github.com/reckon-ledger/reckon/worker"
)

const (
	sealInterval         = time.Second
	signalRetryInterval  = 200 * time.Millisecond
	deadlinePollInterval = time.Second
)

// App is a running process.
type App struct {
	// URL is where it listens.
	URL string
	// MetricsURL is empty unless it has a metrics address.
	MetricsURL string
	Store      *db.Store

	config     Config
	log        *zap.Logger
	sagaClient *sagaclient.Client
	httpClient *httpclient.Client
	tracer     telemetry.Tracer
	stopping   atomic.Bool
	// redis is nil if there is no URL for it.
	redis *redis.Client
	// cleanups are called in reverse order on shutdown.
	cleanups []func()
}

// Start needs the database. It doesn't wait for Temporal: until that responds, writes get 503.
func Start(ctx context.Context, config Config, log *zap.Logger) (*App, error) {
	a := &App{config: config, log: log, sagaClient: sagaclient.NewClient(config.hasRole(RoleWorker)), httpClient: httpclient.New(config.Outbound)}
	a.onStop(a.httpClient.Close)
	for _, step := range []func(context.Context) error{a.openTracer, a.openDatabase, a.openRedis, a.openTemporal, a.startJobs, a.startDelivery, a.serveMetrics, a.serveAPI} {
		if err := step(ctx); err != nil {
			a.Stop()
			return nil, err
		}
	}
	return a, nil
}

// Stop finishes the requests in progress, and then stops their dependencies.
func (a *App) Stop() {
	if !a.stopping.Swap(true) && a.URL != "" {
		time.Sleep(a.config.DrainDelay)
	}
	for _, stop := range slices.Backward(a.cleanups) {
		stop()
	}
	a.cleanups = nil
}

// CheckReady is nil while the process can do all that its roles ask.
func (a *App) CheckReady() error {
	if a.stopping.Load() {
		return problem.TryAgain("the server is stopping")
	}
	return errors.Join(a.sagaClient.DatabaseHealth.Err(), a.sagaClient.TemporalHealth.Err())
}

// WaitUntilReady returns once CheckReady returns nil.
func (a *App) WaitUntilReady(ctx context.Context) error {
	for a.CheckReady() != nil {
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait until ready: %w", a.CheckReady())
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

func (a *App) onStop(stop func()) { a.cleanups = append(a.cleanups, stop) }

// runInBackground runs a loop until the app stops, and waits for it then.
func (a *App) runInBackground(loop func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	a.onStop(func() {
		cancel()
		running.Wait()
	})
}

func (a *App) runPeriodically(name string, pollInterval time.Duration, job worker.Job) {
	a.runInBackground(func(ctx context.Context) { worker.Repeat(ctx, a.log.With(zap.String("job", name)), pollInterval, job) })
}

func (a *App) openTracer(ctx context.Context) (err error) {
	a.tracer, err = telemetry.NewTracer(ctx, a.config.OTLPEndpoint)
	a.onStop(a.tracer.Close)
	return err
}

func (a *App) openDatabase(ctx context.Context) (err error) {
	clock := a.config.Clock
	if clock == nil {
		clock = time.Now
	}
	if a.Store, err = db.Open(ctx, a.config.DatabaseURL, clock); err != nil {
		return err
	}
	a.onStop(a.Store.Close)
	if err := a.Store.CheckSchema(ctx); err != nil {
		return err
	}
	probe, endProbe, err := a.Store.NewHealthCheck()
	if err != nil {
		return err
	}
	a.onStop(endProbe)
	a.sagaClient.DatabaseHealth = health.NewMonitor("the database", probe, a.log)
	a.runInBackground(a.sagaClient.DatabaseHealth.Watch)
	return nil
}

func (a *App) startJobs(context.Context) error {
	if !a.config.hasRole(RoleWorker) {
		return nil
	}
	a.runPeriodically("seal", sealInterval, a.Store.SealEntries)
	a.runPeriodically("relay signals", signalRetryInterval, a.requireTemporal(worker.NewSignalRelay(a.Store, a.sagaClient.Temporal).Deliver))
	a.runPeriodically("sweep deadlines", deadlinePollInterval, a.requireTemporal(worker.DeadlineSweeper{Store: a.Store, Temporal: a.sagaClient.Temporal}.Sweep))
	if a.config.Schedules {
		creator := &worker.ScheduleCreator{Store: a.Store, Temporal: a.sagaClient.Temporal}
		a.runPeriodically("create schedules", time.Second, creator.CreateMissing)
	}
	return nil
}

// requireTemporal skips a job while Temporal is down, and at startup until format 1's workflows are terminated.
func (a *App) requireTemporal(job worker.Job) worker.Job {
	return func(ctx context.Context) (hasMore bool, err error) {
		if isReady := a.sagaClient.TemporalHealth.Err() == nil; !isReady {
			return false, nil
		}
		return job(ctx)
	}
}
