package settlement

import (
	"cmp"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// CODOverdueAlert is raised for cash that an agent has held past the remit window.
const CODOverdueAlert books.AlertKind = "cod_overdue"

// CODCollection reports that the agent has collected the whole price in cash.
type CODCollection struct {
	command
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (CODCollection) CommandName() saga.CommandName { return "cod-collection" }

// FindApplied returns the collection of an order whose cash is booked.
func (collection CODCollection) FindApplied(s *Settlement) saga.Command {
	if s.Status != CODCollected && !s.isPaidInCash() && s.FindUnapplied("") == nil {
		return nil
	}
	return CODCollection{OccurredAt: collection.OccurredAt.Unclamp(s.CollectedAt, s.OccurredAt)}
}

// CollectCash books the sale and makes the agent liable for the cash, even if the order is already paid or voided.
// The agent's part stays in cod_clearing until the cash is remitted.
func (s *Settlement) CollectCash(uow *books.UnitOfWork, collection CODCollection) error {
	if !s.CashExpected {
		return problem.WrongState("settlement", s.Status, "it was never to be paid in cash")
	}
	at := uow.ClampTime(collection.OccurredAt, s.getOrderCause())
	s.CollectedAt = at
	if !s.Status.IsUnpaid() {
		s.bookUnapplied(uow, &funds.Topup{AmountMinor: s.AmountMinor, OccurredAt: at})
		return nil
	}
	s.startAttempt(uow, Payment{Method: COD}, at)
	s.Status, s.DueAt = CODCollected, uow.Tenant.Policy.CODRemitWindow.AddTo(at)
	s.postSale(uow, CODCollectionEntry, at, ledger.Lines{ledger.AgentCODReceivable.Debit(s.AmountMinor).WithOwner(s.AgentID)}, ledger.CODClearing.Credit(s.AgentNetMinor))
	uow.Emit(s.newPaymentConfirmedEvent(at))
	uow.Emit(s.newCODCollectedEvent(at))
	return nil
}

// CODRemittance reports how much of the order's cash the agent has remitted.
type CODRemittance struct {
	command
	AmountMinor *money.Minor       `json:"amount_minor" example:"99999" doc:"From 0 up to what was collected. The rest becomes the agent's debt."`
	OccurredAt  calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (CODRemittance) CommandName() saga.CommandName { return "cod-remittance" }

// FindApplied returns the remittance of an order that was settled in cash.
func (CODRemittance) FindApplied(s *Settlement) saga.Command {
	if !s.isPaidInCash() {
		return nil
	}
	return CODRemittance{AmountMinor: &s.RemittedMinor, OccurredAt: calendar.Timestamp(s.RemittanceReportedAt)}
}

// GetConflictAdvice makes the command saga.Strict: a second instalment can equal the first.
func (CODRemittance) GetConflictAdvice() string {
	return "the settlement is settled and cash is remitted once, so record further cash with POST /debt-repayments"
}

// RemitCash settles the order. Any shortfall becomes the agent's debt.
func (s *Settlement) RemitCash(uow *books.UnitOfWork, remittance CODRemittance) error {
	if s.Status != CODCollected {
		return problem.WrongState("settlement", s.Status, "cash is remitted once, after it is collected")
	}
	if *remittance.AmountMinor > s.AmountMinor {
		return problem.Invalid("amount_minor", "is more than the %d collected", s.AmountMinor)
	}
	at, err := uow.ResolveTime(remittance.OccurredAt, books.Cause{Name: "the cash collection", OccurredAt: s.CollectedAt})
	if err != nil {
		return err
	}
	s.RemittanceReportedAt = cmp.Or(time.Time(remittance.OccurredAt), at)
	s.RemittedMinor, s.CashOverdue = *remittance.AmountMinor, false
	entryID := uow.Post(s.newEntry(CODRemittanceEntry, at),
		ledger.CashBank.Debit(s.RemittedMinor),
		ledger.AgentDebt.Debit(s.AmountMinor-s.RemittedMinor).WithOwner(s.AgentID),
		ledger.AgentCODReceivable.Credit(s.AmountMinor).WithOwner(s.AgentID))
	uow.Emit(s.newCODRemittedEvent(at, entryID))
	releaseID := uow.Post(s.newEntry(SettlementEntry, at), ledger.CODClearing.Debit(s.AgentNetMinor), s.creditAgent())
	s.settle(uow, at, cmp.Or(releaseID, entryID)) // an order with no agent's part has only the remittance's entry
	return nil
}

func (s *Settlement) markOverdue(uow *books.UnitOfWork) {
	s.CashOverdue = true
	uow.RaiseAlert(CODOverdueAlert, s.OrderID, "agent %s has held the cash for order %s past the remit window; their earnings are held until it is remitted", s.AgentID, s.OrderID)
}

func (s *Settlement) isPaidInCash() bool { return s.Status == Settled && s.Method == COD }
