package settlement

import (
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/step"
)

// Request creates an order's settlement.
type Request struct {
	OrderID     ident.ID       `json:"order_id" example:"order-1"`
	AmountMinor money.Minor    `json:"amount_minor" example:"99999" doc:"The price, with VAT."`
	Currency    money.Currency `json:"currency"`
	CustomerID  ident.ID       `json:"customer_id" example:"customer-1"`
	AgentID     ident.ID       `json:"agent_id,omitzero" example:"agent-1" doc:"Optional only if the order has a plan of steps and is not paid in cash."`
	Payment
	CommissionBPS *money.BPS         `json:"commission_bps,omitzero" example:"1500" doc:"By default the policy's."`
	OccurredAt    calendar.Timestamp `json:"occurred_at,omitzero"`

	// warrantyID is set if the order is a warranty purchase.
	warrantyID ident.ID
}

// Saga returns the request's saga name.
func (Request) Saga() saga.Name { return Saga }

// Key returns the order's ID.
func (r Request) Key() ident.ID { return r.OrderID }

// Order returns the order's ID.
func (r Request) Order() ident.ID { return r.OrderID }

// MayWait reports whether the order waits for cash or for the gateway's result.
func (r Request) MayWait() bool { return r.Method == COD || r.Method == Gateway && r.GatewayRef == "" }

// Validate checks that the method has the fields it needs, and no others.
func (r Request) Validate() error {
	if r.Method == COD && r.AgentID == "" {
		return errCODAgentRequired
	}
	return r.checkFields(r.AmountMinor)
}

// ListWalletKeys lists the balances that the request may change. A payment for a voided plan goes to the customer's wallet.
func (r Request) ListWalletKeys(planState *step.PlanState) []ledger.BalanceKey {
	if planState != nil && planState.Voided {
		return []ledger.BalanceKey{r.CustomerWalletKey()}
	}
	return r.listWalletKeys(r.CustomerID, r.Currency)
}

// CustomerWalletKey returns the key of the wallet that is credited if the capture can't settle the order.
func (r Request) CustomerWalletKey() ledger.BalanceKey {
	return ledger.CustomerWallet.BalanceKey(r.CustomerID, r.Currency)
}

// Create creates an order's settlement and makes the first payment attempt. planState is nil unless the order has a
// plan of steps.
func Create(uow *books.UnitOfWork, r Request, planState *step.PlanState, captures funds.Captures) (*Settlement, error) {
	occurredAt := uow.ClampTime(r.OccurredAt)
	vatRate, err := uow.Tenant.GetVATRate(occurredAt)
	if err != nil {
		return nil, err
	}
	if err := captures.CheckUnused(r.GatewayRef); err != nil {
		return nil, err
	}
	commissionRate := uow.Tenant.Policy.CommissionBPS
	if r.CommissionBPS != nil {
		commissionRate = *r.CommissionBPS
	}
	s := &Settlement{
		SettlementID: uow.NewID(), OrderID: r.OrderID, AmountMinor: r.AmountMinor, Currency: r.Currency,
		CustomerID: r.CustomerID, AgentID: r.AgentID, OccurredAt: occurredAt,
		Split: SplitPrice(r.AmountMinor, vatRate, commissionRate), VATBPS: vatRate, CommissionBPS: commissionRate,
	}
	if r.warrantyID != "" {
		s.CustomerWarrantyID, s.CommissionBPS, s.Split = r.warrantyID, 0, Split{VATMinor: s.VATMinor}
	}
	if err := s.applyPlan(planState); err != nil {
		return nil, err
	}
	if s.Status == Voided {
		return s, s.createVoided(uow, r, captures)
	}
	s.startAttempt(uow, r.Payment, occurredAt)
	uow.Create(s)
	uow.Emit(s.newCreatedEvent())
	s.executeAttempt(uow, occurredAt, captures)
	s.ReleaseCrewEarnings(uow, planState)
	return s, nil
}

// MergeCapture takes a repeated request that has the order's terms and a gateway_ref as the gateway's
// report of a payment, rather than as a conflict. It reports whether the request was one.
func (s *Settlement) MergeCapture(uow *books.UnitOfWork, r Request, planState *step.PlanState, captures funds.Captures) (isCapture bool, err error) {
	if isValid := r.Validate() == nil; r.GatewayRef == "" || !isValid || !s.hasTerms(r) && !s.isContradictedBy(r) {
		return false, nil
	}
	before := *s
	if err := s.applyCapture(uow, r.ToCapture(), captures); err != nil || !uow.IsValid() {
		*s = before // a later request of the batch must not see a rejected one's changes
		return true, err
	}
	if s.Status != before.Status || s.GatewayFeeMinor != before.GatewayFeeMinor || len(s.Unapplied) != len(before.Unapplied) {
		uow.Update(s)
		s.ReleaseCrewEarnings(uow, planState)
	}
	return true, nil
}

// isContradictedBy reports whether r gives another amount for a gateway_ref that is booked for the order.
func (s *Settlement) isContradictedBy(r Request) bool {
	if payment := s.FindUnapplied(r.GatewayRef); payment != nil {
		return r.Currency == s.Currency && r.AmountMinor != payment.AmountMinor
	}
	return r.GatewayRef == s.GatewayRef && r.Currency == s.Currency && r.AmountMinor != s.AmountMinor
}

// hasTerms reports whether a request describes this order, whatever its payment.
func (s *Settlement) hasTerms(r Request) bool {
	return r.AmountMinor == s.AmountMinor && r.Currency == s.Currency && r.CustomerID == s.CustomerID && r.warrantyID == s.CustomerWarrantyID &&
		(r.AgentID == s.AgentID || s.Stepped && r.AgentID == "") && (r.CommissionBPS == nil || *r.CommissionBPS == s.CommissionBPS || s.Stepped)
}

// ToCapture returns a request that has a gateway_ref as the gateway's report of its success.
func (r Request) ToCapture() GatewayResult { return r.toCapture(r.AmountMinor, r.OccurredAt) }
