// Package order maintains the projection of an order's events: its stage, payment status and warranty. Package
// settlement handles the money.
package order

import (
	"time"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

const defaultWarrantyDays = 30

// Events lists the events that update View.
var Events = []events.Name{
	events.NamePaymentConfirmed, events.NameSettlementSettled, events.NameCODRemitted, events.NameOrderStageChanged, events.NameOrderCompleted,
}

// View is the projection of one order's events.
type View struct {
	OrderID        ident.ID  `json:"order_id"`
	Stage          string    `json:"stage,omitzero" doc:"In the order service's own words."`
	StageChangedAt time.Time `json:"stage_changed_at,omitzero"`
	CompletedAt    time.Time `json:"completed_at,omitzero"`
	Paid           bool      `json:"paid" doc:"The customer has paid, though the agent may still hold the cash."`
	Settled        bool      `json:"settled" doc:"The money has reached the platform."`
	CODReconciled  bool      `json:"cod_reconciled" doc:"The agent has remitted the order's cash."`
	Warranty       *Warranty `json:"warranty,omitzero"`
}

// Warranty is the guarantee that comes with a completed order.
type Warranty struct {
	IssuedAt      time.Time `json:"issued_at"`
	ExpiresAt     time.Time `json:"expires_at"`
	PaymentBacked bool      `json:"payment_backed" doc:"The order has settled."`
}

// Key returns the order's ID.
func (v *View) Key() ident.ID { return v.OrderID }

// ApplyEvents applies a batch of events to views, and creates the missing views. Each view is written once.
func ApplyEvents(uow *books.UnitOfWork, views map[ident.ID]*View, batch []*delivery.Event, settlements SettlementIndex) {
	for _, view := range views {
		uow.Update(view)
	}
	for _, event := range batch {
		id := ident.ID(event.OrderingKey)
		if views[id] == nil {
			views[id] = &View{OrderID: id}
			uow.Create(views[id])
		}
		uow.Origin.TraceID = event.TraceID
		views[id].applyEvent(uow, event, settlements)
	}
}

func (v *View) applyEvent(uow *books.UnitOfWork, event *delivery.Event, settlements SettlementIndex) {
	switch e := event.Body.(type) {
	case events.PaymentConfirmed:
		v.Paid = true
	case events.CODRemitted:
		v.CODReconciled = true
	case events.SettlementSettled:
		v.Settled = true
		if v.Warranty != nil {
			v.Warranty.PaymentBacked = true
		}
	case events.OrderStageChanged:
		// The order service's retries may deliver stages out of order.
		if at := resolveEventTime(event, e.ChangedAt); !at.Before(v.StageChangedAt) {
			v.Stage, v.StageChangedAt = e.Stage, at
		}
	case events.OrderCompleted:
		if v.CompletedAt.IsZero() {
			v.CompletedAt = resolveEventTime(event, e.CompletedAt)
			v.issueWarranty(uow, e.WarrantyDays, settlements.ResolveParties(e.OrderID, e.CustomerID, e.AgentID, e.Settlement))
		}
	}
}

func (v *View) issueWarranty(uow *books.UnitOfWork, days *int, parties Parties) {
	if days == nil {
		days = new(defaultWarrantyDays)
	}
	if *days == 0 {
		return
	}
	expiresAt := v.CompletedAt.In(uow.Tenant.TimeZone.Location()).AddDate(0, 0, *days).UTC()
	v.Warranty = &Warranty{IssuedAt: v.CompletedAt, ExpiresAt: expiresAt, PaymentBacked: v.Settled}
	uow.Emit(events.WarrantyIssued{
		OrderID: string(v.OrderID), CustomerID: parties.CustomerID.ToPointer(), AgentID: parties.AgentID.ToPointer(),
		PaymentBacked: v.Settled, IssuedAt: v.CompletedAt, ExpiresAt: expiresAt,
	})
}

// GetEventTime returns when an order was completed or changed its stage: the payload's time, or else the envelope's.
func GetEventTime(event *delivery.Event) calendar.Timestamp {
	var payloadTime *time.Time
	switch e := event.Body.(type) {
	case events.OrderCompleted:
		payloadTime = e.CompletedAt
	case events.OrderStageChanged:
		payloadTime = e.ChangedAt
	}
	return calendar.Timestamp(resolveEventTime(event, payloadTime))
}

func resolveEventTime(event *delivery.Event, payloadTime *time.Time) time.Time {
	if payloadTime == nil {
		return event.OccurredAt
	}
	return payloadTime.UTC().Truncate(time.Microsecond)
}
