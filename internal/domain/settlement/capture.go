package settlement

import (
	"cmp"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// PaymentContradictedAlert is raised when the gateway's report of a payment disagrees with the booked capture.
const PaymentContradictedAlert books.AlertKind = "payment_contradicted"

// applyCapture books a captured payment: it settles the order, or else is credited to the customer's wallet.
func (s *Settlement) applyCapture(uow *books.UnitOfWork, r GatewayResult, captures funds.Captures) error {
	if s.hasCaptured(r.GatewayRef) {
		return s.applyRepeatedCapture(uow, r, captures)
	}
	if err := captures.CheckUnused(r.GatewayRef); err != nil {
		return err
	}
	at := uow.ClampTime(r.OccurredAt, s.getOrderCause())
	if s.Status.IsUnpaid() && r.AmountMinor == s.AmountMinor {
		fee := *cmp.Or(r.GatewayFeeMinor, &s.GatewayFeeMinor)
		s.startAttempt(uow, Payment{Method: Gateway, GatewayRef: r.GatewayRef, GatewayFeeMinor: fee}, at)
		s.executeAttempt(uow, at, captures)
		return nil
	}
	topup := &funds.Topup{AmountMinor: r.AmountMinor, GatewayRef: r.GatewayRef, GatewayFeeMinor: r.getFee(), OccurredAt: at}
	s.bookUnapplied(uow, topup)
	captures.MarkUsed(uow, r.GatewayRef, topup)
	return nil
}

// applyRepeatedCapture handles a success for a gateway_ref that is already booked for this order. It posts a fee that
// the capture was booked without, and rejects any other difference.
func (s *Settlement) applyRepeatedCapture(uow *books.UnitOfWork, r GatewayResult, captures funds.Captures) error {
	amount, fee, capturedAt, lateFeeAt := s.AmountMinor, s.GatewayFeeMinor, s.SettledAt, s.LateFeeAt
	var topup *funds.Topup
	if r.GatewayRef != s.GatewayRef {
		topup = captures[r.GatewayRef].Topup
		amount, fee, capturedAt, lateFeeAt = topup.AmountMinor, topup.GatewayFeeMinor, topup.OccurredAt, topup.LateFeeAt
	}
	if r.AmountMinor != amount {
		return funds.RejectContradictedAmount(uow, PaymentContradictedAlert, s.OrderID, r.GatewayRef, s.Currency, amount, r.AmountMinor)
	}
	at := uow.ClampTime(r.OccurredAt, books.Cause{OccurredAt: capturedAt})
	if fee == 0 && r.getFee() > 0 {
		if topup != nil {
			topup.PostLateFee(uow, r.getFee(), at)
			return nil
		}
		s.GatewayFeeMinor, s.LateFeeAt = r.getFee(), at
		uow.Post(s.newEntry(GatewayFeeEntry, at), funds.BuildLateFeeLines(s.GatewayFeeMinor)...)
		return nil
	}
	applied := r
	applied.GatewayFeeMinor = &fee
	if uow.Tenant.ToDate(at) != uow.Tenant.ToDate(lateFeeAt) { // otherwise it repeats the report of the late fee
		applied.OccurredAt = r.OccurredAt.Unclamp(capturedAt, s.OccurredAt)
	}
	return saga.CompareCommands(uow, r, applied, problem.CodeIDConflict)
}

func (r GatewayResult) getFee() money.Minor { return *cmp.Or(r.GatewayFeeMinor, new(money.Minor)) }

func (s *Settlement) hasCaptured(ref ident.ID) bool {
	return s.GatewayRef == ref || s.FindUnapplied(ref) != nil
}
