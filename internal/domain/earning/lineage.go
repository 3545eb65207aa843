package earning

import (
	"cmp"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// Lineage is an original earning, followed by its reissues after returned transfers.
type Lineage []*Earning

// GetLineage returns original and its reissues among orderEarnings.
func GetLineage(original *Earning, orderEarnings []*Earning) Lineage {
	lineage := Lineage{original}
	for _, e := range orderEarnings {
		if e.OriginalEarningID == original.EarningID {
			lineage = append(lineage, e)
		}
	}
	return lineage
}

// Reissue returns a new earning for e.PaidMinor, after e's transfer was returned.
func (e *Earning) Reissue(id ident.ID, returnedAt time.Time) *Earning {
	return &Earning{
		EarningID: id, Kind: e.Kind, Source: FromReturnedPayout, OriginalEarningID: cmp.Or(e.OriginalEarningID, e.EarningID),
		RecipientID: e.RecipientID, OrderID: e.OrderID, OrderStepID: e.OrderStepID, Role: e.Role,
		AmountMinor: e.PaidMinor, Currency: e.Currency, OccurredAt: returnedAt,
	}
}

// SumRefunded returns how much of the original amount refunds have covered, whoever bore them.
func (l Lineage) SumRefunded() (refunded money.Minor) {
	for _, e := range l {
		refunded += e.ReversedMinor + e.ClawedBackMinor + e.PlatformBorneMinor
	}
	return refunded
}

// SumUnpaid returns how much a clawback at a given time can take before it becomes debt.
func (l Lineage) SumUnpaid(at time.Time) (unpaid money.Minor) {
	for _, e := range l {
		unpaid += e.getUnpaid(at)
	}
	return unpaid
}

// getUnpaid returns OwedMinor, or zero if the earning is frozen or occurred after at, when the payable didn't yet include it.
func (e *Earning) getUnpaid(at time.Time) money.Minor {
	if e.Frozen || e.OccurredAt.After(at) {
		return 0
	}
	return e.OwedMinor
}

// ClawBack deducts amount from the recipient: first from the unpaid earnings, and the rest as debt. It returns the debits.
func (l Lineage) ClawBack(uow *books.UnitOfWork, amount money.Minor, at time.Time) (debits ledger.Lines, debt money.Minor) {
	original, debt := l[0], amount
	for _, e := range l {
		if unpaid := min(debt, e.getUnpaid(at)); unpaid > 0 {
			e.reverse(uow, unpaid)
			uow.Update(e)
			debt -= unpaid
		}
	}
	original.ClawedBackMinor += debt
	uow.Update(original)
	return ledger.Lines{original.DebitPayable(amount - debt), ledger.AgentDebt.Debit(debt).WithOwner(original.RecipientID)}, debt
}

// ChargePlatform records that the platform bears a refund's part of the earning, and returns the debit.
func (l Lineage) ChargePlatform(uow *books.UnitOfWork, amount money.Minor) ledger.Line {
	l[0].PlatformBorneMinor += amount
	uow.Update(l[0])
	return ledger.RefundExpense.Debit(amount)
}
