package settlement

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func (s *Settlement) newCreatedEvent() events.SettlementCreated {
	return events.SettlementCreated{
		SettlementID: s.SettlementID, OrderID: string(s.OrderID), Method: events.Method(s.Method), Status: events.SettlementStatus(s.Status),
		AmountMinor: int64(s.AmountMinor), Currency: string(s.Currency), CustomerID: string(s.CustomerID), AgentID: s.AgentID.ToPointer(),
	}
}

func (s *Settlement) newPaymentConfirmedEvent(at time.Time) events.PaymentConfirmed {
	return events.PaymentConfirmed{
		ConfirmedAt: at, SettlementID: s.SettlementID, OrderID: string(s.OrderID), Method: events.Method(s.Method),
		AmountMinor: int64(s.AmountMinor), Currency: string(s.Currency), CustomerID: string(s.CustomerID), AgentID: s.AgentID.ToPointer(),
	}
}

func (s *Settlement) newSettledEvent(policy tenant.Policy) events.SettlementSettled {
	return events.SettlementSettled{
		SettlementID: s.SettlementID, OrderID: string(s.OrderID), Method: events.Method(s.Method),
		AmountMinor: int64(s.AmountMinor), Currency: string(s.Currency), CustomerID: string(s.CustomerID), AgentID: s.AgentID.ToPointer(),
		SettledAt: s.SettledAt, RefundWindowUntil: policy.RefundWindow.AddTo(s.SettledAt),
		JournalEntryID: s.JournalEntryID,
	}
}

func (s *Settlement) newFailedEvent(at time.Time) events.SettlementFailed {
	return events.SettlementFailed{
		FailedAt: at, SettlementID: s.SettlementID, OrderID: string(s.OrderID), Method: events.Method(s.Method),
		AmountMinor: int64(s.AmountMinor), Currency: string(s.Currency), CustomerID: string(s.CustomerID), Reason: events.FailureReason(s.FailureReason),
	}
}

func (s *Settlement) newCODCollectedEvent(at time.Time) events.CODCollected {
	return events.CODCollected{
		CollectedAt: at, SettlementID: s.SettlementID, OrderID: string(s.OrderID), AgentID: string(s.AgentID),
		AmountMinor: int64(s.AmountMinor), Currency: string(s.Currency), AgentCODReceivableDelta: int64(s.AmountMinor),
	}
}

func (s *Settlement) newCODRemittedEvent(at time.Time, entryID uuid.UUID) events.CODRemitted {
	return events.CODRemitted{
		RemittedAt: at, SettlementID: s.SettlementID, OrderID: string(s.OrderID), AgentID: string(s.AgentID), JournalEntryID: entryID,
		AmountMinor: int64(s.RemittedMinor), ShortfallMinor: int64(s.AmountMinor - s.RemittedMinor), Currency: string(s.Currency),
	}
}
