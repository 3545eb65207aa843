package product

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	overloadFactor = 10
	// maxArrivals bounds an open loop, and with it the connections and the mending afterwards.
	maxArrivals = 5_000
)

// Overload finds the rate of cash orders that Reckon holds, and then has them arrive at a multiple of it,
// whatever the answers. A client that is shed gives up. The rate counts the orders that got to their end.
func Overload(databaseURL string) Workload {
	return withConnection(databaseURL, func(ctx context.Context, r *Reckon, conn *pgx.Conn, duration time.Duration) (load.Figures, error) {
		held, err := loop(load.Plan{Clients: 32}, Cash.live)(ctx, r, duration/2)
		if err != nil || held.Failed > 0 {
			return held, err
		}
		var (
			mu       sync.Mutex
			lives    []time.Duration
			failures []error
			arrived  sync.WaitGroup
		)
		start, gap := time.Now(), time.Duration(float64(time.Second)/(overloadFactor*held.AcknowledgedRate))
		for n := 0; n < maxArrivals && time.Since(start) < duration && pause(ctx, time.Until(start.Add(gap*time.Duration(n)))) == nil; n++ {
			arrived.Go(func() {
				c, began := r.newClient(n), time.Now()
				defer c.close()
				finished, err := c.cashUnlessShed(ctx)
				mu.Lock()
				defer mu.Unlock()
				if err != nil {
					failures = append(failures, err)
				} else if finished {
					lives = append(lives, time.Since(began))
				}
			})
		}
		arrived.Wait()
		figures := load.Latencies(lives)
		figures.Rate, figures.Failed = load.Rate(len(lives), time.Since(start)), len(failures)
		if len(failures) > 0 {
			figures.FirstFailure = failures[0].Error()
		}
		recovered, err := loop(load.Plan{Clients: 1}, Cash.live)(ctx, r, time.Second)
		if err == nil && recovered.Failed > 0 {
			err = fmt.Errorf("after the overload: %s", recovered.FirstFailure)
		}
		return figures, cmp.Or(err, awaitWakes(ctx, conn)) // the orders that were given up get their runs before the next row
	})
}

// cashUnlessShed stops at a 429, after which nothing has been done. A 503 leaves that unknown, so it sends again.
func (c *client) cashUnlessShed(ctx context.Context) (finished bool, err error) {
	o := c.newOrder(byCash)
	for _, step := range []struct {
		path string
		body []byte
		book func()
	}{
		{"/settlements", o.appendJSON(nil), func() {}},
		{"/settlements/" + o.id + "/cod-collection", nil, func() { c.reckon.books.move(agentCashReceivable, cashClearing, o.amount) }},
		{"/settlements/" + o.id + "/cod-remittance", o.appendAmount([]byte("{")), func() {
			c.reckon.books.move(cashBank, agentCashReceivable, o.amount)
			c.reckon.expectSettled(o)
		}},
	} {
		if got, _ := c.roundTrip(ctx, http.MethodPost, step.path, step.body); !successful(got.code) {
			if c.reckon.non2xx.add(got.code); got.code == http.StatusTooManyRequests {
				return false, nil
			}
			if got.code != http.StatusServiceUnavailable {
				return false, fmt.Errorf("POST /v1%s: %s", step.path, got)
			}
			if _, err := c.send(ctx, http.MethodPost, step.path, step.body); err != nil {
				return false, err
			}
		}
		step.book()
	}
	return true, nil
}
