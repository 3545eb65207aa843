package settlement

import (
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Outcome is the final status that a gateway reports.
type Outcome string

// The outcomes.
const (
	OutcomeSucceeded Outcome = "succeeded"
	OutcomeFailed    Outcome = "failed"
)

// Values lists the outcomes.
func (Outcome) Values() []string { return validate.ToStrings(OutcomeSucceeded, OutcomeFailed) }

// GatewayResult is the gateway's result for a payment. It may arrive late or more than once.
type GatewayResult struct {
	command
	GatewayRef      ident.ID           `json:"gateway_ref" example:"pay-7003"`
	Outcome         Outcome            `json:"outcome" example:"succeeded"`
	AmountMinor     money.Minor        `json:"amount_minor,omitzero" example:"99999" doc:"Required for a success."`
	GatewayFeeMinor *money.Minor       `json:"gateway_fee_minor,omitzero" example:"1500" doc:"By default the fee given with the waiting attempt."`
	AttemptID       ident.ID           `json:"attempt_id,omitzero" doc:"The one attempt that a failure may fail."`
	OccurredAt      calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (GatewayResult) CommandName() saga.CommandName { return "gateway-result" }

// Validate checks the amount and the fee.
func (r GatewayResult) Validate() error {
	if r.Outcome == OutcomeSucceeded && r.AmountMinor == 0 {
		return problem.Invalid("amount_minor", "is required and must be above zero")
	}
	if r.GatewayFeeMinor != nil {
		return funds.CheckFee(*r.GatewayFeeMinor, r.AmountMinor)
	}
	return nil
}

// GetCapturedRef returns the gateway_ref of a success.
func (r GatewayResult) GetCapturedRef() ident.ID {
	if r.Outcome != OutcomeSucceeded {
		return ""
	}
	return r.GatewayRef
}

// ApplyGatewayResult settles or fails the order, if its status still allows that. A duplicate result changes nothing.
func (s *Settlement) ApplyGatewayResult(uow *books.UnitOfWork, r GatewayResult, captures funds.Captures) error {
	if r.Outcome == OutcomeSucceeded {
		return s.applyCapture(uow, r, captures)
	}
	isFirstFailure := !slices.Contains(s.DeclinedRefs, r.GatewayRef)
	if isFirstFailure {
		s.DeclinedRefs = append(s.DeclinedRefs, r.GatewayRef)
	}
	switch {
	case s.hasCaptured(r.GatewayRef):
		if isFirstFailure {
			uow.RaiseAlert(PaymentContradictedAlert, s.OrderID, "gateway_ref %s of order %s is booked as captured, and is now reported to have failed; check it with the gateway", r.GatewayRef, s.OrderID)
		}
	case s.Status == AwaitingGateway && (r.AttemptID == "" && isFirstFailure || r.AttemptID == s.getCurrentAttemptID()):
		s.fail(uow, Declined, uow.ClampTime(r.OccurredAt, s.getOrderCause()))
	}
	return nil
}
