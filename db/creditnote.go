package db

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/creditnote"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

var (
	creditNotes = newTable[creditnote.CreditNote]("credit_notes", "refund_id")

	selectLastCreditNote = mustGetStatement("LastCreditNote")
)

// CreditNotes reads credit notes by refund ID.
func (s *Store) CreditNotes() Reader[creditnote.CreditNote] {
	return Reader[creditnote.CreditNote]{s, creditNotes}
}

// IssueCreditNotes writes a note for each refund.
func (s *Store) IssueCreditNotes(ctx context.Context, d *Delivery) error {
	return s.consumeWithUnitOfWork(ctx, d, func(t *tx) error {
		if err := t.lock(entityLock, "credit note numbers"); err != nil {
			return err
		}
		refunded, err := refunds.load(ctx, t, mapSlice(d.Events, func(e *delivery.Event) ident.ID { return ident.ID(e.AggregateID) })...)
		if err != nil {
			return err
		}
		last, err := queryRow[struct{ Serial int }](ctx, t, books.ErrInvariantViolation, selectLastCreditNote, t.tenantID, creditnote.GetNumberingYear(t.UnitOfWork))
		if err == nil {
			creditnote.Issue(t.UnitOfWork, last.Serial, refunded, d.Events)
		}
		return err
	})
}
