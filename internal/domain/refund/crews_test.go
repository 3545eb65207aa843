package refund_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domaintest"
)

func TestMain(m *testing.M) { domaintest.RunSeeded(m) }

// drawSteppedOrder returns a settled gateway order whose steps are each completed by a lead and a helper, cancelled or open.
func drawSteppedOrder(t *rapid.T, c *books.UnitOfWork) *refund.Order {
	request := step.PlanRequest{OrderID: "o1", Outline: step.Outline{AmountMinor: domaintest.DrawAmount(t, "plan amount", 1, 1_000_000), Currency: "VND"}}
	drawRate := func(label string, maximum money.BPS) *money.BPS {
		return new(money.BPS(rapid.Int64Range(0, int64(maximum)).Draw(t, label)))
	}
	unassignedWeight := money.FullBPS
	for i := range rapid.IntRange(1, 4).Draw(t, "step count") {
		weight := drawRate("weight", unassignedWeight)
		unassignedWeight -= *weight
		request.Steps = append(request.Steps, step.Terms{OrderStepID: ident.ID(fmt.Sprint("s", i)), WeightBPS: weight, CommissionBPS: new(money.FullBPS - *drawRate("margin", money.FullBPS))})
	}
	*request.Steps[0].WeightBPS += unassignedWeight
	work := &step.PlanState{StepsByID: map[ident.ID]*step.Step{}}
	var err error
	work.Plan, err = step.CreatePlan(c, request, false, work.StepsByID)
	require.NoError(t, err)

	minimumPrice := work.CommissionMinor*108/100 + 1 // covers the commissions after 8% VAT
	order := &refund.Order{PlanState: work}
	order.Settlement, err = settlement.Create(c, settlement.Request{
		OrderID: "o1", AmountMinor: domaintest.DrawAmount(t, "price", minimumPrice, 3*minimumPrice), Currency: "VND", CustomerID: "c1",
		Payment: settlement.Payment{Method: settlement.Gateway, GatewayRef: "g1"},
	}, work, funds.Captures{})
	require.NoError(t, err)

	for _, s := range work.ListOpenSteps() {
		switch rapid.SampledFrom([]step.Status{step.Completed, step.Completed, step.Cancelled, step.Open}).Draw(t, "status") {
		case step.Completed:
			for _, assignment := range []step.Assignment{{AgentID: "lead", Role: earning.Lead}, {AgentID: "helper", Role: earning.Helper, SplitBPS: drawRate("split", 9_999)}} {
				require.NoError(t, s.Assign(c, assignment))
				require.NoError(t, s.Accept(c, step.Acceptance{AgentID: assignment.AgentID}))
			}
			require.NoError(t, s.Complete(c, step.Completion{}, true))
		case step.Cancelled:
			require.NoError(t, s.Cancel(c, step.Cancellation{}))
			order.ReleaseStep(c, s)
		default:
		}
	}
	for _, record := range c.Created {
		if e, isEarning := record.(*earning.Earning); isEarning {
			order.Earnings = append(order.Earnings, e)
		}
	}
	lockBalances(c, order)
	return order
}

// drawStep returns one step's ID and price, or no ID and the order's price.
func drawStep(t *rapid.T, order *refund.Order, stepPrices []money.Minor) (ident.ID, money.Minor) {
	if index := rapid.IntRange(-1, len(stepPrices)-1).Draw(t, "step index"); index >= 0 {
		return order.PlanState.Steps[index].OrderStepID, stepPrices[index]
	}
	return "", order.AmountMinor
}

func TestRefundingASteppedOrderInAnyPiecesLeavesOnlyCashAndTheWallet(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c := newChange()
		order := drawSteppedOrder(t, c)
		var pending []*refund.Refund
		var walletMinor money.Minor
		// requestRefund reports whether the refund was accepted. Only its amount may be a reason to reject it.
		requestRefund := func(stepID ident.ID, amount money.Minor, destination refund.Destination) bool {
			made, err := openRefund(c, order, refund.Request{AmountMinor: amount, Fault: tenant.FaultCancelled, Destination: destination, OrderStepID: stepID})
			switch {
			case err != nil:
				require.NotNil(t, problem.FromError(err), err)
				require.Contains(t, []problem.Code{refund.CodeExceedsPrice, refund.CodeStepsOpen}, problem.FromError(err).Code)
			case made.Status == refund.Pending:
				pending = append(pending, made)
			default:
				walletMinor += amount
			}
			return err == nil
		}
		endPendingRefund := func() {
			index := rapid.IntRange(0, len(pending)-1).Draw(t, "pending index")
			result := refund.GatewayResult{Outcome: rapid.SampledFrom([]settlement.Outcome{settlement.OutcomeSucceeded, settlement.OutcomeFailed}).Draw(t, "outcome")}
			require.NoError(t, c.RunDecision(func() error { return pending[index].ApplyGatewayResult(c, result, order) }))
			pending = slices.Delete(pending, index, index+1)
		}
		stepPrices := step.DivideByWeight(order.AmountMinor, order.PlanState.Steps)

		for range rapid.IntRange(0, 12).Draw(t, "refund count") {
			stepID, price := drawStep(t, order, stepPrices)
			amount := max(price/domaintest.DrawAmount(t, "divisor", 1, 7), 1)
			requestRefund(stepID, amount, rapid.SampledFrom([]refund.Destination{refund.ToWallet, refund.ToSource}).Draw(t, "destination"))
			if len(pending) > 0 && rapid.Bool().Draw(t, "gateway responds") {
				endPendingRefund()
			}
			for _, e := range order.Earnings {
				require.Zero(t, e.ClawedBackMinor, "refunds took more than earning %s", e.OrderStepID)
			}
		}
		for len(pending) > 0 {
			endPendingRefund()
		}
		if rapid.Bool().Draw(t, "finish by step") {
			refunded := slices.Clone(order.PlanState.StepRefunds)
			if refunded == nil {
				refunded = money.Allocate(order.RefundedMinor, stepPrices)
			}
			for i, part := range order.PlanState.Steps {
				if remaining := stepPrices[i] - refunded[i]; remaining > 0 {
					require.True(t, requestRefund(part.OrderStepID, remaining, refund.ToWallet))
				}
			}
		} else if remaining := order.AmountMinor - order.RefundedMinor; remaining > 0 {
			require.True(t, requestRefund("", remaining, refund.ToWallet))
		}

		require.Equal(t, order.AmountMinor, order.RefundedMinor)
		expected := domaintest.Balances{}
		if walletMinor > 0 {
			expected = domaintest.Balances{ledger.CashGateway: walletMinor, ledger.CustomerWallet: walletMinor}
		}
		require.Equal(t, expected, domaintest.SumBalances(c.Entries...))
		require.Empty(t, order.PlanState.ListOpenSteps())
	})
}
