package sagaclient

import (
	"context"
	"fmt"
	"sync"
)

// keyedMutex is a cancellable mutex for each key. The zero value is ready to use.
type keyedMutex[K comparable] struct {
	mu    sync.Mutex
	locks map[K]*keyLock
}

type keyLock struct {
	held        chan struct{}
	callerCount int
}

// withLock runs call after the earlier callers for the same key have returned.
func (m *keyedMutex[K]) withLock(ctx context.Context, key K, call func() error) error {
	lock := m.addCallers(key, +1)
	defer m.addCallers(key, -1)
	select {
	case lock.held <- struct{}{}:
		defer func() { <-lock.held }()
		return call()
	case <-ctx.Done():
		return fmt.Errorf("wait for earlier commands: %w", ctx.Err())
	}
}

// addCallers changes a key's reference count, and keeps its lock only while that is above zero.
func (m *keyedMutex[K]) addCallers(key K, delta int) *keyLock {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.locks == nil {
		m.locks = map[K]*keyLock{}
	}
	if m.locks[key] == nil {
		m.locks[key] = &keyLock{held: make(chan struct{}, 1)}
	}
	lock := m.locks[key]
	if lock.callerCount += delta; lock.callerCount == 0 {
		delete(m.locks, key)
	}
	return lock
}
