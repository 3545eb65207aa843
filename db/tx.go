package db

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

const maxTransactionAttempts = 3

// tx is a transaction for one tenant. To save round trips, statements that
// return no rows, including locks, are queued and sent with the next read.
type tx struct {
	conn         *pgx.Conn
	pendingBatch *pgx.Batch
	tenantID     uuid.UUID
	locks        heldLocks
	// commandName says, in the signals that the transaction queues, what caused its changes.
	commandName      saga.CommandName
	hasQueuedSignals bool
	// ownEntity is the entity in whose workflow the activity runs, which therefore needs no signal.
	ownEntity saga.Ref
	// hasPublishedEvents says that the transaction gives consumers work.
	hasPublishedEvents bool
	// UnitOfWork is nil unless the transaction may change the ledger.
	*books.UnitOfWork
}

// queueStatement queues sql, to be sent with the next read or the commit.
func (t *tx) queueStatement(sql statement, args ...any) { t.pendingBatch.Queue(string(sql), args...) }

func (t *tx) query(ctx context.Context, read func(pgx.Rows) error, sql statement, args ...any) error {
	if len(args) > 0 && args[0] == customPlanMode { // a pgx.Batch has one mode, and runSnapshot already forces custom plans
		args = args[1:]
	}
	t.pendingBatch.Queue(string(sql), args...).Query(read)
	return t.flush(ctx)
}

func (t *tx) flush(ctx context.Context) error {
	if t.pendingBatch.Len() == 0 {
		return nil
	}
	batch := t.pendingBatch
	t.pendingBatch = &pgx.Batch{}
	return t.conn.SendBatch(ctx, batch).Close()
}

// runTransaction calls work in a transaction, up to maxTransactionAttempts times if it fails
// with a retryable conflict. work must therefore keep no state from an earlier attempt.
func (s *Store) runTransaction(ctx context.Context, tenantID uuid.UUID, work func(*tx) error) error {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("reach the database: %w", err)
	}
	defer conn.Release()
	for attempt := 1; ; attempt++ {
		t := &tx{conn: conn.Conn(), pendingBatch: &pgx.Batch{}, tenantID: tenantID}
		t.queueStatement("BEGIN")
		if err = work(t); err == nil {
			t.queueStatement("COMMIT")
			err = t.flush(ctx)
		}
		if err == nil {
			if notify := s.onEvents.Load(); t.hasPublishedEvents && notify != nil {
				(*notify)(tenantID)
			}
			return nil
		}
		// If the rollback fails too, Release closes the connection, which has the same effect.
		if _, rollbackErr := conn.Exec(ctx, "ROLLBACK"); rollbackErr != nil || !isRetryableConflict(err) || attempt == maxTransactionAttempts {
			return err
		}
	}
}

// runSnapshot calls work in a read-only REPEATABLE READ transaction.
func (s *Store) runSnapshot(ctx context.Context, tenantID uuid.UUID, work func(*tx) error) error {
	return s.runTransaction(ctx, tenantID, func(t *tx) error {
		t.queueStatement("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
		t.queueStatement("SET LOCAL plan_cache_mode = force_custom_plan")
		return work(t)
	})
}

// runUnitOfWork calls work in a transaction with a books.UnitOfWork, and commits its changes.
func (s *Store) runUnitOfWork(ctx context.Context, tenantID uuid.UUID, work func(*tx) error) error {
	return s.runUnitOfWorkWithPrefetch(ctx, tenantID, noop, work)
}

func noop(*tx) error { return nil }

// runUnitOfWorkWithPrefetch is runUnitOfWork with prefetch, which queues its statements in the same
// pgx.Batch as BEGIN and the tenant query. prefetch must not use t.UnitOfWork, which is still nil.
func (s *Store) runUnitOfWorkWithPrefetch(ctx context.Context, tenantID uuid.UUID, prefetch, work func(*tx) error) error {
	var lastTx *tx
	err := s.runTransaction(ctx, tenantID, func(t *tx) error {
		lastTx = t
		t.lockPeriodsShared()
		if err := s.beginUnitOfWork(ctx, t, prefetch); err != nil {
			return err
		}
		if err := t.RunDecision(func() error { return work(t) }); err != nil {
			return err
		}
		return t.writeChanges(ctx)
	})
	if notify := s.onSignals.Load(); err == nil && notify != nil && lastTx.hasQueuedSignals {
		(*notify)(lastTx.Run.WorkflowID)
	}
	return err
}

// beginUnitOfWork loads the tenant and initialises t.UnitOfWork. t must hold periodLock.
func (s *Store) beginUnitOfWork(ctx context.Context, t *tx, prefetch func(*tx) error) error {
	var tenantRow *tenant.Tenant
	queueQuery(t, func(found *tenant.Tenant) error {
		tenantRow = new(*found)
		return nil
	}, selectTenant, t.tenantID)
	if err := prefetch(t); err != nil {
		return err
	}
	if err := t.flush(ctx); err != nil {
		return fmt.Errorf("begin the unit of work: %w", err)
	}
	if tenantRow == nil {
		return fmt.Errorf("%w: tenant %s does not exist", books.ErrInvariantViolation, t.tenantID)
	}
	execution, _ := ctx.Value(executionContextKey{}).(books.Run)
	t.UnitOfWork = &books.UnitOfWork{Now: s.Now(), Tenant: tenantRow, Run: execution, NewID: newID, Balances: map[ledger.BalanceKey]money.Minor{}}
	t.MovementsAfter = tenantRow.ToDate(t.Now)
	return nil
}

type executionContextKey struct{}

// WithWorkflowExecution attaches the calling activity's workflow execution to ctx, for the audit fields of the rows it writes.
func WithWorkflowExecution(ctx context.Context, execution books.Run) context.Context {
	return context.WithValue(ctx, executionContextKey{}, execution)
}

// IDs are not secret, so their random bits may be buffered.
func init() { uuid.EnableRandPool() }

// newID returns a time-ordered UUID, so that index inserts are appends.
func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
