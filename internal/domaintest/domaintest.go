// Package domaintest holds the helpers that the domain packages' property tests share.
package domaintest

import (
	"flag"
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// RunSeeded runs a package's tests with a fixed seed, unless -rapid.seed gives another.
func RunSeeded(m *testing.M) {
	if err := flag.Set("rapid.seed", "2027"); err != nil {
		panic(err)
	}
	m.Run()
}

// DrawAmount draws an amount from minimum to maximum, inclusive.
func DrawAmount(t *rapid.T, label string, minimum, maximum money.Minor) money.Minor {
	return money.Minor(rapid.Int64Range(int64(minimum), int64(maximum)).Draw(t, label))
}

// Balances maps accounts to their balances, positive on each account's normal side.
type Balances map[ledger.Account]money.Minor

// SumBalances returns the non-zero balances that entries add up to.
func SumBalances(entries ...ledger.Entry) Balances {
	balances := Balances{}
	for _, entry := range entries {
		for _, line := range entry.Lines {
			balances[line.Account] += line.GetBalanceChange()
		}
	}
	maps.DeleteFunc(balances, func(_ ledger.Account, balance money.Minor) bool { return balance == 0 })
	return balances
}
