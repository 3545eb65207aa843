package db

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

var (
	refunds = entityKind[refund.Refund]{table: newTable[refund.Refund]("refunds", "refund_id"), lockClass: orderLock, getParentID: (*refund.Refund).Order}

	selectPendingRefunds  = mustGetStatement("PendingRefunds")
	selectProviderRefunds = mustGetStatement("ProviderRefunds")
)

// Refunds reads refunds.
func (s *Store) Refunds() Reader[refund.Refund] { return Reader[refund.Refund]{s, refunds.table} }

// OpenRefunds posts the refunds that go to wallets, and reserves those that go through the gateway.
func (s *Store) OpenRefunds(ctx context.Context, batch saga.Batch[refund.Request]) (saga.BatchResult, error) {
	return createBatch(ctx, s, refunds, batch, func(t *tx, requests []refund.Request) (createFunc[refund.Request, refund.Refund], error) {
		recorded := t.loadProviderRefundsLater(mapSlice(requests, func(r refund.Request) ident.ID { return r.GatewayRefundRef })...)
		t.allowBackdating(mapSlice(requests, func(r refund.Request) calendar.Timestamp { return r.OccurredAt })...)
		orders, err := t.lockForRefund(ctx, mapSlice(requests, refund.Request.Order)...)
		return func(r refund.Request) (*refund.Refund, error) {
			return refund.Create(t.UnitOfWork, r, orders[r.OrderID], recorded)
		}, err
	})
}

// GetRefundState returns a refund's state.
func (s *Store) GetRefundState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return loadState(ctx, s, refunds, ref)
}

// BeginGatewayRefund records that the gateway is about to be asked for a refund, if it is to be.
func (s *Store) BeginGatewayRefund(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return advanceEntity(ctx, s, refunds, ref, func(t *tx, r *refund.Refund) error {
		r.MarkGatewayRequested(t.UnitOfWork)
		return nil
	})
}

// ApplyRefundResult posts or releases a refund according to the gateway's result.
func (s *Store) ApplyRefundResult(ctx context.Context, request saga.CommandRequest[refund.GatewayResult]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, refunds, request, withLockedOrder(ctx, request.Command.OccurredAt, func(c *books.UnitOfWork, r *refund.Refund, order *refund.Order) error {
		return r.ApplyGatewayResult(c, request.Command, order)
	}))
}

// ReleaseUnsentRefund releases the reservation of a refund that was never sent to the gateway.
func (s *Store) ReleaseUnsentRefund(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return advanceEntity(ctx, s, refunds, ref, withLockedOrder(ctx, calendar.Timestamp{}, func(c *books.UnitOfWork, r *refund.Refund, order *refund.Order) error {
		r.ReleaseIfNotRequested(c, order)
		return nil
	}))
}

func withLockedOrder(ctx context.Context, occurredAt calendar.Timestamp, act func(*books.UnitOfWork, *refund.Refund, *refund.Order) error) entityAction[refund.Refund] {
	return func(t *tx, r *refund.Refund) error {
		t.allowBackdating(occurredAt)
		orders, err := t.lockForRefund(ctx, r.OrderID)
		if err != nil {
			return err
		}
		if orders[r.OrderID] == nil {
			return fmt.Errorf("%w: refund %s has no settlement", books.ErrInvariantViolation, r.RefundID)
		}
		return act(t.UnitOfWork, r, orders[r.OrderID])
	}
}

// lockForRefund locks and loads everything that refunds of these orders may change. It omits orders with no settlement.
func (t *tx) lockForRefund(ctx context.Context, ids ...ident.ID) (map[ident.ID]*refund.Order, error) {
	if err := t.lock(orderLock, ids...); err != nil {
		return nil, err
	}
	found, err := settlements.load(ctx, t, ids...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	ids = slices.Collect(maps.Keys(found))
	works, err := t.loadWorks(ctx, slices.DeleteFunc(slices.Clone(ids), func(id ident.ID) bool { return !found[id].Stepped })...)
	if err != nil {
		return nil, err
	}
	unapplied, err := t.loadUnappliedTopups(ctx, slices.Collect(maps.Values(found))...)
	if err != nil {
		return nil, err
	}
	orders := make(map[ident.ID]*refund.Order, len(found))
	for id, paid := range found {
		orders[id] = &refund.Order{Settlement: paid, PlanState: works[id], Topups: unapplied}
	}
	err = forEachRow(ctx, t, func(pending *refund.Refund) error {
		orders[pending.OrderID].AddReservation(pending.OrderStepID, pending.AmountMinor)
		return nil
	}, selectPendingRefunds, t.tenantID, toStrings(ids))
	if err != nil {
		return nil, err
	}
	if err := t.lockOrderWarranties(ctx, orders); err != nil {
		return nil, err
	}
	earned, err := t.lockOrderEarnings(ctx, ids...)
	if err != nil {
		return nil, err
	}
	for _, e := range earned {
		orders[e.OrderID].Earnings = append(orders[e.OrderID].Earnings, e)
	}
	var balanceKeys []ledger.BalanceKey
	for _, order := range orders {
		balanceKeys = append(balanceKeys, order.ListBalanceKeys()...)
	}
	return orders, t.lockBalances(ctx, balanceKeys...)
}

// loadProviderRefundsLater returns a map that the transaction's next read fills. If two orders race for one reference, its unique index makes one of them retry.
func (t *tx) loadProviderRefundsLater(refs ...ident.ID) refund.ProviderRefunds {
	recorded := refund.ProviderRefunds{}
	queueQuery(t, func(r *refund.Refund) error {
		recorded[r.GatewayRefundRef] = r.RefundID
		return nil
	}, selectProviderRefunds, t.tenantID, toStrings(refs))
	return recorded
}
