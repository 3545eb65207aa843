// Package ledger defines the chart of accounts, journal entries and their validation.
package ledger

import (
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Account is a name in the chart of accounts.
type Account string

// The accounts.
const (
	CashGateway            Account = "cash_gateway"
	CashBank               Account = "cash_bank"
	AgentCODReceivable     Account = "agent_cod_receivable"
	AgentDebt              Account = "agent_debt"
	CustomerWallet         Account = "customer_wallet"
	PartnerWallet          Account = "partner_wallet"
	AgentPayable           Account = "agent_payable"
	ReferralPayable        Account = "referral_payable"
	CODClearing            Account = "cod_clearing"
	StepClearing           Account = "step_clearing"
	RefundClearing         Account = "refund_clearing"
	VATPayable             Account = "vat_payable"
	DeferredRevenue        Account = "deferred_revenue"
	LoyaltyLiability       Account = "loyalty_liability"
	OpeningEquity          Account = "opening_equity"
	RevenueCommission      Account = "revenue_commission"
	RevenueWarranty        Account = "revenue_warranty"
	GatewayFeeExpense      Account = "gateway_fee_expense"
	AgentCommissionExpense Account = "agent_commission_expense"
	RefundExpense          Account = "refund_expense"
	WarrantyServiceCost    Account = "warranty_service_cost"
	MarketingExpense       Account = "marketing_expense"
	BadDebtExpense         Account = "bad_debt_expense"
)

// Type is an account's class in the accounting equation.
type Type string

// The types of account.
const (
	Asset     Type = "asset"
	Liability Type = "liability"
	Equity    Type = "equity"
	Revenue   Type = "revenue"
	Expense   Type = "expense"
)

// Values lists the types.
func (Type) Values() []string { return validate.ToStrings(Asset, Liability, Equity, Revenue, Expense) }

// Definition is an account's row in the chart.
type Definition struct {
	Account Account
	Type    Type
	// Owner is the type of the owner ID on each line, or empty if the account has no owners.
	Owner string
	// SagaOwned is true if the balance mirrors a saga's entities, so adjustments may not post to the account.
	SagaOwned bool
}

// Chart is every account, in the order of a trial balance.
var Chart = []Definition{
	{Account: CashGateway, Type: Asset},
	{Account: CashBank, Type: Asset},
	{Account: AgentCODReceivable, Type: Asset, Owner: "agent", SagaOwned: true},
	{Account: AgentDebt, Type: Asset, Owner: "agent"},
	{Account: CustomerWallet, Type: Liability, Owner: "customer"},
	{Account: PartnerWallet, Type: Liability, Owner: "partner"},
	{Account: AgentPayable, Type: Liability, Owner: "agent", SagaOwned: true},
	{Account: ReferralPayable, Type: Liability, Owner: "partner", SagaOwned: true},
	{Account: CODClearing, Type: Liability, SagaOwned: true},
	{Account: StepClearing, Type: Liability, SagaOwned: true},
	{Account: RefundClearing, Type: Liability, SagaOwned: true},
	{Account: VATPayable, Type: Liability},
	{Account: DeferredRevenue, Type: Liability, Owner: "warranty", SagaOwned: true},
	{Account: LoyaltyLiability, Type: Liability, Owner: "customer"},
	{Account: OpeningEquity, Type: Equity},
	{Account: RevenueCommission, Type: Revenue},
	{Account: RevenueWarranty, Type: Revenue},
	{Account: GatewayFeeExpense, Type: Expense},
	{Account: AgentCommissionExpense, Type: Expense},
	{Account: RefundExpense, Type: Expense},
	{Account: WarrantyServiceCost, Type: Expense},
	{Account: MarketingExpense, Type: Expense},
	{Account: BadDebtExpense, Type: Expense},
}

var definitions = func() map[Account]Definition {
	byAccount := make(map[Account]Definition, len(Chart))
	for _, definition := range Chart {
		byAccount[definition.Account] = definition
	}
	return byAccount
}()

// ListAccounts lists the chart's names.
func ListAccounts() []Account {
	accounts := make([]Account, len(Chart))
	for i, definition := range Chart {
		accounts[i] = definition.Account
	}
	return accounts
}

// Values lists the accounts.
func (Account) Values() []string { return validate.ToStrings(ListAccounts()...) }

// Definition returns the account's row in the chart, or the zero value for an unknown account.
func (a Account) Definition() Definition { return definitions[a] }

// ComputeBalance nets debits and credits, so that the account's normal side is positive.
func (a Account) ComputeBalance(debit, credit money.Minor) money.Minor {
	if kind := a.Definition().Type; kind == Asset || kind == Expense {
		return debit - credit
	}
	return credit - debit
}

// IsWallet reports whether the account holds money that its owner can spend on orders.
func (a Account) IsWallet() bool { return a == CustomerWallet || a == PartnerWallet }

// IsLive reports whether decisions read the account's balances, which are
// therefore locked before posting and kept current by every entry.
func (a Account) IsLive() bool { return a.IsWallet() || a == AgentDebt || a == LoyaltyLiability }

// ListNonNegativeAccounts returns the accounts on which no owner's balance may be negative at the end of a day.
// These are all the accounts that have owners.
func ListNonNegativeAccounts() []Account {
	return slices.DeleteFunc(ListAccounts(), func(a Account) bool { return a.Definition().Owner == "" })
}

// BalanceKey identifies one owner's balance on an account, in one currency.
type BalanceKey struct {
	Account  Account
	OwnerID  ident.ID
	Currency money.Currency
}

// BalanceKey returns the key of owner's balance on the account in currency.
func (a Account) BalanceKey(owner ident.ID, currency money.Currency) BalanceKey {
	return BalanceKey{Account: a, OwnerID: owner, Currency: currency}
}
