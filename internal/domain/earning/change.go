package earning

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// The functions in this file update an earning and emit its events. The caller posts the journal entry, which often
// covers many earnings, and saves loaded earnings with UnitOfWork.Update or with one bulk statement.

// Accrue creates an earning. It generates EarningID if that is empty.
func Accrue(uow *books.UnitOfWork, e *Earning) *Earning {
	if e.EarningID == "" {
		e.EarningID = ident.ID(uow.NewID().String())
	}
	e.Status, e.OwedMinor = Accrued, e.AmountMinor
	uow.Create(e)
	return e
}

// MarkMoneyReceived records that the payment for an accrued earning has arrived, and starts the payout delay.
func (e *Earning) MarkMoneyReceived(uow *books.UnitOfWork) {
	e.MarkPayableAt(uow, uow.Tenant.Policy.PayoutDelay.AddTo(uow.Now))
}

// MarkPayableAt is MarkMoneyReceived with an explicit payableAt instead of the policy's payout delay.
func (e *Earning) MarkPayableAt(uow *books.UnitOfWork, payableAt time.Time) {
	e.Status, e.PayableAt = MoneyReceived, payableAt
	status := events.AccrualMoneyReceived
	if e.Kind == ReferralReward {
		status = events.AccrualApproved
	}
	e.emitStatusChanged(uow, status, e.OwedMinor)
}

// Cancel reverses what is owed on an earning that is not frozen, and returns that amount.
func (e *Earning) Cancel(uow *books.UnitOfWork) money.Minor {
	owed := e.OwedMinor
	e.reverse(uow, owed)
	return owed
}

// OffsetDebt applies up to OwedMinor against debt, and returns the amount applied.
func (e *Earning) OffsetDebt(uow *books.UnitOfWork, debt money.Minor) money.Minor {
	offset := min(debt, e.OwedMinor)
	if offset <= 0 {
		return 0
	}
	e.RecoveredMinor += offset
	e.reduceOwed(uow, events.AccrualRecoveredAgainstDebt, offset)
	return offset
}

// MarkPaid records that the earning's payout order has paid OwedMinor. The event's delta is zero, because the payout
// item debits the wallet view.
func (e *Earning) MarkPaid(uow *books.UnitOfWork) {
	e.Status, e.PaidMinor, e.OwedMinor, e.Frozen = Paid, e.OwedMinor, 0, false
	e.emitStatusChanged(uow, events.AccrualPaid, 0)
}

func (e *Earning) reverse(uow *books.UnitOfWork, amount money.Minor) {
	if amount == 0 {
		return
	}
	if e.ReversedMinor += amount; e.ReversedMinor == e.AmountMinor {
		e.reduceOwed(uow, events.AccrualCancelled, amount)
	} else {
		e.reduceOwed(uow, events.AccrualReduced, amount)
	}
}

// reduceOwed subtracts amount from OwedMinor. At zero the earning becomes paid or cancelled, and is removed from its
// draft payout order.
func (e *Earning) reduceOwed(uow *books.UnitOfWork, status events.AccrualStatus, amount money.Minor) {
	correction := -amount
	if e.Status == Accrued { // the wallet view doesn't include accrued earnings
		correction = 0
	}
	if e.OwedMinor -= amount; e.OwedMinor == 0 {
		e.Status, e.PayoutOrderID = Paid, uuid.Nil
		if e.RecoveredMinor == 0 {
			e.Status = Cancelled
		}
	}
	e.emitStatusChanged(uow, status, correction)
}

// emitStatusChanged emits the earning's status event. delta is the change to the recipient's wallet view.
func (e *Earning) emitStatusChanged(uow *books.UnitOfWork, status events.AccrualStatus, delta money.Minor) {
	change := events.AccrualChange{
		EarningID: string(e.EarningID), RecipientID: string(e.RecipientID), OrderID: e.OrderID.ToPointer(), Status: status,
		AmountMinor: int64(e.OwedMinor), DeltaMinor: int64(delta), Currency: string(e.Currency), ChangedAt: uow.Now,
	}
	if e.Kind == ReferralReward {
		uow.Emit(events.ReferralAccrualStatusChanged(change))
	} else {
		uow.Emit(events.CommissionAccrualStatusChanged(change))
	}
}

// Checkpoint returns a function that restores earnings to their present values, so that
// the next decision of a batch doesn't see the changes of a rejected one.
func Checkpoint(earnings []*Earning) (restore func()) {
	saved := make([]Earning, len(earnings))
	for i, e := range earnings {
		saved[i] = *e
	}
	return func() {
		for i := range saved {
			*earnings[i] = saved[i]
		}
	}
}
