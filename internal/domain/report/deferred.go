package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// DeferredRevenue is what warranties have been paid for and have not yet earned.
type DeferredRevenue struct {
	Currency      money.Currency   `json:"currency"`
	OpeningMinor  money.Minor      `json:"opening_minor"`
	Months        []DeferredMonth  `json:"months" doc:"Each month in which it moved."`
	DeferredMinor money.Minor      `json:"deferred_minor" doc:"The balance of deferred_revenue at the end."`
	Scheduled     []ScheduledMonth `json:"scheduled,omitzero" doc:"When that balance will be earned. Given only if the range has no end."`
}

// DeferredMonth is how deferred_revenue moved in one month.
type DeferredMonth struct {
	Month         calendar.Month `json:"month"`
	AddedMinor    money.Minor    `json:"added_minor" doc:"By sales, and by revenue that cancellations reversed."`
	ReleasedMinor money.Minor    `json:"released_minor" doc:"By recognition, and by the refunds of cancelled warranties."`
	ClosingMinor  money.Minor    `json:"closing_minor"`
}

// ScheduledMonth is what a month's recognition is yet to post.
type ScheduledMonth struct {
	Month       calendar.Month `json:"month"`
	AmountMinor money.Minor    `json:"amount_minor"`
}

// NewDeferredRevenue rolls the balance forward through months that are in order.
func NewDeferredRevenue(currency money.Currency, opening money.Minor, months []DeferredMonth) DeferredRevenue {
	balance := opening
	for i, month := range months {
		balance += month.AddedMinor - month.ReleasedMinor
		months[i].ClosingMinor = balance
	}
	return DeferredRevenue{Currency: currency, OpeningMinor: opening, Months: months, DeferredMinor: balance}
}

// AddPendingRecognitions adds to Scheduled the pending recognitions of warrantyCount warranties that have the same deferral.
func (d *DeferredRevenue) AddPendingRecognitions(deferral *warranty.Deferral, warrantyCount int64, zone *time.Location) {
	for _, pending := range deferral.ListPendingRecognitions(zone) {
		d.addScheduledAmount(calendar.ToDate(pending.EffectiveAt, zone).Month(), pending.AmountMinor*money.Minor(warrantyCount))
	}
}

func (d *DeferredRevenue) addScheduledAmount(month calendar.Month, amount money.Minor) {
	index, found := slices.BinarySearchFunc(d.Scheduled, month, func(s ScheduledMonth, m calendar.Month) int { return cmp.Compare(s.Month, m) })
	if !found {
		d.Scheduled = slices.Insert(d.Scheduled, index, ScheduledMonth{Month: month})
	}
	d.Scheduled[index].AmountMinor += amount
}
