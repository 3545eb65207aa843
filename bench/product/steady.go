package product

import (
	"context"
	"errors"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	steadyClients = 256
	// Of this many orders, one waits for its gateway result and one is paid in cash.
	steadyRound = 50
	// A run is read each minute, or, if it is short, this many times.
	fewestReadings = 4
)

// pacer hands out orders at an even rate, and keeps how long each took from when it was due.
// So a stall counts against every order that it held up, sent or not.
type pacer struct {
	start, end time.Time
	gap        time.Duration
	taken      atomic.Int64

	mu        sync.Mutex
	latencies []time.Duration
}

// Steady holds a mixed load at a rate, and reads each minute what must stay level. Latencies are those of the orders that don't wait.
func Steady(databaseURL string, rate int, residentMB func() float64) Workload {
	return withConnection(databaseURL, func(ctx context.Context, r *Reckon, conn *pgx.Conn, duration time.Duration) (load.Figures, error) {
		start := time.Now()
		p := &pacer{start: start, end: start.Add(duration), gap: time.Second / time.Duration(rate)}
		clients, running := errgroup.WithContext(ctx)
		for number := range steadyClients {
			c := r.newClient(number)
			clients.Go(func() error { return p.drive(running, c) })
		}
		var readings load.Table
		clients.Go(func() (err error) {
			readings, err = p.watch(running, r, conn, residentMB)
			return err
		})
		err := clients.Wait()
		figures := load.Latencies(p.latencies)
		figures.Clients, figures.Rate, figures.Tables = steadyClients, load.Rate(figures.Count, time.Since(start)), []load.Table{readings}
		return figures, errors.Join(err, r.consumersCaughtUp(ctx))
	})
}

func (p *pacer) drive(ctx context.Context, c *client) (err error) {
	defer c.close()
	for err == nil {
		number := p.taken.Add(1)
		due := p.start.Add(time.Duration(number) * p.gap)
		if due.After(p.end) || time.Now().After(p.end) {
			return nil
		}
		if err := pause(ctx, time.Until(due)); err != nil {
			return err
		}
		switch number % steadyRound {
		case 0:
			err = Cash.live(ctx, c)
		case steadyRound / 2:
			err = GatewayResult.live(ctx, c)
		default:
			if err = c.settle(ctx, c.mixedOrder()); err == nil {
				p.mu.Lock()
				p.latencies = append(p.latencies, time.Since(due))
				p.mu.Unlock()
			}
		}
	}
	return err
}

func (p *pacer) watch(ctx context.Context, r *Reckon, conn *pgx.Conn, residentMB func() float64) (load.Table, error) {
	readings := load.Table{Columns: []string{
		"AFTER", "A SECOND", "P99 MS", "RESIDENT MB", "UNSEALED ENTRIES", "UNNUMBERED SPANS", "CONSUMER BACKLOG", "WAITS", "WAKES",
	}}
	interval, seen, last := min(time.Minute, p.end.Sub(p.start)/fewestReadings), 0, p.start
	for due := p.start.Add(interval); !due.After(p.end); due = due.Add(interval) {
		if err := pause(ctx, time.Until(due)); err != nil {
			return readings, err
		}
		p.mu.Lock()
		latest, now := slices.Clone(p.latencies[seen:]), time.Now()
		p.mu.Unlock()
		left, noTables := readPending(ctx, conn)
		backlog, noBacklog := r.backlog(ctx)
		if err := errors.Join(noTables, noBacklog); err != nil {
			return readings, err
		}
		after, rate, p99 := due.Sub(p.start).String(), load.Rate(len(latest), now.Sub(last)), load.Latencies(latest).P99MS
		readings.Add(after, rate, p99, residentMB(), float64(left.unsealedEntries), float64(left.unnumberedSpans), float64(backlog), float64(left.waits), float64(left.wakes))
		log.Printf("%s: %.0f a second, p99 %.0f ms, %.0f MB; %d unsealed entries, %d unnumbered spans, %d deliveries pending, %d waits, %d wakes",
			after, rate, p99, residentMB(), left.unsealedEntries, left.unnumberedSpans, backlog, left.waits, left.wakes)
		seen, last = seen+len(latest), now
	}
	return readings, nil
}
