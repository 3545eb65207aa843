package step

import (
	"fmt"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const (
	// MaxSteps is the maximum number of steps in an order.
	MaxSteps         = 100
	stepsPerKilobyte = 8
)

// Rejection codes of a plan.
const (
	CodeWeightsSum  problem.Code = "weights_must_sum_to_10000"
	CodePlanTooLate problem.Code = "plan_after_settlement"
)

// Outline specifies the division of an order into steps.
type Outline struct {
	AmountMinor money.Minor    `json:"amount_minor" example:"99999" doc:"What the weights divide. It may differ from the order's price."`
	Currency    money.Currency `json:"currency"`
	Steps       []Terms        `json:"steps"`
}

// Terms are one step's rates.
type Terms struct {
	OrderStepID   ident.ID   `json:"order_step_id" example:"order-1.install"`
	WeightBPS     *money.BPS `json:"weight_bps" example:"10000" doc:"The step's part of the plan's amount."`
	CommissionBPS *money.BPS `json:"commission_bps" example:"1500" doc:"The crew's part of the step's revenue."`
}

// Validate checks that the steps are distinct, and that their weights sum to 10000.
func (o Outline) Validate() error {
	if len(o.Steps) == 0 || len(o.Steps) > MaxSteps {
		return problem.Invalid("steps", "must have 1 to %d steps", MaxSteps)
	}
	var total money.BPS
	for i, terms := range o.Steps {
		if slices.ContainsFunc(o.Steps[:i], func(earlier Terms) bool { return earlier.OrderStepID == terms.OrderStepID }) {
			return problem.Invalid(formatStepField(i), "is the id of another step too")
		}
		total += *terms.WeightBPS
	}
	if total != money.FullBPS {
		return problem.Unprocessable(CodeWeightsSum, "steps", "must have weights that sum to 10000, not %d", total)
	}
	return nil
}

func formatStepField(i int) string { return fmt.Sprintf("steps[%d].order_step_id", i) }

// PlanRequest creates an order's plan of steps.
type PlanRequest struct {
	OrderID ident.ID `json:"order_id"`
	Outline
}

// Saga returns the request's saga name.
func (PlanRequest) Saga() saga.Name { return "plan" }

// Key returns the order's ID.
func (r PlanRequest) Key() ident.ID { return r.OrderID }

// Order returns the order's ID.
func (r PlanRequest) Order() ident.ID { return r.OrderID }

// Weight estimates the size of the plan in kilobytes.
func (r PlanRequest) Weight() int { return 1 + len(r.Steps)/stepsPerKilobyte }

// Part is a plan's allocation to one step. It is immutable.
type Part struct {
	OrderStepID         ident.ID    `json:"order_step_id"`
	WeightBPS           money.BPS   `json:"weight_bps"`
	CommissionBPS       money.BPS   `json:"commission_bps"`
	StepRevenueMinor    money.Minor `json:"step_revenue_minor"`
	StepCommissionMinor money.Minor `json:"step_commission_minor" doc:"What the crew shares if the step is completed."`
}

// Plan is an order's division into steps.
type Plan struct {
	OrderID         ident.ID       `json:"order_id"`
	AmountMinor     money.Minor    `json:"amount_minor"`
	Currency        money.Currency `json:"currency"`
	CommissionMinor money.Minor    `json:"commission_minor" doc:"The steps' commissions together."`
	Voided          bool           `json:"voided"`
	VoidedAt        time.Time      `json:"voided_at,omitzero"`
	Steps           []Part         `json:"steps"`
	// StepRefunds is what has been refunded of each step's part of the price. It is nil until a refund names a step.
	StepRefunds []money.Minor `json:"-"`
	// IsExpensed marks an order that format 1 finished, whose crews were charged to agent_commission_expense.
	IsExpensed bool `json:"-"`
	books.AuditFields
}

// Key returns the order's ID, which is also the plan's.
func (p *Plan) Key() ident.ID { return p.OrderID }

// Order returns the order's ID.
func (p *Plan) Order() ident.ID { return p.OrderID }

// CreatePlan creates a plan and its open steps, and adds the steps to stepsByID.
func CreatePlan(uow *books.UnitOfWork, r PlanRequest, hasSettlement bool, stepsByID map[ident.ID]*Step) (*Plan, error) {
	if hasSettlement {
		return nil, problem.Conflict(CodePlanTooLate, "order %q already has a settlement: a plan must come first", r.OrderID)
	}
	for i, terms := range r.Steps {
		if existing := stepsByID[terms.OrderStepID]; existing != nil {
			return nil, problem.Conflict(problem.CodeIDConflict, "step %q belongs to order %q", existing.OrderStepID, existing.OrderID).WithField(formatStepField(i))
		}
	}
	plan := &Plan{OrderID: r.OrderID, AmountMinor: r.AmountMinor, Currency: r.Currency, Steps: r.buildParts()}
	uow.Create(plan)
	for _, part := range plan.Steps {
		plan.CommissionMinor += part.StepCommissionMinor
		stepsByID[part.OrderStepID] = &Step{Part: part, OrderID: r.OrderID, Status: Open, Currency: r.Currency}
		uow.Create(stepsByID[part.OrderStepID])
	}
	return plan, nil
}

func (o Outline) buildParts() []Part {
	parts := make([]Part, len(o.Steps))
	for i, terms := range o.Steps {
		parts[i] = Part{OrderStepID: terms.OrderStepID, WeightBPS: *terms.WeightBPS, CommissionBPS: *terms.CommissionBPS}
	}
	for i, revenue := range DivideByWeight(o.AmountMinor, parts) {
		parts[i].StepRevenueMinor, parts[i].StepCommissionMinor = revenue, money.MulDivFloor(revenue, parts[i].CommissionBPS, money.FullBPS)
	}
	return parts
}

// DivideByWeight gives each step its weight's share of an amount, rounded down, and the last step the remainder.
func DivideByWeight(amount money.Minor, steps []Part) []money.Minor {
	shares, remainder := make([]money.Minor, len(steps)), amount
	for i, part := range steps {
		shares[i] = money.MulDivFloor(amount, part.WeightBPS, money.FullBPS)
		remainder -= shares[i]
	}
	shares[len(shares)-1] += remainder
	return shares
}
