package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// lockTimeout allows time for a killed lock holder to exit.
const lockTimeout = time.Second

// ErrInUse means that a running process has locked the directory.
var ErrInUse = errors.New("in use by another process")

// LockDir creates dir if it is missing, and locks it until unlock is called or this process exits.
func LockDir(ctx context.Context, dir string) (unlock func() error, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	unlock, err = lockFile(ctx, filepath.Join(dir, "lock"), lockTimeout)
	if err != nil {
		return nil, fmt.Errorf("directory %s: %w", dir, err)
	}
	return unlock, nil
}

func lockFile(ctx context.Context, path string, timeout time.Duration) (unlock func() error, err error) {
	deadline := time.Now().Add(timeout)
	for {
		file, err := openLocked(path)
		if err == nil {
			// Closing is not enough: a child that is being forked holds a copy of the descriptor.
			return func() error {
				return errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_UN), file.Close())
			}, nil
		}
		if !errors.Is(err, ErrInUse) || time.Now().After(deadline) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func openLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrInUse
		}
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return file, nil
}
