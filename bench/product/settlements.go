package product

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/reckon-ledger/reckon/bench/load"
)

const fillClients, fillBatch = 4, 500

// Settlements posts the standard workload, one order a request.
func Settlements(clients int) Workload {
	return loop(load.Plan{Clients: clients}, func(ctx context.Context, c *client) error {
		return c.settle(ctx, c.mixedOrder())
	})
}

// HotSettlements pays every order from one partner's wallet to one agent.
func HotSettlements(clients int) Workload {
	return loop(load.Plan{Clients: clients}, func(ctx context.Context, c *client) error {
		o := c.newOrder(byPartnerWallet)
		o.agent = 0
		return c.settle(ctx, o)
	})
}

func (c *client) settle(ctx context.Context, o order) error {
	if err := c.open(ctx, o, settled); err != nil {
		return err
	}
	c.reckon.expectSettled(o)
	return nil
}

// Batches posts the standard workload in batches. Its rate counts settlements.
func Batches(clients, size int) Workload {
	return loop(load.Plan{Clients: clients, Items: size}, func(ctx context.Context, c *client) error { return c.settleBatch(ctx, size) })
}

// fill settles a number of orders of the standard workload, as fast as they go.
func (r *Reckon) fill(ctx context.Context, settlements int) error {
	fillers, ctx := errgroup.WithContext(ctx)
	for number := range fillClients {
		c := r.newClient(number)
		fillers.Go(func() error {
			defer c.close()
			for done := number * fillBatch; done < settlements; done += fillClients * fillBatch {
				if err := c.settleBatch(ctx, min(settlements-done, fillBatch)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return fillers.Wait()
}

func (c *client) settleBatch(ctx context.Context, size int) error {
	orders := make([]order, size)
	for i := range orders {
		orders[i] = c.mixedOrder()
	}
	return c.settleAll(ctx, orders)
}

func (c *client) settleAll(ctx context.Context, orders []order) error {
	c.body = append(c.body[:0], `{"items":[`...)
	for _, o := range orders {
		c.body = append(o.appendJSON(c.body), ',')
	}
	c.body = append(c.body[:len(c.body)-1], "]}"...)

	got, err := c.send(ctx, http.MethodPost, "/settlement-batches", c.body)
	if err != nil {
		return err
	}
	if bytes.Count(got.body, []byte(`"status_code":201`)) != len(orders) || bytes.Count(got.body, settled) != len(orders) {
		return c.sortOutBatch(orders, got)
	}
	for _, o := range orders {
		c.reckon.expectSettled(o)
	}
	return nil
}

// sortOutBatch goes through a batch in which not every order was newly settled.
func (c *client) sortOutBatch(orders []order, got answer) error {
	var batch struct {
		Results []json.RawMessage `json:"results"`
	}
	if json.Unmarshal(got.body, &batch) != nil || len(batch.Results) != len(orders) {
		return fmt.Errorf("POST /v1/settlement-batches: want %d results, got %s", len(orders), got)
	}
	var fault error
	for i, result := range batch.Results {
		var item struct {
			Code int `json:"status_code"`
		}
		if err := json.Unmarshal(result, &item); err != nil {
			return err
		}
		isSettled := successful(item.Code) && bytes.Contains(result, settled)
		if isSettled {
			c.reckon.expectSettled(orders[i])
		}
		if !successful(item.Code) {
			c.reckon.non2xx.add(item.Code)
		}
		if !isSettled || (item.Code != http.StatusCreated && !got.repeated) {
			fault = fmt.Errorf("POST /v1/settlement-batches: want 201 with %s, got %.300s", settled, result)
		}
	}
	return fault
}
