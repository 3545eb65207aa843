package product

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
)

type account string

const (
	agentCashReceivable account = "agent_cod_receivable"
	agentPayable        account = "agent_payable"
	cashBank            account = "cash_bank"
	cashClearing        account = "cod_clearing"
	cashGateway         account = "cash_gateway"
	customerWallet      account = "customer_wallet"
	gatewayFeeExpense   account = "gateway_fee_expense"
	openingEquity       account = "opening_equity"
	partnerWallet       account = "partner_wallet"
	revenueCommission   account = "revenue_commission"
	stepClearing        account = "step_clearing"
	vatPayable          account = "vat_payable"
)

// balances holds each account's debits less its credits.
type balances map[account]int64

// books is what the acknowledged requests imply. It works each entry out from the
// request alone, never from an amount that Reckon answered.
type books struct {
	mu       sync.Mutex
	balances balances
}

func (b *books) move(debit, credit account, amount int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.balances[debit] += amount
	b.balances[credit] -= amount
}

type rates struct{ vatBPS, commissionBPS int64 }

func (r rates) split(price int64) (vat, commission, net int64) {
	vat = divideHalfUp(price*r.vatBPS, 10_000+r.vatBPS)
	commission = divideHalfUp((price-vat)*r.commissionBPS, 10_000)
	return vat, commission, price - vat - commission
}

func divideHalfUp(dividend, divisor int64) int64 { return (2*dividend + divisor) / (2 * divisor) }

// expectSettled adds a settled order to the books.
func (r *Reckon) expectSettled(o order) {
	source := o.method.source
	vat, commission, net := r.rates.split(o.amount)
	r.books.move(source, vatPayable, vat)
	r.books.move(source, revenueCommission, commission)
	r.books.move(source, agentPayable, net)
	if source == cashGateway {
		r.books.move(gatewayFeeExpense, cashGateway, o.gatewayFee())
	}
}

// Loaded says whether anything has been sent that VerifyBooks could check.
func (r *Reckon) Loaded() bool { return r.books != nil }

// VerifyBooks checks that the trial balance balances, and that each account has
// moved by exactly what the acknowledged requests imply.
func (r *Reckon) VerifyBooks(ctx context.Context) error {
	actual, err := r.trialBalance(ctx)
	if err != nil {
		return err
	}
	return compare(actual, r.books.balances)
}

func compare(actual, expected balances) error {
	either := maps.Clone(actual)
	maps.Copy(either, expected)

	var faults []error
	var sum int64
	for _, name := range slices.Sorted(maps.Keys(either)) {
		sum += actual[name]
		if actual[name] != expected[name] {
			faults = append(faults, fmt.Errorf("%s has a net debit of %d, but the requests imply %d", name, actual[name], expected[name]))
		}
	}
	if sum != 0 {
		faults = append(faults, fmt.Errorf("debits and credits differ by %d", sum))
	}
	return errors.Join(faults...)
}

func (r *Reckon) trialBalance(ctx context.Context) (balances, error) {
	report, err := call[struct {
		Accounts []struct {
			Account account `json:"account"`
			Debit   int64   `json:"debit_minor"`
			Credit  int64   `json:"credit_minor"`
		} `json:"accounts"`
	}](ctx, r, http.MethodGet, "/reports/trial-balance?currency="+currency, nil)
	if err != nil {
		return nil, err
	}
	net := balances{}
	for _, line := range report.Accounts {
		net[line.Account] += line.Debit - line.Credit
	}
	return net, nil
}
