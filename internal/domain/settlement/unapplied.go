package settlement

import (
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// UnappliedPaymentAlert is raised for money that couldn't settle its order.
const UnappliedPaymentAlert books.AlertKind = "unapplied_payment"

// UnappliedReason is why money couldn't settle its order.
type UnappliedReason string

// The reasons.
const (
	AlreadyPaid UnappliedReason = "already_paid"
	OrderVoided UnappliedReason = "voided"
	WrongAmount UnappliedReason = "wrong_amount"
)

// Values lists the reasons.
func (UnappliedReason) Values() []string {
	return validate.ToStrings(AlreadyPaid, OrderVoided, WrongAmount)
}

// Unapplied is a received payment that was booked as a top-up of the customer's wallet.
type Unapplied struct {
	TopupID       ident.ID        `json:"topup_id"`
	GatewayRef    ident.ID        `json:"gateway_ref,omitzero" doc:"Left out for cash."`
	AmountMinor   money.Minor     `json:"amount_minor"`
	Reason        UnappliedReason `json:"reason"`
	ReturnedMinor money.Minor     `json:"returned_minor,omitzero" doc:"What pending and settled refunds return of it to the payer."`
}

// bookUnapplied books a payment that can't settle the order as a top-up of the customer's wallet, and raises an alert.
func (s *Settlement) bookUnapplied(uow *books.UnitOfWork, topup *funds.Topup) {
	topup.TopupID, topup.OrderID, topup.Currency = ident.ID(uow.NewID().String()), s.OrderID, s.Currency
	topup.OwnerType, topup.OwnerID = funds.Customer, s.CustomerID
	topup.Book(uow, s.buildUnappliedDebits(topup))

	reason := AlreadyPaid
	if s.Status == Voided {
		reason = OrderVoided
	} else if s.Status.IsUnpaid() {
		reason = WrongAmount
	}
	s.Unapplied = append(s.Unapplied, Unapplied{TopupID: topup.TopupID, GatewayRef: topup.GatewayRef, AmountMinor: topup.AmountMinor, Reason: reason})
	uow.RaiseAlert(UnappliedPaymentAlert, s.OrderID, "%s %s couldn't settle order %s (%s) and was put in the wallet of customer %s",
		s.Currency.Format(topup.AmountMinor), s.Currency, s.OrderID, reason, s.CustomerID)
}

// buildUnappliedDebits returns an unapplied payment's debits: the gateway's accounts or, for cash, agent_debt.
func (s *Settlement) buildUnappliedDebits(topup *funds.Topup) ledger.Lines {
	if topup.GatewayRef == "" {
		return ledger.Lines{ledger.AgentDebt.Debit(topup.AmountMinor).WithOwner(s.AgentID)}
	}
	return funds.BuildCaptureDebits(topup.AmountMinor, topup.GatewayFeeMinor)
}

// FindUnapplied returns the unapplied payment with a gateway_ref, or the one in cash if ref is empty. It is nil if there is none.
func (s *Settlement) FindUnapplied(ref ident.ID) *Unapplied {
	if index := slices.IndexFunc(s.Unapplied, func(u Unapplied) bool { return u.GatewayRef == ref }); index >= 0 {
		return &s.Unapplied[index]
	}
	return nil
}

// ReverseUnapplied reverses the top-up of an unapplied payment that was reported in error.
func (s *Settlement) ReverseUnapplied(uow *books.UnitOfWork, topup *funds.Topup, reversal funds.TopupReversal) error {
	if returned := s.FindUnapplied(topup.GatewayRef).ReturnedMinor; returned > 0 {
		return problem.Conflict(problem.CodeWrongState, "refunds have returned %d of top-up %q to the payer, so it can't be reversed", returned, topup.TopupID)
	}
	if err := topup.Reverse(uow, reversal, s.buildUnappliedDebits(topup)); err != nil {
		return err
	}
	s.Unapplied = slices.DeleteFunc(s.Unapplied, func(u Unapplied) bool { return u.TopupID == topup.TopupID })
	if topup.GatewayRef == "" {
		s.CollectedAt = time.Time{}
	}
	uow.Update(s)
	return nil
}
