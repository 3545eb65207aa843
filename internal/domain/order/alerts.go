package order

import (
	"cmp"
	"fmt"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

// Alerts about an order.
const (
	SOSAlert books.AlertKind = "sos"
	// SettlementDiffersAlert is raised for an event whose embedded settlement differs from the order's stored one.
	SettlementDiffersAlert books.AlertKind = "settlement_differs"
)

// RaiseSOS raises an SOSAlert for an SosTriggered event.
func RaiseSOS(uow *books.UnitOfWork, e events.SosTriggered) {
	reason := "no reason was given"
	if e.Reason != nil {
		reason = cmp.Or(*e.Reason, reason)
	}
	uow.RaiseAlert(SOSAlert, ident.ID(e.OrderID), "%s called for help on order %s: %.*s", cmp.Or(ident.FromPointer(e.TriggeredBy), "someone"), e.OrderID, ident.MaxTextLength, reason)
}

// NewSettlementDiffersAlert returns the alert for an event whose embedded settlement was not applied.
func NewSettlementDiffersAlert(event *delivery.Event) books.Alert {
	return books.Alert{Kind: SettlementDiffersAlert, Subject: ident.ID(event.OrderingKey), Message: fmt.Sprintf(
		"%s %s carries a settlement that differs from the one that order %s already has, which stands", event.EventName, event.EventID, event.OrderingKey)}
}
