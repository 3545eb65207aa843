package db

import (
	"bytes"
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// commandResult is the stored result of one item of a request.
type commandResult struct {
	RequestID uuid.UUID
	Item      int
	KeyID     uuid.UUID
	Saga      saga.Name
	ID        ident.ID
	Command   saga.CommandName
	Problem   *problem.Problem
	// RequestHash distinguishes a retry from a different request with the same Idempotency-Key.
	RequestHash []byte
}

type commandResultKey struct {
	requestID uuid.UUID
	itemIndex int
}

var selectCommandResults = mustGetStatement("Verdicts")

// queueLoadResults returns a map that the transaction's next read fills.
func (t *tx) queueLoadResults(requestIDs ...uuid.UUID) map[commandResultKey]commandResult {
	results := map[commandResultKey]commandResult{}
	queueQuery(t, func(v *commandResult) error {
		results[commandResultKey{v.RequestID, v.Item}] = *v
		return nil
	}, selectCommandResults, t.tenantID, toPgUUIDs(requestIDs))
	return results
}

func (t *tx) saveResults(ctx context.Context, results ...*commandResult) error {
	return insertRows(ctx, t, "verdicts", results)
}

var errKeyReused = problem.Conflict(problem.CodeIDConflict, "the %s was already used for another route or body; send a new key", saga.IdempotencyKeyHeader).WithField(saga.IdempotencyKeyHeader)

// newCommandResult returns the row that will hold the result of the transaction's command.
func (t *tx) newCommandResult(target ident.ID, command saga.Command) *commandResult {
	v := &commandResult{RequestID: t.Origin.GetResultID(), KeyID: t.Origin.KeyID, Saga: command.Saga(), ID: target, Command: command.CommandName()}
	if t.Origin.IdempotencyID != uuid.Nil {
		v.RequestHash = saga.HashCommand(t.Tenant, target, command)
	}
	return v
}

// findReplay returns the stored result of an earlier attempt, or
// errKeyReused if the Idempotency-Key was used for a different request.
func (v *commandResult) findReplay(stored map[commandResultKey]commandResult) (rejection *problem.Problem, found bool) {
	earlier, found := stored[commandResultKey{requestID: v.RequestID}]
	if found && !bytes.Equal(earlier.RequestHash, v.RequestHash) {
		return errKeyReused, true
	}
	return earlier.Problem, found
}

// applyOnce runs a command that has no entity, such as a policy change, and stores its result. A
// retry returns that result without calling apply. apply must reject before it writes anything.
func (s *Store) applyOnce(ctx context.Context, tenantID uuid.UUID, origin books.Origin, target ident.ID, command saga.Command, apply func(*tx) error) error {
	var stored map[commandResultKey]commandResult
	var rejection *problem.Problem
	err := s.runUnitOfWorkWithPrefetch(ctx, tenantID, func(t *tx) error {
		stored = t.queueLoadResults(origin.GetResultID())
		return nil
	}, func(t *tx) (err error) {
		t.Origin = origin
		result := t.newCommandResult(target, command)
		var isReplay bool
		if rejection, isReplay = result.findReplay(stored); isReplay {
			return nil
		}
		if rejection, err = splitRejection(apply(t)); err != nil {
			return err
		}
		result.Problem = rejection
		return t.saveResults(ctx, result)
	})
	if err == nil && rejection != nil {
		return rejection
	}
	return err
}

// tenantCommand is a request body as a command for applyOnce.
type tenantCommand[Body any] struct {
	name saga.CommandName
	Body Body `json:"body"`
}

func (tenantCommand[Body]) Saga() saga.Name                 { return "tenant" }
func (o tenantCommand[Body]) CommandName() saga.CommandName { return o.name }
