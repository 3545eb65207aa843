// Package peers owns what the alternatives to Reckon reach. Each runs in this
// process, with no HTTP in front of it, on the servers that Reckon itself uses
// and in a database of its own.
package peers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	poolSize    = 16
	dropTimeout = 30 * time.Second

	createPostings = `CREATE TABLE postings (id text PRIMARY KEY, posted_at timestamptz NOT NULL DEFAULT now())`
	insertPosting  = `INSERT INTO postings (id) VALUES ($1) ON CONFLICT DO NOTHING`
)

// Servers says where the peers run.
type Servers struct {
	// DatabaseURL names a role that may create databases.
	DatabaseURL       string
	TemporalAddress   string
	TemporalNamespace string
}

// Peer measures one alternative for about the given time.
type Peer func(ctx context.Context, on *Scratch, duration time.Duration) (load.Figures, error)

// Scratch is a peer's own database, whose name also serves as its task queue.
type Scratch struct {
	servers Servers
	name    string
	pool    *pgxpool.Pool
	lastID  atomic.Int64
}

// Measure runs the peer in a new database, and drops that afterwards.
func (s Servers) Measure(ctx context.Context, peer Peer, duration time.Duration) (_ load.Figures, err error) {
	config, err := pgxpool.ParseConfig(s.DatabaseURL)
	if err != nil {
		return load.Figures{}, err
	}
	admin, err := pgxpool.NewWithConfig(ctx, config.Copy())
	if err != nil {
		return load.Figures{}, err
	}
	defer admin.Close()

	name := "bench_" + strings.ToLower(rand.Text()[:10])
	identifier := pgx.Identifier{name}.Sanitize()
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTimeout)
		defer cancel()
		_, dropErr := admin.Exec(ctx, "DROP DATABASE IF EXISTS "+identifier+" WITH (FORCE)")
		err = errors.Join(err, dropErr)
	}()
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+identifier); err != nil {
		return load.Figures{}, fmt.Errorf("create a database: %w", err)
	}

	config.ConnConfig.Database, config.MaxConns = name, poolSize
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return load.Figures{}, err
	}
	defer pool.Close()
	if _, err := pool.Exec(ctx, createPostings); err != nil {
		return load.Figures{}, err
	}
	return peer(ctx, &Scratch{servers: s, name: name, pool: pool}, duration)
}

// Describe names the PostgreSQL release and the settings that make a commit durable.
func (s Servers) Describe(ctx context.Context) (string, error) {
	pool, err := pgxpool.New(ctx, s.DatabaseURL)
	if err != nil {
		return "", err
	}
	defer pool.Close()
	var description string
	err = pool.QueryRow(ctx, `SELECT format('PostgreSQL %s, fsync %s, synchronous_commit %s',
		split_part(current_setting('server_version'), ' ', 1),
		current_setting('fsync'), current_setting('synchronous_commit'))`).Scan(&description)
	return description, err
}

func (s *Scratch) newID() string {
	return s.name + "-" + strconv.FormatInt(s.lastID.Add(1), 10)
}

// insert is all the work that a peer's step does, where Reckon posts a whole settlement.
func (s *Scratch) insert(ctx context.Context, id string) error {
	_, err := s.pool.Exec(ctx, insertPosting, id)
	return err
}
