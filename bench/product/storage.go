package product

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	storedPerSecond = 2_500
	maxStored       = 100_000
	// A table that grows by fewer bytes a settlement is only in the total.
	notableBytes = 20

	selectSizes   = `SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables`
	selectPending = `SELECT (SELECT coalesce(sum(cardinality(entry_ids)), 0) FROM unsealed_entries),
		(SELECT count(*) FROM outbox_spans WHERE last_sequence IS NULL), (SELECT count(*) FROM open_sagas), (SELECT count(*) FROM signal_outbox)`
)

// withConnection is for a workload that also reads Reckon's tables.
func withConnection(databaseURL string, workload func(context.Context, *Reckon, *pgx.Conn, time.Duration) (load.Figures, error)) Workload {
	return func(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
		conn, err := pgx.Connect(ctx, databaseURL)
		if err != nil {
			return load.Figures{}, err
		}
		defer conn.Close(ctx)
		return workload(ctx, r, conn, duration)
	}
}

// pending is the work that waits in the database, for all tenants.
type pending struct{ unsealedEntries, unnumberedSpans, waits, wakes int64 }

func readPending(ctx context.Context, conn *pgx.Conn) (p pending, err error) {
	err = conn.QueryRow(ctx, selectPending).Scan(&p.unsealedEntries, &p.unnumberedSpans, &p.waits, &p.wakes)
	return p, err
}

func awaitPending(ctx context.Context, conn *pgx.Conn, done func(pending) bool) error {
	ctx, cancel := context.WithTimeout(ctx, consumersTimeout)
	defer cancel()
	for {
		if left, err := readPending(ctx, conn); err != nil || done(left) {
			return err
		}
		if err := pause(ctx, consumersPoll); err != nil {
			return err
		}
	}
}

func awaitWakes(ctx context.Context, conn *pgx.Conn) error {
	return awaitPending(ctx, conn, func(left pending) bool { return left.wakes == 0 })
}

// atRest returns once the consumers have caught up and every entry is sealed.
func (r *Reckon) atRest(ctx context.Context, conn *pgx.Conn) error {
	return cmp.Or(r.consumersCaughtUp(ctx), awaitPending(ctx, conn, func(left pending) bool { return left.unsealedEntries == 0 }))
}

// Storage finds by how much each table grows for a settlement in a batch, with its indexes and what consumers make of it.
func Storage(databaseURL string) Workload {
	return withConnection(databaseURL, func(ctx context.Context, r *Reckon, conn *pgx.Conn, duration time.Duration) (load.Figures, error) {
		count := min(int(storedPerSecond*duration.Seconds()), maxStored)
		grown := map[string]float64{}
		addSizes := func(sign float64) error {
			if err := r.atRest(ctx, conn); err != nil {
				return err
			}
			var table string
			var size float64
			rows, _ := conn.Query(ctx, selectSizes) // ForEachRow returns its error
			_, err := pgx.ForEachRow(rows, []any{&table, &size}, func() error {
				grown[table] += sign * size / float64(count)
				return nil
			})
			return err
		}
		if err := errors.Join(addSizes(-1), r.fill(ctx, count), addSizes(1)); err != nil {
			return load.Figures{}, err
		}
		sizes, total := load.Table{Columns: []string{"TABLE", "BYTES A SETTLEMENT"}}, 0.0
		for _, table := range slices.SortedFunc(maps.Keys(grown), func(a, b string) int { return cmp.Compare(grown[b], grown[a]) }) {
			if total += grown[table]; grown[table] >= notableBytes {
				sizes.Add(table, grown[table])
			}
		}
		sizes.Add("all of Reckon's tables", total)
		return load.Figures{Count: count, Tables: []load.Table{sizes}}, nil
	})
}
