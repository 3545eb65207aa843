package refund

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// UnappliedReturnEntry is the kind of entry that returns an unapplied payment to the payer, or undoes a failed return.
const UnappliedReturnEntry ledger.Kind = "unapplied_return"

// selectUnapplied returns the unapplied payment that a request is to return, or nil if it refunds the sale. Without a
// gateway_ref, that is the only unreturned one, if the fault is duplicate or there is no sale to refund.
func (o *Order) selectUnapplied(request Request) (*settlement.Unapplied, error) {
	if ref := request.GatewayRef; ref != "" {
		payment := o.FindUnapplied(ref)
		if payment == nil && ref != o.GatewayRef {
			return nil, problem.Invalid("gateway_ref", "%q is not a capture of order %q", ref, o.OrderID)
		}
		return payment, nil
	}
	if request.OrderStepID != "" || request.Fault != tenant.FaultDuplicate && o.Status == settlement.Settled {
		return nil, nil
	}
	var chosen *settlement.Unapplied
	for i, payment := range o.Unapplied {
		switch {
		case payment.ReturnedMinor == payment.AmountMinor:
		case chosen == nil || chosen.GatewayRef == "": // cash can't be returned to its source
			chosen = &o.Unapplied[i]
		case payment.GatewayRef != "":
			return nil, problem.Invalid("gateway_ref", "is required: order %q has several unapplied payments, such as %q and %q", o.OrderID, chosen.GatewayRef, payment.GatewayRef)
		}
	}
	return chosen, nil
}

// returnUnapplied moves an unapplied payment from the customer's wallet to refund_clearing immediately, so that it
// can't be spent while the gateway request is pending. The sale is unchanged.
func (o *Order) returnUnapplied(uow *books.UnitOfWork, request Request, payment *settlement.Unapplied) (*Refund, error) {
	switch remaining := payment.AmountMinor - payment.ReturnedMinor; {
	case request.Destination == ToWallet:
		return nil, problem.Invalid("destination", "must be %s: the unapplied payment is already in the customer's wallet", ToSource)
	case payment.GatewayRef == "":
		return nil, problem.Unprocessable(CodeCashSource, "destination", "can't be %s: the unapplied payment was cash, and is already in the customer's wallet", ToSource)
	case request.OrderStepID != "":
		return nil, problem.Invalid("order_step_id", "must be left out: gateway_ref %q is an unapplied payment, which paid for no step", payment.GatewayRef)
	case request.AmountMinor > remaining:
		return nil, problem.Conflict(CodeExceedsPrice, "settled and pending refunds leave %d of the unapplied payment %q", remaining, payment.GatewayRef).WithField("amount_minor")
	}
	at, err := request.resolveTime(uow, o.Topups[payment.TopupID].AsCause())
	if err != nil {
		return nil, err
	}
	if request.GatewayRefundRef != "" {
		at = o.clampToWalletCoverage(uow, at, request.AmountMinor)
	}
	r := o.createRefund(uow, request, payment.AmountMinor, at)
	r.TopupID, r.GatewayRef = payment.TopupID, payment.GatewayRef
	if r.GatewayRefundRef != "" {
		r.markSettled(uow, at, r.withdrawFromWallet(uow, o, at, ledger.CashGateway))
	} else {
		r.withdrawFromWallet(uow, o, at, ledger.RefundClearing)
		r.markPending(uow)
	}
	return r, nil
}

// clampToWalletCoverage moves at to the first day from which the customer's wallet covers amount, because a
// refund that the provider has made is never rejected for its date.
func (o *Order) clampToWalletCoverage(uow *books.UnitOfWork, at time.Time, amount money.Minor) time.Time {
	return uow.ClampTime(calendar.Timestamp(at), uow.FindCoveringCause(o.CustomerWalletKey(), amount, ""))
}

// withdrawFromWallet moves the refund's amount from the customer's wallet to an account. It fails the decision if the money has been spent.
func (r *Refund) withdrawFromWallet(uow *books.UnitOfWork, o *Order, at time.Time, to ledger.Account) uuid.UUID {
	entryID := uow.PostAndPublish(r.newEntry(UnappliedReturnEntry, at), ledger.CustomerWallet.Debit(r.AmountMinor).WithOwner(r.CustomerID), to.Credit(r.AmountMinor))
	if uow.IsValid() {
		o.FindUnapplied(r.GatewayRef).ReturnedMinor += r.AmountMinor
		uow.Update(o.Settlement)
	}
	return entryID
}

// restoreToWallet gives the amount of a failed return back to the customer's wallet.
func (r *Refund) restoreToWallet(uow *books.UnitOfWork, o *Order, at time.Time) {
	uow.PostAndPublish(r.newEntry(UnappliedReturnEntry, at), ledger.RefundClearing.Debit(r.AmountMinor), ledger.CustomerWallet.Credit(r.AmountMinor).WithOwner(r.CustomerID))
	o.FindUnapplied(r.GatewayRef).ReturnedMinor -= r.AmountMinor
	uow.Update(o.Settlement)
}

// settleFormat1Duplicate posts a duplicate refund that format 1 reserved against the sale, and so has no bearer, as the return
// of an unapplied payment. It reports false if the wallet holds none that covers it, and the platform then bears the refund.
func (r *Refund) settleFormat1Duplicate(uow *books.UnitOfWork, o *Order, at time.Time) bool {
	if r.BorneBy != "" {
		return false
	}
	index := slices.IndexFunc(o.Unapplied, func(payment settlement.Unapplied) bool {
		return payment.GatewayRef != "" && payment.ReturnedMinor+r.AmountMinor <= payment.AmountMinor
	})
	if index < 0 || uow.Balances[o.CustomerWalletKey()] < r.AmountMinor {
		r.BorneBy = BorneByPlatform
		return false
	}
	r.TopupID, r.GatewayRef = o.Unapplied[index].TopupID, o.Unapplied[index].GatewayRef
	at = o.clampToWalletCoverage(uow, at, r.AmountMinor)
	r.markSettled(uow, at, r.withdrawFromWallet(uow, o, at, ledger.CashGateway))
	return true
}

// settleReturn books the gateway's success for the return of an unapplied payment.
func (r *Refund) settleReturn(uow *books.UnitOfWork, o *Order, at time.Time) {
	switch payment := o.FindUnapplied(r.GatewayRef); {
	case r.Status == Pending:
		r.markSettled(uow, at, uow.Post(r.newEntry(UnappliedReturnEntry, at), ledger.RefundClearing.Debit(r.AmountMinor), ledger.CashGateway.Credit(r.AmountMinor)))
	case payment != nil && payment.ReturnedMinor+r.AmountMinor <= payment.AmountMinor && uow.Balances[o.CustomerWalletKey()] >= r.AmountMinor:
		// The success comes after a failure, and may be dated before that failure restored the wallet.
		at = o.clampToWalletCoverage(uow, at, r.AmountMinor)
		r.markSettled(uow, at, r.withdrawFromWallet(uow, o, at, ledger.CashGateway))
	default:
		r.postExcess(uow, at)
	}
}
