package db

import (
	"context"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// SignalLease is how long a claimed signal is reserved for the relay that claimed it.
const SignalLease = 5 * time.Second

var (
	queueSignal           = mustGetStatement("QueueSignal")
	queueFinalSignal      = mustGetStatement("QueueFinalSignal")
	takeSignal            = mustGetStatement("TakeSignal")
	claimSignals          = mustGetStatement("ClaimSignals")
	deleteDeliveredSignal = mustGetStatement("DeleteDeliveredSignal")
)

// OnSignals registers a function to call after each commit that adds to the signal outbox, with the committing workflow's ID. It must not block.
func (s *Store) OnSignals(notify func(workflowID string)) { s.onSignals.Store(&notify) }

// addSignal commits, with a change made outside an entity's workflow, the signal that tells that workflow.
func (t *tx) addSignal(ref saga.Ref, entity saga.Stateful, state saga.State) {
	change := saga.Change{Command: t.commandName, Status: state.Status, WorkflowID: t.Run.WorkflowID, ChangedAt: t.Now}
	if stamped, ok := entity.(books.Audited); ok {
		change.KeyID = stamped.GetAuditFields().UpdatedBy
	}
	if priced, ok := entity.(saga.Priced); ok {
		change.AmountMinor, change.Currency = priced.GetAmount()
	}
	t.hasQueuedSignals = true
	if state.IsOpen {
		t.queueStatement(queueSignal, t.tenantID, ref.Saga, ref.ID, []saga.Change{change}, saga.GetOrderID(entity), state.HasPendingWork)
	} else {
		t.queueStatement(queueFinalSignal, t.tenantID, ref.Saga, ref.ID, []saga.Change{change})
	}
}

// bindOwnWorkflow does nothing unless the activity runs in the locked entity's own workflow. That workflow gets the entity's state as the
// activity's result, so it needs no signal, and the entity's undelivered changes move to *undelivered by the time of the commit.
func (t *tx) bindOwnWorkflow(ref saga.Ref, undelivered *[]saga.Change) {
	if *undelivered = nil; t.Run.WorkflowID != ref.WorkflowID() {
		return
	}
	t.ownEntity = ref
	queueQuery(t, func(taken *saga.PendingSignal) error {
		*undelivered = taken.Changes
		return nil
	}, takeSignal, t.tenantID, ref.Saga, ref.ID)
}

// ClaimSignals leases the oldest pending signals: up to urgentLimit whose workflows have an activity to run, and up to otherLimit of the rest.
func (s *Store) ClaimSignals(ctx context.Context, urgentLimit, otherLimit int) ([]saga.PendingSignal, error) {
	return queryRows[saga.PendingSignal](ctx, s, claimSignals, SignalLease, urgentLimit, otherLimit)
}

// DeleteDeliveredSignal removes a signal that Temporal has accepted from the outbox.
func (s *Store) DeleteDeliveredSignal(ctx context.Context, signal saga.PendingSignal) error {
	_, err := s.pool.Exec(ctx, string(deleteDeliveredSignal), signal.TenantID, signal.Saga, signal.ID, signal.Serial)
	return err
}
