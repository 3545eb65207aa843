package worker

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

const (
	signalsPerClaim = 32
	// signalPollInterval bounds the delay of a signal that another process committed.
	signalPollInterval = 200 * time.Millisecond
	// throttlePeriod is how long the relay slows down after a batch workflow has committed.
	throttlePeriod = 250 * time.Millisecond
)

// SignalRelay delivers the signal outbox to Temporal. It starts the workflows of the open entities that batches
// create, and tells running workflows of the changes that were made outside them.
type SignalRelay struct {
	store       *db.Store
	temporal    temporalutil.Temporal
	committed   chan struct{}
	lastBatchAt atomic.Pointer[time.Time]
}

// NewSignalRelay returns a relay that the store notifies of each commit with a signal.
func NewSignalRelay(store *db.Store, temporal temporalutil.Temporal) *SignalRelay {
	r := &SignalRelay{store: store, temporal: temporal, committed: make(chan struct{}, 1)}
	store.OnSignals(func(workflowID string) {
		if temporalutil.IsBatchWorkflow(workflowID) {
			r.lastBatchAt.Store(new(time.Now()))
		}
		select {
		case r.committed <- struct{}{}:
		default:
		}
	})
	return r
}

// Deliver is a Job. A workflow costs many times the posting behind it, and neither commands nor deadlines wait for it.
// So while batches are committing, the relay sends one signal that isn't urgent at a time, and idles half of the time.
func (r *SignalRelay) Deliver(ctx context.Context) (hasMore bool, err error) {
	otherLimit, startedAt := signalsPerClaim, time.Now()
	if last := r.lastBatchAt.Load(); last != nil && startedAt.Sub(*last) < throttlePeriod {
		otherLimit = 1
	}
	signals, err := r.store.ClaimSignals(ctx, signalsPerClaim, otherLimit)
	if err != nil {
		return false, err
	}
	if len(signals) == 0 {
		select {
		case <-r.committed:
		case <-time.After(signalPollInterval):
		case <-ctx.Done():
		}
		return true, nil
	}
	leased, cancel := context.WithTimeout(ctx, db.SignalLease)
	defer cancel()
	err = r.temporal.SendSignals(leased, signals, r.store.DeleteDeliveredSignal)
	if otherLimit == 1 && len(signals) == 1 {
		sleep(ctx, min(time.Since(startedAt), throttlePeriod))
	}
	return true, err
}
