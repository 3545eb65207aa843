package db

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

var (
	selectEarningsOfOrders     = mustGetStatement("EarningsOfOrders")
	selectEarningsInPayouts    = mustGetStatement("EarningsInPayouts")
	selectUnpaidEarnings       = mustGetStatement("UnpaidEarnings")
	selectApprovedPayoutOrders = mustGetStatement("ApprovedPayoutOrders")
)

// lockOrderEarnings locks the recipients of the orders' earnings, and returns those earnings.
// The caller should hold the order locks, so that no earning is added concurrently.
func (t *tx) lockOrderEarnings(ctx context.Context, orders ...ident.ID) ([]*earning.Earning, error) {
	orderIDs := toStrings(slices.Compact(slices.Sorted(slices.Values(orders))))
	unlocked, err := queryRows[earning.Earning](ctx, t, selectEarningsOfOrders, t.tenantID, orderIDs)
	if err != nil || len(unlocked) == 0 {
		return nil, err
	}
	if err := t.lock(recipientLock, mapSlice(unlocked, func(e earning.Earning) ident.ID { return e.RecipientID })...); err != nil {
		return nil, err
	}
	return t.loadEarnings(ctx, selectEarningsOfOrders, orderIDs)
}

// holdRecipients locks recipients when a hold on all their earnings starts, and raises an alert if it is too late to stop a payout.
func (t *tx) holdRecipients(ctx context.Context, hold earning.Hold, subject ident.ID, recipients ...ident.ID) error {
	if err := t.lock(recipientLock, recipients...); err != nil {
		return err
	}
	inPayouts, err := t.loadEarnings(ctx, selectEarningsInPayouts, toStrings(recipients))
	earning.AlertHoldAfterApproval(t.UnitOfWork, hold, subject, inPayouts)
	return err
}

// loadUnpaidEarnings returns the recipients' earnings in status money_received, oldest first. The recipients must be locked.
func (t *tx) loadUnpaidEarnings(ctx context.Context, recipients []ident.ID) ([]*earning.Earning, error) {
	if len(recipients) == 0 {
		return nil, nil
	}
	return t.loadEarnings(ctx, selectUnpaidEarnings, toStrings(recipients))
}

func (t *tx) loadEarnings(ctx context.Context, sql statement, ids []string) ([]*earning.Earning, error) {
	rows, err := queryRows[earning.Earning](ctx, t, sql, t.tenantID, ids)
	if err != nil {
		return nil, err
	}
	loaded := mapSlice(rows, func(e earning.Earning) *earning.Earning { return &e })
	return loaded, markFrozen(ctx, t, t.tenantID, loaded...)
}

// markFrozen sets Frozen on the earnings that belong to approved payout orders.
func markFrozen(ctx context.Context, executor queryExecutor, tenantID uuid.UUID, loaded ...*earning.Earning) error {
	byPayoutOrder := map[uuid.UUID][]*earning.Earning{}
	for _, e := range loaded {
		if e.Status == earning.MoneyReceived && e.PayoutOrderID != uuid.Nil {
			byPayoutOrder[e.PayoutOrderID] = append(byPayoutOrder[e.PayoutOrderID], e)
		}
	}
	if len(byPayoutOrder) == 0 {
		return nil
	}
	return forEachRow(ctx, executor, func(approved *struct{ PayoutOrderID uuid.UUID }) error {
		for _, e := range byPayoutOrder[approved.PayoutOrderID] {
			e.Frozen = true
		}
		return nil
	}, selectApprovedPayoutOrders, tenantID, toPgUUIDs(slices.Collect(maps.Keys(byPayoutOrder))))
}
