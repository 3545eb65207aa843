package report

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// Statement is a page of the entries on an account, or on one owner's share of it.
type Statement struct {
	Account      ledger.Account `json:"account"`
	OwnerID      ident.ID       `json:"owner_id,omitzero"`
	Currency     money.Currency `json:"currency"`
	OpeningMinor money.Minor    `json:"opening_minor" doc:"The balance before this page."`
	Items        []Movement     `json:"items"`
	ClosingMinor money.Minor    `json:"closing_minor" doc:"The balance after this page."`
	NextCursor   *string        `json:"next_cursor" doc:"Null on the last page."`
}

// Movement is one entry's change to a statement's balance.
type Movement struct {
	JournalEntryID uuid.UUID     `json:"journal_entry_id"`
	EffectiveAt    time.Time     `json:"effective_at"`
	EffectiveOn    calendar.Date `json:"effective_on"`
	Kind           ledger.Kind   `json:"kind"`
	RecordID       ident.ID      `json:"record_id"`
	OrderID        ident.ID      `json:"order_id,omitzero"`
	Memo           ident.Text    `json:"memo,omitzero"`
	DebitMinor     money.Minor   `json:"debit_minor"`
	CreditMinor    money.Minor   `json:"credit_minor"`
	BalanceMinor   money.Minor   `json:"balance_minor" doc:"After this entry, positive on the account's normal side."`
}

// NewStatement computes the running balance over entries, starting at opening. A key with no OwnerID selects the whole account.
func NewStatement(key ledger.BalanceKey, opening money.Minor, entries []ledger.Entry) Statement {
	s := Statement{Account: key.Account, OwnerID: key.OwnerID, Currency: key.Currency, OpeningMinor: opening, ClosingMinor: opening}
	for _, e := range entries {
		movement := Movement{
			JournalEntryID: e.JournalEntryID, EffectiveAt: e.EffectiveAt, EffectiveOn: e.EffectiveOn,
			Kind: e.Kind, RecordID: e.RecordID, OrderID: e.OrderID, Memo: e.Memo,
		}
		for _, line := range e.Lines {
			if line.Account == key.Account && (key.OwnerID == "" || line.OwnerID == key.OwnerID) {
				movement.DebitMinor += line.DebitMinor
				movement.CreditMinor += line.CreditMinor
			}
		}
		s.ClosingMinor += key.Account.ComputeBalance(movement.DebitMinor, movement.CreditMinor)
		movement.BalanceMinor = s.ClosingMinor
		s.Items = append(s.Items, movement)
	}
	return s
}
