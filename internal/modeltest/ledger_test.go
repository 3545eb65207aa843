package modeltest

import (
	"slices"
	"time"
)

type balanceKey struct{ currency, account, owner string }

// ledger holds each balance's debits less credits by day. It has no zero values.
type ledger map[balanceKey]map[string]int64

// nonNegativeAccounts have no negative day-end balance for any owner.
var nonNegativeAccounts = []string{
	"customer_wallet", "partner_wallet", "agent_payable", "referral_payable",
	"agent_cod_receivable", "agent_debt", "deferred_revenue", "loyalty_liability",
}

func (l ledger) post(at time.Time, debit, credit balanceKey, amount int64) {
	l.addDebit(debit, formatDay(at), amount)
	l.addDebit(credit, formatDay(at), -amount)
}

func (l ledger) addDebit(key balanceKey, day string, amount int64) {
	if l[key] == nil {
		l[key] = map[string]int64{}
	}
	if l[key][day] += amount; l[key][day] == 0 {
		delete(l[key], day)
	}
	if len(l[key]) == 0 {
		delete(l, key)
	}
}

// getDayEndBalance is positive on the normal side of an account in nonNegativeAccounts.
func (l ledger) getDayEndBalance(key balanceKey, day string) (balance int64) {
	for movementDay, amount := range l[key] {
		if movementDay <= day {
			balance += amount
		}
	}
	if slices.Contains([]string{"agent_cod_receivable", "agent_debt"}, key.account) {
		return balance
	}
	return -balance
}

// getLowestBalance returns the lowest balance at the end of the day of from and of every later day.
func (l ledger) getLowestBalance(key balanceKey, from time.Time) int64 {
	firstDay := formatDay(from)
	lowest := l.getDayEndBalance(key, firstDay)
	for day := range l[key] {
		if day > firstDay {
			lowest = min(lowest, l.getDayEndBalance(key, day))
		}
	}
	return lowest
}
