package refund

import (
	"cmp"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// WarrantyCancellation ends a warranty early. It is the only way to refund a warranty's order.
type WarrantyCancellation struct {
	Destination Destination        `json:"destination" example:"wallet"`
	OccurredAt  calendar.Timestamp `json:"occurred_at,omitzero" doc:"The warranty earns only the months that ended before this day."`

	GatewayRefundRef ident.ID `json:"gateway_refund_ref,omitzero" doc:"The provider's id of the refund, if it is already made. It is posted at once, and the gateway isn't called."`
}

// Validate checks that a refund which the provider has made goes to the source.
func (cancellation WarrantyCancellation) Validate() error {
	return Request{Destination: cancellation.Destination, GatewayRefundRef: cancellation.GatewayRefundRef}.Validate()
}

// Saga returns the name of the saga that handles the command.
func (WarrantyCancellation) Saga() saga.Name { return warranty.Saga }

// CommandName returns the Temporal update name.
func (WarrantyCancellation) CommandName() saga.CommandName { return "cancel" }

// FindApplied returns the cancellation of a warranty that is cancelled, or waits for its refund.
func (cancellation WarrantyCancellation) FindApplied(w *warranty.Warranty) saga.Command {
	if w.Status != warranty.Cancelling && w.Status != warranty.Cancelled {
		return nil
	}
	// A cancellation of format 1 that refunded nothing has no stored destination.
	return WarrantyCancellation{
		Destination: cmp.Or(Destination(w.RefundDestination), cancellation.Destination),
		OccurredAt:  calendar.Timestamp(w.CancelledAt), GatewayRefundRef: w.GatewayRefundRef,
	}
}

// CancelWarranty refunds the part of the order's warranty that the platform hadn't earned by the cancellation's date.
func (o *Order) CancelWarranty(uow *books.UnitOfWork, cancellation WarrantyCancellation, posted []warranty.Recognition, recorded ProviderRefunds) error {
	w := o.Warranty
	if err := recorded.checkUnused(cancellation.GatewayRefundRef); err != nil {
		return err
	}
	if err := w.BeginCancelling(uow, cancellation.OccurredAt, posted, books.Cause{Name: "the completion of its last claim", OccurredAt: o.LastClaimAt}); err != nil {
		return err
	}
	if w.GatewayRefundRef = cancellation.GatewayRefundRef; w.GatewayRefundRef != "" && w.RefundMinor == 0 {
		return problem.Invalid("gateway_refund_ref", "must be left out: nothing of the warranty is left to refund")
	}
	if w.RefundDestination = events.Destination(cancellation.Destination); w.RefundMinor == 0 {
		w.EndCancelling(uow, "", 0)
		return nil
	}
	w.RefundID = ident.ID(uow.NewID().String())
	_, err := o.Refund(uow, Request{
		RefundID: w.RefundID, OrderID: o.OrderID, AmountMinor: w.RefundMinor, Fault: tenant.FaultGoodwill, BorneBy: BorneByPlatform,
		Destination: cancellation.Destination, OccurredAt: calendar.Timestamp(w.CancelledAt), GatewayRefundRef: w.GatewayRefundRef,
	})
	return err
}

// reverseWarranty debits the refund to deferred revenue. If it succeeds after it had failed, the part recognised in
// between goes to refund_expense.
func (r *Refund) reverseWarranty(uow *books.UnitOfWork, w *warranty.Warranty) ledger.Lines {
	net, vat := w.EndCancelling(uow, r.RefundID, r.AmountMinor)
	r.VATMinor = vat
	earnedSince := r.AmountMinor - net - vat
	if earnedSince > 0 {
		uow.RaiseAlert(ExcessAlert, r.RefundID, "the gateway made refund %s after it had failed, and warranty %s had earned more since; %s %s was booked to %s",
			r.RefundID, w.CustomerWarrantyID, r.Currency.Format(earnedSince), r.Currency, ledger.RefundExpense)
	}
	return ledger.Lines{ledger.DeferredRevenue.Debit(net).WithOwner(w.CustomerWarrantyID), ledger.VATPayable.Debit(vat), ledger.RefundExpense.Debit(earnedSince)}
}

// acceptsLateSuccess reports whether a refund that had failed can still be posted against the order.
func (o *Order) acceptsLateSuccess(r *Refund) bool {
	if w := o.Warranty; w != nil && (w.Status != warranty.Active || w.GetRefundable() > r.AmountMinor) {
		return false
	}
	return r.AmountMinor <= o.getRefundable(r.OrderStepID)
}
