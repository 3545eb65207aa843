package product

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	// ordersPerSecond of the row's duration are settled, up to maxOrders, so that a short run is a small one.
	ordersPerSecond = 125_000
	maxOrders       = 1_000_000
	scaleFactor     = 10

	// A route is called this often, or a read until it has used its time.
	probeCalls  = 25
	probeBudget = 2 * time.Second

	// No reward falls due, so that none is being confirmed while the probes run.
	scalePolicy = `{"refund_window":"10000h"}`
)

// Scale times each probe at a tenth of the orders and at all of them, which are dated evenly over the span before now.
// It needs a tenant of its own, since what the probes write is not in the books that VerifyBooks checks.
func Scale(databaseURL string, span time.Duration) Workload {
	return withConnection(databaseURL, func(ctx context.Context, r *Reckon, conn *pgx.Conn, duration time.Duration) (load.Figures, error) {
		large := min(int(ordersPerSecond*duration.Seconds()), maxOrders)
		small := large / scaleFactor
		r.past.start, r.past.gap = time.Now().Add(-span).UTC(), span/time.Duration(large+scaleFactor)
		if _, err := call[policy](ctx, r, http.MethodPatch, "/policy", []byte(scalePolicy)); err != nil {
			return load.Figures{}, err
		}
		before, err := r.growAndProbe(ctx, conn, 0, small)
		if err != nil {
			return load.Figures{}, err
		}
		after, err := r.growAndProbe(ctx, conn, small, large)
		if err != nil {
			return load.Figures{}, err
		}
		figures := load.Figures{Clients: 1, Count: large}
		times := load.Table{Columns: []string{"ROUTE", fmt.Sprintf("MS AT %d", small), fmt.Sprintf("MS AT %d", large), "RATIO", "RATIO WHEN ASKED AGAIN"}}
		for i, p := range probes {
			ratio := after[i].first / before[i].first
			times.Add(p.method+" "+p.path, before[i].first, after[i].first, ratio, after[i].again/before[i].again)
			figures.Growth = max(figures.Growth, ratio)
		}
		figures.Tables = []load.Table{times}
		return figures, nil
	})
}

// timing is a probe's median in milliseconds. A request that is made again finds its pages in PostgreSQL's cache, as all are at the smaller size.
type timing struct{ first, again float64 }

// growAndProbe takes the tenant from one number of orders to another, and times each probe.
func (r *Reckon) growAndProbe(ctx context.Context, conn *pgx.Conn, from, to int) ([]timing, error) {
	c := r.newClient(0)
	defer c.close()
	if err := r.fill(ctx, to/2-from); err != nil {
		return nil, err
	}
	midway, lastEarlyID := cmp.Or(r.past.next(), time.Now().UTC()).Format(time.RFC3339Nano), int(r.lastID.Load())
	if err := r.fill(ctx, to-to/2-agents); err != nil {
		return nil, err
	}
	_, err := c.earnWithoutDelay(ctx, 1) // so that a draft has as much to pay at either size
	if err = errors.Join(err, r.atRest(ctx, conn), c.signIn(ctx)); err != nil {
		return nil, err
	}
	// Autovacuum would do this within seconds, and in the middle of the probes.
	if _, err := conn.Exec(ctx, "VACUUM (ANALYZE)"); err != nil {
		return nil, err
	}

	medians := make([]timing, len(probes))
	for i, p := range probes {
		var waits, repeats []time.Duration
		for start := time.Now(); len(waits) < probeCalls && (p.method != http.MethodGet || time.Since(start) < probeBudget); {
			n := min(from, 1)*probeCalls + len(waits)
			blanks := strings.NewReplacer("{agent}", "bench-agent-"+strconv.Itoa(n), "{customer}", customerID(n),
				"{order}", r.idPrefix+strconv.Itoa(lastEarlyID-n), "{id}", uuid.NewSHA1(uuid.Nil, []byte(r.idPrefix+strconv.Itoa(n))).String(), "{midway}", midway)
			path, body := blanks.Replace(p.path), []byte(blanks.Replace(p.body))
			took, err := c.timed(ctx, p.method, path, body)
			again := took
			if err == nil && p.method == http.MethodGet {
				again, err = c.timed(ctx, p.method, path, body)
			}
			if err != nil {
				return nil, err
			}
			waits, repeats = append(waits, took), append(repeats, again)
		}
		medians[i] = timing{load.Latencies(waits).MedianMS, load.Latencies(repeats).MedianMS}
	}
	return medians, nil
}

func (c *client) timed(ctx context.Context, method, path string, body []byte) (time.Duration, error) {
	began := time.Now()
	_, err := c.send(ctx, method, path, body)
	return time.Since(began), err
}
