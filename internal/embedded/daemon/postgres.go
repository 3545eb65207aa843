package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
)

const (
	postgresRole     = "reckon"
	postgresDatabase = "reckon"
)

// postgresSettings are tuned for many small writes on a machine that PostgreSQL shares with its clients.
var postgresSettings = []string{
	"listen_addresses=" + Loopback,
	"unix_socket_directories=",
	"fsync=on",
	"synchronous_commit=on",
	"max_connections=300",
	"shared_buffers=256MB",
	"wal_buffers=16MB",
	// Write a batch's WAL incrementally, instead of all at commit while it holds its locks.
	"wal_writer_delay=10ms",
	"work_mem=8MB",
	// Infrequent checkpoints reduce full-page writes, at the cost of longer crash recovery.
	"max_wal_size=2GB",
	"min_wal_size=256MB",
	"checkpoint_timeout=15min",
	"random_page_cost=1.1",
	// Queue tables and Temporal's task tables have high churn, and new tables need statistics early.
	"autovacuum_naptime=10s",
	// These cost short statements more than they save, and compete with writes for the same cores.
	"jit=off",
	"max_parallel_workers_per_gather=0",
	"update_process_title=off",
	"log_checkpoints=off",
	// A failed statement can be long, and its error already reaches the client.
	"log_min_error_statement=panic",
}

// StartPostgres runs a cluster in dir, creating it if it is missing. The server's URL names the database "reckon" and a
// role that can create databases.
func StartPostgres(ctx context.Context, dir string, log *zap.Logger) (*Server, error) {
	bin, err := findPostgres(ctx, getClusterDir(serverDir(dir)))
	if err != nil {
		return nil, fmt.Errorf("start PostgreSQL: %w", err)
	}
	return startServer(ctx, "PostgreSQL", postgres{bin: bin}, dir, log)
}

// EnsureDatabase creates the named database unless the server at serverURL has it.
func EnsureDatabase(ctx context.Context, serverURL, name string) error {
	cfg, err := pgxpool.ParseConfig(serverURL) // Unlike pgx, it accepts pool_ options in the URL.
	if err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, cfg.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var exists bool
	err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", name).Scan(&exists)
	if err != nil || exists {
		return err
	}
	if _, err := conn.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize()); err != nil {
		return fmt.Errorf("create database %s: %w", name, err)
	}
	return nil
}

type postgres struct{ bin string }

func getClusterDir(dir serverDir) string { return dir.joinPath("data") }

// initDataDir creates the cluster under a temporary name, so that a partial cluster is never used.
func (p postgres) initDataDir(ctx context.Context, dir serverDir) error {
	if _, err := os.Stat(getClusterDir(dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	tempPath := getClusterDir(dir) + ".new"
	if err := os.RemoveAll(tempPath); err != nil {
		return err
	}
	if err := os.Mkdir(tempPath, 0o700); err != nil {
		return err
	}
	initdb := command{path: filepath.Join(p.bin, "initdb"), shared: []string{tempPath, dir.passwordFile()}}
	initdb.args = []string{
		"--pgdata", initdb.sharedPath(0), "--pwfile", initdb.sharedPath(1),
		"--username", postgresRole, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C",
	}
	for _, path := range initdb.shared {
		var err error
		if initdb.user, err = chownToServerUser(path); err != nil {
			return err
		}
	}
	proc, err := spawnProcess(dir, initdb, syscall.SIGKILL)
	if err != nil {
		return err
	}
	select {
	case <-proc.exited:
	case <-ctx.Done():
		proc.terminate(syscall.SIGTERM)
		return ctx.Err()
	}
	if proc.err != nil {
		return proc.getExitError()
	}
	if err := dir.waitForProcessExit(ctx); err != nil {
		return err
	}
	return renameAndSync(tempPath, getClusterDir(dir))
}

func (p postgres) buildCommand(dir serverDir, target endpoint) (command, error) {
	// No server is running, but PostgreSQL would not start if another process had reused the old PID.
	err := os.Remove(filepath.Join(getClusterDir(dir), "postmaster.pid"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return command{}, err
	}
	c := command{path: filepath.Join(p.bin, "postgres"), shared: []string{getClusterDir(dir)}}
	c.args = []string{"-D", c.sharedPath(0), "-p", target.port.String()}
	for _, setting := range postgresSettings {
		c.args = append(c.args, "-c", setting)
	}
	c.user, err = chownToServerUser(getClusterDir(dir))
	return c, err
}

func (postgres) checkReady(ctx context.Context, target endpoint) error {
	return EnsureDatabase(ctx, buildPostgresURL(target, "postgres"), postgresDatabase)
}

func (postgres) buildURL(target endpoint) string { return buildPostgresURL(target, postgresDatabase) }

// getSignals returns the signals for fast and immediate shutdown. After an immediate shutdown, PostgreSQL recovers from the WAL.
func (postgres) getSignals() (stop, kill syscall.Signal) { return syscall.SIGINT, syscall.SIGQUIT }

func buildPostgresURL(target endpoint, database string) string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(postgresRole, target.password),
		Host:     target.port.Address(),
		Path:     database,
		RawQuery: "sslmode=disable",
	}
	return u.String()
}
