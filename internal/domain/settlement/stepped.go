package settlement

import (
	"cmp"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/step"
)

// ErrAgentRequired rejects an order that has neither an agent nor crews.
var ErrAgentRequired = problem.Invalid("agent_id", "is required, unless the order has a plan of steps")

// Rejection codes for a settlement that is inconsistent with its order's plan of steps.
const (
	CodePlanCurrency    problem.Code = "plan_currency_differs"
	CodePlanCommissions problem.Code = "plan_exceeds_commission"
)

var errCODAgentRequired = problem.Invalid("agent_id", "is required for the method %s: an agent must be liable for the cash", COD)

// applyPlan sets a stepped order's agent net to zero, because its crews are paid from the commission. An order with
// no plan needs an agent, unless it is a warranty purchase.
func (s *Settlement) applyPlan(planState *step.PlanState) error {
	switch {
	case planState == nil && s.AgentID == "" && !s.IsWarrantyPurchase():
		return ErrAgentRequired
	case planState == nil:
		return nil
	}
	s.Stepped, s.CommissionBPS, s.Split = true, money.FullBPS, SplitPrice(s.AmountMinor, s.VATBPS, money.FullBPS)
	switch {
	case planState.Voided: // no crew will be paid, and a captured payment must not be rejected
		s.Status, s.VoidedAt = Voided, planState.VoidedAt
	case planState.Currency != s.Currency:
		return problem.Unprocessable(CodePlanCurrency, "currency", "must be %s, as in the order's plan of steps", planState.Currency)
	case planState.CommissionMinor > s.CommissionMinor:
		return problem.Unprocessable(CodePlanCommissions, "amount_minor", "leaves %d after VAT, but the plan's commissions come to %d", s.CommissionMinor, planState.CommissionMinor)
	default:
		s.CrewMinor = planState.SumCrewCommissions()
	}
	return nil
}

// createVoided creates the settlement of an order that was voided while it had only a plan, so that its payments can
// be booked as unapplied.
func (s *Settlement) createVoided(uow *books.UnitOfWork, r Request, captures funds.Captures) error {
	s.Method, s.PartnerID, s.CashExpected = r.Method, r.PartnerID, r.Method == COD
	uow.Create(s)
	uow.Emit(s.newCreatedEvent())
	if r.GatewayRef == "" {
		return nil
	}
	return s.applyCapture(uow, r.ToCapture(), captures)
}

// ReleaseCrewEarnings marks a stepped order's earnings money_received, if the order has settled.
func (s *Settlement) ReleaseCrewEarnings(uow *books.UnitOfWork, planState *step.PlanState) {
	if planState != nil && s.Status == Settled && uow.IsValid() {
		planState.MarkMoneyReceived(uow)
	}
}

// ReleaseStep makes a cancelled step's commission revenue: immediately if the sale is booked, and otherwise with the sale.
func (s *Settlement) ReleaseStep(uow *books.UnitOfWork, cancelled *step.Step) {
	s.CrewMinor -= cancelled.StepCommissionMinor
	uow.Update(s)
	if s.Status != Settled && s.Status != CODCollected {
		return
	}
	soldAt := s.SettledAt
	if s.Method == COD {
		soldAt = s.CollectedAt
	}
	entry := s.newEntry(StepReleaseEntry, uow.ClampTime(calendar.Timestamp(cancelled.CancelledAt), books.Cause{OccurredAt: soldAt}))
	entry.Memo = ident.Text("step " + cancelled.OrderStepID + " cancelled")
	uow.Post(entry, ledger.StepClearing.Debit(cancelled.StepCommissionMinor), ledger.RevenueCommission.Credit(cancelled.StepCommissionMinor))
}

// assignAgent validates the attempt's agent_id, and assigns it if the order has no agent.
func (s *Settlement) assignAgent(a Attempt) error {
	switch {
	case a.AgentID != "" && a.Method != COD:
		return problem.Invalid("agent_id", "is only for the method %s", COD)
	case a.AgentID != "" && s.AgentID != "" && a.AgentID != s.AgentID:
		return problem.Invalid("agent_id", "must be %q, the order's agent, or be left out", s.AgentID)
	case s.AgentID == "" && a.AgentID == "" && a.Method == COD:
		return errCODAgentRequired
	}
	s.AgentID = cmp.Or(s.AgentID, a.AgentID)
	return nil
}
