// Package report builds the income, VAT, deferred revenue and statement reports from ledger balances.
package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// ComputeMovements returns the non-zero movements from opening to closing.
func ComputeMovements(opening, closing []ledger.Balance) []ledger.Balance {
	var movements []ledger.Balance
	for _, b := range closing {
		if b = b.SubtractOpening(opening); b.HasMovement() {
			movements = append(movements, b.GetMovement())
		}
	}
	return movements
}

// Income is what was earned and spent over a range of time.
type Income struct {
	Currency       money.Currency   `json:"currency"`
	Revenue        []ledger.Balance `json:"revenue"`
	Expenses       []ledger.Balance `json:"expenses"`
	RevenueMinor   money.Minor      `json:"revenue_minor"`
	ExpenseMinor   money.Minor      `json:"expense_minor"`
	NetIncomeMinor money.Minor      `json:"net_income_minor"`
}

// NewIncome builds the income report from the revenue and expense accounts of trial.
func NewIncome(trial ledger.TrialBalance) Income {
	income := Income{Currency: trial.Currency}
	for _, b := range trial.Accounts {
		if b = b.GetMovement(); !b.HasMovement() {
			continue
		}
		switch b.Account.Definition().Type {
		case ledger.Revenue:
			income.Revenue, income.RevenueMinor = append(income.Revenue, b), income.RevenueMinor+b.BalanceMinor
		case ledger.Expense:
			income.Expenses, income.ExpenseMinor = append(income.Expenses, b), income.ExpenseMinor+b.BalanceMinor
		default:
		}
	}
	income.NetIncomeMinor = income.RevenueMinor - income.ExpenseMinor
	return income
}

// VAT explains how vat_payable moved over a range of time: opening + vat + adjustments = closing.
type VAT struct {
	Currency         money.Currency `json:"currency"`
	OpeningMinor     money.Minor    `json:"opening_minor"`
	Rates            []Rate         `json:"rates"`
	VATMinor         money.Minor    `json:"vat_minor" doc:"At all rates, net of refunds."`
	AdjustmentsMinor money.Minor    `json:"adjustments_minor" doc:"Posted by adjustments, so at no rate. A payment of VAT is negative."`
	ClosingMinor     money.Minor    `json:"closing_minor" doc:"The balance of vat_payable at the end."`
}

// Rate is the sales at one VAT rate. A refund counts when it takes effect, at its order's rate.
type Rate struct {
	VATBPS           money.BPS   `json:"vat_bps"`
	SalesMinor       money.Minor `json:"sales_minor" doc:"Without VAT."`
	RefundedMinor    money.Minor `json:"refunded_minor" doc:"Without VAT."`
	TaxableMinor     money.Minor `json:"taxable_minor" doc:"Sales less refunds."`
	VATChargedMinor  money.Minor `json:"vat_charged_minor"`
	VATRefundedMinor money.Minor `json:"vat_refunded_minor"`
	VATMinor         money.Minor `json:"vat_minor" doc:"Charged less refunded."`
}

// VATAccounts are the accounts whose balances NewVAT needs, for all owners.
var VATAccounts = []ledger.Account{ledger.VATPayable, ledger.SalesByRate, ledger.VATByRate}

// NewVAT builds the VAT report from the balances of VATAccounts at the start and the end of a range.
func NewVAT(currency money.Currency, opening, closing []ledger.Balance) VAT {
	vat := VAT{Currency: currency, OpeningMinor: getVATPayable(opening), ClosingMinor: getVATPayable(closing)}
	for _, b := range ComputeMovements(opening, closing) {
		switch {
		case b.Account == ledger.SalesByRate:
			rate := vat.findOrInsertRate(b)
			rate.SalesMinor, rate.RefundedMinor, rate.TaxableMinor = b.CreditMinor, b.DebitMinor, b.BalanceMinor
		case b.Account == ledger.VATByRate && b.OwnerID == ledger.NoRate:
			vat.AdjustmentsMinor = b.BalanceMinor
		case b.Account == ledger.VATByRate:
			rate := vat.findOrInsertRate(b)
			rate.VATChargedMinor, rate.VATRefundedMinor, rate.VATMinor = b.CreditMinor, b.DebitMinor, b.BalanceMinor
			vat.VATMinor += b.BalanceMinor
		}
	}
	return vat
}

func getVATPayable(balances []ledger.Balance) money.Minor {
	for _, b := range balances {
		if b.Account == ledger.VATPayable {
			return b.BalanceMinor
		}
	}
	return 0
}

// findOrInsertRate returns the row for the rate in sum.OwnerID, inserting it in sorted order if it is missing.
func (v *VAT) findOrInsertRate(sum ledger.Balance) *Rate {
	bps, _ := strconv.ParseInt(string(sum.OwnerID), 10, 64) // ledger.Aggregate formatted it
	index, found := slices.BinarySearchFunc(v.Rates, money.BPS(bps), func(r Rate, bps money.BPS) int { return cmp.Compare(r.VATBPS, bps) })
	if !found {
		v.Rates = slices.Insert(v.Rates, index, Rate{VATBPS: money.BPS(bps)})
	}
	return &v.Rates[index]
}
