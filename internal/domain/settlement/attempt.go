package settlement

import (
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const (
	maxAttempts = 100
	// CodeTooManyAttempts rejects an attempt beyond maxAttempts, unless its payment is already captured.
	CodeTooManyAttempts problem.Code = "too_many_attempts"
)

// command is embedded by each of a settlement's commands.
type command struct{}

// Saga returns the name of the saga that handles the command.
func (command) Saga() saga.Name { return Saga }

// Attempt retries an order's payment, by any method.
type Attempt struct {
	command
	AttemptID ident.ID `json:"attempt_id" example:"attempt-2"`
	Payment
	AgentID    ident.ID           `json:"agent_id,omitzero" doc:"Who will collect the cash, for a stepped order that has no agent."`
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (Attempt) CommandName() saga.CommandName { return "attempt" }

// ListWalletKeys lists the keys of the balances that the attempt may change.
func (a Attempt) ListWalletKeys(s *Settlement) []ledger.BalanceKey {
	return append(a.listWalletKeys(s.CustomerID, s.Currency), s.CustomerWalletKey())
}

// Retry applies a new attempt. One with a gateway_ref is accepted in any status, because its payment is already captured.
func (s *Settlement) Retry(uow *books.UnitOfWork, a Attempt, captures funds.Captures) error {
	if index := slices.IndexFunc(s.Attempts, func(existing Attempt) bool { return existing.AttemptID == a.AttemptID }); index >= 0 {
		return saga.CompareCommands(uow, a, s.Attempts[index], problem.CodeIDConflict)
	}
	if err := a.checkFields(s.AmountMinor); err != nil {
		return err
	}
	if s.IsWarrantyPurchase() && !a.Method.IsAllowedForWarranty() {
		return ErrWarrantyMethod
	}
	if err := s.assignAgent(a); err != nil {
		return err
	}
	if err := s.applyAttempt(uow, a, captures); err != nil {
		return err
	}
	s.Attempts = append(s.Attempts, a)
	return nil
}

func (s *Settlement) applyAttempt(uow *books.UnitOfWork, a Attempt, captures funds.Captures) error {
	switch {
	case a.GatewayRef != "":
		capture := a.toCapture(s.AmountMinor, a.OccurredAt)
		if !s.hasCaptured(a.GatewayRef) { // a new attempt doesn't inherit the fee of the pending one
			capture.GatewayFeeMinor = &a.GatewayFeeMinor
		}
		return s.applyCapture(uow, capture, captures)
	case s.Status != Failed && s.Status != CODPending:
		return problem.WrongState("settlement", s.Status, "only a failed or cod_pending one takes a new attempt")
	case len(s.Attempts) >= maxAttempts:
		return problem.Conflict(CodeTooManyAttempts, "the order has had %d attempts", maxAttempts)
	}
	at, err := uow.ResolveTime(a.OccurredAt, s.getOrderCause())
	if err != nil {
		return err
	}
	s.startAttempt(uow, a.Payment, at)
	s.executeAttempt(uow, at, captures)
	return nil
}

func (s *Settlement) getCurrentAttemptID() ident.ID {
	for _, attempt := range slices.Backward(s.Attempts) {
		if attempt.GatewayRef == "" {
			return attempt.AttemptID
		}
	}
	return s.OrderID
}
