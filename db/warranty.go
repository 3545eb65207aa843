package db

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var (
	warrantyPackages = entityKind[warranty.Package]{table: newTable[warranty.Package]("warranty_packages", "package_id"), lockClass: entityLock}
	// An unpaid warranty is guarded by orderLock alone. After payment, every change also needs warrantyLock.
	warranties = entityKind[warranty.Warranty]{
		table:     newTable[warranty.Warranty]("warranties", "customer_warranty_id").withPopulateFunc(populateSchedules),
		lockClass: orderLock, getParentID: (*warranty.Warranty).Order,
	}

	selectLastCompletedClaim = mustGetStatement("LastCompletedClaim")
	selectPostedRecognitions = mustGetStatement("PostedRecognitions")
)

// WarrantyPackages reads warranty packages.
func (s *Store) WarrantyPackages() Reader[warranty.Package] {
	return Reader[warranty.Package]{s, warrantyPackages.table}
}

// CreateWarrantyPackages creates a batch of warranty packages.
func (s *Store) CreateWarrantyPackages(ctx context.Context, batch saga.Batch[warranty.Terms]) (saga.BatchResult, error) {
	return createBatch(ctx, s, warrantyPackages, batch, func(t *tx, _ []warranty.Terms) (createFunc[warranty.Terms, warranty.Package], error) {
		return func(terms warranty.Terms) (*warranty.Package, error) {
			return warranty.CreatePackage(t.UnitOfWork, terms), nil
		}, nil
	})
}

// Warranties reads the warranties that customers have bought.
func (s *Store) Warranties() Reader[warranty.Warranty] {
	return Reader[warranty.Warranty]{s, warranties.table}
}

func populateSchedules(_ context.Context, _ *Store, _ uuid.UUID, rows []*warranty.Warranty) error {
	for _, w := range rows {
		w.Schedule = w.BuildSchedule()
	}
	return nil
}

// SellWarranties creates warranties and their orders' settlements, and posts the payments that can complete immediately.
func (s *Store) SellWarranties(ctx context.Context, batch saga.Batch[warranty.Purchase]) (saga.BatchResult, error) {
	return createOrMergeBatch(ctx, s, warranties, batch, func(t *tx, newRequests, duplicates []warranty.Purchase) (itemHandlers[warranty.Purchase, warranty.Warranty], error) {
		purchaseContext, err := t.loadPurchaseContext(ctx, append(newRequests, duplicates...))
		return itemHandlers[warranty.Purchase, warranty.Warranty]{
			create: func(p warranty.Purchase) (*warranty.Warranty, error) {
				return purchaseContext.CreateWarranty(t.UnitOfWork, p)
			},
			merge: func(p warranty.Purchase, w *warranty.Warranty) (bool, error) {
				return purchaseContext.MergeCapture(t.UnitOfWork, p, w)
			},
		}, err
	})
}

func (t *tx) loadPurchaseContext(ctx context.Context, purchases []warranty.Purchase) (purchaseContext warranty.PurchaseContext, err error) {
	orders := mapSlice(purchases, warranty.Purchase.Order)
	if err := t.lock(orderLock, orders...); err != nil {
		return purchaseContext, err
	}
	if purchaseContext.Orders, purchaseContext.UsedOrderIDs, err = t.findKnownOrders(ctx, orders); err != nil {
		return purchaseContext, err
	}
	purchaseContext.Packages, err = warrantyPackages.load(ctx, t, mapSlice(purchases, func(p warranty.Purchase) ident.ID { return p.PackageID })...)
	if err != nil {
		return purchaseContext, err
	}
	var refs []ident.ID
	var wallets []ledger.BalanceKey
	for _, p := range purchases {
		if warrantyPackage := purchaseContext.Packages[p.PackageID]; warrantyPackage != nil {
			t.allowBackdating(p.Payment.OccurredAt)
			refs, wallets = append(refs, p.Payment.GatewayRef), append(wallets, p.ToSettlementRequest(warrantyPackage).CustomerWalletKey())
		}
	}
	if purchaseContext.Captures, err = t.lockPayments(ctx, refs, wallets); err != nil {
		return purchaseContext, err
	}
	return purchaseContext, t.attachUnappliedTopups(ctx, purchaseContext.Captures, slices.Collect(maps.Values(purchaseContext.Orders))...)
}

// findKnownOrders returns the orders' settlements, and which orders have a settlement or a plan of steps, or are a claim's.
func (t *tx) findKnownOrders(ctx context.Context, orders []ident.ID) (map[ident.ID]*settlement.Settlement, map[ident.ID]bool, error) {
	settled, planned, freeOrders := settlements.queueLoad(t, orders...), plans.queueLoad(t, orders...), t.queueLoadFreeOrders(orders)
	err := t.flush(ctx)
	known := make(map[ident.ID]bool, len(orders))
	for _, id := range orders {
		known[id] = settled[id] != nil || planned[id] != nil || freeOrders[id] != ""
	}
	return settled, known, err
}

// syncWarrantyWithOrder propagates a change of order's status to the warranty that it buys, if any.
func syncWarrantyWithOrder(ctx context.Context, t *tx, order, before *settlement.Settlement) error {
	if !order.IsWarrantyPurchase() || order.Status == before.Status {
		return nil
	}
	purchased, err := t.loadWarranty(ctx, order.CustomerWarrantyID)
	if err != nil {
		return err
	}
	purchased.SyncWithSettlement(t.UnitOfWork, order)
	t.Update(purchased)
	return nil
}

// loadWarranty loads a warranty that another entity references, so a missing row is an invariant violation.
func (t *tx) loadWarranty(ctx context.Context, id ident.ID) (*warranty.Warranty, error) {
	return queryRow[warranty.Warranty](ctx, t, fmt.Errorf("%w: warranty %s does not exist", books.ErrInvariantViolation, id), warranties.selectByKeys, t.tenantID, []ident.ID{id})
}

// CancelWarranty recognises what a warranty has earned, and refunds the rest.
func (s *Store) CancelWarranty(ctx context.Context, request saga.CommandRequest[refund.WarrantyCancellation]) (saga.CommandResult, error) {
	// unlocked was read before warrantyLock was acquired, so only its OrderID is used.
	return executeCommand(ctx, s, warranties, request, func(t *tx, unlocked *warranty.Warranty) error {
		orders, err := t.lockForRefund(ctx, unlocked.OrderID)
		if err != nil {
			return err
		}
		if orders[unlocked.OrderID] == nil {
			return fmt.Errorf("%w: warranty %s has no settlement", books.ErrInvariantViolation, request.ID)
		}
		recorded := t.loadProviderRefundsLater(request.Command.GatewayRefundRef)
		queueQuery(t, func(claim *warranty.Claim) error {
			orders[unlocked.OrderID].LastClaimAt = claim.CompletedAt
			return nil
		}, selectLastCompletedClaim, t.tenantID, request.ID)
		posted, err := queryRows[warranty.Recognition](ctx, t, selectPostedRecognitions, t.tenantID, unlocked.OrderID)
		if err != nil {
			return err
		}
		return orders[unlocked.OrderID].CancelWarranty(t.UnitOfWork, request.Command, posted, recorded)
	})
}

// lockOrderWarranties locks and loads the warranties that orders bought.
func (t *tx) lockOrderWarranties(ctx context.Context, orders map[ident.ID]*refund.Order) error {
	var ids []ident.ID
	for _, order := range orders {
		ids = append(ids, order.CustomerWarrantyID)
	}
	warrantiesByID, err := t.lockWarranties(ctx, ids...)
	for _, order := range orders {
		order.Warranty = warrantiesByID[order.CustomerWarrantyID]
	}
	return err
}

func (t *tx) lockWarranties(ctx context.Context, ids ...ident.ID) (map[ident.ID]*warranty.Warranty, error) {
	if err := t.lock(warrantyLock, ids...); err != nil {
		return nil, err
	}
	return warranties.load(ctx, t, ids...)
}
