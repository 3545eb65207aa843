package rig

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

// Store is the rig's PostgreSQL or Redis.
type Store struct {
	server *daemon.Server
	turn   sync.Mutex
	// halt sends SIGSTOP to the main process, and lists the others.
	halt func(context.Context, *daemon.Server) (others []int, err error)
}

func haltRedis(_ context.Context, server *daemon.Server) ([]int, error) {
	return nil, syscall.Kill(server.PID(), syscall.SIGSTOP)
}

// haltPostgres lists the backends once their parent is stopped. It can then reap none of them, so no other process can take their ids.
func haltPostgres(ctx context.Context, server *daemon.Server) ([]int, error) {
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if err := syscall.Kill(server.PID(), syscall.SIGSTOP); err != nil {
		return nil, err
	}
	rows, _ := conn.Query(ctx, "SELECT pid FROM pg_stat_activity") // its error comes with the rows
	return pgx.CollectRows(rows, pgx.RowTo[int])
}

// strike sends a signal to every process of the server, and returns their ids, the main one last.
func (s *Store) strike(ctx context.Context, signal syscall.Signal) ([]int, error) {
	pids, err := s.halt(ctx, s.server)
	pids = append(pids, s.server.PID())
	return pids, errors.Join(err, signalAll(pids, signal))
}

func signalAll(pids []int, signal syscall.Signal) (err error) {
	for _, pid := range pids {
		if failure := syscall.Kill(pid, signal); !errors.Is(failure, syscall.ESRCH) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Kill implements Victim.
func (s *Store) Kill(ctx context.Context) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	_, err := s.strike(ctx, syscall.SIGKILL)
	return errors.Join(err, s.server.Kill(), s.server.Start(ctx))
}

// Pause implements Victim.
func (s *Store) Pause(ctx context.Context, pause time.Duration) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	pids, err := s.strike(ctx, syscall.SIGSTOP)
	sleep(ctx, pause)
	return errors.Join(err, signalAll(pids, syscall.SIGCONT))
}

// EmptyRedis has Redis forget everything.
func (r *Rig) EmptyRedis(ctx context.Context) error {
	r.Redis.turn.Lock()
	defer r.Redis.turn.Unlock()
	options, err := redis.ParseURL(r.Redis.server.URL())
	if err != nil {
		return err
	}
	client := redis.NewClient(options)
	defer client.Close()
	return client.FlushAll(ctx).Err()
}

// behindGate returns a gate to the store, and the store's URL by way of it.
func (r *Rig) behindGate(ctx context.Context, store *Store, commits Trap) (*Gate, string, error) {
	address, err := url.Parse(store.server.URL())
	if err != nil {
		return nil, "", err
	}
	gate, err := r.proxy(ctx, address.Host, commits)
	if err != nil {
		return nil, "", err
	}
	address.Host = gate.Addr().String()
	return gate, address.String(), nil
}
