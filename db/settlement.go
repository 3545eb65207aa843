package db

import (
	"context"
	"errors"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var settlements = entityKind[settlement.Settlement]{table: newTable[settlement.Settlement]("settlements", "order_id"), lockClass: orderLock, afterAction: syncWarrantyWithOrder}

// Settlements reads settlements by order ID.
func (s *Store) Settlements() Reader[settlement.Settlement] {
	return Reader[settlement.Settlement]{s, settlements.table}
}

// Settle creates the settlements of a batch of orders, and posts the payments that can complete immediately.
func (s *Store) Settle(ctx context.Context, batch saga.Batch[settlement.Request]) (saga.BatchResult, error) {
	return createOrMergeBatch(ctx, s, settlements, batch, func(t *tx, newRequests, duplicates []settlement.Request) (itemHandlers[settlement.Request, settlement.Settlement], error) {
		return t.prepareSettlements(ctx, newRequests, duplicates)
	})
}

// prepareSettlements locks and loads what is needed to open the settlements of
// newRequests and to book the captures of duplicates. The orders must be locked.
func (t *tx) prepareSettlements(ctx context.Context, newRequests, duplicates []settlement.Request) (handlers itemHandlers[settlement.Request, settlement.Settlement], err error) {
	requests := slices.Concat(newRequests, duplicates)
	orders := mapSlice(requests, settlement.Request.Order)
	freeOrders := t.queueLoadFreeOrders(orders)
	works, err := t.loadWorks(ctx, orders...)
	if err != nil {
		return handlers, err
	}
	refs := make([]ident.ID, len(requests))
	wallets := mapSlice(duplicates, settlement.Request.CustomerWalletKey)
	for i, r := range requests {
		refs[i] = r.GatewayRef
		if paying := r.ListWalletKeys(works[r.OrderID]); len(paying) > 0 {
			t.allowBackdating(r.OccurredAt)
			wallets = append(wallets, paying...)
		}
	}
	usedCaptures, err := t.lockPayments(ctx, refs, wallets)
	handlers.create = func(r settlement.Request) (*settlement.Settlement, error) {
		if claim := freeOrders[r.OrderID]; claim != "" {
			return nil, warranty.NewFreeOrderConflict(r.OrderID, claim)
		}
		return settlement.Create(t.UnitOfWork, r, works[r.OrderID], usedCaptures)
	}
	handlers.merge = func(r settlement.Request, order *settlement.Settlement) (bool, error) {
		if err := t.attachUnappliedTopups(ctx, usedCaptures, order); err != nil {
			return false, err
		}
		return order.MergeCapture(t.UnitOfWork, r, works[r.OrderID], usedCaptures)
	}
	return handlers, err
}

// lockCapture locks what a capture for a locked order may change, and returns the existing capture of ref, if any.
func (t *tx) lockCapture(ctx context.Context, order *settlement.Settlement, ref ident.ID, wallets ...ledger.BalanceKey) (funds.Captures, error) {
	usedCaptures, err := t.lockPayments(ctx, []ident.ID{ref}, wallets)
	if err != nil {
		return nil, err
	}
	return usedCaptures, t.attachUnappliedTopups(ctx, usedCaptures, order)
}

// GetSettlementState returns a settlement's state.
func (s *Store) GetSettlementState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return loadState(ctx, s, settlements, ref)
}

// ApplySettlementDeadline times out a gateway payment or marks cash overdue, if its deadline has passed.
func (s *Store) ApplySettlementDeadline(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return advanceEntity(ctx, s, settlements, ref, func(t *tx, order *settlement.Settlement) error { return t.applySettlementDeadlines(ctx, order) })
}

// ApplyGatewayResult applies the gateway's result for a payment.
func (s *Store) ApplyGatewayResult(ctx context.Context, request saga.CommandRequest[settlement.GatewayResult]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, settlements, request, withCrewPayment(ctx, func(t *tx, order *settlement.Settlement) error {
		usedCaptures, err := t.lockCapture(ctx, order, request.Command.GatewayRef, order.CustomerWalletKey())
		if err != nil {
			return err
		}
		return order.ApplyGatewayResult(t.UnitOfWork, request.Command, usedCaptures)
	}))
}

// RetryPayment starts a new payment attempt for an order.
func (s *Store) RetryPayment(ctx context.Context, request saga.CommandRequest[settlement.Attempt]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, settlements, request, withCrewPayment(ctx, func(t *tx, order *settlement.Settlement) error {
		t.allowBackdating(request.Command.OccurredAt)
		usedCaptures, err := t.lockCapture(ctx, order, request.Command.GatewayRef, request.Command.ListWalletKeys(order)...)
		if err != nil {
			return err
		}
		return order.Retry(t.UnitOfWork, request.Command, usedCaptures)
	}))
}

// CollectCash records that the agent has the order's cash.
func (s *Store) CollectCash(ctx context.Context, request saga.CommandRequest[settlement.CODCollection]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, settlements, request, func(t *tx, order *settlement.Settlement) error {
		if err := t.lockBalances(ctx, order.AgentDebtKey(), order.CustomerWalletKey()); err != nil {
			return err
		}
		return order.CollectCash(t.UnitOfWork, request.Command)
	})
}

// RemitCash records the cash that the agent has remitted.
func (s *Store) RemitCash(ctx context.Context, request saga.CommandRequest[settlement.CODRemittance]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, settlements, request, withCrewPayment(ctx, func(t *tx, order *settlement.Settlement) error {
		if err := t.lockBalances(ctx, order.AgentDebtKey()); err != nil {
			return err
		}
		return order.RemitCash(t.UnitOfWork, request.Command)
	}))
}

// VoidOrder voids an unpaid order and its steps.
func (s *Store) VoidOrder(ctx context.Context, request saga.CommandRequest[settlement.Void]) (saga.CommandResult, error) {
	found, err := s.Settlements().Find(ctx, request.TenantID, request.ID)
	if err != nil {
		return saga.CommandResult{}, err
	}
	if len(found) == 0 {
		if result, err := s.voidPlan(ctx, request); !errors.Is(err, errHasSettlement) {
			return result, err
		}
	}
	return executeCommand(ctx, s, settlements, request, func(t *tx, order *settlement.Settlement) error {
		works, err := t.loadWorks(ctx, request.ID)
		if err != nil {
			return err
		}
		return order.Void(t.UnitOfWork, request.Command, works[request.ID])
	})
}
