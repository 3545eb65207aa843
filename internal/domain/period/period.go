// Package period tracks which months are closed. A closed month is immutable: Tenant.GetEffectiveTime moves an entry
// dated in one to the first open month.
package period

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const (
	// Saga is the saga name of period closings.
	Saga saga.Name = "period"
	// CodeNotFinished rejects closing or recognising a month that has not ended.
	CodeNotFinished problem.Code = "period_not_finished"
)

// Status indicates whether entries may still fall in a month.
type Status string

// The statuses.
const (
	Open   Status = "open"
	Closed Status = "closed"
)

// Values lists the statuses.
func (Status) Values() []string { return validate.ToStrings(Open, Closed) }

// Request closes a month and all earlier months.
type Request struct {
	TenantID uuid.UUID      `json:"tenant_id"`
	Period   calendar.Month `json:"period"`
	books.Origin
}

// CheckClosable rejects a request that is invalid, or whose month has not ended.
func (r Request) CheckClosable(owner *tenant.Tenant, now time.Time) error {
	if invalid := validate.Request(&r, now); invalid != nil {
		return invalid
	}
	return CheckFinished(r.Period, owner, now)
}

// CheckFinished rejects a month that hasn't finished in the tenant's zone.
func CheckFinished(month calendar.Month, owner *tenant.Tenant, now time.Time) error {
	if month >= owner.ToDate(now).Month() {
		return problem.Conflict(CodeNotFinished, "%s hasn't finished in %s", month, owner.TimeZone).WithField("period")
	}
	return nil
}

// Closing records the closing of Period and of every earlier month that was still open.
type Closing struct {
	Period calendar.Month
	books.AuditFields
}

// Key returns the last month that it closed.
func (c *Closing) Key() ident.ID { return ident.ID(c.Period) }

// Close moves the tenant's ClosedThrough forward, never back.
func Close(uow *books.UnitOfWork, r Request) error {
	if err := r.CheckClosable(uow.Tenant, uow.Now); err != nil || r.Period.LastDay() <= uow.Tenant.ClosedThrough {
		return err
	}
	uow.Tenant.ClosedThrough = r.Period.LastDay()
	uow.Create(&Closing{Period: r.Period})
	return nil
}

// Period is one accounting month.
type Period struct {
	Period   calendar.Month `json:"period" example:"2026-12"`
	Status   Status         `json:"status"`
	ClosedAt time.Time      `json:"closed_at,omitzero"`
	ClosedBy uuid.UUID      `json:"closed_by,omitzero" doc:"The API key that closed it, or a later month."`
	books.Run
}

// GetPeriod returns the status of month. closings must be sorted oldest first.
func GetPeriod(month calendar.Month, closings []Closing) Period {
	for _, closing := range closings {
		if closing.Period >= month {
			return Period{Period: month, Status: Closed, ClosedAt: closing.CreatedAt, ClosedBy: closing.CreatedBy, Run: closing.Run}
		}
	}
	return Period{Period: month, Status: Open}
}
