package warranty

import (
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// CodeClaimOpen rejects the cancellation of a warranty that has an open claim.
const CodeClaimOpen problem.Code = "claim_open"

// BeginCancelling retains the revenue earned by the cancellation's date, and sets RefundMinor to the rest. posted is
// the revenue in the journal, latest first. Claims and recognition are suspended until EndCancelling or Resume.
func (w *Warranty) BeginCancelling(uow *books.UnitOfWork, occurredAt calendar.Timestamp, posted []Recognition, lastClaim books.Cause) error {
	if w.Status == Expired { // it may have been in force on the cancellation's date
		w.Status = Active
	}
	if err := w.checkInForce(uow.Tenant.ToDate(uow.ClampTime(occurredAt)), "only an active one is cancelled; an unpaid one's order is voided"); err != nil {
		return err
	}
	if w.OpenClaims > 0 {
		return problem.Conflict(CodeClaimOpen, "the warranty has an open claim: complete, reject or cancel that first")
	}
	at, err := uow.ResolveTime(occurredAt, w.getPaymentCause(), lastClaim)
	if err != nil {
		return err
	}
	w.adjustRevenueTo(uow, at, posted)
	// The cost is negative if an earlier cancellation, whose refund failed, kept more than a corrected claim has cost.
	if cost := min(w.ClaimsCostMinor-w.CostRecognizedMinor, w.DeferredMinor); cost < 0 {
		w.CostRecognizedMinor += cost
		w.reverseRecognition(uow, Recognition{EffectiveAt: at, AmountMinor: -cost})
	} else if cost > 0 {
		w.CostRecognizedMinor += cost
		w.recognize(uow, Recognition{EffectiveAt: at, AmountMinor: cost})
	}
	w.Status, w.CancelledAt, w.RefundMinor, w.RefundID = Cancelling, at, w.GetRefundable(), ""
	uow.Update(w)
	return nil
}

// adjustRevenueTo leaves recognised exactly the service months that ended before an instant's day. Revenue that was posted
// after the instant is reversed on its own date, so that each month's revenue, and deferred revenue on each day, come out right.
func (d *Deferral) adjustRevenueTo(uow *books.UnitOfWork, at time.Time, posted []Recognition) {
	day := uow.Tenant.ToDate(at)
	d.RecognizeThrough(uow, day.AddDays(-1))
	d.RecognizedMonths, d.MonthEndsOn = d.countMonthsThrough(day.AddDays(-1)), d.getMonthEnd(day)
	for _, later := range posted {
		// An earlier cancellation, whose refund failed, reversed this on its own date. The reversal moves to this one's.
		if later.AmountMinor < 0 && later.EffectiveAt.After(at) {
			d.recognize(uow, Recognition{EffectiveAt: later.EffectiveAt, AmountMinor: -later.AmountMinor})
		}
	}
	excess := d.getScheduledRecognized() - d.sumMonths(d.RecognizedMonths)
	for _, later := range posted {
		if later.AmountMinor = min(later.AmountMinor, excess); later.AmountMinor > 0 && later.EffectiveAt.After(at) {
			d.reverseRecognition(uow, later)
			excess -= later.AmountMinor
		}
	}
	if excess > 0 {
		d.reverseRecognition(uow, Recognition{EffectiveAt: at, AmountMinor: excess})
	} else if excess < 0 {
		d.recognize(uow, Recognition{EffectiveAt: at, AmountMinor: -excess})
	}
}

// GetRefundable returns the deferred revenue with its VAT.
func (w *Warranty) GetRefundable() money.Minor { return w.DeferredMinor + w.getDeferredVAT() }

func (w *Warranty) getPaymentCause() books.Cause {
	return books.Cause{Name: "the warranty's payment", OccurredAt: w.PaidAt}
}

// EndCancelling marks the warranty cancelled, and returns its deferred revenue and the VAT on it for the refund's
// entry to debit.
func (w *Warranty) EndCancelling(uow *books.UnitOfWork, refundID ident.ID, refunded money.Minor) (net, vat money.Minor) {
	net, vat = w.DeferredMinor, w.getDeferredVAT()
	w.Status, w.RefundID, w.RefundMinor = Cancelled, refundID, refunded
	w.DeferredMinor, w.MonthEndsOn, w.MaintenanceDueOn = 0, "", ""
	uow.Update(w)
	return net, vat
}

// Resume reactivates the warranty after its refund has failed. Revenue recognised for claims is not reversed.
func (w *Warranty) Resume(uow *books.UnitOfWork) {
	w.Status, w.RefundMinor = Active, 0
	uow.Update(w)
}

func (w *Warranty) getDeferredVAT() money.Minor {
	if w.DeferredMinor == 0 {
		return 0
	}
	return money.MulDivRound(w.VATMinor, w.DeferredMinor, w.NetMinor)
}
