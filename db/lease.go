package db

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/internal/domain/books"
)

const (
	// LeaseTimeout is how long a dispatcher's session may be idle before it loses its tenants.
	LeaseTimeout = 10 * time.Second
	// shardCount is the number of advisory locks that tenants are hashed to.
	shardCount = 64

	// Lease locks are session-level, and are exempt from the transaction lock order.
	dispatcherLock = jobLock - 2
	shardLock      = jobLock - 1
)

var (
	joinDispatchers      = mustGetStatement("JoinDispatchers")
	selectDispatchLocks  = mustGetStatement("DispatchLocks")
	acquireShard         = mustGetStatement("AcquireShard")
	releaseShard         = mustGetStatement("ReleaseShard")
	selectSnapshot       = mustGetStatement("Snapshot")
	selectOutboxStatuses = mustGetStatement("OutboxStatuses")
)

// Lease is one dispatcher's ownership of a subset of the tenants. It has a dedicated session,
// which PostgreSQL ends immediately if the process exits, and after LeaseTimeout if it hangs.
type Lease struct {
	conn   *pgx.Conn
	shards []int32
	// lastSnapshot is the database snapshot at the last PollOutbox.
	lastSnapshot string
}

// AcquireLease registers a dispatcher, initially with no tenants.
func (s *Store) AcquireLease(ctx context.Context) (*Lease, error) {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("reach the database: %w", err)
	}
	lease := &Lease{conn: conn}
	if _, err := conn.Exec(ctx, string(joinDispatchers), dispatcherLock, LeaseTimeout.String()); err != nil {
		lease.Close(ctx)
		return nil, fmt.Errorf("register the dispatcher: %w", err)
	}
	return lease, nil
}

// Close releases every shard.
func (l *Lease) Close(ctx context.Context) { _ = l.conn.Close(ctx) } // the socket closes either way

func (l *Lease) query(ctx context.Context, read func(pgx.Rows) error, sql statement, args ...any) error {
	return executeQuery(ctx, l.conn, read, sql, args...)
}

// OwnsTenant reports whether the tenant's shard belongs to this lease.
func (l *Lease) OwnsTenant(tenantID uuid.UUID) bool {
	return slices.Contains(l.shards, int32(tenantID[15]%shardCount))
}

// Rebalance acquires or releases shards until the lease has an equal share. Before it releases
// any, it calls stopWork, which must stop the work for tenants that the lease no longer owns.
func (l *Lease) Rebalance(ctx context.Context, stopWork func()) error {
	locks, err := queryRows[advisoryLock](ctx, l, selectDispatchLocks, dispatcherLock, shardLock)
	if err != nil {
		return err
	}
	dispatcherCount := 0
	for _, lock := range locks {
		if lock.Class == dispatcherLock {
			dispatcherCount++
		}
	}
	share := (shardCount + dispatcherCount - 1) / dispatcherCount // dispatcherCount includes this lease, so it is at least 1
	if len(l.shards) > share {
		surplus := l.shards[share:]
		l.shards = l.shards[:share:share]
		stopWork()
		for _, shard := range surplus {
			if _, err := l.executeShardLockQuery(ctx, releaseShard, shard); err != nil {
				return err
			}
		}
	}
	for shard := int32(0); shard < shardCount && len(l.shards) < share; shard++ {
		if slices.Contains(locks, advisoryLock{shardLock, shard}) {
			continue
		}
		isAcquired, err := l.executeShardLockQuery(ctx, acquireShard, shard)
		if err != nil {
			return err
		}
		if isAcquired {
			l.shards, l.lastSnapshot = append(l.shards, shard), ""
		}
	}
	return nil
}

type advisoryLock struct {
	Class lockClass
	Key   int32
}

func (l *Lease) executeShardLockQuery(ctx context.Context, sql statement, shard int32) (bool, error) {
	result, err := queryRow[struct{ Done bool }](ctx, l, books.ErrInvariantViolation, sql, shardLock, shard)
	return err == nil && result.Done, err
}

// OutboxStatus is the state of one tenant's outbox.
type OutboxStatus struct {
	TenantID     uuid.UUID
	LastSequence int64
	Unnumbered   bool
	Revision     int64
}

// PollOutbox returns the status of each tenant of the lease, or nil if no transaction has committed since the last call.
func (l *Lease) PollOutbox(ctx context.Context) ([]OutboxStatus, error) {
	current, err := queryRow[struct{ Snapshot string }](ctx, l, books.ErrInvariantViolation, selectSnapshot)
	if err != nil || current.Snapshot == l.lastSnapshot {
		return nil, err
	}
	l.lastSnapshot = current.Snapshot
	return queryRows[OutboxStatus](ctx, l, selectOutboxStatuses, shardCount, l.shards)
}
