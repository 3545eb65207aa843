package db

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/loyalty"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

const rewardsPerPage = 1000

// Rewards use row locks instead of order locks, so that a sweep blocks only wallet payments.
var (
	rewards = newTable[loyalty.Reward]("loyalty_rewards", "order_id")

	selectLoyaltyRates      = mustGetStatement("LoyaltyRates")
	lockRewards             = mustGetStatement("LockRewards")
	lockDueRewards          = mustGetStatement("LockDueRewards")
	confirmRewards          = mustGetStatement("ConfirmRewards")
	selectTenantsWithDue    = mustGetStatement("TenantsWithDueRewards")
	selectLoyaltyOfCustomer = mustGetStatement("LoyaltyOfCustomer")
)

// ApplyLoyaltyEvents grants the rewards of settled orders, and lowers those of refunded ones.
func (s *Store) ApplyLoyaltyEvents(ctx context.Context, d *Delivery) error {
	return s.consumeWithUnitOfWork(ctx, d, func(t *tx) error {
		existing := map[ident.ID]*loyalty.Reward{}
		if refunded := d.listOrderingKeys(events.NameRefundSettled); len(refunded) > 0 {
			err := forEachRow(ctx, t, func(r *loyalty.Reward) error {
				existing[r.OrderID] = new(*r)
				return nil
			}, lockRewards, t.tenantID, toStrings(refunded))
			if err != nil {
				return err
			}
			if err := t.lockBalances(ctx, mapSlice(slices.Collect(maps.Values(existing)), (*loyalty.Reward).LiabilityKey)...); err != nil {
				return err
			}
		}
		rates := map[ident.ID]money.BPS{}
		err := forEachRow(ctx, t, func(r *loyalty.Reward) error {
			rates[r.OrderID] = r.LoyaltyBPS
			return nil
		}, selectLoyaltyRates, t.tenantID, toStrings(d.listOrderingKeys(events.NameSettlementSettled)))
		if err == nil {
			loyalty.ApplyEvents(t.UnitOfWork, rates, existing, d.Events)
		}
		return err
	})
}

// ConfirmLoyalty confirms up to rewardsPerPage rewards per tenant whose refund window has ended, and returns the count.
func (s *Store) ConfirmLoyalty(ctx context.Context, _ struct{}) (confirmedCount int, err error) {
	tenants, err := queryRows[struct{ TenantID uuid.UUID }](ctx, s, selectTenantsWithDue, s.Now())
	for _, tenantRow := range tenants {
		var due []loyalty.Reward
		tenantErr := s.runUnitOfWork(ctx, tenantRow.TenantID, func(t *tx) (err error) {
			if due, err = queryRows[loyalty.Reward](ctx, t, lockDueRewards, t.tenantID, t.Now, rewardsPerPage); err != nil {
				return err
			}
			if err := t.lockBalances(ctx, mapSlice(due, func(r loyalty.Reward) ledger.BalanceKey { return r.LiabilityKey() })...); err != nil {
				return err
			}
			for i := range due {
				due[i].Confirm(t.UnitOfWork)
			}
			t.queueStatement(confirmRewards, t.tenantID, mapSlice(due, func(r loyalty.Reward) string { return string(r.OrderID) }), t.Now)
			return nil
		})
		confirmedCount, err = confirmedCount+len(due), errors.Join(err, tenantErr)
	}
	return confirmedCount, err
}

// ListLoyaltyBalances sums a customer's rewards per currency, or only in currency if it is set.
func (s *Store) ListLoyaltyBalances(ctx context.Context, tenantID uuid.UUID, customer ident.ID, currency money.Currency) ([]loyalty.Balance, error) {
	return queryRows[loyalty.Balance](ctx, s, selectLoyaltyOfCustomer, customPlanMode, tenantID, customer, currency)
}
