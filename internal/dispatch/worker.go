package dispatch

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

// cursorFlushDelay is how long the stored cursor may lag behind events that its consumer filters out. Advancing it
// costs a commit.
const cursorFlushDelay = 5 * time.Second

// consumerWorker delivers one tenant's events to one consumer, one batch at a time.
type consumerWorker struct {
	Consumer
	task
	relay    *relay
	log      *zap.Logger
	notifier notifier
	// isHoldStateStale is set when a replay may have changed the held events in the database.
	isHoldStateStale atomic.Bool

	// cursor is nil until it is loaded, and after a failure that may have left it stale.
	cursor        *db.Cursor
	reader        pageReader
	cursorFlushAt time.Time
	hasHeldEvents bool
	retryAt       time.Time
}

func (r *relay) startWorker(ctx context.Context, consumer Consumer) *consumerWorker {
	w := &consumerWorker{
		Consumer: consumer, relay: r, log: r.log.With(zap.String("consumer", string(consumer.Name))),
		notifier: newNotifier(), reader: pageReader{filter: consumer.Events},
	}
	w.maxBatchSize = cmp.Or(w.maxBatchSize, pageSize)
	w.start(ctx, w.run)
	return w
}

func (w *consumerWorker) run(ctx context.Context) {
	defer w.relay.pages.removeReader(&w.reader)
	failures := failureLogger{log: w.log, component: "delivery"}
	for w.acceptCtx.Err() == nil {
		err := w.runIteration(ctx)
		if w.acceptCtx.Err() == nil {
			failures.record(err)
		}
		switch {
		case err != nil:
			w.cursor = nil
			sleep(w.acceptCtx, outageRetryInterval)
		case !w.hasBacklog():
			w.notifier.waitUntil(w.acceptCtx, minDeadline(w.retryAt, w.cursorFlushAt))
		}
	}
}

func (w *consumerWorker) hasBacklog() bool { return w.reader.position < w.relay.pages.head.Load() }

// runIteration delivers one batch of held events and one of new events, so that neither starves the other.
func (w *consumerWorker) runIteration(ctx context.Context) error {
	if slots := w.relay.tenantSemaphores[w.Name]; slots != nil {
		if err := slots.Acquire(w.acceptCtx, 1); err != nil {
			return err
		}
		defer slots.Release(1)
	}
	if err := w.loadCursor(ctx); err != nil {
		return err
	}
	if isDue(w.retryAt) {
		if err := w.deliverHeldEvents(ctx); err != nil {
			return err
		}
	}
	if w.hasBacklog() {
		if err := w.deliverNewEvents(ctx); err != nil {
			return err
		}
	}
	if isDue(w.cursorFlushAt) {
		return w.acknowledgeBatch(ctx, w.cursor.NewDelivery(nil, w.reader.position, nil))
	}
	return nil
}

// loadCursor loads the cursor and the hold state from the database if they are missing or stale.
func (w *consumerWorker) loadCursor(ctx context.Context) (err error) {
	if w.cursor == nil {
		if w.cursor, err = w.relay.Store.GetCursor(ctx, w.relay.tenantID, w.Name); err != nil {
			return err
		}
		w.relay.pages.setPosition(&w.reader, w.cursor.ThroughSequence)
		w.isHoldStateStale.Store(true)
	}
	if w.isHoldStateStale.Swap(false) {
		return w.loadHoldState(ctx)
	}
	return nil
}

func (w *consumerWorker) loadHoldState(ctx context.Context) (err error) {
	w.hasHeldEvents, w.retryAt, err = w.relay.Store.GetHeldSummary(ctx, *w.cursor)
	return err
}

func (w *consumerWorker) deliverHeldEvents(ctx context.Context) error {
	due, err := w.relay.Store.ListDueEvents(ctx, *w.cursor, w.maxBatchSize)
	if err != nil {
		return err
	}
	return w.deliverBatch(ctx, due, w.reader.position, map[string]bool{})
}

func (w *consumerWorker) deliverNewEvents(ctx context.Context) error {
	batch, throughSequence, err := w.relay.pages.readBatch(ctx, &w.reader, w.maxBatchSize)
	if err != nil {
		return err
	}
	if len(batch) == 0 {
		w.relay.pages.setPosition(&w.reader, throughSequence)
		w.cursorFlushAt = minDeadline(w.cursorFlushAt, time.Now().Add(cursorFlushDelay))
		return nil
	}
	messages, keys := make([]delivery.Message, len(batch)), make([]string, len(batch))
	for i, event := range batch {
		messages[i], keys[i] = delivery.Message{Event: event}, event.OrderingKey
	}
	blockedKeys := map[string]bool{}
	if w.hasHeldEvents {
		if blockedKeys, err = w.relay.Store.FindHeldKeys(ctx, *w.cursor, keys); err != nil {
			return err
		}
	}
	return w.deliverBatch(ctx, messages, throughSequence, blockedKeys)
}

// deliverBatch delivers messages, except those with a key in blockedKeys, and advances the cursor to throughSequence.
func (w *consumerWorker) deliverBatch(ctx context.Context, messages []delivery.Message, throughSequence int64, blockedKeys map[string]bool) error {
	defer w.relay.Tracer.StartDeliverySpans(ctx, string(w.Name), func(yield func(string) bool) {
		for _, msg := range messages {
			if !yield(msg.TraceID) {
				return
			}
		}
	})()
	batch := batchDelivery{consumerWorker: w, blockedKeys: blockedKeys}
	deliver := batch.callBatch
	if w.Write != nil {
		deliver = batch.writeBatch
	}
	if !w.isForwarder {
		w.logUnknownVersion(messages)
	}
	if err := deliver(ctx, messages, throughSequence); err != nil {
		return err
	}
	if batch.isPostponed {
		sleep(w.acceptCtx, delivery.PostponeDelay)
	}
	if w.hasHeldEvents || len(blockedKeys) > 0 {
		return w.loadHoldState(ctx)
	}
	return nil
}

func (w *consumerWorker) acknowledgeBatch(ctx context.Context, batch *db.Delivery) error {
	cursor, err := w.relay.Store.Acknowledge(ctx, batch)
	if err != nil {
		return err
	}
	w.cursor, w.cursorFlushAt = &cursor, time.Time{}
	w.relay.pages.setPosition(&w.reader, cursor.ThroughSequence)
	return nil
}

// isDue reports whether deadline has passed. The zero time is never due.
func isDue(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }

func minDeadline(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
