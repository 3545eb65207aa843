// Package wallet maintains the wallet view: a projection of events into what each recipient is owed. It is built
// independently of the ledger, so the two can be reconciled.
package wallet

import (
	"fmt"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Consumer is the name of the consumer that maintains the view.
const Consumer delivery.Consumer = "wallet"

// Account is a sub-account of a recipient's wallet.
type Account string

// The accounts.
const (
	AgentCommission    Account = "AgentCommission"
	ReferralCommission Account = "ReferralCommission"
)

// Values lists the accounts.
func (Account) Values() []string { return validate.ToStrings(AgentCommission, ReferralCommission) }

// BalanceKey identifies one account of one recipient, in one currency.
type BalanceKey struct {
	RecipientID ident.ID
	Currency    money.Currency
	Account     Account
}

// NewInsufficientBalanceError returns the retryable error for a debit that is processed before its credit.
func (p BalanceKey) NewInsufficientBalanceError() error {
	return fmt.Errorf("%s of %s holds less than their payout in %s", p.Account, p.RecipientID, p.Currency)
}

// Deltas is the net change that a batch of events makes to each balance.
type Deltas map[BalanceKey]money.Minor

// Credit adds the delta of an accrual status event. It ignores other events.
func (d Deltas) Credit(payload events.Payload) {
	switch change := payload.(type) {
	case events.CommissionAccrualStatusChanged:
		d.accrue(AgentCommission, events.AccrualChange(change))
	case events.ReferralAccrualStatusChanged:
		d.accrue(ReferralCommission, events.AccrualChange(change))
	}
}

func (d Deltas) accrue(account Account, change events.AccrualChange) {
	if change.DeltaMinor != 0 {
		d[BalanceKey{ident.ID(change.RecipientID), money.Currency(change.Currency), account}] += money.Minor(change.DeltaMinor)
	}
}

// Debit subtracts a paid item from its recipient's balance, and returns that balance's key.
func (d Deltas) Debit(account Account, item events.PayoutItem) BalanceKey {
	key := BalanceKey{ident.ID(item.RecipientID), money.Currency(item.Amount.CurrencySnapshot.Code), account}
	d[key] -= money.Minor(item.Amount.Minor())
	return key
}

// GetDebits returns the account and the items that change debits. items is empty unless the new status is paid.
func GetDebits(change events.PayoutOrderStatusChanged) (account Account, items []events.PayoutItem, err error) {
	switch change.Kind {
	case events.PayoutAgencyCommission:
		account = AgentCommission
	case events.PayoutReferralReward:
		account = ReferralCommission
	default:
		return "", nil, delivery.Fatal(fmt.Errorf("no wallet account is known for the Kind %.64q", change.Kind))
	}
	if change.ToStatus == events.PayoutStatusPaid {
		items = change.Items
	}
	return account, items, nil
}

// Balance is the balance of one account.
type Balance struct {
	Account      Account     `json:"account"`
	BalanceMinor money.Minor `json:"balance_minor"`
}

// View is a recipient's wallet in one currency.
type View struct {
	RecipientID  ident.ID       `json:"recipient_id"`
	Currency     money.Currency `json:"currency"`
	BalanceMinor money.Minor    `json:"balance_minor" doc:"The sum of the accounts: all that has been received and not yet paid out."`
	Accounts     []Balance      `json:"accounts"`
}

// NewView returns a view with both accounts, including one that is missing from balances.
func NewView(recipient ident.ID, currency money.Currency, balances []Balance) View {
	view := View{RecipientID: recipient, Currency: currency, Accounts: []Balance{{Account: AgentCommission}, {Account: ReferralCommission}}}
	for _, balance := range balances {
		view.BalanceMinor += balance.BalanceMinor
		for i := range view.Accounts {
			if view.Accounts[i].Account == balance.Account {
				view.Accounts[i] = balance
			}
		}
	}
	return view
}
