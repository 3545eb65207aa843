package funds

import (
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// TopupReversal reverses a top-up or an unapplied payment that was reported in error.
type TopupReversal struct {
	Reason     ident.Text         `json:"reason" example:"The amount was mistyped."`
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Saga returns the name of the saga that handles the command.
func (TopupReversal) Saga() saga.Name { return TopupSaga }

// CommandName returns the Temporal update name.
func (TopupReversal) CommandName() saga.CommandName { return "reverse" }

// FindApplied returns the reversal of a reversed top-up.
func (TopupReversal) FindApplied(t *Topup) saga.Command {
	if t.ReversedAt.IsZero() {
		return nil
	}
	return TopupReversal{Reason: t.ReversalReason, OccurredAt: calendar.Timestamp(t.ReversedAt)}
}

// Reverse posts the opposite of the top-up's entries, which the wallet must still cover. Debits are those that it was booked against.
func (t *Topup) Reverse(uow *books.UnitOfWork, reversal TopupReversal, debits ledger.Lines) error {
	at, err := uow.ResolveTime(reversal.OccurredAt, t.AsCause(), books.Cause{Name: "the top-up's fee", OccurredAt: t.LateFeeAt})
	if err != nil {
		return err
	}
	t.ReversedAt, t.ReversalReason = at, reversal.Reason
	entry := t.newEntry(TopupReversalEntry, at)
	entry.Memo = reversal.Reason
	uow.PostAndPublish(entry, append(debits, t.creditWallet()).Reverse()...)
	return nil
}
