// Package db contains the PostgreSQL schema, which is the source of truth, and every read and write of it. A
// method that changes the ledger is one transaction: it locks, loads, calls the domain to decide, and writes.
package db

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/reckon-ledger/reckon/internal/domain/books"
)

const defaultMaxConnections = 16

// sessionSettings are the defaults that Reckon's statements need. The database URL overrides them.
var sessionSettings = map[string]string{
	"application_name":   "reckon",
	"synchronous_commit": "on",
	// The lock protocol needs each statement to see what committed before it.
	"default_transaction_isolation": "read committed",
	// A hung process must not hold its locks indefinitely.
	"idle_in_transaction_session_timeout": "60s",
	// A plan may be cached while its tables are small, and must stay efficient as they grow.
	"enable_seqscan": "off",
	"jit":            "off",
	// The journal's trigger rejects format 1 servers, which don't set this.
	"reckon.format": "2",
}

// Store is one PostgreSQL database.
type Store struct {
	pool      *pgxpool.Pool
	clock     func() time.Time
	onEvents  atomic.Pointer[func(tenantID uuid.UUID)]
	onSignals atomic.Pointer[func(workflowID string)]
	// auditSemaphore lets one reconciliation at a time hold a connection, for each holds it long.
	auditSemaphore *semaphore.Weighted
}

// Open connects lazily, so it succeeds while the server is down.
func Open(ctx context.Context, url string, clock func() time.Time) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("parse the database URL: %w", err)
	}
	// pgxpool removes its own settings from the parameters, so only pgconn.ParseConfig shows whether pool_max_conns was set.
	if plain, err := pgconn.ParseConfig(url); err == nil && plain.RuntimeParams["pool_max_conns"] == "" {
		config.MaxConns = defaultMaxConnections
	}
	for name, value := range sessionSettings {
		if _, isSet := config.ConnConfig.RuntimeParams[name]; !isSet {
			config.ConnConfig.RuntimeParams[name] = value
		}
	}
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		registerCodecs(conn.TypeMap())
		return nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return &Store{pool: pool, clock: clock, auditSemaphore: semaphore.NewWeighted(1)}, nil
}

// Close waits for the connections in use, and closes them all.
func (s *Store) Close() { s.pool.Close() }

// Now returns the store's clock, truncated to PostgreSQL's microsecond precision.
func (s *Store) Now() time.Time { return s.clock().UTC().Truncate(time.Microsecond) }

// NewHealthCheck returns a function that pings the server, and a function that closes its
// connection. The connection is dedicated, so that an exhausted pool is not reported as an outage.
func (s *Store) NewHealthCheck() (check func(context.Context) error, stop func(), err error) {
	config := s.pool.Config()
	config.MaxConns, config.MinConns, config.MinIdleConns = 1, 0, 0
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, nil, fmt.Errorf("open the health check's database pool: %w", err)
	}
	return pool.Ping, pool.Close, nil
}

// IsPermanent reports whether err is non-retryable: an invariant violation, or a data or constraint error.
func IsPermanent(err error) bool {
	if errors.Is(err, books.ErrInvariantViolation) {
		return true
	}
	state := getSQLState(err)
	return state != "" && (state[:2] == "22" || state[:2] == "23") && !isRetryableConflict(err)
}

// IsOutage reports whether err is a database or connection failure that is independent of the operation.
func IsOutage(err error) bool {
	if state := getSQLState(err); state != "" {
		// Connection, transaction state, authorisation, missing database, rollback, resources, operator, system.
		return slices.Contains([]string{"08", "25", "28", "3D", "40", "53", "57", "58"}, state[:2])
	}
	_, isConnectError := errors.AsType[*pgconn.ConnectError](err)
	_, isNetworkError := errors.AsType[net.Error](err)
	return isConnectError || isNetworkError || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, context.Canceled)
}

// isRetryableConflict reports whether err is a conflict with a concurrent transaction, whose writes a retry will see.
func isRetryableConflict(err error) bool {
	const uniqueViolation, serializationFailure, deadlock = "23505", "40001", "40P01"
	state := getSQLState(err)
	return state == uniqueViolation || state == serializationFailure || state == deadlock
}

func getSQLState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && len(pgErr.Code) == 5 {
		return pgErr.Code
	}
	return ""
}
