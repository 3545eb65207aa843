// Package daemon runs an embedded PostgreSQL or Redis from the installed binaries. It manages the lifecycle of those
// processes: their directory, port and password, restart and shutdown.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.uber.org/zap"
)

const (
	restartDelay = time.Second
	// readyTimeout leaves PostgreSQL time to replay a full write-ahead log on a slow disk.
	readyTimeout = 5 * time.Minute
	pollInterval = 20 * time.Millisecond
)

// program abstracts the differences between PostgreSQL and Redis.
type program interface {
	// initDataDir atomically initializes the data directory on the first start.
	initDataDir(ctx context.Context, dir serverDir) error
	buildCommand(dir serverDir, target endpoint) (command, error)
	// checkReady returns nil once clients can use the server.
	checkReady(ctx context.Context, target endpoint) error
	buildURL(target endpoint) string
	// getSignals returns the signals for a clean shutdown and for a simulated crash.
	getSignals() (stop, kill syscall.Signal)
}

// endpoint holds a server's connection parameters.
type endpoint struct {
	port     Port
	password string
}

// Server is a supervised PostgreSQL or Redis: if it exits, it is restarted on the same port.
type Server struct {
	program  program
	dir      serverDir
	log      *zap.Logger
	endpoint endpoint
	pid      atomic.Int64

	mu sync.Mutex
	// shutdown stops the supervisor and its process. It is nil while the server is stopped.
	shutdown func(syscall.Signal) error
}

func startServer(ctx context.Context, name string, p program, dir string, log *zap.Logger) (*Server, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	s := &Server{program: p, dir: serverDir(dir), log: log.With(zap.String("server", name))}
	if err := s.Start(ctx); err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	return s, nil
}

// URL returns the server's address and password. It is stable across restarts.
func (s *Server) URL() string { return s.program.buildURL(s.endpoint) }

// PID returns the ID of the server's latest main process.
func (s *Server) PID() int { return int(s.pid.Load()) }

// Start restarts the server after Stop or Kill, and returns once it is ready.
func (s *Server) Start(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shutdown != nil {
		return nil
	}
	unlock, err := LockDir(ctx, string(s.dir))
	if err != nil {
		return err
	}
	proc, err := s.launchProcess(ctx)
	if err != nil {
		return errors.Join(err, unlock())
	}

	supervisorCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	lastProcess := make(chan *process)
	go func() { lastProcess <- s.supervise(supervisorCtx, proc) }()
	s.shutdown = func(sig syscall.Signal) error {
		cancel()
		(<-lastProcess).terminate(sig)
		return errors.Join(s.dir.waitForProcessExit(context.WithoutCancel(ctx)), unlock())
	}
	return nil
}

// Stop shuts the server down cleanly and waits for its last process. It stays down until Start.
func (s *Server) Stop() error {
	stop, _ := s.program.getSignals()
	return s.stopWithSignal(stop)
}

// Kill simulates a crash: the server exits without saving anything. It stays down until Start.
func (s *Server) Kill() error {
	_, kill := s.program.getSignals()
	return s.stopWithSignal(kill)
}

func (s *Server) stopWithSignal(sig syscall.Signal) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	shutdown := s.shutdown
	if shutdown == nil {
		return nil
	}
	s.shutdown = nil
	return shutdown(sig)
}

// supervise restarts proc whenever it exits, and returns the latest process when ctx is done.
func (s *Server) supervise(ctx context.Context, proc *process) *process {
	for {
		select {
		case <-ctx.Done():
			return proc
		case <-proc.exited:
		}
		s.log.Error("embedded server exited; restarting", zap.Error(proc.getExitError()))
		select {
		case <-ctx.Done():
			return proc
		case <-time.After(restartDelay):
		}
		if next, err := s.launchProcess(ctx); err == nil {
			proc = next
		} else if ctx.Err() == nil {
			s.log.Error("embedded server failed to start", zap.Error(err))
		}
	}
}

// launchProcess recovers the directory from any previous state, starts the server and waits until it is ready.
func (s *Server) launchProcess(ctx context.Context) (*process, error) {
	stop, kill := s.program.getSignals()
	if err := s.dir.stopOrphans(ctx, stop); err != nil {
		return nil, err
	}
	if s.endpoint == (endpoint{}) {
		target, err := s.dir.loadEndpoint(ctx)
		if err != nil {
			return nil, err
		}
		s.endpoint = target
	}
	if err := s.program.initDataDir(ctx, s.dir); err != nil {
		return nil, err
	}
	cmd, err := s.program.buildCommand(s.dir, s.endpoint)
	if err != nil {
		return nil, err
	}
	proc, err := spawnProcess(s.dir, cmd, stop)
	if err != nil {
		return nil, err
	}
	s.pid.Store(int64(proc.osProcess.Pid))
	if err := s.waitUntilReady(ctx, proc); err != nil {
		proc.terminate(kill)
		return nil, err
	}
	return proc, nil
}

func (s *Server) waitUntilReady(ctx context.Context, proc *process) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		err := s.program.checkReady(ctx, s.endpoint)
		if err == nil {
			return nil
		}
		select {
		case <-proc.exited:
			return proc.getExitError()
		case <-ctx.Done():
			return fmt.Errorf("%w; last probe error: %w", ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
}
