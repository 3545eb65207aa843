package dispatch

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

// After sequencing events, a relay sleeps in proportion to their count. A single event is therefore delivered
// immediately, and under load the batch size grows instead of the transaction count.
const (
	minBatchDelay      = 8 * time.Millisecond
	batchDelayPerEvent = 250 * time.Microsecond
	maxBatchDelay      = 250 * time.Millisecond
)

// relay dispatches one tenant's events. It assigns sequence numbers to committed events, and runs a worker for each consumer.
type relay struct {
	*Dispatcher
	task
	tenantID uuid.UUID
	log      *zap.Logger
	notifier notifier
	pages    pageCache
	// revision is the revision from the last outbox poll.
	revision atomic.Int64

	workers         map[delivery.Consumer]*consumerWorker
	stoppingWorkers sync.WaitGroup
}

func (d *Dispatcher) startRelay(ctx context.Context, tenantID uuid.UUID) *relay {
	r := &relay{
		Dispatcher: d, tenantID: tenantID, log: d.Log.With(zap.Stringer("tenant_id", tenantID)), notifier: newNotifier(),
		pages: pageCache{store: d.Store, tenantID: tenantID, memoryQuota: d.pageMemory}, workers: map[delivery.Consumer]*consumerWorker{},
	}
	r.start(ctx, r.run)
	return r
}

func (r *relay) handleOutboxStatus(s db.OutboxStatus) {
	if r.revision.Swap(s.Revision) != s.Revision || s.Unnumbered || s.LastSequence > r.pages.head.Load() {
		r.notifier.notify()
	}
}

func (r *relay) run(ctx context.Context) {
	defer r.stoppingWorkers.Wait()
	defer r.reconcileWorkers(ctx, nil)
	failures := failureLogger{log: r.log, component: "outbox relay"}
	for loadedRevision := int64(-1); r.acceptCtx.Err() == nil; {
		var err error
		if revision := r.revision.Load(); revision != loadedRevision {
			if err = r.reloadSubscriptions(ctx); err == nil {
				loadedRevision = revision
			}
		}
		if err == nil {
			err = r.sequenceEvents(ctx)
		}
		if ctx.Err() == nil {
			failures.record(err)
		}
		if err != nil {
			sleep(r.acceptCtx, outageRetryInterval)
		} else {
			r.notifier.waitUntil(r.acceptCtx, time.Time{})
		}
	}
}

// sequenceEvents assigns sequence numbers to committed events, and notifies the workers.
func (r *relay) sequenceEvents(ctx context.Context) error {
	head, err := r.Store.AssignEventSequences(ctx, r.tenantID)
	if err != nil {
		return err
	}
	if before := r.pages.head.Swap(head); head > before {
		for _, worker := range r.workers {
			worker.notifier.notify()
		}
		sleep(r.acceptCtx, min(minBatchDelay+time.Duration(head-before)*batchDelayPerEvent, maxBatchDelay))
	}
	return nil
}

// reloadSubscriptions updates the workers after a subscription change or a replay.
func (r *relay) reloadSubscriptions(ctx context.Context) error {
	subscriptions, err := r.Store.ListActiveSubscriptions(ctx, r.tenantID)
	if err != nil {
		return err
	}
	consumers := slices.Clone(r.consumers)
	for i := range subscriptions {
		consumers = append(consumers, r.newWebhookConsumer(&subscriptions[i]))
	}
	r.reconcileWorkers(ctx, consumers)
	for _, worker := range r.workers {
		worker.isHoldStateStale.Store(true)
		worker.notifier.notify()
	}
	return nil
}

// reconcileWorkers starts a worker for each of consumers that has none, and stops all other workers.
func (r *relay) reconcileWorkers(ctx context.Context, consumers []Consumer) {
	previousWorkers := r.workers
	r.workers = make(map[delivery.Consumer]*consumerWorker, len(consumers))
	for _, consumer := range consumers {
		if r.workers[consumer.Name] = previousWorkers[consumer.Name]; previousWorkers[consumer.Name] == nil {
			r.workers[consumer.Name] = r.startWorker(ctx, consumer)
		}
		delete(previousWorkers, consumer.Name)
	}
	for _, worker := range previousWorkers {
		r.stoppingWorkers.Go(worker.stop)
	}
}
