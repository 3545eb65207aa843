// Package funds implements the money movements that complete in one transaction: top-ups, gateway transfers, debt
// repayments and adjustments.
package funds

import (
	"fmt"
	"strings"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// CodeGatewayRefUsed rejects a gateway_ref that is already booked for another order or top-up.
const CodeGatewayRefUsed problem.Code = "gateway_ref_used"

// Capture records that a gateway payment is booked. Each gateway_ref is booked at most once.
type Capture struct {
	GatewayRef ident.ID
	// Topup is the top-up that it was booked as, if it is an unapplied payment of an order that the transaction has locked.
	Topup *Topup `db:"-"`
}

// UnbookedCaptureAlert is raised when a request that claims a capture is rejected. Its subject is the gateway_ref.
const UnbookedCaptureAlert books.AlertKind = "unbooked_capture"

// RejectContradictedAmount raises an alert for subject, an order or a top-up, whose gateway_ref is reported again
// with another amount. It returns the conflict, which keeps the alert.
func RejectContradictedAmount(uow *books.UnitOfWork, kind books.AlertKind, subject, ref ident.ID, currency money.Currency, booked, reported money.Minor) error {
	uow.RaiseAlertOnce(kind, subject, "gateway_ref %s of %s is booked as %s %s, and is now reported as %s %s; check it with the gateway",
		ref, subject, currency.Format(booked), currency, currency.Format(reported), currency)
	return books.CommitWithError(problem.Conflict(problem.CodeIDConflict, "amount_minor is %d, but gateway_ref %q is booked with %d", reported, ref, booked).WithField("amount_minor"))
}

// CaptureClaim is a request that can say that the gateway has already taken money.
type CaptureClaim interface {
	// GetCapturedRef returns the captured payment's gateway_ref, or "" if the request reports none.
	GetCapturedRef() ident.ID
}

// NewUnbookedCaptureAlert describes the rejection of a request that claimed a capture.
func NewUnbookedCaptureAlert(ref ident.ID, rejection *problem.Problem) books.Alert {
	return books.Alert{Kind: UnbookedCaptureAlert, Subject: ref, Message: fmt.Sprintf(
		"a request that reported gateway_ref %s as captured was rejected with %s, so its money is not in the books: %.*s",
		ref, rejection.Code, ident.MaxTextLength, strings.ReplaceAll(rejection.Detail, "\x00", ""))}
}

// Key returns the gateway's reference.
func (c *Capture) Key() ident.ID { return c.GatewayRef }

// Captures maps each gateway_ref that the transaction has locked to its capture, if it is booked.
type Captures map[ident.ID]*Capture

// CheckUnused returns a conflict if ref is already booked.
func (captures Captures) CheckUnused(ref ident.ID) error {
	if captures[ref] != nil {
		return problem.Conflict(CodeGatewayRefUsed, "gateway_ref %q has already paid for another order or top-up", ref).WithField("gateway_ref")
	}
	return nil
}

// MarkUsed creates the capture of a ref that has passed CheckUnused. Call it after posting the payment's entry: it
// does nothing if that entry was rejected. topup is nil if the payment settled an order.
func (captures Captures) MarkUsed(uow *books.UnitOfWork, ref ident.ID, topup *Topup) {
	if !uow.IsValid() {
		return
	}
	captures[ref] = &Capture{GatewayRef: ref, Topup: topup}
	uow.Create(captures[ref])
}

// CheckFee rejects a fee greater than amount.
func CheckFee(fee, amount money.Minor) error {
	if fee > amount {
		return problem.Invalid("gateway_fee_minor", "must be from 0 to the amount paid")
	}
	return nil
}

// BuildCaptureDebits returns the debits for a captured payment: amount - fee to cash_gateway, and fee to gateway_fee_expense.
func BuildCaptureDebits(amount, fee money.Minor) ledger.Lines {
	return ledger.Lines{ledger.CashGateway.Debit(amount - fee), ledger.GatewayFeeExpense.Debit(fee)}
}

// BuildLateFeeLines returns the lines for a fee that the gateway reports after its capture was booked.
func BuildLateFeeLines(fee money.Minor) ledger.Lines {
	return ledger.Lines{ledger.GatewayFeeExpense.Debit(fee), ledger.CashGateway.Credit(fee)}
}
