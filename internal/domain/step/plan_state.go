package step

import (
	"maps"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// ReversalEntry is the kind of the entry that reverses a completed step of a voided order.
const ReversalEntry ledger.Kind = "step_reversal"

// PlanState is a stepped order's plan, its steps, and its crews' accrued earnings.
type PlanState struct {
	*Plan
	// StepsByID holds every step of the plan.
	StepsByID map[ident.ID]*Step
	Accrued   []*earning.Earning
}

// ListOpenSteps returns the steps that have not ended, in the plan's order.
func (w *PlanState) ListOpenSteps() (open []*Step) {
	for _, part := range w.Steps {
		if s := w.StepsByID[part.OrderStepID]; !s.Status.IsTerminal() {
			open = append(open, s)
		}
	}
	return open
}

// SumCrewCommissions returns what the steps that are not cancelled have earned or can still earn.
func (w *PlanState) SumCrewCommissions() (total money.Minor) {
	for _, s := range w.StepsByID {
		if s.Status != Cancelled {
			total += s.StepCommissionMinor
		}
	}
	return total
}

// ListVoidCauses returns the completions that a void reverses.
func (w *PlanState) ListVoidCauses() (causes []books.Cause) {
	for _, e := range w.Accrued {
		causes = append(causes, books.Cause{Name: "the completion of step " + string(e.OrderStepID), OccurredAt: e.OccurredAt})
	}
	return causes
}

// MarkMoneyReceived marks the accrued earnings money_received.
func (w *PlanState) MarkMoneyReceived(uow *books.UnitOfWork) {
	for _, e := range w.Accrued {
		e.MarkMoneyReceived(uow)
		uow.Update(e)
	}
	w.Accrued = nil
}

// Void cancels the open steps of an order that will never be paid, and reverses the completed ones.
func (w *PlanState) Void(uow *books.UnitOfWork, at time.Time) {
	w.Voided, w.VoidedAt = true, at
	uow.Update(w.Plan)
	for _, s := range w.ListOpenSteps() {
		s.CancelAt(uow, at)
	}

	debits, totals := map[ident.ID]ledger.Lines{}, map[ident.ID]money.Minor{}
	for _, e := range w.Accrued {
		owed := e.Cancel(uow)
		uow.Update(e)
		debits[e.OrderStepID] = append(debits[e.OrderStepID], e.DebitPayable(owed))
		totals[e.OrderStepID] += owed
	}
	for _, id := range slices.Sorted(maps.Keys(debits)) {
		uow.Post(ledger.Entry{Kind: ReversalEntry, RecordID: id, OrderID: w.OrderID, Currency: w.Currency, EffectiveAt: at},
			append(debits[id], ledger.StepClearing.Credit(totals[id]))...)
	}
	w.Accrued = nil
}
