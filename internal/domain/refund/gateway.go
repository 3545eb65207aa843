package refund

import (
	"cmp"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// Alerts for gateway results that contradict the ledger.
const (
	ExcessAlert       books.AlertKind = "excess_refund"
	ContradictedAlert books.AlertKind = "refund_contradicted"
)

// reserve reserves the amount, which holds the order's earnings. Nothing is posted until the gateway responds.
func (r *Refund) reserve(uow *books.UnitOfWork, o *Order) {
	r.markPending(uow)
	o.AddReservation(r.OrderStepID, r.AmountMinor)
	earning.AlertHoldAfterApproval(uow, earning.PendingRefund, r.OrderID, o.Earnings)
}

func (r *Refund) markPending(uow *books.UnitOfWork) {
	r.Status, r.AsksGateway = Pending, uow.Tenant.Policy.GatewayURL != ""
}

// MarkGatewayRequested sets GatewayAskedAt before the first gateway request, if AsksGateway is true.
func (r *Refund) MarkGatewayRequested(uow *books.UnitOfWork) {
	if r.Status == Pending && r.AsksGateway && r.GatewayAskedAt.IsZero() {
		r.GatewayAskedAt = uow.Now
	}
}

// IsGatewayRequestPending reports whether the gateway may have received the request and has not returned a result.
func (r *Refund) IsGatewayRequestPending() bool {
	return r.Status == Pending && !r.GatewayAskedAt.IsZero()
}

// ReleaseIfNotRequested releases the reservation, unless a gateway request is pending.
func (r *Refund) ReleaseIfNotRequested(uow *books.UnitOfWork, o *Order) {
	if r.Status == Pending && !r.IsGatewayRequestPending() {
		r.release(uow, o, Cancelled, uow.Now)
	}
}

func (r *Refund) release(uow *books.UnitOfWork, o *Order, reason Failure, at time.Time) {
	r.Status, r.FailureReason = Failed, reason
	if r.TopupID != "" {
		r.restoreToWallet(uow, o, at)
		return
	}
	o.AddReservation(r.OrderStepID, -r.AmountMinor)
	if o.Warranty != nil {
		o.Warranty.Resume(uow)
	}
}

// GatewayResult is the gateway's result for a refund. It may arrive late or more than once.
type GatewayResult struct {
	Outcome    settlement.Outcome `json:"outcome" example:"succeeded"`
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Saga returns the name of the saga that handles the command.
func (GatewayResult) Saga() saga.Name { return Saga }

// CommandName returns the Temporal update name.
func (GatewayResult) CommandName() saga.CommandName { return "gateway-result" }

// FindApplied returns the result with this outcome, if the refund has had one.
func (g GatewayResult) FindApplied(r *Refund) saga.Command {
	switch isFailure := g.Outcome == settlement.OutcomeFailed; {
	case isFailure && r.Status == Failed, !isFailure && r.Status == Settled && r.GatewayRef != "":
		return GatewayResult{Outcome: g.Outcome, OccurredAt: calendar.Timestamp(r.ResultReportedAt)}
	case isFailure && r.FailureReason != "": // a later success has replaced its time
		return g
	default:
		return nil
	}
}

// ApplyGatewayResult posts or releases the refund. A success is always booked, because the gateway has already paid it.
func (r *Refund) ApplyGatewayResult(uow *books.UnitOfWork, result GatewayResult, o *Order) error {
	at := uow.ClampTime(result.OccurredAt, books.Cause{OccurredAt: r.OccurredAt})
	switch {
	case r.GatewayRef == "":
		return problem.WrongState("refund", r.Status, "it went to a wallet, not through the gateway")
	case r.Status == Settled:
		uow.RaiseAlertOnce(ContradictedAlert, r.RefundID, "refund %s of order %s was posted as made, and is now reported to have failed; check it with the gateway", r.RefundID, r.OrderID)
		return books.CommitWithError(problem.WrongState("refund", r.Status, "one that is posted can't fail"))
	case result.Outcome == settlement.OutcomeFailed:
		r.release(uow, o, Declined, at)
	case r.TopupID != "":
		r.settleReturn(uow, o, at)
	case r.Status == Failed && !o.acceptsLateSuccess(r):
		r.postExcess(uow, at)
	default:
		if r.Status == Pending {
			o.AddReservation(r.OrderStepID, -r.AmountMinor)
		}
		if !r.settleFormat1Duplicate(uow, o, at) {
			r.post(uow, o, uow.ClampTime(calendar.Timestamp(at), o.listCauses(r.OrderStepID)...), ledger.CashGateway.Credit(r.AmountMinor))
		}
	}
	r.ResultReportedAt = cmp.Or(time.Time(result.OccurredAt), at)
	return nil
}

// postExcess books to refund_expense a refund that succeeded after it had failed, and that can no longer be posted
// against the order.
func (r *Refund) postExcess(uow *books.UnitOfWork, at time.Time) {
	kind := Entry
	if r.TopupID != "" {
		kind = UnappliedReturnEntry
	}
	r.Excess = true
	r.markSettled(uow, at, uow.Post(r.newEntry(kind, at), ledger.RefundExpense.Debit(r.AmountMinor), ledger.CashGateway.Credit(r.AmountMinor)))
	uow.RaiseAlert(ExcessAlert, r.RefundID, "the gateway made refund %s after it had failed, and it no longer fits what was paid for order %s; %s %s was booked to %s",
		r.RefundID, r.OrderID, r.Currency.Format(r.AmountMinor), r.Currency, ledger.RefundExpense)
}
