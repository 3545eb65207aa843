package tableparse

import (
	"regexp"
	"strconv"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

var timeOfDayPattern = regexp.MustCompile(`^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?(?: ?([ap])\.?m\.?)?` +
	` ?(z|utc|gmt)?(?:([+-])(0?\d|1[0-4])(?::?([0-5]\d))?)?$`)

// parseTimeOfDay returns the instant of the wall-clock time text on day. It uses zone unless text has an offset.
func parseTimeOfDay(day calendar.Date, text string, zone *time.Location) (time.Time, *problem.Problem) {
	match := timeOfDayPattern.FindStringSubmatch(text)
	if match == nil {
		return time.Time{}, errDate
	}
	hour, meridiem, utc, sign := parseDigits(match[1]), match[5], match[6], match[7]
	switch {
	case hour > 23 || meridiem != "" && (hour < 1 || hour > 12):
		return time.Time{}, errDate
	case meridiem == "a":
		hour %= 12
	case meridiem == "p":
		hour = hour%12 + 12
	}
	year, month, date := day.ToUTCMidnight().Date()
	micros := parseDigits((match[4] + "000000")[:6])
	wallClock := time.Date(year, month, date, hour, parseDigits(match[2]), parseDigits(match[3]), micros*1000, time.UTC)
	if utc == "" && sign == "" {
		return resolveLocalTime(wallClock, zone)
	}
	offset := time.Duration(parseDigits(sign+match[8])*60+parseDigits(sign+match[9])) * time.Minute
	return wallClock.Add(-offset), nil
}

// parseDigits parses a short regexp submatch, and returns 0 if it is empty.
func parseDigits(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// resolveLocalTime converts wallClock to an instant in zone. It tries the offsets of the previous and the next day,
// which differ around a daylight saving transition.
func resolveLocalTime(wallClock time.Time, zone *time.Location) (time.Time, *problem.Problem) {
	var found time.Time
	for _, days := range []int{-1, 1} {
		_, offset := wallClock.AddDate(0, 0, days).In(zone).Zone()
		instant := wallClock.Add(-time.Duration(offset) * time.Second)
		if _, actualOffset := instant.In(zone).Zone(); actualOffset != offset {
			continue
		}
		if !found.IsZero() && !found.Equal(instant) {
			return time.Time{}, newAmbiguityError("came twice in %s, as the clocks went back; add its offset, %s or %s",
				zone, found.In(zone).Format("-07:00"), instant.In(zone).Format("-07:00"))
		}
		found = instant
	}
	if found.IsZero() {
		return found, newRowError("never came in %s, as the clocks went forward; add its offset", zone)
	}
	return found, nil
}
