package product

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/reckon-ledger/reckon/bench/load"
)

// Life is the requests that take an order from its start to its end, with a wait after each but the last.
type Life struct {
	method method
	stages []stage
}

type stage func(context.Context, *client, order) error

// GatewayResult is a settlement that waits for the gateway's result.
var GatewayResult = Life{byAwaitedGateway, []stage{
	func(ctx context.Context, c *client, o order) error {
		return c.open(ctx, o, statusOf("awaiting_gateway"))
	},
	func(ctx context.Context, c *client, o order) error {
		result := o.appendAmount(o.appendCapture([]byte(`{"outcome":"succeeded",`)))
		if err := c.act(ctx, "/settlements/"+o.id+"/gateway-results", result, settled); err != nil {
			return err
		}
		c.reckon.expectSettled(o)
		return nil
	},
}}

// Cash is a settlement whose cash is collected, then remitted in full.
var Cash = Life{byCash, []stage{
	func(ctx context.Context, c *client, o order) error { return c.open(ctx, o, statusOf("cod_pending")) },
	func(ctx context.Context, c *client, o order) error {
		if err := c.act(ctx, "/settlements/"+o.id+"/cod-collection", nil, statusOf("cod_collected")); err != nil {
			return err
		}
		c.reckon.books.move(agentCashReceivable, cashClearing, o.amount)
		return nil
	},
	func(ctx context.Context, c *client, o order) error {
		if err := c.act(ctx, "/settlements/"+o.id+"/cod-remittance", o.appendAmount([]byte("{")), settled); err != nil {
			return err
		}
		c.reckon.books.move(cashBank, agentCashReceivable, o.amount)
		c.reckon.expectSettled(o)
		return nil
	},
}}

func (l Life) live(ctx context.Context, c *client) error {
	o := c.newOrder(l.method)
	for _, next := range l.stages {
		if err := next(ctx, c, o); err != nil {
			return err
		}
	}
	return nil
}

// Lived has each client send a request as soon as its last is answered. The clock stops when Temporal has been told of every change.
func (l Life) Lived(clients int) func(databaseURL string) Workload {
	return func(databaseURL string) Workload {
		return withConnection(databaseURL, func(ctx context.Context, r *Reckon, conn *pgx.Conn, duration time.Duration) (load.Figures, error) {
			return loop(load.Plan{Clients: clients, CatchUp: func(ctx context.Context) error { return awaitWakes(ctx, conn) }}, l.live)(ctx, r, duration)
		})
	}
}

// ordersPerClient is how many orders each client takes through a stage before the next stage begins.
const ordersPerClient = 10

// RunInRounds takes orders through the stages together, so that each one really waits, in a workflow of its own.
func (l Life) RunInRounds(clients int) func(databaseURL string) Workload {
	return func(databaseURL string) Workload {
		return withConnection(databaseURL, func(ctx context.Context, r *Reckon, conn *pgx.Conn, duration time.Duration) (load.Figures, error) {
			figures, began := load.Figures{Clients: clients}, time.Now()
			for ; time.Since(began) < duration; figures.Count += clients * ordersPerClient {
				if err := l.play(ctx, r, conn, clients); err != nil {
					return figures, err
				}
			}
			err := cmp.Or(awaitWakes(ctx, conn), r.consumersCaughtUp(ctx))
			figures.Rate = load.Rate(figures.Count, time.Since(began))
			return figures, err
		})
	}
}

func (l Life) play(ctx context.Context, r *Reckon, conn *pgx.Conn, clients int) error {
	orders := map[*client][]order{}
	for number := range clients {
		c := r.newClient(number)
		defer c.close()
		for range ordersPerClient {
			orders[c] = append(orders[c], c.newOrder(l.method))
		}
	}
	for _, next := range l.stages {
		var sending errgroup.Group
		for c, own := range orders {
			sending.Go(func() (err error) {
				for i := 0; i < len(own) && err == nil; i++ {
					err = next(ctx, c, own[i])
				}
				return err
			})
		}
		err := sending.Wait()
		if err == nil {
			err = awaitWakes(ctx, conn)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
