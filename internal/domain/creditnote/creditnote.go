// Package creditnote issues the document that records a refund for the customer and for VAT.
package creditnote

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// CreditNote documents the reversal of part or all of a sale.
type CreditNote struct {
	Number         ident.ID       `json:"number" example:"CN-2027-000012" doc:"Runs without gaps within a tenant and year."`
	Year           int            `json:"-"`
	Serial         int            `json:"-"`
	RefundID       ident.ID       `json:"refund_id"`
	OrderID        ident.ID       `json:"order_id"`
	CustomerID     ident.ID       `json:"customer_id"`
	Currency       money.Currency `json:"currency"`
	AmountMinor    money.Minor    `json:"amount_minor" doc:"With VAT."`
	VATMinor       money.Minor    `json:"vat_minor" doc:"The VAT that the refund reversed."`
	NetMinor       money.Minor    `json:"net_minor"`
	Fault          events.Fault   `json:"fault"`
	Cause          tenant.Fault   `json:"cause" doc:"The refund's own fault. It differs from fault only for cancelled."`
	OccurredAt     time.Time      `json:"occurred_at" doc:"The refund's own date."`
	BookedOn       calendar.Date  `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	JournalEntryID uuid.UUID      `json:"journal_entry_id"`
	IssuedAt       time.Time      `json:"issued_at"`
}

// Key returns the refund's ID, because a refund has exactly one credit note.
func (n *CreditNote) Key() ident.ID { return n.RefundID }

// GetNumberingYear returns the current year in the tenant's time zone, within which credit notes are numbered.
func GetNumberingYear(uow *books.UnitOfWork) int {
	return uow.Now.In(uow.Tenant.TimeZone.Location()).Year()
}

// Issue creates a credit note for each RefundSettled event in batch, with serials that start at lastSerial+1.
func Issue(uow *books.UnitOfWork, lastSerial int, refunds map[ident.ID]*refund.Refund, batch []*delivery.Event) {
	for _, event := range batch {
		e, refunded := event.Body.(events.RefundSettled)
		if !refunded {
			continue
		}
		lastSerial++
		r := refunds[ident.ID(e.RefundID)]
		uow.Create(&CreditNote{
			Number: ident.ID(fmt.Sprintf("CN-%d-%06d", GetNumberingYear(uow), lastSerial)), Year: GetNumberingYear(uow), Serial: lastSerial,
			RefundID: ident.ID(e.RefundID), OrderID: ident.ID(e.OrderID), CustomerID: ident.ID(e.CustomerID), Currency: money.Currency(e.Currency),
			AmountMinor: money.Minor(e.AmountMinor), VATMinor: r.VATMinor, NetMinor: money.Minor(e.AmountMinor) - r.VATMinor,
			Fault: e.Fault, Cause: r.Fault, OccurredAt: r.OccurredAt, BookedOn: r.BookedOn, JournalEntryID: e.JournalEntryID, IssuedAt: uow.Now,
		})
	}
}
