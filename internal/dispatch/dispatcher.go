// Package dispatch delivers outbox events to consumers: at least once to each consumer that subscribes to them, and in
// order within each ordering key.
//
// A Dispatcher leases a subset of the tenants. Each tenant has a relay, which assigns sequence numbers to its events
// and reads them once, and an independent consumerWorker for each consumer.
package dispatch

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/httpclient"
	"github.com/reckon-ledger/reckon/internal/telemetry"
)

const (
	// minPollInterval is the latency of detecting another process's commit. Local commits notify the relay directly.
	minPollInterval = 50 * time.Millisecond
	// The poll interval is pollDurationFactor times the last poll's duration, which bounds the cost of slow polls, as
	// with many tenants.
	pollDurationFactor = 20
	rebalanceInterval  = 500 * time.Millisecond
	// A dispatcher that can't renew its lease stops leaseMargin before another can acquire it.
	leaseMargin = 2 * time.Second
	// maxConcurrentTenants limits the tenants that one consumer serves concurrently, so that it can't exhaust the
	// connection pool.
	maxConcurrentTenants = 4
)

var errLeaseExpired = errors.New("the lease was not renewed in time")

// Config holds the dispatcher's settings.
type Config struct {
	RetrySchedule delivery.RetrySchedule `help:"Pauses before a failed event's retries. After the last it is dead-lettered." default:"1s,5s,30s,2m,10m"`
	LagAlert      time.Duration          `help:"Raise an alert when an event has waited this long for a consumer." default:"5m"`
}

// Services holds the dispatcher's dependencies.
type Services struct {
	Store *db.Store
	// Redis may be nil, empty or unavailable.
	Redis      *redis.Client
	HTTPClient *httpclient.Client
	Tracer     telemetry.Tracer
	Log        *zap.Logger
}

// Dispatcher delivers events. Any number may run on one database.
type Dispatcher struct {
	Services
	retrySchedule    delivery.RetrySchedule
	consumers        []Consumer
	tenantSemaphores map[delivery.Consumer]*semaphore.Weighted
	markers          *markerStore
	// pageMemory limits the bytes of cached pages that a worker has yet to read.
	pageMemory *semaphore.Weighted
	relays     sync.Map // tenant ID → *relay
}

// New returns a dispatcher for every subscription and for consumers, which must have been passed to RegisterConsumers.
func New(config Config, services Services, consumers []Consumer) *Dispatcher {
	d := &Dispatcher{
		Services: services, retrySchedule: config.RetrySchedule, consumers: consumers,
		tenantSemaphores: map[delivery.Consumer]*semaphore.Weighted{},
		markers:          &markerStore{redis: services.Redis, failureLogger: failureLogger{log: services.Log, component: "Redis marker access"}},
		pageMemory:       semaphore.NewWeighted(maxPageBytes),
	}
	for _, consumer := range consumers {
		if consumer.Write != nil { // Call consumers hold no connection while they wait
			d.tenantSemaphores[consumer.Name] = semaphore.NewWeighted(maxConcurrentTenants)
		}
	}
	d.Store.OnEvents(func(tenantID uuid.UUID) {
		if r := d.getRelay(tenantID); r != nil {
			r.notifier.notify()
		}
	})
	return d
}

// Run delivers events until ctx is done, and then waits for the batches in progress.
func (d *Dispatcher) Run(ctx context.Context) {
	leaseFailures := &failureLogger{log: d.Log, component: "dispatcher lease"}
	for ctx.Err() == nil {
		if err := d.runWithLease(ctx, leaseFailures); ctx.Err() == nil {
			leaseFailures.record(err)
			sleep(ctx, rebalanceInterval)
		}
	}
}

// runWithLease acquires a lease and dispatches until the lease is lost or ctx is done.
func (d *Dispatcher) runWithLease(ctx context.Context, leaseFailures *failureLogger) error {
	// leaseCtx is cancelled when the lease is lost, but not when ctx is done.
	leaseCtx, cancelLease := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancelLease(nil)
	watchdog := time.AfterFunc(db.LeaseTimeout-leaseMargin, func() { cancelLease(errLeaseExpired) })
	defer watchdog.Stop()
	queryCtx, cancelQueries := context.WithCancel(leaseCtx)
	defer cancelQueries()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGracePeriod, cancelQueries) })()

	lease, err := d.Store.AcquireLease(queryCtx)
	if err != nil {
		return err
	}
	defer lease.Close(leaseCtx)
	defer d.stopRelays(func(uuid.UUID) bool { return false })

	for rebalancedAt := (time.Time{}); ctx.Err() == nil; {
		if time.Since(rebalancedAt) > rebalanceInterval {
			rebalancedAt, err = time.Now(), lease.Rebalance(queryCtx, func() { d.stopRelays(lease.OwnsTenant) })
		}
		startedAt := time.Now()
		if err == nil {
			err = d.pollOutbox(queryCtx, leaseCtx, lease)
		}
		if err != nil {
			cancelLease(err)
			return context.Cause(leaseCtx)
		}
		watchdog.Reset(db.LeaseTimeout - leaseMargin)
		leaseFailures.record(nil)
		sleep(ctx, min(max(pollDurationFactor*time.Since(startedAt), minPollInterval), rebalanceInterval))
	}
	return nil
}

func (d *Dispatcher) pollOutbox(ctx, leaseCtx context.Context, lease *db.Lease) error {
	statuses, err := lease.PollOutbox(ctx)
	for _, status := range statuses {
		r := d.getRelay(status.TenantID)
		if r == nil {
			r = d.startRelay(leaseCtx, status.TenantID)
			d.relays.Store(status.TenantID, r)
		}
		r.handleOutboxStatus(status)
	}
	return err
}

func (d *Dispatcher) getRelay(tenantID uuid.UUID) *relay {
	found, _ := d.relays.Load(tenantID)
	r, _ := found.(*relay)
	return r
}

func (d *Dispatcher) stopRelays(keep func(tenantID uuid.UUID) bool) {
	var stopping sync.WaitGroup
	for _, found := range d.relays.Range {
		if r, _ := found.(*relay); !keep(r.tenantID) {
			d.relays.Delete(r.tenantID)
			stopping.Go(r.stop)
		}
	}
	stopping.Wait()
}
