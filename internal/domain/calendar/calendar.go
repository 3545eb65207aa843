// Package calendar parses and formats times, dates and durations, and resolves them in a tenant's time zone. It never
// reads a clock.
package calendar

import (
	"errors"
	"strings"
	"time"
)

const (
	// maxClockSkew is how far a client's clock may be ahead of Reckon's.
	maxClockSkew = 5 * time.Second
	maxDuration  = Duration(10 * 365 * 24 * time.Hour)
	minYear      = 1970
	maxYear      = 2999
)

var (
	errTimestamp  = errors.New("must be an RFC 3339 time from 1970 to 2999, such as 2027-01-31T17:30:00Z")
	errFuture     = errors.New("must not be in the future")
	errDate       = errors.New("must be a date from 1970 to 2999, such as 2027-01-31")
	errDateOrTime = errors.New("must be a date such as 2027-01-31 or an RFC 3339 time, from 1970 to 2999")
	errDuration   = errors.New("must be a duration from 0s to ten years, such as 24h or 1h30m")
)

func parseTime(layout, text string) (time.Time, bool) {
	parsed, err := time.Parse(layout, strings.ToUpper(text))
	parsed = parsed.UTC().Truncate(time.Microsecond) // PostgreSQL's precision
	return parsed, err == nil && minYear <= parsed.Year() && parsed.Year() <= maxYear
}

// Timestamp is a client-reported time. It is normalized to UTC, so that requests that differ only in the offset are equal.
type Timestamp time.Time

// IsZero reports whether the client omitted the timestamp.
func (t Timestamp) IsZero() bool { return time.Time(t).IsZero() }

// MarshalText writes RFC 3339.
func (t Timestamp) MarshalText() ([]byte, error) { return time.Time(t).UTC().MarshalText() }

// UnmarshalText reads RFC 3339 in any offset.
func (t *Timestamp) UnmarshalText(text []byte) error {
	parsed, ok := parseTime(time.RFC3339, string(text))
	if !ok {
		return errTimestamp
	}
	*t = Timestamp(parsed)
	return nil
}

// ValidateAt rejects a timestamp more than maxClockSkew after now.
func (t Timestamp) ValidateAt(now time.Time) error {
	if time.Time(t).After(now.Add(maxClockSkew)) {
		return errFuture
	}
	return nil
}

// ResolveAt returns the timestamp, or now if it is zero or after now.
func (t Timestamp) ResolveAt(now time.Time) time.Time {
	if t.IsZero() || time.Time(t).After(now) {
		return now
	}
	return time.Time(t)
}

// Unclamp returns the timestamp to compare t with in a duplicate check. The earlier request took effect at appliedAt,
// after being clamped to notBefore. The result is t if t would be clamped to the same instant, and otherwise
// appliedAt.
func (t Timestamp) Unclamp(appliedAt, notBefore time.Time) Timestamp {
	if appliedAt.Equal(notBefore) && time.Time(t).Before(notBefore) {
		return t
	}
	return Timestamp(appliedAt)
}

// Date is a day in a tenant's zone, written 2027-01-31. Dates compare as strings.
type Date string

// ToDate returns the date of instant in zone.
func ToDate(instant time.Time, zone *time.Location) Date {
	return Date(instant.In(zone).Format(time.DateOnly))
}

// Validate checks that the day exists.
func (d Date) Validate() error {
	if _, ok := parseTime(time.DateOnly, string(d)); !ok {
		return errDate
	}
	return nil
}

// ToUTCMidnight returns the date as midnight UTC, for arithmetic on days.
func (d Date) ToUTCMidnight() time.Time {
	midnight, _ := parseTime(time.DateOnly, string(d))
	return midnight
}

// AddDays returns a later or earlier date.
func (d Date) AddDays(days int) Date { return ToDate(d.ToUTCMidnight().AddDate(0, 0, days), time.UTC) }

// CountDaysSince returns the number of days from an earlier date to d.
func (d Date) CountDaysSince(earlier Date) int64 {
	return int64(d.ToUTCMidnight().Sub(earlier.ToUTCMidnight()) / (24 * time.Hour))
}

// StartTime returns the first instant of the day.
func (d Date) StartTime(zone *time.Location) time.Time {
	year, month, day := d.ToUTCMidnight().Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if ToDate(start, zone) < d { // a zone transition skipped midnight
		_, start = start.ZoneBounds()
	}
	return start.UTC()
}

// DateOrTime is either a date or an RFC 3339 timestamp.
type DateOrTime string

// Validate checks that the value is a date or an RFC 3339 timestamp.
func (p DateOrTime) Validate() error {
	if _, ok := p.parseTimestamp(); !ok && Date(p).Validate() != nil {
		return errDateOrTime
	}
	return nil
}

func (p DateOrTime) parseTimestamp() (time.Time, bool) {
	if len(p) <= len(time.DateOnly) {
		return time.Time{}, false
	}
	return parseTime(time.RFC3339, string(p))
}

// StartTime returns the instant, or the start of the day.
func (p DateOrTime) StartTime(zone *time.Location) time.Time {
	if instant, ok := p.parseTimestamp(); ok {
		return instant
	}
	return Date(p).StartTime(zone)
}

// EndTime returns the exclusive end of a range: the instant, or the start of the next day.
func (p DateOrTime) EndTime(zone *time.Location) time.Time {
	if instant, ok := p.parseTimestamp(); ok {
		return instant
	}
	return Date(p).AddDays(1).StartTime(zone)
}

// InclusiveEndTime is EndTime for a range that includes the instant itself.
func (p DateOrTime) InclusiveEndTime(zone *time.Location) time.Time {
	if instant, ok := p.parseTimestamp(); ok {
		return instant.Add(time.Microsecond)
	}
	return p.EndTime(zone)
}

// Duration is a length of time, written like 24h.
type Duration time.Duration

// AddTo returns start plus the duration, truncated to microseconds.
func (d Duration) AddTo(start time.Time) time.Time {
	return start.Add(time.Duration(d)).Truncate(time.Microsecond)
}

// MarshalText writes 24h rather than 24h0m0s.
func (d Duration) MarshalText() ([]byte, error) {
	text := strings.Replace(time.Duration(d).String(), "m0s", "m", 1)
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return []byte(text), nil
}

// UnmarshalText parses the format of time.ParseDuration.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 || Duration(parsed) > maxDuration {
		return errDuration
	}
	*d = Duration(parsed)
	return nil
}
