package db

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/tern/v2/migrate"
)

// Migrations holds the schema, one file per version.
//
//go:embed migrations/*.sql
var Migrations embed.FS

// Migrate applies the pending migrations. It is safe to call from several processes concurrently.
func (s *Store) Migrate(ctx context.Context) error {
	err := s.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		migrator, err := migrate.NewMigrator(ctx, conn.Conn(), "schema_version")
		if err != nil {
			return err
		}
		if err := migrator.LoadMigrations(getMigrationFiles()); err != nil {
			return err
		}
		return migrator.Migrate(ctx)
	})
	if err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

// CheckSchema returns an error if the database lacks any of this version's migrations.
func (s *Store) CheckSchema(ctx context.Context) error {
	const undefinedTable = "42P01"
	var version int
	if err := s.pool.QueryRow(ctx, "SELECT version FROM schema_version").Scan(&version); err != nil && getSQLState(err) != undefinedTable {
		return fmt.Errorf("reach the database: %w", err)
	}
	names, err := migrate.FindMigrations(getMigrationFiles())
	if err != nil {
		return fmt.Errorf("list the migrations: %w", err)
	}
	if requiredVersion := len(names); version < requiredVersion {
		return fmt.Errorf("the database is at schema version %d and this program needs %d: run `reckon migrate`", version, requiredVersion)
	}
	return nil
}

func getMigrationFiles() fs.FS {
	files, _ := fs.Sub(Migrations, "migrations") // the path is well formed
	return files
}
