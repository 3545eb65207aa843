package db

import (
	"context"
	"slices"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/order"
)

var orderViews = newTable[order.View]("orders", "order_id")

// ApplyOrderEvents updates the order views and issues the orders' warranties. A view needs
// no lock: this is its only writer, and an order's events are delivered one batch at a time.
func (s *Store) ApplyOrderEvents(ctx context.Context, d *Delivery) error {
	return s.consumeWithUnitOfWork(ctx, d, func(t *tx) error {
		// An order's events must be published under its lock, and a completion may publish one.
		if err := t.lock(orderLock, d.listOrderingKeys(events.NameOrderCompleted)...); err != nil {
			return err
		}
		directory, err := t.loadDirectory(ctx, d)
		if err != nil {
			return err
		}
		views, err := orderViews.load(ctx, t, d.listOrderingKeys(order.Events...)...)
		if err == nil {
			order.ApplyEvents(t.UnitOfWork, views, d.Events, directory)
		}
		return err
	})
}

// RaiseSOS raises an alert for each SosTriggered event.
func (s *Store) RaiseSOS(ctx context.Context, d *Delivery) error {
	return s.consumeWithUnitOfWork(ctx, d, func(t *tx) error {
		for _, event := range d.Events {
			if sos, ok := event.Body.(events.SosTriggered); ok {
				order.RaiseSOS(t.UnitOfWork, sos)
			}
		}
		return nil
	})
}

// AlertSettlementConflict alerts that the settlement in event differs from the order's. Redelivery raises no second alert.
func (s *Store) AlertSettlementConflict(ctx context.Context, event *delivery.Event) error {
	return s.runTransaction(ctx, event.TenantID, func(t *tx) error {
		alert := order.NewSettlementDiffersAlert(event)
		err := t.lock(orderLock, alert.Subject)
		t.alertOnce(alert, s.Now())
		return err
	})
}

// loadDirectory loads the settlements of the orders whose events may omit their parties.
func (t *tx) loadDirectory(ctx context.Context, d *Delivery) (order.SettlementIndex, error) {
	return settlements.load(ctx, t, d.listOrderingKeys(order.EventsWithOptionalParties...)...)
}

// listOrderingKeys returns the distinct ordering keys of the events with these names.
func (d *Delivery) listOrderingKeys(names ...events.Name) (keys []ident.ID) {
	for _, event := range d.Events {
		if slices.Contains(names, event.EventName) {
			keys = append(keys, ident.ID(event.OrderingKey))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
