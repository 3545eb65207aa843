package settlement

import (
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/step"
)

// Void cancels an unpaid order.
type Void struct {
	command
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero" doc:"Dates the reversal of any completed steps."`
}

// CommandName returns the Temporal update name.
func (Void) CommandName() saga.CommandName { return "void" }

// FindApplied returns the void of a voided order.
func (Void) FindApplied(s *Settlement) saga.Command {
	if s.Status != Voided {
		return nil
	}
	return Void{OccurredAt: calendar.Timestamp(s.VoidedAt)}
}

// Void closes the settlement without payment, and voids the order's steps. planState is nil unless the order has a plan.
func (s *Settlement) Void(uow *books.UnitOfWork, void Void, planState *step.PlanState) error {
	if !s.Status.IsUnpaid() {
		return problem.WrongState("settlement", s.Status, "an order whose money has been taken is refunded, not voided")
	}
	causes := []books.Cause{s.getOrderCause()}
	if planState != nil {
		causes = append(causes, planState.ListVoidCauses()...)
	}
	at, err := uow.ResolveTime(void.OccurredAt, causes...)
	if err != nil {
		return err
	}
	s.Status, s.FailureReason, s.DueAt, s.VoidedAt, s.CrewMinor = Voided, "", time.Time{}, at, 0
	if planState != nil {
		planState.Void(uow, at)
	}
	return nil
}

// VoidPlan voids an order that has a plan of steps and no settlement.
func VoidPlan(uow *books.UnitOfWork, void Void, planState *step.PlanState) error {
	if planState.Voided {
		return saga.CompareCommands(uow, void, Void{OccurredAt: calendar.Timestamp(planState.VoidedAt)}, problem.CodeWrongState)
	}
	at, err := uow.ResolveTime(void.OccurredAt, planState.ListVoidCauses()...)
	if err == nil {
		planState.Void(uow, at)
	}
	return err
}
