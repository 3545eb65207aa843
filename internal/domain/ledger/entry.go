package ledger

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// CodeUnbalanced rejects lines whose debits and credits differ.
const CodeUnbalanced problem.Code = "unbalanced"

// Kind is the business reason for an entry. Each saga declares its own kinds.
type Kind string

// Entry is one balanced posting, in one currency. It is immutable.
type Entry struct {
	JournalEntryID uuid.UUID      `json:"journal_entry_id"`
	Kind           Kind           `json:"kind"`
	RecordID       ident.ID       `json:"record_id" doc:"The settlement, refund or other record that the entry belongs to."`
	OrderID        ident.ID       `json:"order_id,omitzero"`
	Memo           ident.Text     `json:"memo,omitzero"`
	Currency       money.Currency `json:"currency"`
	EffectiveAt    time.Time      `json:"effective_at"`
	EffectiveOn    calendar.Date  `json:"effective_on" doc:"The day of effective_at in the tenant's time zone."`
	RecordedAt     time.Time      `json:"recorded_at"`
	KeyID          uuid.UUID      `json:"key_id,omitzero" doc:"The API key behind the entry. Timers and Ops have none."`
	VATBPS         money.BPS      `json:"vat_bps,omitzero" doc:"The order's VAT rate, on a sale or a refund."`
	TaxableMinor   money.Minor    `json:"taxable_minor,omitzero" doc:"What was sold, without VAT. Negative on a refund."`
	Lines          Lines          `json:"lines"`
}

// WithVAT returns the entry marked as a sale at rate, or as a refund if withoutVAT is negative.
func (e Entry) WithVAT(rate money.BPS, withoutVAT money.Minor) Entry {
	e.VATBPS, e.TaxableMinor = rate, withoutVAT
	return e
}

// Line debits or credits one account.
type Line struct {
	Account     Account     `json:"account"`
	OwnerID     ident.ID    `json:"owner_id,omitzero"`
	DebitMinor  money.Minor `json:"debit_minor"`
	CreditMinor money.Minor `json:"credit_minor"`
}

// Debit returns a debit line with no owner.
func (a Account) Debit(amount money.Minor) Line { return Line{Account: a, DebitMinor: amount} }

// Credit returns a credit line with no owner.
func (a Account) Credit(amount money.Minor) Line { return Line{Account: a, CreditMinor: amount} }

// DebitSigned is Debit for an amount that may be negative, which makes a credit.
func (a Account) DebitSigned(amount money.Minor) Line {
	return Line{Account: a, DebitMinor: max(amount, 0), CreditMinor: max(-amount, 0)}
}

// WithOwner returns the line with OwnerID set to owner.
func (l Line) WithOwner(owner ident.ID) Line {
	l.OwnerID = owner
	return l
}

// GetBalanceChange returns what the line adds to its account's balance.
func (l Line) GetBalanceChange() money.Minor {
	return l.Account.ComputeBalance(l.DebitMinor, l.CreditMinor)
}

// IsZero reports whether both the debit and the credit are zero.
func (l Line) IsZero() bool { return l.DebitMinor == 0 && l.CreditMinor == 0 }

// Validate checks that exactly one side is positive, and that OwnerID is set if and only if the account has owners.
func (l Line) Validate() error {
	switch definition := l.Account.Definition(); {
	case definition.Account == "":
		return problem.Invalid("account", "is not in the chart of accounts")
	case l.DebitMinor < 0 || l.CreditMinor < 0 || (l.DebitMinor == 0) == (l.CreditMinor == 0):
		return problem.Invalid("debit_minor", "or credit_minor must be above zero, but not both")
	case definition.Owner != "" && l.OwnerID == "":
		return problem.Invalid("owner_id", "is required: %s has one balance per %s", l.Account, definition.Owner)
	case definition.Owner == "" && l.OwnerID != "":
		return problem.Invalid("owner_id", "must be left out: %s has no owners", l.Account)
	}
	return nil
}

// Lines are the debits and credits of one entry.
type Lines []Line

// Validate checks that every line is valid and that debits equal credits.
func (lines Lines) Validate() error {
	var difference money.Minor
	for _, line := range lines {
		if err := line.Validate(); err != nil {
			return err
		}
		difference += line.DebitMinor - line.CreditMinor
	}
	if difference != 0 || len(lines) == 0 {
		return problem.Unprocessable(CodeUnbalanced, "", "must have debits and credits of the same total")
	}
	return nil
}

// Reverse returns the lines with their debits and credits exchanged.
func (lines Lines) Reverse() Lines {
	reversed := make(Lines, len(lines))
	for i, line := range lines {
		line.DebitMinor, line.CreditMinor = line.CreditMinor, line.DebitMinor
		reversed[i] = line
	}
	return reversed
}

// ListLiveBalanceKeys lists the keys of the balances that must be locked before the lines are posted.
func (lines Lines) ListLiveBalanceKeys(currency money.Currency) []BalanceKey {
	var keys []BalanceKey
	for _, line := range lines {
		if line.Account.IsLive() {
			keys = append(keys, line.Account.BalanceKey(line.OwnerID, currency))
		}
	}
	return keys
}
