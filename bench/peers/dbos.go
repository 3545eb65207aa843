package peers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	dbosPoolSize = 20 // what DBOS gives a pool that it opens itself
	dbosTimeout  = 30 * time.Second
)

// DBOS measures a DBOS workflow of one step, at the better of 32 and 256 clients.
func DBOS(ctx context.Context, on *Scratch, duration time.Duration) (_ load.Figures, err error) {
	config := on.pool.Config()
	config.MaxConns = dbosPoolSize
	system, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return load.Figures{}, err
	}
	defer system.Close()

	app, err := dbos.NewContext(ctx, dbos.Config{AppName: "bench", SystemDBPool: system, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return load.Figures{}, fmt.Errorf("set up DBOS: %w", err)
	}
	defer func() { err = errors.Join(err, dbos.Shutdown(app, dbosTimeout)) }()

	// With the rows in its own database, DBOS commits a step's write and its checkpoint together.
	postings, err := dbos.NewDataSource(app, system)
	if err != nil {
		return load.Figures{}, fmt.Errorf("set up DBOS: %w", err)
	}
	oneStep := func(ctx dbos.Context, id string) (string, error) {
		return dbos.RunAsTransaction(ctx, postings, func(ctx context.Context, tx dbos.Tx) (string, error) {
			_, err := tx.Exec(ctx, insertPosting, id)
			return id, err
		})
	}
	dbos.RegisterWorkflow(app, oneStep)
	if err := dbos.Launch(app); err != nil {
		return load.Figures{}, fmt.Errorf("launch DBOS: %w", err)
	}

	return load.Fastest([]int{32, 256}, func(clients int) (load.Figures, error) {
		return load.Plan{Clients: clients, Duration: duration}.Run(ctx, func(context.Context, int) error {
			id := on.newID()
			handle, err := dbos.RunWorkflow(app, oneStep, id, dbos.WithWorkflowID(id))
			if err != nil {
				return err
			}
			_, err = handle.GetResult(dbos.WithHandleTimeout(dbosTimeout))
			return err
		})
	})
}
