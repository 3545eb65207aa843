package db

import (
	"context"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

var (
	selectLiveBalances = mustGetStatement("LiveBalances")
	selectMovements    = mustGetStatement("Movements")
)

// allowBackdating lets the transaction lower live balances as of these times. Call it before lockBalances.
func (t *tx) allowBackdating(times ...calendar.Timestamp) {
	for _, at := range times {
		if !at.IsZero() {
			t.MovementsAfter = min(t.MovementsAfter, t.GetBookingDate(time.Time(at)))
		}
	}
}

// lockBalances locks debt, wallet and loyalty balances, and loads them for Post to check and update.
func (t *tx) lockBalances(ctx context.Context, balanceKeys ...ledger.BalanceKey) error {
	var debtors, holders []ident.ID
	var unloaded []ledger.BalanceKey
	for _, balanceKey := range balanceKeys {
		if _, loaded := t.Balances[balanceKey]; loaded || balanceKey.OwnerID == "" {
			continue
		}
		if balanceKey.Account == ledger.AgentDebt {
			debtors = append(debtors, balanceKey.OwnerID)
		} else {
			holders = append(holders, balanceKey.OwnerID)
		}
		t.Balances[balanceKey], unloaded = 0, append(unloaded, balanceKey)
	}
	if len(unloaded) == 0 {
		return nil
	}
	if err := t.lock(recipientLock, debtors...); err != nil {
		return err
	}
	if err := t.lock(walletLock, holders...); err != nil {
		return err
	}
	type liveBalance struct {
		ledger.BalanceKey
		BalanceMinor money.Minor
		LastMovedOn  calendar.Date
	}
	var movedLater []ledger.BalanceKey
	err := forEachRow(ctx, t, func(live *liveBalance) error {
		if t.Balances[live.BalanceKey] = live.BalanceMinor; live.LastMovedOn > t.MovementsAfter {
			movedLater = append(movedLater, live.BalanceKey)
		}
		return nil
	}, selectLiveBalances, t.buildBalanceKeyArguments(unloaded)...)
	if err != nil || len(movedLater) == 0 {
		return err
	}
	return t.loadMovements(ctx, movedLater)
}

// loadMovements loads the daily changes of locked balances after
// t.MovementsAfter, the earliest date that the transaction may post on.
func (t *tx) loadMovements(ctx context.Context, balanceKeys []ledger.BalanceKey) error {
	return forEachRow(ctx, t, func(day *ledger.Total) error {
		t.AddMovement(day.BalanceKey, day.EffectiveOn, day.Account.ComputeBalance(day.DebitMinor, day.CreditMinor))
		return nil
	}, selectMovements, append(t.buildBalanceKeyArguments(balanceKeys), string(t.MovementsAfter))...)
}

// buildBalanceKeyArguments returns the tenant ID and the accounts, owners and currencies of balanceKeys as statement arguments.
func (t *tx) buildBalanceKeyArguments(balanceKeys []ledger.BalanceKey) []any {
	return []any{
		t.tenantID,
		mapSlice(balanceKeys, func(key ledger.BalanceKey) string { return string(key.Account) }),
		mapSlice(balanceKeys, func(key ledger.BalanceKey) string { return string(key.OwnerID) }),
		mapSlice(balanceKeys, func(key ledger.BalanceKey) string { return string(key.Currency) }),
	}
}
