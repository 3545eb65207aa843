// Package health monitors the availability of Reckon's dependencies, so that a request can have a long timeout and
// still fail fast during an outage.
package health

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

const (
	checkInterval = 250 * time.Millisecond
	checkTimeout  = 3 * time.Second
)

// Monitor tracks the availability of one service. Its initial state is down.
type Monitor struct {
	name  string
	check func(context.Context) error
	log   *zap.Logger

	mu sync.RWMutex
	// upCtx is cancelled when a check fails.
	upCtx    context.Context
	markDown context.CancelCauseFunc
}

// NewMonitor returns a Monitor that runs no check until Watch is called.
func NewMonitor(name string, check func(context.Context) error, log *zap.Logger) *Monitor {
	m := &Monitor{name: name, check: check, log: log.With(zap.String("service", name))}
	m.upCtx, m.markDown = context.WithCancelCause(context.Background())
	m.markDown(m.newOutageError())
	return m
}

// Watch checks the service every checkInterval until ctx is done.
func (m *Monitor) Watch(ctx context.Context) {
	wasFailing := false
	for ctx.Err() == nil {
		err := m.Check(ctx)
		if isFailing := err != nil; isFailing != wasFailing && ctx.Err() == nil {
			wasFailing = isFailing
			m.log.Warn("availability changed", zap.Bool("up", !isFailing), zap.Error(err))
		}
		select {
		case <-ctx.Done():
		case <-time.After(checkInterval):
		}
	}
}

// Check runs one health check and updates the state.
func (m *Monitor) Check(ctx context.Context) error {
	timeoutCtx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	err := m.check(timeoutCtx)

	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		m.markDown(m.newOutageError())
	} else if m.upCtx.Err() != nil {
		m.upCtx, m.markDown = context.WithCancelCause(context.Background())
	}
	return err
}

func (m *Monitor) newOutageError() error { return problem.TryAgain(m.name + " is unavailable") }

func (m *Monitor) getUpContext() context.Context {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.upCtx
}

// Err returns a try_again problem while the service is down, and otherwise nil.
func (m *Monitor) Err() error { return context.Cause(m.getUpContext()) }

// RunWhileHealthy calls fn with a context that is cancelled if the service goes down. If it is already down, fn is not called.
func (m *Monitor) RunWhileHealthy(ctx context.Context, fn func(context.Context) error) error {
	upCtx := m.getUpContext()
	if upCtx.Err() != nil {
		return context.Cause(upCtx)
	}
	fnCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(upCtx, cancel)()
	err := fn(fnCtx)
	if err != nil && problem.FromError(err) == nil && upCtx.Err() != nil {
		return context.Cause(upCtx)
	}
	return err
}
