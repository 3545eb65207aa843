package calendar

import (
	"errors"
	"time"
)

var errMonth = errors.New("must be a month from 1970 to 2999, such as 2027-01")

// Month is a calendar month in a tenant's zone, written 2027-01. Months compare as strings.
type Month string

// Month returns the month in which the day falls.
func (d Date) Month() Month { return Month(d[:len("2027-01")]) }

// AddMonths returns the same day of a later or earlier month, or that month's last day if it is too short.
func (d Date) AddMonths(months int) Date {
	year, month, day := d.ToUTCMidnight().Date()
	last := time.Date(year, month+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
	return ToDate(last.AddDate(0, 0, min(day-last.Day(), 0)), time.UTC)
}

// Validate checks that the month exists.
func (m Month) Validate() error {
	if m.FirstDay().Validate() != nil {
		return errMonth
	}
	return nil
}

// FirstDay returns the month's first day.
func (m Month) FirstDay() Date { return Date(m + "-01") }

// LastDay returns the month's last day.
func (m Month) LastDay() Date { return m.AddMonths(1).FirstDay().AddDays(-1) }

// AddMonths returns a later or earlier month.
func (m Month) AddMonths(months int) Month { return m.FirstDay().AddMonths(months).Month() }
