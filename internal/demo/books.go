package demo

import (
	"errors"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

func printTrialBalance(d *day) {
	const row = "%-26s %12s %12s %12s"
	trial := get[ledger.TrialBalance](d, "/reports/trial-balance?currency=VND")
	d.heading("The trial balance, in VND")
	d.say(row, "", "debit", "credit", "balance")
	for _, account := range trial.Accounts {
		d.say(row, account.Account, dong(account.DebitMinor), dong(account.CreditMinor), dong(account.BalanceMinor))
	}
	if d.err == nil && !trial.Balanced {
		d.err = errors.New("the trial balance doesn't balance")
	}
	d.say(row, "total", dong(trial.DebitMinor), dong(trial.CreditMinor), "balanced")
}

func dong(amount money.Minor) string {
	return message.NewPrinter(language.English).Sprint(int64(amount))
}
