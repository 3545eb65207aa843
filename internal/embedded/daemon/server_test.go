package daemon_test

import (
	"context"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

const (
	waitTimeout  = time.Minute
	waitInterval = 10 * time.Millisecond
)

type serverKind struct {
	start func(context.Context, string, *zap.Logger) (*daemon.Server, error)
	ping  func(ctx context.Context, url string) error
}

var serverKinds = map[string]serverKind{
	"postgres": {daemon.StartPostgres, func(ctx context.Context, url string) error {
		_, err := queryValue(ctx, url, "SELECT 'up'")
		return err
	}},
	"redis": {daemon.StartRedis, func(ctx context.Context, url string) error {
		options, err := redis.ParseURL(url)
		if err != nil {
			return err
		}
		options.MaxRetries, options.DialerRetries = -1, 1
		client := redis.NewClient(options)
		defer client.Close()
		return client.Ping(ctx).Err()
	}},
}

func (k serverKind) startServer(t *testing.T, dir string) *daemon.Server {
	t.Helper()
	server, err := k.start(t.Context(), dir, zap.NewNop())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	return server
}

func forEachKind(t *testing.T, test func(t *testing.T, name string, k serverKind)) {
	t.Helper()
	for name, k := range serverKinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name, k)
		})
	}
}

// queryValue runs statements and returns the first value of the last result, if it has one.
func queryValue(ctx context.Context, url, statements string) (string, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, statements).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func mustQuery(t *testing.T, server *daemon.Server, statements string) string {
	t.Helper()
	value, err := queryValue(t.Context(), server.URL(), statements)
	require.NoError(t, err)
	return value
}

func TestServerIsolation(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, _ string, k serverKind) {
		restrictedDir := t.TempDir()
		require.NoError(t, os.Chmod(restrictedDir, 0o700))
		dir := filepath.Join(restrictedDir, `it's "a" $directory`, strings.Repeat("long name ", 20))
		server := k.startServer(t, dir)
		require.NoError(t, k.ping(t.Context(), server.URL()))

		address, err := url.Parse(server.URL())
		require.NoError(t, err)
		assert.Equal(t, daemon.Loopback, address.Hostname())
		for _, user := range []*url.Userinfo{nil, url.UserPassword(address.User.Username(), "wrong")} {
			address.User = user
			assert.Error(t, k.ping(t.Context(), address.String()))
		}

		info, err := os.Stat(restrictedDir)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())

		group, err := syscall.Getpgid(server.PID())
		require.NoError(t, err)
		assert.NotEqual(t, syscall.Getpgrp(), group, "Ctrl-C would reach the server")

		_, err = k.start(t.Context(), dir, zap.NewNop())
		assert.ErrorIs(t, err, daemon.ErrInUse)
		assert.NoError(t, k.ping(t.Context(), server.URL()))
	})
}

func TestServerRestartsAtSameAddress(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, _ string, k serverKind) {
		dir := t.TempDir()
		server := k.startServer(t, dir)
		address := server.URL()

		for _, end := range []func() error{server.Stop, server.Kill} {
			require.NoError(t, end())
			require.ErrorIs(t, syscall.Kill(server.PID(), 0), syscall.ESRCH)
			require.NoError(t, server.Start(t.Context()))
			require.NoError(t, k.ping(t.Context(), address))
		}

		killedPID := server.PID()
		require.NoError(t, syscall.Kill(killedPID, syscall.SIGKILL))
		require.Eventually(t, func() bool {
			return server.PID() != killedPID && k.ping(t.Context(), address) == nil
		}, waitTimeout, waitInterval)

		require.NoError(t, server.Stop())
		assert.Equal(t, address, k.startServer(t, dir).URL())
	})
}

func TestPostgresRecoversFromCrashWithStalePIDFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := serverKinds["postgres"].startServer(t, dir)
	assert.Equal(t, "on on", mustQuery(t, server, "SELECT current_setting('fsync') || ' ' || current_setting('synchronous_commit')"))
	mustQuery(t, server, "CREATE TABLE kept AS SELECT 42 AS n")
	require.NoError(t, server.Kill())

	// Point the PID files at an unrelated live process: this test.
	for _, name := range []string{"pid", "data/postmaster.pid"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strconv.Itoa(os.Getpid())+"\n"), 0o600))
	}
	require.NoError(t, server.Start(t.Context()))
	assert.Equal(t, "42", mustQuery(t, server, "SELECT n FROM kept"))
}

func TestStartErrorIncludesCause(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := serverKinds["postgres"].startServer(t, dir)
	require.NoError(t, server.Stop())

	require.NoError(t, os.WriteFile(filepath.Join(dir, "data", "postgresql.conf"), []byte("no_such_setting = 1\n"), 0o600))
	assert.ErrorContains(t, server.Start(t.Context()), "no_such_setting")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "data", "PG_VERSION"), []byte("7\n"), 0o600))
	_, err := daemon.StartPostgres(t.Context(), dir, zap.NewNop())
	assert.ErrorContains(t, err, "written by PostgreSQL 7, which is not installed")
}

func TestReservePortReusesFreePort(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "port")
	reservePort := func() daemon.Port {
		port, err := daemon.ReservePort(t.Context(), file)
		require.NoError(t, err)
		return port
	}
	first := reservePort()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", first.Address())
	require.NoError(t, err)
	defer listener.Close()

	second := reservePort()
	assert.NotEqual(t, first, second)
	assert.Equal(t, second, reservePort())
}
