package books

import (
	"cmp"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// CodeBeforeCause rejects an occurred_at on an earlier day than the event that it depends on.
const CodeBeforeCause problem.Code = "before_cause"

// Cause is an event that an entry can't precede, such as the sale behind a refund.
type Cause struct {
	// Name completes the phrase "the date of", as in "the sale".
	Name string
	// OccurredAt is when it happened, not the booking date to which a closed month moved it.
	OccurredAt time.Time
}

// ResolveTime returns when a request takes effect, as ClampTime does, but rejects a reported day before a cause's.
func (uow *UnitOfWork) ResolveTime(reported calendar.Timestamp, causes ...Cause) (time.Time, error) {
	reportedAt, effectiveAt := uow.ClampTime(reported), uow.ClampTime(reported, causes...)
	if reported.IsZero() || uow.Tenant.ToDate(reportedAt) == uow.Tenant.ToDate(effectiveAt) {
		return effectiveAt, nil
	}
	latest := slices.MaxFunc(causes, func(a, b Cause) int { return a.OccurredAt.Compare(b.OccurredAt) })
	return time.Time{}, problem.Unprocessable(CodeBeforeCause, "occurred_at", "is on %s, before %s, the date of %s",
		uow.Tenant.ToDate(reportedAt), uow.Tenant.ToDate(latest.OccurredAt), latest.Name)
}

// ClampTime returns the latest of reported and the causes' times. It is for money that has already moved, which is
// never rejected for its date. reported defaults to Origin.EventTime, and then to Now.
func (uow *UnitOfWork) ClampTime(reported calendar.Timestamp, causes ...Cause) time.Time {
	effectiveAt := cmp.Or(reported, uow.Origin.EventTime).ResolveAt(uow.Now)
	for _, cause := range causes {
		if cause.OccurredAt.After(effectiveAt) {
			effectiveAt = cause.OccurredAt
		}
	}
	return effectiveAt
}

// GetBookingDate returns the date on which an entry at occurredAt is booked.
func (uow *UnitOfWork) GetBookingDate(occurredAt time.Time) calendar.Date {
	_, day := uow.Tenant.GetEffectiveTime(occurredAt)
	return day
}
