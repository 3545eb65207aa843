package refund

import (
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// Order is the order state that refund decisions read and update.
type Order struct {
	*settlement.Settlement
	Earnings []*earning.Earning
	// PlanState is nil unless the order has a plan of steps.
	PlanState *step.PlanState
	// Warranty is nil unless the order bought one.
	Warranty *warranty.Warranty
	// LastClaimAt is when the latest completed claim of the warranty was completed. Only a cancellation loads it.
	LastClaimAt time.Time
	// Topups holds the top-ups of the order's unapplied payments, by id.
	Topups map[ident.ID]*funds.Topup

	// reservedMinor is the sum of the pending refunds of the sale, and reservedByStep that of those which name a step.
	reservedMinor  money.Minor
	reservedByStep map[ident.ID]money.Minor
}

// AddReservation reserves amount of the price for a pending refund. A negative amount releases it.
func (o *Order) AddReservation(stepID ident.ID, amount money.Minor) {
	o.reservedMinor += amount
	if stepID == "" {
		return
	}
	if o.reservedByStep == nil {
		o.reservedByStep = map[ident.ID]money.Minor{}
	}
	if o.reservedByStep[stepID] += amount; o.reservedByStep[stepID] == 0 {
		delete(o.reservedByStep, stepID)
	}
}

// ListBalanceKeys lists the keys of the balances that a refund of the order may change.
func (o *Order) ListBalanceKeys() []ledger.BalanceKey {
	keys := []ledger.BalanceKey{o.PayerWalletKey(), o.CustomerWalletKey()}
	for _, e := range o.Earnings {
		keys = append(keys, e.DebtKey())
	}
	return keys
}

// getRefundable returns what settled and pending refunds have left of the price, or of one step's part of it.
func (o *Order) getRefundable(stepID ident.ID) money.Minor {
	refundable := o.AmountMinor - o.RefundedMinor - o.reservedMinor
	if stepID == "" {
		return refundable
	}
	return min(refundable, o.getStepBalances().getRemaining(o.findStepIndex(stepID))-o.reservedByStep[stepID])
}

// listCauses returns what a refund of the sale can't precede: the sale, and the ends of the steps that it touches.
func (o *Order) listCauses(stepID ident.ID) []books.Cause {
	causes := []books.Cause{{Name: "the sale", OccurredAt: o.SettledAt}}
	for _, e := range o.Earnings {
		if e.Source == earning.FromStep && (stepID == "" || stepID == e.OrderStepID) {
			causes = append(causes, books.Cause{Name: "the completion of step " + string(e.OrderStepID), OccurredAt: e.OccurredAt})
		}
	}
	if o.PlanState == nil {
		return causes
	}
	for _, part := range o.PlanState.Steps {
		if stepID == "" || stepID == part.OrderStepID {
			causes = append(causes, books.Cause{Name: "the cancellation of step " + string(part.OrderStepID), OccurredAt: o.PlanState.StepsByID[part.OrderStepID].CancelledAt})
		}
	}
	return causes
}
