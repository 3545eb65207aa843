package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
	schemas "go.temporal.io/server/schema"
	versions "go.temporal.io/server/schema/postgresql/v12"
	"go.temporal.io/server/tools/common/schema"
	sqltool "go.temporal.io/server/tools/sql"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

// historyShards can't change once a directory has data. Every shard polls its own queues, so one shard with concurrent
// writes has the least overhead.
const historyShards = 1

// store is one of Temporal's two databases.
type store struct {
	// name is the suffix appended to the name of Reckon's database.
	name            string
	schema, version string
	// maxConnections limits the connection pool of each Temporal service.
	maxConnections int
}

var (
	mainStore       = store{"temporal", "postgresql/v12/temporal", versions.Version, 16}
	visibilityStore = store{"visibility", "postgresql/v12/visibility", versions.VisibilityVersion, 4}
)

// prepareStores creates or upgrades Temporal's databases, beside the one at databaseURL.
func prepareStores(ctx context.Context, databaseURL string, logger log.Logger) (config.Persistence, error) {
	persistence := config.Persistence{
		NumHistoryShards: historyShards,
		DefaultStore:     mainStore.name,
		VisibilityStore:  visibilityStore.name,
		DataStores:       map[string]config.DataStore{},
	}
	for _, s := range []store{mainStore, visibilityStore} {
		cfg, err := s.buildSQLConfig(databaseURL)
		if err != nil {
			return persistence, err
		}
		if err := s.prepareDatabase(ctx, databaseURL, cfg, logger); err != nil {
			return persistence, fmt.Errorf("prepare database %s: %w", cfg.DatabaseName, err)
		}
		persistence.DataStores[s.name] = config.DataStore{SQL: cfg}
	}
	return persistence, nil
}

func (s store) buildSQLConfig(databaseURL string) (*config.SQL, error) {
	parsed, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	u, err := url.Parse(databaseURL)
	if err != nil || u.Scheme == "" {
		return nil, errors.New("the database URL must start with postgres://")
	}
	// Temporal's default disables TLS, unlike the default of Reckon's connections.
	attributes := map[string]string{"sslmode": "prefer"}
	for name, values := range u.Query() {
		if strings.HasPrefix(name, "ssl") {
			attributes[name] = values[0]
		}
	}
	host := parsed.Host
	if path.IsAbs(host) { // A Unix socket directory.
		attributes["host"], host = host, "localhost"
	}
	return &config.SQL{
		PluginName:        postgresql.PluginNamePGX,
		ConnectProtocol:   "tcp",
		ConnectAddr:       net.JoinHostPort(host, strconv.Itoa(int(parsed.Port))),
		ConnectAttributes: attributes,
		User:              url.User(parsed.User).String(),
		Password:          parsed.Password,
		DatabaseName:      cmp.Or(parsed.Database, parsed.User) + "_" + s.name,
		// Idle connections stay open: a new one costs a process, authentication and a cold statement cache.
		MaxConns:     s.maxConnections,
		MaxIdleConns: s.maxConnections,
	}, nil
}

func (s store) prepareDatabase(ctx context.Context, databaseURL string, cfg *config.SQL, logger log.Logger) error {
	if err := daemon.EnsureDatabase(ctx, databaseURL, cfg.DatabaseName); err != nil {
		return err
	}
	admin, err := sqltool.NewConnection(cfg, logger)
	if err != nil {
		return err
	}
	defer admin.Close()
	if err := admin.CreateSchemaVersionTables(); err != nil {
		return err
	}
	if err := s.installSchema(ctx, databaseURL, cfg.DatabaseName); err != nil {
		return err
	}
	return schema.NewUpdateSchemaTask(admin, &schema.UpdateConfig{SchemaName: s.schema}, logger).Run()
}

// installSchema creates the schema of a new database in one transaction. Temporal's own setup commits each statement
// separately, and can't resume after a crash.
func (s store) installSchema(ctx context.Context, databaseURL, database string) error {
	cfg, err := pgx.ParseConfig(databaseURL)
	if err != nil {
		return err
	}
	cfg.Database = database
	clear(cfg.RuntimeParams) // They apply only to Reckon's own database and pool.
	conn, err := pgx.ConnectConfig(ctx, cfg)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		inserted, err := tx.Exec(ctx, `
			INSERT INTO schema_version (version_partition, db_name, creation_time, curr_version, min_compatible_version)
			VALUES (0, $1, now(), $2, $2) ON CONFLICT DO NOTHING`, database, s.version)
		if err != nil || inserted.RowsAffected() == 0 {
			return err
		}
		statements, err := fs.ReadFile(schemas.Assets(), path.Join(s.schema, "schema.sql"))
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, string(statements))
		return err
	})
}
