package books

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// Rejection codes for an entry that would make a balance negative or too large.
const (
	CodeInsufficientFunds problem.Code = "insufficient_funds"
	CodeBalanceLimit      problem.Code = "balance_limit"
)

const (
	// maxBalance keeps a live balance far below the int64 limit.
	maxBalance = 100_000 * money.MaxAmount
	// MaxTurnover is the limit on a tenant's sealed debits in one currency, above which new entries are rejected. It is
	// under half of 2^63, which leaves headroom for unsealed entries.
	MaxTurnover = 400_000 * money.MaxAmount
)

// DayMovement is the net change of one balance on one day, positive on the account's normal side.
type DayMovement struct {
	Day         calendar.Date
	AmountMinor money.Minor
}

// GetAvailable returns the maximum that an entry at occurredAt can subtract from a live balance: the lowest
// end-of-day balance on or after its booking date.
func (uow *UnitOfWork) GetAvailable(key ledger.BalanceKey, occurredAt time.Time) money.Minor {
	return uow.getLowestBalance(key, uow.GetBookingDate(occurredAt))
}

// FindCoveringCause returns, as a Cause called name, the first day from which a live balance stays at or above
// amount. The current balance must cover amount. OccurredAt is zero if every loaded day qualifies.
func (uow *UnitOfWork) FindCoveringCause(key ledger.BalanceKey, amount money.Minor, name string) Cause {
	for _, movement := range slices.Backward(uow.Movements[key]) {
		if uow.getLowestBalance(key, movement.Day.AddDays(-1)) < amount {
			return Cause{Name: name, OccurredAt: movement.Day.StartTime(uow.Tenant.TimeZone.Location())}
		}
	}
	return Cause{}
}

func (uow *UnitOfWork) getLowestBalance(key ledger.BalanceKey, from calendar.Date) money.Minor {
	balance := uow.Balances[key]
	lowest := balance
	for _, movement := range slices.Backward(uow.Movements[key]) {
		if movement.Day <= from {
			break
		}
		balance -= movement.AmountMinor
		lowest = min(lowest, balance)
	}
	return lowest
}

// AddMovement adds to a balance's change on one day. It keeps the days sorted.
func (uow *UnitOfWork) AddMovement(key ledger.BalanceKey, day calendar.Date, amount money.Minor) {
	if day <= uow.MovementsAfter {
		return
	}
	if uow.Movements == nil {
		uow.Movements = map[ledger.BalanceKey][]DayMovement{}
	}
	movements := uow.Movements[key]
	index, found := slices.BinarySearchFunc(movements, day, func(m DayMovement, day calendar.Date) int { return cmp.Compare(m.Day, day) })
	if !found {
		movements = slices.Insert(movements, index, DayMovement{Day: day})
	}
	movements[index].AmountMinor += amount
	uow.Movements[key] = movements
}

// applyToBalances adds an entry to the live balances if sign is +1, and subtracts it if sign is -1.
func (uow *UnitOfWork) applyToBalances(entry *ledger.Entry, sign money.Minor) {
	for _, line := range entry.Lines {
		if line.Account.IsLive() {
			key, amount := line.Account.BalanceKey(line.OwnerID, entry.Currency), sign*line.GetBalanceChange()
			uow.Balances[key] += amount
			uow.AddMovement(key, entry.EffectiveOn, amount)
		}
	}
}

// checkLimits rejects an applied entry that leaves a live balance negative at the end of a day, or a sum too large.
func (uow *UnitOfWork) checkLimits(entry *ledger.Entry) error {
	if slices.Contains(uow.Tenant.FullCurrencies, entry.Currency) {
		return problem.Conflict(CodeBalanceLimit, "the tenant's debits in %s have passed the limit of %d minor units", entry.Currency, MaxTurnover)
	}
	for _, line := range entry.Lines {
		if !line.Account.IsLive() {
			continue
		}
		key := line.Account.BalanceKey(line.OwnerID, entry.Currency)
		if uow.Balances[key] > maxBalance {
			return problem.Conflict(CodeBalanceLimit, "%s of %s would exceed the maximum balance of %d minor units", key.Account, key.OwnerID, maxBalance)
		}
		if line.GetBalanceChange() > 0 {
			continue
		}
		if entry.EffectiveOn < uow.MovementsAfter {
			return fmt.Errorf("%w: the movements of %s of %s were loaded after %s, but an entry lowers it on %s",
				ErrInvariantViolation, key.Account, key.OwnerID, uow.MovementsAfter, entry.EffectiveOn)
		}
		if lowest := uow.getLowestBalance(key, entry.EffectiveOn); lowest < 0 {
			return problem.Conflict(CodeInsufficientFunds, "%s of %s would go below zero, to %d, on or after %s", key.Account, key.OwnerID, lowest, entry.EffectiveOn)
		}
	}
	return nil
}

// listBalanceChanges returns an applied entry's change to each owner's balance on the given live accounts.
func (uow *UnitOfWork) listBalanceChanges(entry *ledger.Entry, accounts ...ledger.Account) []events.BalanceChange {
	var changes []events.BalanceChange
	for _, line := range entry.Lines {
		if !slices.Contains(accounts, line.Account) {
			continue
		}
		index := slices.IndexFunc(changes, func(change events.BalanceChange) bool {
			return change.OwnerID == string(line.OwnerID) && change.Account == string(line.Account)
		})
		if index < 0 {
			index, changes = len(changes), append(changes, events.BalanceChange{
				Account: string(line.Account), OwnerID: string(line.OwnerID), Currency: string(entry.Currency),
				BalanceMinor: int64(uow.Balances[line.Account.BalanceKey(line.OwnerID, entry.Currency)]),
				EntryKind:    string(entry.Kind), RecordID: string(entry.RecordID), EffectiveAt: entry.EffectiveAt, JournalEntryID: entry.JournalEntryID,
			})
		}
		changes[index].DeltaMinor += int64(line.GetBalanceChange())
	}
	return changes
}
