package step

import (
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// EarningsEntry is the kind of the entry that a completed step posts.
const EarningsEntry ledger.Kind = "step_earnings"

// Completion reports that a step's work is done.
type Completion struct {
	command
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (Completion) CommandName() saga.CommandName { return "complete" }

// FindApplied returns the completion of a completed step.
func (Completion) FindApplied(s *Step) saga.Command {
	if s.Status != Completed {
		return nil
	}
	return Completion{OccurredAt: calendar.Timestamp(s.CompletedAt)}
}

// Complete allocates the commission among the accepted members. Their earnings stay accrued unless orderSettled is true.
func (s *Step) Complete(uow *books.UnitOfWork, completion Completion, orderSettled bool) error {
	if s.Status != InProgress {
		return problem.WrongState("step", s.Status, "only one that is in_progress can be completed")
	}
	s.setTerminalStatus(Completed)
	s.CompletedAt = uow.ClampTime(completion.OccurredAt)
	s.BookedOn = uow.GetBookingDate(s.CompletedAt)
	s.Agents.allocateCommission(s.StepCommissionMinor)

	lines := ledger.Lines{ledger.StepClearing.Debit(s.StepCommissionMinor)}
	for i, m := range s.Agents {
		if m.AmountEarnedMinor == 0 {
			continue
		}
		lines = append(lines, ledger.AgentPayable.Credit(m.AmountEarnedMinor).WithOwner(m.AgentID))
		earned := earning.Accrue(uow, &earning.Earning{
			Kind: earning.AgencyCommission, Source: earning.FromStep, OrderStepID: s.OrderStepID, Role: m.Role,
			RecipientID: m.AgentID, OrderID: s.OrderID, AmountMinor: m.AmountEarnedMinor, Currency: s.Currency, OccurredAt: s.CompletedAt,
		})
		if s.Agents[i].EarningID = earned.EarningID; orderSettled {
			earned.MarkMoneyReceived(uow)
		}
	}
	s.JournalEntryID = uow.Post(ledger.Entry{
		Kind: EarningsEntry, RecordID: s.OrderStepID, OrderID: s.OrderID, Currency: s.Currency, EffectiveAt: s.CompletedAt,
	}, lines...)
	uow.Emit(s.newEarningsCalculatedEvent(uow.Now))
	return nil
}

// Cancellation cancels a step.
type Cancellation struct {
	command
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (Cancellation) CommandName() saga.CommandName { return "cancel" }

// FindApplied returns the cancellation of a cancelled step.
func (Cancellation) FindApplied(s *Step) saga.Command {
	if s.Status != Cancelled {
		return nil
	}
	return Cancellation{OccurredAt: calendar.Timestamp(s.CancelledAt)}
}

// Cancel cancels the step with no earnings. Its weight is not redistributed.
func (s *Step) Cancel(uow *books.UnitOfWork, cancellation Cancellation) error {
	if s.Status.IsTerminal() {
		return problem.WrongState("step", s.Status, "its earnings are reversed by voiding or refunding the order")
	}
	s.CancelAt(uow, uow.ClampTime(cancellation.OccurredAt))
	return nil
}

// CancelAt cancels a step that is not in a terminal status.
func (s *Step) CancelAt(uow *books.UnitOfWork, at time.Time) {
	s.setTerminalStatus(Cancelled)
	s.CancelledAt = at
	uow.Update(s)
}

func (s *Step) setTerminalStatus(status Status) {
	s.Status = status
	s.Agents.expireInvitations()
}
