package warranty

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// The kinds of entry that turn deferred revenue into revenue, and back.
const (
	RecognitionEntry         ledger.Kind = "warranty_recognition"
	RecognitionReversalEntry ledger.Kind = "warranty_recognition_reversal"
)

// Deferral is the part of a warranty that earns its price month by month.
type Deferral struct {
	CustomerWarrantyID ident.ID       `json:"customer_warranty_id"`
	OrderID            ident.ID       `json:"order_id"`
	Currency           money.Currency `json:"currency"`
	NetMinor           money.Minor    `json:"net_minor" doc:"The price without VAT."`
	StartsOn           calendar.Date  `json:"starts_on,omitzero"`
	Months             Months         `json:"months"`
	RecognizedMonths   int            `json:"recognized_months"`
	RecognizedMinor    money.Minor    `json:"recognized_minor"`
	DeferredMinor      money.Minor    `json:"deferred_minor"`
	// CostRecognizedMinor is the part of RecognizedMinor that paid for claims.
	CostRecognizedMinor money.Minor `json:"cost_recognized_minor,omitzero" doc:"The part of recognized_minor that a cancellation kept for claims."`
	// MonthEndsOn is the last covered day of the next calendar month to recognise, and is empty if there is none.
	MonthEndsOn calendar.Date `json:"-"`
	// PaidAt is when the order settled. No revenue is recognised before it.
	PaidAt time.Time `json:"-"`
}

// Month is one service month of a warranty, and what it earns.
type Month struct {
	Month       int           `json:"month" doc:"Counted from 1."`
	StartsOn    calendar.Date `json:"starts_on"`
	EndsOn      calendar.Date `json:"ends_on"`
	AmountMinor money.Minor   `json:"amount_minor"`
	Recognized  bool          `json:"recognized"`
}

// BuildSchedule lists the months that have been recognised, and those that will be.
func (d *Deferral) BuildSchedule() []Month {
	count := int(d.Months)
	if d.MonthEndsOn == "" {
		count = d.RecognizedMonths
	}
	schedule := make([]Month, count)
	for i := range schedule {
		schedule[i] = Month{
			Month: i + 1, StartsOn: d.StartsOn.AddMonths(i), EndsOn: d.getServiceMonthEnd(i + 1),
			AmountMinor: d.sumMonths(i+1) - d.sumMonths(i), Recognized: i < d.RecognizedMonths,
		}
	}
	return schedule
}

// getServiceMonthEnd returns the last day of a service month. It counts from StartsOn, so that a short month doesn't
// shift later ones.
func (d *Deferral) getServiceMonthEnd(month int) calendar.Date {
	return d.StartsOn.AddMonths(month).AddDays(-1)
}

// sumMonths returns the total revenue of the first count service months. It reaches its cap early if a cancellation
// recognised revenue for claims and then failed.
func (d *Deferral) sumMonths(count int) money.Minor {
	total := d.getScheduledRecognized() + d.DeferredMinor
	if count == int(d.Months) {
		return total
	}
	return min(d.NetMinor/money.Minor(d.Months)*money.Minor(count), total)
}

// getScheduledRecognized returns the revenue recognised for time, which leaves out what was kept for claims.
func (d *Deferral) getScheduledRecognized() money.Minor {
	return d.RecognizedMinor - d.CostRecognizedMinor
}

// countMonthsThrough returns how many service months end on or before a day.
func (d *Deferral) countMonthsThrough(day calendar.Date) int {
	start, next := d.StartsOn.ToUTCMidnight(), day.ToUTCMidnight().AddDate(0, 0, 1)
	count := (next.Year()-start.Year())*12 + int(next.Month()-start.Month())
	if d.getServiceMonthEnd(count) > day {
		count--
	}
	return min(max(count, 0), int(d.Months))
}

// sumEarnedThrough returns what is earned by the end of a covered day. A service month in progress counts by its days, rounded down.
func (d *Deferral) sumEarnedThrough(day calendar.Date) (months int, earned money.Minor) {
	months = d.countMonthsThrough(day)
	earned = d.sumMonths(months)
	if lastEnd := d.getServiceMonthEnd(months); lastEnd < day {
		earned += money.MulDivFloor(d.sumMonths(months+1)-earned, day.CountDaysSince(lastEnd), d.getServiceMonthEnd(months+1).CountDaysSince(lastEnd))
	}
	return months, earned
}

// getMonthEnd returns the last covered day of the first calendar month that has a covered day on or after a date, if there is one.
func (d *Deferral) getMonthEnd(from calendar.Date) calendar.Date {
	lastDay := d.getServiceMonthEnd(int(d.Months))
	if from > lastDay {
		return ""
	}
	return min(max(from, d.StartsOn).Month().LastDay(), lastDay)
}

// Recognition is an amount of revenue, and when it takes effect.
type Recognition struct {
	EffectiveAt time.Time
	AmountMinor money.Minor
}

// advanceMonth moves the next calendar month's revenue out of DeferredMinor, and returns it for the caller to post.
// A month that ended before the payment is earned on the payment's day.
func (d *Deferral) advanceMonth(zone *time.Location) Recognition {
	months, earned := d.sumEarnedThrough(d.MonthEndsOn)
	nextDay := d.MonthEndsOn.AddDays(1)
	due := Recognition{EffectiveAt: nextDay.StartTime(zone).Add(-time.Second), AmountMinor: earned - d.getScheduledRecognized()}
	if due.EffectiveAt.Before(d.PaidAt) {
		due.EffectiveAt = d.PaidAt
	}
	d.RecognizedMonths, d.MonthEndsOn = months, d.getMonthEnd(nextDay)
	d.moveToRevenue(due.AmountMinor)
	return due
}

// ListPendingRecognitions returns what recognition has yet to post, a calendar month at a time.
func (d Deferral) ListPendingRecognitions(zone *time.Location) (pending []Recognition) {
	for d.MonthEndsOn != "" {
		pending = append(pending, d.advanceMonth(zone))
	}
	return pending
}

// RecognizeThrough posts each calendar month that ends on or before a day and isn't posted yet, and returns how many.
func (d *Deferral) RecognizeThrough(uow *books.UnitOfWork, day calendar.Date) (monthCount int) {
	for ; d.MonthEndsOn != "" && d.MonthEndsOn <= day; monthCount++ {
		period := d.MonthEndsOn.Month()
		d.postRecognition(uow, period, d.advanceMonth(uow.Tenant.TimeZone.Location()))
	}
	return monthCount
}

func (d *Deferral) moveToRevenue(amount money.Minor) {
	d.RecognizedMinor, d.DeferredMinor = d.RecognizedMinor+amount, d.DeferredMinor-amount
}

// recognize earns an amount outside the monthly schedule.
func (d *Deferral) recognize(uow *books.UnitOfWork, r Recognition) {
	d.moveToRevenue(r.AmountMinor)
	d.postRecognition(uow, uow.Tenant.ToDate(r.EffectiveAt).Month(), r)
}

func (d *Deferral) postRecognition(uow *books.UnitOfWork, period calendar.Month, r Recognition) {
	entryID := uow.Post(d.newEntry(RecognitionEntry, r.EffectiveAt), d.buildRecognitionLines(r.AmountMinor)...)
	recognized := events.WarrantyRevenueRecognized{
		CustomerWarrantyID: string(d.CustomerWarrantyID), Period: string(period),
		AmountMinor: int64(r.AmountMinor), DeferredMinor: int64(d.DeferredMinor), Currency: string(d.Currency), RecognizedAt: uow.Now,
	}
	if entryID != uuid.Nil {
		recognized.JournalEntryID = &entryID
	}
	uow.Emit(recognized)
}

// reverseRecognition moves revenue back to deferred revenue.
func (d *Deferral) reverseRecognition(uow *books.UnitOfWork, r Recognition) {
	d.moveToRevenue(-r.AmountMinor)
	entryID := uow.Post(d.newEntry(RecognitionReversalEntry, r.EffectiveAt), d.buildRecognitionLines(r.AmountMinor).Reverse()...)
	uow.Emit(events.WarrantyRevenueReversed{
		CustomerWarrantyID: string(d.CustomerWarrantyID), Period: string(uow.Tenant.ToDate(r.EffectiveAt).Month()),
		AmountMinor: int64(r.AmountMinor), DeferredMinor: int64(d.DeferredMinor), Currency: string(d.Currency), JournalEntryID: entryID, ReversedAt: uow.Now,
	})
}

func (d *Deferral) buildRecognitionLines(amount money.Minor) ledger.Lines {
	return ledger.Lines{ledger.DeferredRevenue.Debit(amount).WithOwner(d.CustomerWarrantyID), ledger.RevenueWarranty.Credit(amount)}
}

func (d *Deferral) newEntry(kind ledger.Kind, at time.Time) ledger.Entry {
	return ledger.Entry{Kind: kind, RecordID: d.CustomerWarrantyID, OrderID: d.OrderID, Currency: d.Currency, EffectiveAt: at}
}
