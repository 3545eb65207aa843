package payout

import (
	"errors"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

var errTotal = errors.New("must not be negative")

// Total is the sum of an order's items, which may exceed money.MaxAmount.
type Total money.Minor

// Validate checks the sign.
func (t Total) Validate() error {
	if t < 0 {
		return errTotal
	}
	return nil
}

// Approval releases a draft for payment.
type Approval struct {
	command
	ExpectedTotalMinor *Total `json:"expected_total_minor,omitzero" example:"78703" doc:"The total that the approver saw. Any other is refused."`
}

// CommandName returns the Temporal update name.
func (Approval) CommandName() saga.CommandName { return "approve" }

// FindApplied returns the approval of an order that is pending_payment or paid.
func (Approval) FindApplied(o *Order) saga.Command {
	if o.Status != PendingPayment && o.Status != Paid {
		return nil
	}
	return Approval{ExpectedTotalMinor: new(Total(o.TotalMinor))}
}

func (a Approval) matchesTotal(o *Order) bool {
	return a.ExpectedTotalMinor == nil || *a.ExpectedTotalMinor == Total(o.TotalMinor)
}

// CheckApprovable rejects an order that isn't a draft.
func (o *Order) CheckApprovable() error {
	return o.requireStatus(Draft, "only a draft can be approved")
}

// Approve sets the draft's items to dues and freezes its earnings. If the total differs from ExpectedTotalMinor, the
// order stays a draft and the new items are committed.
func (o *Order) Approve(uow *books.UnitOfWork, approval Approval, dues []AmountDue) error {
	draftVersion := o.Version
	if err := o.SetItems(dues); err != nil {
		return err
	}
	if !approval.matchesTotal(o) {
		return books.CommitWithError(problem.Conflict(CodeTotalChanged, "the order's total is not expected_total_minor; read the order again").WithField("expected_total_minor"))
	}
	o.Version, o.ApprovedAt, o.ApprovedBy = draftVersion, uow.Now, uow.Origin.KeyID // the new items and the approval share one version
	o.transitionTo(uow, PendingPayment)
	return nil
}

// Rejection rejects an approved order.
type Rejection struct {
	command
	Reason ident.Text `json:"reason" example:"The bank refused the file."`
}

// CommandName returns the Temporal update name.
func (Rejection) CommandName() saga.CommandName { return "reject" }

// FindApplied returns the rejection of a rejected order.
func (Rejection) FindApplied(o *Order) saga.Command {
	if o.Status != Rejected {
		return nil
	}
	return Rejection{Reason: o.RejectReason}
}

// Reject marks an approved order rejected, which releases its earnings.
func (o *Order) Reject(uow *books.UnitOfWork, rejection Rejection) error {
	if err := o.requireStatus(PendingPayment, "only an order that is pending_payment can be rejected"); err != nil {
		return err
	}
	o.RejectReason = rejection.Reason
	o.transitionTo(uow, Rejected)
	return nil
}

// Cancellation cancels a draft.
type Cancellation struct{ command }

// CommandName returns the Temporal update name.
func (Cancellation) CommandName() saga.CommandName { return "cancel" }

// FindApplied returns the cancellation of a cancelled order.
func (Cancellation) FindApplied(o *Order) saga.Command {
	if o.Status != Cancelled {
		return nil
	}
	return Cancellation{}
}

// Cancel marks a draft cancelled, which releases its earnings.
func (o *Order) Cancel(uow *books.UnitOfWork) error {
	if err := o.requireStatus(Draft, "only a draft can be cancelled"); err != nil {
		return err
	}
	o.transitionTo(uow, Cancelled)
	return nil
}
