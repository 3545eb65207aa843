package ledger

import (
	"math"
	"strconv"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// Pseudo-accounts for the VAT report, whose owner ID is a VAT rate. Sales are credits and refunds are debits.
const (
	SalesByRate Account = "sales_by_rate"
	VATByRate   Account = "vat_by_rate"
	// NoRate is the owner ID of the VAT that adjustments post.
	NoRate ident.ID = "none"
)

// Total is the sum of one day's lines on an account, or on one owner's share of it.
type Total struct {
	BalanceKey
	EffectiveOn calendar.Date
	DebitMinor  money.Minor
	CreditMinor money.Minor
	Lines       int64
}

// Aggregate sums entries into totals. The view journal_tallies computes the same totals for unsealed entries, and
// reconciliation compares the two.
type Aggregate struct {
	totalSet
	Parts []*DayPart
	// currentParts holds the latest part of each date and currency.
	currentParts map[dayKey]*DayPart
}

type totalSet struct {
	// Totals has several rows for one date and balance key only if their sum would overflow int64.
	Totals     []Total
	indexByKey map[Total]int
}

// AddEntry adds an entry's lines to the totals of their accounts, their owners and its VAT rate.
func (a *Aggregate) AddEntry(e *Entry) {
	part := a.assignPart(e)
	addAccountTotal := func(account Account, owner ident.ID, debit, credit money.Minor) {
		a.addLine(e, account, owner, debit, credit)
		part.addLine(e, account, owner, debit, credit)
	}
	rate := NoRate
	if e.VATBPS != 0 || e.TaxableMinor != 0 {
		rate = ident.ID(strconv.FormatInt(int64(e.VATBPS), 10))
	}
	if e.TaxableMinor != 0 {
		addAccountTotal(SalesByRate, rate, max(-e.TaxableMinor, 0), max(e.TaxableMinor, 0))
	}
	for _, line := range e.Lines {
		addAccountTotal(line.Account, "", line.DebitMinor, line.CreditMinor)
		if line.OwnerID != "" {
			a.addLine(e, line.Account, line.OwnerID, line.DebitMinor, line.CreditMinor)
		}
		if line.Account == VATPayable {
			addAccountTotal(VATByRate, rate, line.DebitMinor, line.CreditMinor)
		}
	}
}

func (s *totalSet) addLine(e *Entry, account Account, owner ident.ID, debit, credit money.Minor) {
	if s.indexByKey == nil {
		s.indexByKey = map[Total]int{}
	}
	key := Total{BalanceKey: account.BalanceKey(owner, e.Currency), EffectiveOn: e.EffectiveOn}
	index, found := s.indexByKey[key]
	if !found || s.Totals[index].DebitMinor > math.MaxInt64-debit || s.Totals[index].CreditMinor > math.MaxInt64-credit {
		index, s.Totals = len(s.Totals), append(s.Totals, key)
		s.indexByKey[key] = index
	}
	s.Totals[index].DebitMinor += debit
	s.Totals[index].CreditMinor += credit
	s.Totals[index].Lines++
}
