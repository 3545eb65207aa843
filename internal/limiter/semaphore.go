package limiter

import (
	"context"
	"time"
)

// Semaphore limits concurrency, in FIFO order, where more concurrency would only add latency. A TenantQuota bounds the
// number of waiters.
type Semaphore struct {
	permits        chan struct{}
	acquireTimeout time.Duration
}

// NewSemaphore returns a Semaphore with permitCount permits, which rejects a caller that has waited for acquireTimeout.
func NewSemaphore(permitCount int, acquireTimeout time.Duration) *Semaphore {
	return &Semaphore{permits: make(chan struct{}, permitCount), acquireTimeout: acquireTimeout}
}

// RunWithPermit acquires a permit and calls fn. It returns ErrServerLimit on timeout.
func (s *Semaphore) RunWithPermit(ctx context.Context, fn func() error) error {
	select {
	case s.permits <- struct{}{}:
		defer func() { <-s.permits }()
		return fn()
	case <-time.After(s.acquireTimeout):
		return ErrServerLimit
	case <-ctx.Done():
		return ctx.Err()
	}
}
