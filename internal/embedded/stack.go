// Package embedded runs Reckon's dependencies in one directory and on loopback only: PostgreSQL, Redis, a Temporal
// server stored in that PostgreSQL, and the Temporal UI. It defines their start and stop order, and is the only package
// that links the Temporal server.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

// Options configures the stack's directory and any external servers.
type Options struct {
	// Dir holds all data, passwords and logs. It is created if it is missing.
	Dir string
	// FreePorts binds Temporal and its UI to any free ports instead of 7233 and 8233.
	FreePorts bool
	// Each of these that is set is used, without validation, instead of an embedded server.
	DatabaseURL, RedisURL, TemporalAddress string
	// TemporalNamespace is created if the Temporal server is embedded. Empty means "default".
	TemporalNamespace string
	// CodecURL is the UI's codec server. It is empty if payloads are not encrypted.
	CodecURL string
	// Log receives server crashes. The servers' own logs are files in Dir.
	Log *zap.Logger
}

// Stack is a running set of servers.
type Stack struct {
	DatabaseURL, RedisURL, TemporalAddress, TemporalUIURL string

	// cleanups run in reverse order on Stop.
	cleanups []func() error
}

// Start returns once every embedded server is ready and the namespace is usable. ctx applies only to startup: the
// servers run until Stop.
func Start(ctx context.Context, o Options) (*Stack, error) {
	if o.Dir == "" {
		return nil, errors.New("the data directory is not set: Options.Dir is empty")
	}
	o.TemporalNamespace = cmp.Or(o.TemporalNamespace, "default")
	o.Log = cmp.Or(o.Log, zap.NewNop())

	unlock, err := daemon.LockDir(ctx, o.Dir)
	if errors.Is(err, daemon.ErrInUse) {
		return nil, fmt.Errorf("%w: stop that reckon up, or choose another --dir", err)
	}
	if err != nil {
		return nil, err
	}
	s := &Stack{DatabaseURL: o.DatabaseURL, RedisURL: o.RedisURL, TemporalAddress: o.TemporalAddress}
	s.onStop(unlock)
	if err := s.start(ctx, o); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Stack) start(ctx context.Context, o Options) error {
	ports, err := allocatePorts(ctx, o)
	if err != nil {
		return err
	}
	if s.DatabaseURL == "" {
		postgres, err := daemon.StartPostgres(ctx, filepath.Join(o.Dir, "postgres"), o.Log)
		if err != nil {
			return err
		}
		s.onStop(postgres.Stop)
		s.DatabaseURL = postgres.URL()
	}
	if s.RedisURL == "" {
		redis, err := daemon.StartRedis(ctx, filepath.Join(o.Dir, "redis"), o.Log)
		if err != nil {
			return err
		}
		s.onStop(redis.Stop)
		s.RedisURL = redis.URL()
	}
	if s.TemporalAddress == "" {
		if err := s.startTemporal(ctx, o, ports); err != nil {
			return fmt.Errorf("start Temporal: %w", err)
		}
	}
	if err := s.startUI(ctx, o, ports.ui); err != nil {
		return fmt.Errorf("start the Temporal UI: %w", err)
	}
	return nil
}

func (s *Stack) onStop(stop func() error) { s.cleanups = append(s.cleanups, stop) }

// Stop shuts down the embedded servers and unlocks the directory. It is idempotent.
func (s *Stack) Stop() error {
	var err error
	for _, stop := range slices.Backward(s.cleanups) {
		err = errors.Join(err, stop())
	}
	s.cleanups = nil
	return err
}
