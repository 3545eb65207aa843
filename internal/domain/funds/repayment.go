package funds

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const (
	// DebtRepaymentEntry is the kind of a debt repayment's entry.
	DebtRepaymentEntry ledger.Kind = "debt_repayment"
	// CodeExceedsDebt rejects a repayment of more than is owed.
	CodeExceedsDebt problem.Code = "exceeds_debt"
)

// DebtRepaymentRequest reports that an agent has paid the bank some of what they owe.
type DebtRepaymentRequest struct {
	RepaymentID ident.ID           `json:"repayment_id" example:"repayment-1"`
	AgentID     ident.ID           `json:"agent_id" example:"agent-1"`
	AmountMinor money.Minor        `json:"amount_minor" example:"10000"`
	Currency    money.Currency     `json:"currency"`
	OccurredAt  calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Saga returns the request's saga name.
func (DebtRepaymentRequest) Saga() saga.Name { return "debt-repayment" }

// Key returns the repayment's ID.
func (r DebtRepaymentRequest) Key() ident.ID { return r.RepaymentID }

// DebtKey returns the key of the balance that the repayment reduces.
func (r DebtRepaymentRequest) DebtKey() ledger.BalanceKey {
	return ledger.AgentDebt.BalanceKey(r.AgentID, r.Currency)
}

// DebtRepayment is money that an agent paid back.
type DebtRepayment struct {
	RepaymentID    ident.ID       `json:"repayment_id"`
	AgentID        ident.ID       `json:"agent_id"`
	AmountMinor    money.Minor    `json:"amount_minor"`
	Currency       money.Currency `json:"currency"`
	OccurredAt     time.Time      `json:"occurred_at"`
	BookedOn       calendar.Date  `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	JournalEntryID uuid.UUID      `json:"journal_entry_id"`
	books.AuditFields
}

// Key returns the repayment's ID.
func (r *DebtRepayment) Key() ident.ID { return r.RepaymentID }

// RepayDebt lowers an agent's debt, but not below zero on any day.
func RepayDebt(uow *books.UnitOfWork, r DebtRepaymentRequest) (*DebtRepayment, error) {
	if debt := max(uow.Balances[r.DebtKey()], 0); r.AmountMinor > debt {
		return nil, problem.Unprocessable(CodeExceedsDebt, "amount_minor", "is more than the agent's debt of %d", debt)
	}
	at, err := uow.ResolveTime(r.OccurredAt, uow.FindCoveringCause(r.DebtKey(), r.AmountMinor, "the debt that it repays"))
	if err != nil {
		return nil, err
	}
	repayment := &DebtRepayment{
		RepaymentID: r.RepaymentID, AgentID: r.AgentID, AmountMinor: r.AmountMinor, Currency: r.Currency,
		OccurredAt: at, BookedOn: uow.GetBookingDate(at),
	}
	repayment.JournalEntryID = uow.Post(
		ledger.Entry{Kind: DebtRepaymentEntry, RecordID: r.RepaymentID, Currency: r.Currency, EffectiveAt: repayment.OccurredAt},
		ledger.CashBank.Debit(r.AmountMinor),
		ledger.AgentDebt.Credit(r.AmountMinor).WithOwner(r.AgentID))
	uow.Create(repayment)
	return repayment, nil
}
