package product

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	// Like the peer's handler, this consumer inserts a row for each event that it takes, of which a settlement has one.
	writer      = "notifications"
	writerEvent = "PaymentConfirmed"

	// The backlog grows with the duration, as the peer's does.
	backlogPerSecond    = 5_000
	maxBacklog          = 200_000
	deepLog             = 1_000_000
	eventsPerSettlement = 4
	cursorPoll          = 2 * time.Millisecond

	// An uncommitted receipt has the key that the consumer's next one needs, so the consumer waits for it.
	holdConsumers = `INSERT INTO receipts (tenant_id, consumer, after_sequence, through_sequence, turn)
		SELECT tenant_id, consumer, through_sequence, through_sequence, turn + 1 FROM consumer_cursors
		WHERE tenant_id = $1 AND (consumer = $2) = $3`
	selectCursor = `SELECT through_sequence FROM consumer_cursors WHERE tenant_id = $1 AND consumer = $2`
	// An event's created_at is when its transaction began, so a little before the commit.
	selectWritten = `SELECT s.last_sequence - s.size + 1 + o.id - s.first_id, o.created_at
		FROM outbox_spans s JOIN outbox o ON o.id >= s.first_id AND o.id < s.first_id + s.size
		WHERE s.tenant_id = $1 AND s.last_sequence > $2 AND o.event_name = $3`
)

// feed is how the tenant's events stand.
type feed struct {
	Items []struct {
		TenantID string `json:"tenant_id"`
		Sequence int64  `json:"sequence"`
	} `json:"items"`
	LastSequence int64 `json:"last_sequence"`
}

// mark settles one order, and returns the tenant and the sequence of the order's event for the writer.
func (r *Reckon) mark(ctx context.Context) (tenantID string, sequence int64, err error) {
	c := r.newClient(0)
	defer c.close()
	o := c.mixedOrder()
	if err := c.settle(ctx, o); err != nil {
		return "", 0, err
	}
	found, err := call[feed](ctx, r, http.MethodGet, "/events?event_name="+writerEvent+"&ordering_key="+o.id, nil)
	if err != nil || len(found.Items) != 1 {
		return "", 0, errors.Join(fmt.Errorf("find the %s of %s", writerEvent, o.id), err)
	}
	return found.Items[0].TenantID, found.Items[0].Sequence, nil
}

// transaction opens one on a connection of its own, and runs a statement in it. Closing the connection ends it.
func transaction(ctx context.Context, databaseURL string, level pgx.TxIsoLevel, sql string, args ...any) (*pgx.Conn, error) {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	if _, err = conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: level}); err == nil {
		_, err = conn.Exec(ctx, sql, args...)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// Drain holds every consumer back while a backlog builds up, and then times one that writes, alone as the peer is.
// Its rate counts only the events that this consumer takes, though it has to find them among four times as many.
func Drain(databaseURL string) Workload {
	return func(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
		tenantID, _, err := r.mark(ctx)
		if err = errors.Join(err, r.consumersCaughtUp(ctx)); err != nil {
			return load.Figures{}, err
		}
		others, err := transaction(ctx, databaseURL, pgx.ReadCommitted, holdConsumers, tenantID, writer, false)
		if err != nil {
			return load.Figures{}, err
		}
		defer others.Close(ctx)
		held, err := transaction(ctx, databaseURL, pgx.ReadCommitted, holdConsumers, tenantID, writer, true)
		if err != nil {
			return load.Figures{}, err
		}
		defer held.Close(ctx)

		backlog := min(int(duration.Seconds()*backlogPerSecond), maxBacklog)
		if err := r.fill(ctx, backlog-1); err != nil {
			return load.Figures{}, err
		}
		_, last, err := r.mark(ctx)
		if err != nil {
			return load.Figures{}, err
		}
		start := time.Now()
		if _, err := held.Exec(ctx, "ROLLBACK"); err != nil {
			return load.Figures{}, err
		}
		if err := watchCursor(ctx, held, tenantID, func(through int64) bool { return through < last }); err != nil {
			return load.Figures{}, err
		}
		figures := load.Figures{Count: backlog, Rate: load.Rate(backlog, time.Since(start))}
		return figures, errors.Join(others.Close(ctx), r.consumersCaughtUp(ctx))
	}
}

// DeepDrain is Drain once the log has a million delivered events, behind a transaction that was open while it grew.
func DeepDrain(databaseURL string) Workload {
	return func(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
		long, err := transaction(ctx, databaseURL, pgx.RepeatableRead, "SELECT pg_current_xact_id()")
		if err != nil {
			return load.Figures{}, err
		}
		defer long.Close(ctx)
		now, err := call[feed](ctx, r, http.MethodGet, "/events?limit=1", nil)
		if err == nil {
			err = r.fill(ctx, int(deepLog-now.LastSequence)/eventsPerSettlement+1)
		}
		if err != nil {
			return load.Figures{}, err
		}
		return Drain(databaseURL)(ctx, r, duration)
	}
}

// watchCursor shows the writer's cursor to goOn, again and again, until it says to stop.
func watchCursor(ctx context.Context, conn *pgx.Conn, tenantID string, goOn func(through int64) bool) error {
	ctx, cancel := context.WithTimeout(ctx, consumersTimeout)
	defer cancel()
	for {
		var through int64
		if err := conn.QueryRow(ctx, selectCursor, tenantID, writer).Scan(&through); err != nil || !goOn(through) {
			return err
		}
		if err := pause(ctx, cursorPoll); err != nil {
			return err
		}
	}
}

type sighting struct {
	through int64
	at      time.Time
}

// CommitToConsumer has one client settle orders, and times each from the start
// of its transaction until the writer's commit can be seen from outside.
func CommitToConsumer(databaseURL string) Workload {
	return func(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
		tenantID, _, err := r.mark(ctx)
		if err != nil {
			return load.Figures{}, err
		}
		before, err := call[feed](ctx, r, http.MethodGet, "/events?limit=1", nil)
		if err != nil {
			return load.Figures{}, err
		}
		conn, err := pgx.Connect(ctx, databaseURL)
		if err != nil {
			return load.Figures{}, err
		}
		defer conn.Close(ctx)

		var sent load.Figures
		var seen []sighting
		ended := make(chan error, 1)
		go func() {
			var err error
			sent, err = Settlements(1)(ctx, r, duration)
			ended <- err
		}()
		over := false // one more look follows the end of the load
		err = watchCursor(ctx, conn, tenantID, func(through int64) bool {
			seen = append(seen, sighting{through, time.Now()})
			last := over
			over = len(ended) > 0
			return !last
		})
		if err = errors.Join(err, <-ended); err != nil || sent.Failed > 0 {
			return sent, err
		}
		waits, err := waitsOf(ctx, conn, tenantID, before.LastSequence, seen)
		return load.Latencies(waits), err
	}
}

func waitsOf(ctx context.Context, conn *pgx.Conn, tenantID string, after int64, seen []sighting) (waits []time.Duration, err error) {
	var sequence int64
	var written time.Time
	rows, _ := conn.Query(ctx, selectWritten, tenantID, after, writerEvent) // the rows carry the error
	_, err = pgx.ForEachRow(rows, []any{&sequence, &written}, func() error {
		at := slices.IndexFunc(seen, func(s sighting) bool { return s.through >= sequence })
		if at < 0 {
			return fmt.Errorf("event %d was not seen to reach %s", sequence, writer)
		}
		waits = append(waits, seen[at].at.Sub(written))
		return nil
	})
	return waits, err
}
