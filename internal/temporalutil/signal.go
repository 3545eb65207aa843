package temporalutil

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"
	"golang.org/x/sync/errgroup"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const (
	// ChangedSignal tells an entity's workflow of changes that were made outside it. Its payload is a list of saga.Change.
	ChangedSignal = "changed"
	// StateQuery returns an entity's saga.State, as its workflow last read it.
	StateQuery = "state"

	maxConcurrentCalls = 8
)

// SendSignals delivers signals concurrently, and calls onDelivered for each that Temporal accepts.
// A failure doesn't stop the others, and the first is returned.
func (t Temporal) SendSignals(ctx context.Context, signals []saga.PendingSignal, onDelivered func(context.Context, saga.PendingSignal) error) error {
	var group errgroup.Group
	group.SetLimit(maxConcurrentCalls)
	for _, signal := range signals {
		group.Go(func() error {
			if err := t.sendSignal(ctx, signal); err != nil {
				return fmt.Errorf("signal workflow %s: %w", signal.WorkflowID(), err)
			}
			return onDelivered(ctx, signal)
		})
	}
	return group.Wait()
}

// sendSignal starts the workflow of an open entity that has none, and otherwise signals it. Unlike a signal-with-start, that start is eager.
func (t Temporal) sendSignal(ctx context.Context, signal saga.PendingSignal) error {
	if !signal.IsClosed {
		input := saga.WorkflowInput{Ref: signal.Ref, Changes: signal.Changes}
		_, err := t.ExecuteWorkflow(ctx, t.BuildEntityOptions(signal.Ref, signal.OrderID), signal.Saga.GetWorkflowType(), input)
		if _, isRunning := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); !isRunning {
			return err
		}
	}
	err := t.SignalWorkflow(ctx, signal.WorkflowID(), "", ChangedSignal, signal.Changes)
	if _, hasEnded := errors.AsType[*serviceerror.NotFound](err); hasEnded && signal.IsClosed {
		return nil
	}
	return err
}
