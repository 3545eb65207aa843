package db

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/wallet"
)

var (
	updateWalletBalances   = mustGetStatement("UpdateWalletBalances")
	selectOverdrawnWallets = mustGetStatement("OverdrawnWallets")
	insertWalletDebits     = mustGetStatement("InsertWalletDebits")
	upsertPayoutVersion    = mustGetStatement("UpsertPayoutVersion")
	selectWallet           = mustGetStatement("Wallet")
)

// GetWallet returns a recipient's wallet view.
func (s *Store) GetWallet(ctx context.Context, tenantID uuid.UUID, recipient ident.ID, currency money.Currency) (wallet.View, error) {
	balances, err := queryRows[wallet.Balance](ctx, s, selectWallet, tenantID, recipient, currency)
	return wallet.NewView(recipient, currency, balances), err
}

// ApplyWalletEvents applies a batch of earning and payout events, with one write per recipient.
func (s *Store) ApplyWalletEvents(ctx context.Context, d *Delivery) error {
	credits := wallet.Deltas{}
	var payouts []events.PayoutOrderStatusChanged
	for _, event := range d.Events {
		if change, ok := event.Body.(events.PayoutOrderStatusChanged); ok {
			payouts = append(payouts, change)
		}
		credits.Credit(event.Body)
	}
	if len(credits) == 0 && len(payouts) == 0 {
		return nil
	}
	return s.consume(ctx, d, func(t *tx) error {
		moves, debited := maps.Clone(credits), map[wallet.BalanceKey]bool{}
		for _, change := range payouts {
			account, items, err := t.recordNewDebits(ctx, change)
			if err != nil {
				return err
			}
			for _, item := range items {
				debited[moves.Debit(account, item)] = true
			}
		}
		t.updateWalletBalances(moves)
		return t.checkOverdrafts(ctx, debited)
	})
}

// recordNewDebits returns the debits of change that haven't been applied yet, and records them as applied.
func (t *tx) recordNewDebits(ctx context.Context, change events.PayoutOrderStatusChanged) (wallet.Account, []events.PayoutItem, error) {
	if isNewer, err := t.advancePayoutVersion(ctx, wallet.Consumer, change); err != nil || !isNewer {
		return "", nil, err
	}
	account, items, err := wallet.GetDebits(change)
	if err != nil || len(items) == 0 {
		return "", nil, err
	}
	byID := map[uuid.UUID]events.PayoutItem{}
	for _, item := range items {
		byID[item.PayoutOrderItemID] = item
	}
	var newItems []events.PayoutItem
	err = forEachRow(ctx, t, func(inserted *struct{ PayoutOrderItemID uuid.UUID }) error {
		newItems = append(newItems, byID[inserted.PayoutOrderItemID])
		return nil
	}, insertWalletDebits, t.tenantID, toPgUUIDs(slices.Collect(maps.Keys(byID))))
	return account, newItems, err
}

// advancePayoutVersion stores change.Version if it is above the last
// version of the order that consumer has seen, and reports whether it was.
func (t *tx) advancePayoutVersion(ctx context.Context, consumer delivery.Consumer, change events.PayoutOrderStatusChanged) (bool, error) {
	updatedRows, err := queryRows[struct{ Version int64 }](ctx, t, upsertPayoutVersion, t.tenantID, consumer, change.ID, change.Version)
	return len(updatedRows) > 0, err
}

func (t *tx) updateWalletBalances(moves wallet.Deltas) {
	balanceKeys := slices.Collect(maps.Keys(moves))
	t.queueStatement(updateWalletBalances, t.tenantID,
		mapSlice(balanceKeys, func(key wallet.BalanceKey) string { return string(key.RecipientID) }),
		mapSlice(balanceKeys, func(key wallet.BalanceKey) string { return string(key.Currency) }),
		mapSlice(balanceKeys, func(key wallet.BalanceKey) string { return string(key.Account) }),
		mapSlice(balanceKeys, func(key wallet.BalanceKey) int64 { return int64(moves[key]) }))
}

// checkOverdrafts fails if a debited balance is negative. Corrections are not checked: each follows its own earning's credit.
func (t *tx) checkOverdrafts(ctx context.Context, debited map[wallet.BalanceKey]bool) error {
	if len(debited) == 0 {
		return nil
	}
	recipients := mapSlice(slices.Collect(maps.Keys(debited)), func(key wallet.BalanceKey) string { return string(key.RecipientID) })
	overdrawn, err := queryRows[wallet.BalanceKey](ctx, t, selectOverdrawnWallets, t.tenantID, recipients)
	for _, balanceKey := range overdrawn {
		if debited[balanceKey] {
			return balanceKey.NewInsufficientBalanceError()
		}
	}
	return err
}
