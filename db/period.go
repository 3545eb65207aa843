package db

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

var (
	_ = newTable[period.Closing]("closings", "period")

	selectClosings   = mustGetStatement("Closings")
	selectFirstEntry = mustGetStatement("FirstEntry")
	closeThrough     = mustGetStatement("CloseThrough")
)

// CheckClosing returns the rejection that closing the month would get,
// if any. It stores the result, so that a reset workflow gets it again.
func (s *Store) CheckClosing(ctx context.Context, r period.Request) (*problem.Problem, error) {
	return splitRejection(s.applyOnce(ctx, r.TenantID, r.Origin, "", tenantCommand[calendar.Month]{"close-period", r.Period}, func(t *tx) error {
		return r.CheckClosable(t.Tenant, t.Now)
	}))
}

// ClosePeriod closes a month and those before it, once the postings in progress have committed.
func (s *Store) ClosePeriod(ctx context.Context, r period.Request) (*problem.Problem, error) {
	return splitRejection(s.runTransaction(ctx, r.TenantID, func(t *tx) error {
		if err := t.lock(periodLock, periodsLockID); err != nil {
			return err
		}
		if err := s.beginUnitOfWork(ctx, t, noop); err != nil {
			return err
		}
		t.Origin = r.Origin
		if err := period.Close(t.UnitOfWork, r); err != nil {
			return err
		}
		t.queueStatement(closeThrough, t.tenantID, t.Tenant.ClosedThrough)
		return t.writeChanges(ctx)
	}))
}

// splitRejection returns err as a rejection, which is an activity's result, or else as a failure.
func splitRejection(err error) (*problem.Problem, error) {
	if rejection := problem.FromError(err); rejection != nil {
		return rejection, nil
	}
	return nil, err
}

// GetPeriod returns whether month is closed.
func (s *Store) GetPeriod(ctx context.Context, tenantID uuid.UUID, month calendar.Month) (period.Period, error) {
	closings, err := queryRows[period.Closing](ctx, s, selectClosings, tenantID)
	return period.GetPeriod(month, closings), err
}

// PeriodFilter selects months.
type PeriodFilter struct {
	Status period.Status `json:"status,omitzero"`
	Paging
}

// ListPeriods returns a page of the months from the first entry or closing to the current month.
func (s *Store) ListPeriods(ctx context.Context, tenantID uuid.UUID, f PeriodFilter) (page Page[period.Period], err error) {
	if f.Cursor != "" && calendar.Month(f.Cursor).Validate() != nil {
		return page, errInvalidCursor
	}
	tenantRow, err := s.GetTenant(ctx, tenantID)
	if err != nil {
		return page, err
	}
	closings, err := queryRows[period.Closing](ctx, s, selectClosings, tenantID)
	if err != nil {
		return page, err
	}
	entry, err := queryRowOrZero[entryRow](ctx, s, selectFirstEntry, tenantID)
	currentMonth := tenantRow.ToDate(s.Now()).Month()
	firstMonth := currentMonth
	if entry.EffectiveOn != "" {
		firstMonth = min(firstMonth, entry.EffectiveOn.Month())
	}
	if len(closings) > 0 {
		firstMonth = min(firstMonth, closings[0].Period)
	}
	var periods []period.Period
	for month := firstMonth; month <= currentMonth; month = month.AddMonths(1) {
		if p := period.GetPeriod(month, closings); string(month) > f.Cursor && (f.Status == "" || f.Status == p.Status) {
			periods = append(periods, p)
		}
	}
	return newPage(periods, f.Paging, func(last *period.Period) string { return string(last.Period) }), err
}
