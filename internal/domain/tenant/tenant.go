// Package tenant defines tenants and their policies, time zones and API keys.
package tenant

import (
	"errors"
	"sync"
	"time"
	_ "time/tzdata" // booking dates must not depend on the host's zoneinfo files

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// Tenant is one marketplace, with its own ledger.
type Tenant struct {
	TenantID uuid.UUID  `json:"tenant_id"`
	Name     ident.Text `json:"name"`
	TimeZone Zone       `json:"time_zone"`
	Policy   Policy     `json:"policy"`
	// ClosedThrough is the last day of the last closed month.
	ClosedThrough calendar.Date `json:"closed_through,omitzero"`
	// FullCurrencies accept no more entries, because their reports' sums would overflow. The sealer sets them.
	FullCurrencies []money.Currency `json:"-"`
}

// ToDate returns the date of instant in the tenant's time zone.
func (t *Tenant) ToDate(instant time.Time) calendar.Date {
	return calendar.ToDate(instant, t.TimeZone.Location())
}

// GetEffectiveTime returns an entry's effective time and date: occurredAt, or the start of the first open month if
// occurredAt is in a closed month.
func (t *Tenant) GetEffectiveTime(occurredAt time.Time) (time.Time, calendar.Date) {
	if day := t.ToDate(occurredAt); day > t.ClosedThrough {
		return occurredAt, day
	}
	firstOpen := t.ClosedThrough.AddDays(1)
	return firstOpen.StartTime(t.TimeZone.Location()), firstOpen
}

// Zone is an IANA time zone name. It is immutable, because it determines every entry's date.
type Zone string

var (
	errZone   = errors.New("must be an IANA time zone, such as Asia/Ho_Chi_Minh")
	locations sync.Map // Zone → *time.Location, because loading one parses its rules
)

// Validate checks that the zone exists.
func (z Zone) Validate() error {
	if _, err := time.LoadLocation(string(z)); err != nil || z == "" || z == "Local" {
		return errZone
	}
	return nil
}

// Location returns a valid zone's rules.
func (z Zone) Location() *time.Location {
	cached, _ := locations.Load(z)
	location, found := cached.(*time.Location)
	if !found {
		location, _ = time.LoadLocation(string(z))
		locations.Store(z, location)
	}
	return location
}
