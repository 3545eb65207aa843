// Package rig owns the installation under test, all of it on loopback: its processes, the gates
// between them, and the outside parties. It signals only what it started, and leaves nothing running.
package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"go.temporal.io/sdk/client"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
	"github.com/reckon-ledger/reckon/torture/record"
)

const (
	replicas     = 2
	startTimeout = 2 * time.Minute
)

// Rig is a running installation.
type Rig struct {
	Postgres, Redis *Store
	// Temporal is a `reckon up` with no worker and no dispatcher, to which no client is sent.
	Temporal *Process
	Replicas []*Process
	// The replicas reach each server through its gate.
	PostgresGate, RedisGate, TemporalGate *Gate
	CommitReplies                         Trap
	// Ops reaches Temporal directly.
	Ops client.Client
	Outside

	dir, reckon string
	stops       []func()
	crashesMu   sync.Mutex
	crashes     []string
}

// Start runs the reckon binary and all that it needs, with data and logs in dir.
func Start(ctx context.Context, reckon, dir string) (*Rig, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	r := &Rig{dir: dir, reckon: reckon, CommitReplies: make(Trap)}
	for _, step := range []func(context.Context) error{r.startOutside, r.startStores, r.startTemporal, r.startReplicas} {
		if err := step(ctx); err != nil {
			r.Stop()
			return nil, err
		}
	}
	return r, nil
}

func (r *Rig) onStop(stop func()) { r.stops = append(r.stops, stop) }

// Stop ends every process, and waits for it.
func (r *Rig) Stop() {
	for _, stop := range slices.Backward(r.stops) {
		stop()
	}
	r.stops = nil
}

func (r *Rig) startStores(ctx context.Context) error {
	postgres, err := daemon.StartPostgres(ctx, filepath.Join(r.dir, "postgres"), zap.NewNop())
	if err != nil {
		return err
	}
	r.onStop(func() { _ = postgres.Kill() }) // what it has committed is safe in any case
	redis, err := daemon.StartRedis(ctx, filepath.Join(r.dir, "redis"), zap.NewNop())
	if err != nil {
		return err
	}
	r.onStop(func() { _ = redis.Kill() })
	r.Postgres, r.Redis = &Store{server: postgres, halt: haltPostgres}, &Store{server: redis, halt: haltRedis}
	return nil
}

func (r *Rig) startTemporal(ctx context.Context) (err error) {
	dir := filepath.Join(r.dir, "temporal")
	r.Temporal, err = r.launch(ctx, "temporal", "up", "--dir", dir, "--free-ports", "--roles", "api",
		"--database-url", r.Postgres.server.URL(), "--redis-url", r.Redis.server.URL())
	if err != nil {
		return err
	}
	var address string
	for ; address == "" && ctx.Err() == nil; sleep(ctx, glance) {
		env, _ := os.ReadFile(filepath.Join(dir, "env")) // it is written just after the process is ready
		_, rest, _ := strings.Cut(string(env), "RECKON_TEMPORAL_ADDRESS=")
		address, _, _ = strings.Cut(rest, "\n")
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if r.Ops, err = client.NewLazyClient(client.Options{HostPort: address, Logger: slog.New(slog.DiscardHandler)}); err != nil {
		return err
	}
	r.onStop(r.Ops.Close)
	r.TemporalGate, err = r.proxy(ctx, address, nil)
	return err
}

func (r *Rig) startReplicas(ctx context.Context) (err error) {
	var databaseURL, redisURL string
	if r.PostgresGate, databaseURL, err = r.behindGate(ctx, r.Postgres, r.CommitReplies); err != nil {
		return err
	}
	if r.RedisGate, redisURL, err = r.behindGate(ctx, r.Redis, nil); err != nil {
		return err
	}
	for n := range replicas {
		replica, err := r.launch(ctx, fmt.Sprintf("replica-%d", n+1), "serve", "--plain-payloads",
			"--database-url", databaseURL, "--redis-url", redisURL, "--temporal-address", r.TemporalGate.Addr().String(),
			"--kafka-brokers", r.KafkaGate.Addr().String(), "--outbound-allow", daemon.Loopback+"/32", "--retry-schedule", "200ms,500ms,1s,2s,4s")
		if err != nil {
			return err
		}
		r.Replicas = append(r.Replicas, replica)
	}
	return nil
}

// CreateTenant opens a tenant's books, and fills in its id and key.
func (r *Rig) CreateTenant(ctx context.Context, tenant *record.Tenant) error {
	output, err := r.run(ctx, "tenant", "create", tenant.Name, "--json", "--time-zone", tenant.Zone,
		"--vat-bps", strconv.FormatInt(tenant.VATBPS, 10), "--commission-bps", strconv.FormatInt(tenant.CommissionBPS, 10))
	if err != nil {
		return err
	}
	return json.Unmarshal(output, tenant)
}

// Verify runs `reckon verify`.
func (r *Rig) Verify(ctx context.Context) error {
	_, err := r.run(ctx, "verify")
	return err
}

func (r *Rig) run(ctx context.Context, args ...string) ([]byte, error) {
	output, err := r.command(ctx, append(args, "--database-url", r.Postgres.server.URL())...).CombinedOutput()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("reckon %s: %w", args[0], err), errors.New(string(output)))
	}
	return output, nil
}

// Connect reaches the database directly.
func (r *Rig) Connect(ctx context.Context) (*pgx.Conn, error) {
	return pgx.Connect(ctx, r.Postgres.server.URL())
}

func (r *Rig) noteCrash(crash string) {
	r.crashesMu.Lock()
	defer r.crashesMu.Unlock()
	r.crashes = append(r.crashes, crash)
}

// Crashes lists the times that a reckon ended without being killed.
func (r *Rig) Crashes() []string {
	r.crashesMu.Lock()
	defer r.crashesMu.Unlock()
	return r.crashes
}
