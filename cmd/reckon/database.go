package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/reckon-ledger/reckon/db"
)

// databaseFlags is embedded by each command that connects to PostgreSQL directly.
type databaseFlags struct {
	DatabaseURL string `help:"PostgreSQL connection URL." required:"" placeholder:"URL"`
}

// withMigratedStore calls fn after checking that the schema is up to date.
func (d databaseFlags) withMigratedStore(ctx context.Context, fn func(*db.Store) error) error {
	return d.withStore(ctx, func(store *db.Store) error {
		if err := store.CheckSchema(ctx); err != nil {
			return err
		}
		return fn(store)
	})
}

func (d databaseFlags) withStore(ctx context.Context, fn func(*db.Store) error) error {
	store, err := db.Open(ctx, d.DatabaseURL, time.Now)
	if err != nil {
		return err
	}
	defer store.Close()
	return fn(store)
}

func (d databaseFlags) migrateSchema(ctx context.Context) error {
	return d.withStore(ctx, func(store *db.Store) error { return store.Migrate(ctx) })
}

type migrateCommand struct {
	databaseFlags
	outputFlags
}

func (c *migrateCommand) Run(ctx context.Context) error {
	if err := c.migrateSchema(ctx); err != nil {
		return err
	}
	return c.printResult(map[string]string{"schema": "current"}, func(w io.Writer) { fmt.Fprintln(w, "The schema is up to date.") })
}
