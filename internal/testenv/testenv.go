// Package testenv provides tests with real services and an isolated database each.
package testenv

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/db"
)

// GetRedisURL returns the URL of the Redis that all tests share.
func GetRedisURL(t testing.TB) string { return requireEnv(t, "RECKON_REDIS_URL") }

// GetTemporalAddress returns the address of the Temporal that all tests share. Each test uses its own task queue.
func GetTemporalAddress(t testing.TB) string { return requireEnv(t, "RECKON_TEMPORAL_ADDRESS") }

func requireEnv(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	require.NotEmpty(t, value, "%s is not set: run `make test`, or `scripts/with-services.sh go test ./...`", name)
	return value
}

// GenerateName returns a unique random name.
func GenerateName() string { return "test_" + strings.ToLower(rand.Text()[:12]) }

// CreateDatabase returns the URL of a migrated database that is dropped when the test ends.
func CreateDatabase(t testing.TB) string {
	t.Helper()
	return newDatabase(t, ensureTemplateDatabase(t))
}

// CopyDatabase returns the URL of a copy of databaseURL, which must have no open connections.
func CopyDatabase(t testing.TB, databaseURL string) string {
	t.Helper()
	config, err := pgx.ParseConfig(databaseURL)
	require.NoError(t, err)
	return newDatabase(t, config.Database)
}

// Connect opens a connection for a test's own SQL.
func Connect(t testing.TB, databaseURL string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	return conn
}

func newDatabase(t testing.TB, template string) string {
	name, admin := GenerateName(), Connect(t, buildDatabaseURL(t, "postgres"))
	_, err := admin.Exec(t.Context(), fmt.Sprintf("CREATE DATABASE %s TEMPLATE %s", name, template))
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := admin.Exec(context.WithoutCancel(t.Context()), fmt.Sprintf("DROP DATABASE %s WITH (FORCE)", name))
		require.NoError(t, err)
	})
	return buildDatabaseURL(t, name)
}

// ensureTemplateDatabase migrates one template database for each version of the migrations, shared by all test processes.
func ensureTemplateDatabase(t testing.TB) string {
	sum := sha256.New()
	files, err := fs.Glob(db.Migrations, "migrations/*.sql")
	require.NoError(t, err)
	for _, file := range files {
		text, err := db.Migrations.ReadFile(file)
		require.NoError(t, err)
		sum.Write(text)
	}
	name := fmt.Sprintf("template_%x", sum.Sum(nil)[:8])

	admin := Connect(t, buildDatabaseURL(t, "postgres"))
	defer admin.Close(t.Context())
	run := func(sql string, args ...any) int64 {
		done, err := admin.Exec(t.Context(), sql, args...)
		require.NoError(t, err)
		return done.RowsAffected()
	}
	run("SELECT pg_advisory_lock(hashtext($1))", name)
	if run("SELECT FROM pg_database WHERE datname = $1", name) == 0 {
		unfinished := name + "_unfinished"
		run("DROP DATABASE IF EXISTS " + unfinished)
		run("CREATE DATABASE " + unfinished)
		Migrate(t, buildDatabaseURL(t, unfinished))
		run(fmt.Sprintf("ALTER DATABASE %s RENAME TO %s", unfinished, name))
	}
	return name
}

// Migrate applies all pending migrations to databaseURL.
func Migrate(t testing.TB, databaseURL string) {
	t.Helper()
	store, err := db.Open(t.Context(), databaseURL, time.Now)
	require.NoError(t, err)
	defer store.Close()
	require.NoError(t, store.Migrate(t.Context()))
}

func buildDatabaseURL(t testing.TB, database string) string {
	server, err := url.Parse(requireEnv(t, "RECKON_DATABASE_URL"))
	require.NoError(t, err)
	server.Path = database
	return server.String()
}
