package db

import (
	"context"
	"reflect"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// entityAction locks and loads what else it needs, and then changes an entity or rejects the command with a problem.
type entityAction[T any] func(t *tx, record *T) error

// executeCommand applies a command at most once, and returns the same result for every retry.
func executeCommand[C saga.Command, T any](ctx context.Context, s *Store, k entityKind[T], call saga.CommandRequest[C], act entityAction[T]) (reply saga.CommandResult, err error) {
	var locked *lockedEntity[T]
	var verdicts map[commandResultKey]commandResult
	var undelivered []saga.Change
	err = s.runUnitOfWorkWithPrefetch(ctx, call.TenantID, func(t *tx) (err error) {
		locked, err = k.lockEntity(ctx, t, call.ID)
		verdicts = t.queueLoadResults(call.GetResultID())
		return err
	}, func(t *tx) (err error) {
		t.Origin, t.commandName = call.Origin, call.Command.CommandName()
		t.bindOwnWorkflow(call.Ref, &undelivered)
		result := t.newCommandResult(call.ID, call.Command)
		if rejection, isReplay := result.findReplay(verdicts); isReplay {
			reply = saga.CommandResult{Problem: rejection, State: getEntityState(locked.current)}
			if rejection == errKeyReused {
				alertUnbookedCapture(t, call.Command, rejection)
			}
			return nil
		}
		if reply, err = decideCommand(ctx, t, k, call, locked, act); err != nil {
			return err
		}
		result.Problem = reply.Problem
		alertUnbookedCapture(t, call.Command, reply.Problem)
		return t.saveResults(ctx, result)
	})
	reply.Changes = undelivered
	return reply, err
}

// decideCommand rejects a command, finds it to be a duplicate, or applies it.
func decideCommand[C saga.Command, T any](ctx context.Context, t *tx, k entityKind[T], call saga.CommandRequest[C], locked *lockedEntity[T], act entityAction[T]) (saga.CommandResult, error) {
	record := locked.current
	if invalid := validate.Request(&call.Command, t.Now); invalid != nil {
		return saga.CommandResult{Problem: invalid, State: getEntityState(record)}, nil //nolint:nilerr // a rejection is a result
	}
	if record == nil {
		return saga.CommandResult{Problem: problem.NotFound(k.getEntityName(), call.ID)}, nil
	}
	if isDuplicate, conflict := saga.CheckDuplicate(t.UnitOfWork, call.Command, record); isDuplicate {
		return saga.CommandResult{Problem: problem.FromError(conflict), State: getEntityState(record)}, nil
	}
	return k.applyAction(ctx, t, record, locked.original, act)
}

// loadState returns an entity's state, read under its lock so that no signal is taken for a change that the state lacks.
func loadState[T any](ctx context.Context, s *Store, k entityKind[T], ref saga.Ref) (saga.CommandResult, error) {
	return advanceEntity(ctx, s, k, ref, func(*tx, *T) error { return nil })
}

// advanceEntity applies an action that no request asked for, such as a deadline, and returns the entity's new state. The action must be idempotent.
func advanceEntity[T any](ctx context.Context, s *Store, k entityKind[T], ref saga.Ref, act entityAction[T]) (reply saga.CommandResult, err error) {
	var undelivered []saga.Change
	var locked *lockedEntity[T]
	err = s.runUnitOfWorkWithPrefetch(ctx, ref.TenantID, func(t *tx) (err error) {
		locked, err = k.lockEntity(ctx, t, ref.ID)
		return err
	}, func(t *tx) (err error) {
		if reply = (saga.CommandResult{}); locked.current != nil {
			t.bindOwnWorkflow(ref, &undelivered)
			reply, err = k.applyAction(ctx, t, locked.current, locked.original, act)
		}
		return err
	})
	reply.Changes = undelivered
	return reply, err
}

// applyAction runs an action and writes its effects, including the entity if it changed.
func (k entityKind[T]) applyAction(ctx context.Context, t *tx, record, original *T, act entityAction[T]) (saga.CommandResult, error) {
	t.queueStatement("SAVEPOINT action")
	err := t.RunDecision(func() error {
		if err := act(t, record); err != nil || k.afterAction == nil {
			return err
		}
		return k.afterAction(ctx, t, record, original)
	})
	refusal := problem.FromError(err)
	if err != nil && refusal == nil {
		return saga.CommandResult{}, err
	}
	if books.ShouldRollback(err) {
		t.queueStatement("ROLLBACK TO SAVEPOINT action")
		return saga.CommandResult{Problem: refusal, State: getEntityState(original)}, nil
	}
	if !reflect.DeepEqual(record, original) {
		t.Update(asEntity(record))
	}
	return saga.CommandResult{Problem: refusal, State: getEntityState(record)}, t.writeChanges(ctx)
}
