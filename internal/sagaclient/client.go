// Package sagaclient is the only way to create an entity or send it a command. Each call
// returns once its result has committed, or fails with the result unknown.
package sagaclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/health"
	"github.com/reckon-ledger/reckon/internal/limiter"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

const (
	// requestTimeout is how long a caller waits for a result while PostgreSQL and Temporal are both up.
	requestTimeout = 25 * time.Second

	// The limits on requests to entities' own workflows keep their wait well inside requestTimeout.
	maxEntityRequests, maxTenantEntityRequests = 384, 256
	maxConcurrentEntityRequests                = 64
)

// ErrActivityFailed means that an activity failed with a non-retryable error, which is a fault in Reckon. It wrote nothing.
var ErrActivityFailed = errors.New("an activity failed with a non-retryable error")

// Client starts and updates workflows, and gives up as soon as Temporal or the database is down.
type Client struct {
	Temporal       temporalutil.Temporal
	TemporalHealth *health.Monitor
	DatabaseHealth *health.Monitor
	// Notifier is nil unless the process has a worker, in which eager starts then run their first activities.
	Notifier *temporalutil.CommitNotifier

	entityQuota *limiter.TenantQuota
	entitySlots *limiter.Semaphore
	entityLocks keyedMutex[saga.Ref]
}

// NewClient returns a client whose Temporal connection and health monitors the caller must set.
func NewClient(hasWorker bool) *Client {
	c := &Client{entityQuota: limiter.NewTenantQuota(maxEntityRequests, maxTenantEntityRequests), entitySlots: limiter.NewSemaphore(maxConcurrentEntityRequests, requestTimeout)}
	if hasWorker {
		c.Notifier = &temporalutil.CommitNotifier{}
	}
	return c
}

// withTimeout runs a call that waits for a workflow, until requestTimeout or an outage.
func (c *Client) withTimeout(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := c.DatabaseHealth.RunWhileHealthy(ctx, func(ctx context.Context) error { return c.TemporalHealth.RunWhileHealthy(ctx, call) })
	if isNonRetryable(err) {
		return fmt.Errorf("%w: %w", ErrActivityFailed, err)
	}
	return err
}

// withEntityLock runs a call to an entity's workflow, one at a time for each entity. More would
// only wait for the workflow's mutex, and Temporal rejects an execution's eleventh update in flight.
func (c *Client) withEntityLock(ctx context.Context, ref saga.Ref, call func(context.Context) error) error {
	if err := c.entityQuota.TryAcquire(ref.TenantID, 1); err != nil {
		return err
	}
	defer c.entityQuota.Release(ref.TenantID, 1)
	return c.withTimeout(ctx, func(ctx context.Context) error {
		return c.entityLocks.withLock(ctx, ref, func() error {
			return c.entitySlots.RunWithPermit(ctx, func() error { return call(ctx) })
		})
	})
}

// isNonRetryable is false for the failures that Temporal itself gives an update, as when its execution is
// terminated after accepting it. Those are marked non-retryable, but the command can be sent again.
func isNonRetryable(err error) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.NonRetryable() && failure.Type() != "AcceptedUpdateCompletedWorkflow" && failure.Type() != "UnprocessedUpdate"
}
