package refund

import (
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/step"
)

// CodeStepsOpen rejects a partial refund while a step is open, because the refund would not reverse shares earned later.
const CodeStepsOpen problem.Code = "steps_still_open"

// stepBalances holds each step's weighted part of the price and what has been refunded of it, in the plan's order.
type stepBalances struct {
	prices, refunded []money.Minor
}

func (b stepBalances) getRemaining(index int) money.Minor { return b.prices[index] - b.refunded[index] }

// getStepBalances returns the plan's StepRefunds or, if no refund has named a step yet, allocates RefundedMinor over the steps.
func (o *Order) getStepBalances() stepBalances {
	balances := stepBalances{prices: step.DivideByWeight(o.AmountMinor, o.PlanState.Steps), refunded: slices.Clone(o.PlanState.StepRefunds)}
	if len(balances.refunded) == 0 {
		balances.refunded = money.Allocate(o.RefundedMinor, balances.prices)
	}
	return balances
}

// findStepIndex returns a step's index in the order's plan, or -1.
func (o *Order) findStepIndex(stepID ident.ID) int {
	if o.PlanState == nil {
		return -1
	}
	return slices.IndexFunc(o.PlanState.Steps, func(part step.Part) bool { return part.OrderStepID == stepID })
}

// checkOpenSteps rejects a refund that touches an open step without refunding all that is left of it.
func (o *Order) checkOpenSteps(request Request) error {
	if o.PlanState == nil {
		return nil
	}
	remaining := o.AmountMinor - o.RefundedMinor
	if request.OrderStepID != "" {
		remaining = o.getStepBalances().getRemaining(o.findStepIndex(request.OrderStepID))
	}
	if open := o.listOpenSteps(request.OrderStepID); len(open) > 0 && request.AmountMinor < remaining {
		return problem.Conflict(CodeStepsOpen, "step %q is still open: refund all the %d that is left, or complete or cancel the step first", open[0].OrderStepID, remaining).WithField("amount_minor")
	}
	return nil
}

// listOpenSteps returns the open steps that a refund touches: the one that it names, or all.
func (o *Order) listOpenSteps(stepID ident.ID) []*step.Step {
	return slices.DeleteFunc(o.PlanState.ListOpenSteps(), func(s *step.Step) bool { return stepID != "" && s.OrderStepID != stepID })
}

// allocateToSteps returns the steps' balances after the refund. One that names no step is spread over what each has
// left. The result is nil while no refund has named a step, because every step is then refunded at the order's own rate.
func (r *Refund) allocateToSteps(o *Order) *stepBalances {
	if o.PlanState == nil || r.OrderStepID == "" && len(o.PlanState.StepRefunds) == 0 && len(o.reservedByStep) == 0 {
		return nil
	}
	balances := o.getStepBalances()
	if r.OrderStepID != "" {
		balances.refunded[o.findStepIndex(r.OrderStepID)] += r.AmountMinor
		return &balances
	}
	unreserved := make([]money.Minor, len(balances.prices))
	for i, part := range o.PlanState.Steps {
		unreserved[i] = balances.getRemaining(i) - o.reservedByStep[part.OrderStepID]
	}
	for i, amount := range money.Allocate(r.AmountMinor, unreserved) {
		balances.refunded[i] += amount
	}
	return &balances
}

// getTouchedStepID returns the only step that a posted refund touches, or "" for all. The refund that completes the price
// touches all, because a step whose part of the price is zero, or was used up by rounding, can't be named by any other.
func (r *Refund) getTouchedStepID(balances *stepBalances) ident.ID {
	if balances == nil || slices.Equal(balances.refunded, balances.prices) {
		return ""
	}
	return r.OrderStepID
}

// reverseShares covers, of each step earning, the same fraction as has been refunded of its step.
func (r *Refund) reverseShares(uow *books.UnitOfWork, o *Order, balances *stepBalances, at time.Time) (lines ledger.Lines) {
	stepID := r.getTouchedStepID(balances)
	for _, e := range o.Earnings {
		if e.Source != earning.FromStep || stepID != "" && stepID != e.OrderStepID {
			continue
		}
		refunded, price := o.RefundedMinor+r.AmountMinor, o.AmountMinor
		if index := o.findStepIndex(e.OrderStepID); balances != nil && balances.prices[index] > 0 {
			refunded, price = balances.refunded[index], balances.prices[index]
		}
		lineage := earning.GetLineage(e, o.Earnings)
		share := max(money.MulDivFloor(e.AmountMinor, refunded, price)-lineage.SumRefunded(), 0)
		r.CrewMinor += share
		lines = append(lines, r.chargeBearer(uow, lineage, share, at)...)
	}
	if o.PlanState != nil && o.PlanState.IsExpensed { // the shares were booked as both revenue and an expense
		lines, r.CrewMinor = append(lines, ledger.AgentCommissionExpense.Credit(r.CrewMinor)), 0
	}
	return lines
}

// updateSteps saves the steps' balances, and cancels the open steps that the posted refund leaves nothing of.
func (r *Refund) updateSteps(uow *books.UnitOfWork, o *Order, balances *stepBalances) {
	if o.PlanState == nil {
		return
	}
	if balances != nil {
		o.PlanState.StepRefunds = balances.refunded
		uow.Update(o.PlanState.Plan)
	}
	for _, open := range o.listOpenSteps(r.getTouchedStepID(balances)) {
		open.CancelAt(uow, r.SettledAt)
		o.ReleaseStep(uow, open)
	}
}
