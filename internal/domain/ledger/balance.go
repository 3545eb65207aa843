package ledger

import (
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// Balance is the sum of the lines on an account, or on one owner's share of it.
type Balance struct {
	Account      Account        `json:"account"`
	OwnerID      ident.ID       `json:"owner_id,omitzero"`
	Currency     money.Currency `json:"currency"`
	OpeningMinor *money.Minor   `json:"opening_minor,omitzero" db:"-" doc:"The balance at the start of the range. Always in a trial balance, and nowhere else."`
	DebitMinor   money.Minor    `json:"debit_minor" doc:"The sum of the debits, within the range if there is one."`
	CreditMinor  money.Minor    `json:"credit_minor" doc:"The sum of the credits, within the range if there is one."`
	BalanceMinor money.Minor    `json:"balance_minor" doc:"The closing balance, positive on the account's normal side. In the income report, the net movement within the range."`
}

// HasMovement reports whether b has any debit or credit.
func (b Balance) HasMovement() bool { return b.DebitMinor != 0 || b.CreditMinor != 0 }

// GetMovement returns b's debits and credits, with their net in BalanceMinor and no opening balance.
func (b Balance) GetMovement() Balance {
	b.OpeningMinor, b.BalanceMinor = nil, b.Account.ComputeBalance(b.DebitMinor, b.CreditMinor)
	return b
}

// SubtractOpening takes b as a cumulative closing balance, and returns it for the range that starts at the
// cumulative balances in opening: OpeningMinor is set, and DebitMinor and CreditMinor cover only the range.
func (b Balance) SubtractOpening(opening []Balance) Balance {
	var start Balance
	if index := slices.IndexFunc(opening, func(o Balance) bool { return o.Account == b.Account && o.OwnerID == b.OwnerID }); index >= 0 {
		start = opening[index]
	}
	b.OpeningMinor = &start.BalanceMinor
	b.DebitMinor -= start.DebitMinor
	b.CreditMinor -= start.CreditMinor
	return b
}

// TrialBalance lists every account that has an opening balance or lines in a range, with the totals of debits and credits.
type TrialBalance struct {
	Currency    money.Currency `json:"currency"`
	Accounts    []Balance      `json:"accounts"`
	DebitMinor  money.Minor    `json:"debit_minor"`
	CreditMinor money.Minor    `json:"credit_minor"`
	Balanced    bool           `json:"balanced" doc:"Whether debits equal credits, both within the range and in the closing balances."`
}

// NewTrialBalance builds a range's trial balance, in the chart's order, from the cumulative balances at its start and end.
func NewTrialBalance(currency money.Currency, opening, closing []Balance) TrialBalance {
	trial := TrialBalance{Currency: currency}
	var closingNet money.Minor
	for _, account := range ListAccounts() {
		for _, cumulative := range closing {
			if cumulative.Account != account {
				continue
			}
			closingNet += cumulative.DebitMinor - cumulative.CreditMinor
			if balance := cumulative.SubtractOpening(opening); balance.HasMovement() || *balance.OpeningMinor != 0 {
				trial.Accounts = append(trial.Accounts, balance)
				trial.DebitMinor += balance.DebitMinor
				trial.CreditMinor += balance.CreditMinor
			}
		}
	}
	trial.Balanced = trial.DebitMinor == trial.CreditMinor && closingNet == 0
	return trial
}
