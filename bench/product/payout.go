package product

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/bench/load"
)

// Payout gives every agent some earnings, and then times one order that pays
// them all, from its draft until the consumers have caught up. Its rate counts earnings.
func Payout(earningsEach int) Workload {
	return func(ctx context.Context, r *Reckon, _ time.Duration) (load.Figures, error) {
		c := r.newClient(0)
		defer c.close()
		total, err := c.earnWithoutDelay(ctx, earningsEach)
		if err = errors.Join(err, r.consumersCaughtUp(ctx)); err != nil {
			return load.Figures{}, err
		}

		began := time.Now()
		if err := c.payOut(ctx, total); err != nil {
			return load.Figures{}, err
		}
		figures := load.Figures{Clients: 1, Count: agents * earningsEach}
		figures.AcknowledgedRate = load.Rate(figures.Count, time.Since(began))
		err = r.consumersCaughtUp(ctx)
		figures.Rate = load.Rate(figures.Count, time.Since(began))
		return figures, err
	}
}

// earnWithoutDelay returns the sum of the new earnings. Those of other loads keep the usual delay, and so stay out of the payout.
func (c *client) earnWithoutDelay(ctx context.Context, earningsEach int) (total int64, err error) {
	usual, err := call[struct {
		PayoutDelay string `json:"payout_delay"`
	}](ctx, c.reckon, http.MethodGet, "/policy", nil)
	if err != nil {
		return 0, err
	}
	setDelay := func(delay string) error {
		_, err := c.send(ctx, http.MethodPatch, "/policy", fmt.Appendf(nil, `{"payout_delay":%q}`, delay))
		return err
	}
	err = setDelay("0s")
	orders := make([]order, agents)
	for round := 0; round < earningsEach && err == nil; round++ {
		for agent := range orders {
			orders[agent] = c.mixedOrder()
			orders[agent].agent = agent
			_, _, net := c.reckon.rates.split(orders[agent].amount)
			total += net
		}
		err = c.settleAll(ctx, orders)
	}
	return total, errors.Join(err, setDelay(usual.PayoutDelay))
}

func (c *client) payOut(ctx context.Context, total int64) error {
	id := uuid.NewString()
	draft := fmt.Appendf(nil, `{"payout_order_id":%q,"kind":"agency_commission","currency":%q,"all_recipients":true}`, id, currency)
	if err := c.create(ctx, "/payout-orders", draft, statusOf("draft")); err != nil {
		return err
	}
	approval := fmt.Appendf(nil, `{"expected_total_minor":%d}`, total)
	if err := c.act(ctx, "/payout-orders/"+id+"/approve", approval, statusOf("pending_payment")); err != nil {
		return err
	}
	if err := c.act(ctx, "/payout-orders/"+id+"/mark-paid", nil, statusOf("paid")); err != nil {
		return err
	}
	c.reckon.books.move(agentPayable, cashBank, total)
	return nil
}
