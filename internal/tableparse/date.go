package tableparse

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// DateOrder is the order of the day, the month and the year.
type DateOrder string

// The values of --date-order.
const (
	DMY DateOrder = "dmy"
	MDY DateOrder = "mdy"
	YMD DateOrder = "ymd"
)

var (
	// datePattern matches an optional weekday, three parts that are each a number or a month name, and an optional time.
	datePattern = regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[ ./-]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[ ,./-]+(\d{4}|\d{1,2})(?:(?:t|,? | at )(.+))?$`)
	compactDatePattern = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t ](.+))?$`)
	serialDatePattern  = regexp.MustCompile(`^\d+(?:[.,]\d+)?$`)

	errDate = newRowError("is not a date such as 2027-01-31, 31/01/2027 17:30 or 2027-01-31T17:30:00+07:00")
)

// dateParser parses the dates of one file.
type dateParser struct {
	zone       *time.Location
	configured DateOrder
	inference  formatInference[DateOrder]
}

// splitDate returns the three date parts of text and the remainder, or nil.
func splitDate(text string) []string {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	for _, form := range []*regexp.Regexp{datePattern, compactDatePattern} {
		if match := form.FindStringSubmatch(text); match != nil {
			return match[1:]
		}
	}
	return nil
}

func isDateLike(text string) bool {
	parts := splitDate(text)
	return parts != nil && !serialDatePattern.MatchString(text) && len(listDateCandidates(parts)) > 0
}

func (d *dateParser) parseDate(text string) (time.Time, *problem.Problem) {
	parts := splitDate(text)
	if parts == nil && serialDatePattern.MatchString(text) {
		return time.Time{}, newAmbiguityError("is a serial date, whose epoch differs between programs; format the column as dates and save it again")
	}
	if parts == nil {
		return time.Time{}, errDate
	}
	day, rejection := d.resolveDate(text, parts)
	switch {
	case rejection != nil:
		return time.Time{}, rejection
	case parts[3] == "":
		return day.StartTime(d.zone), nil
	default:
		return parseTimeOfDay(day, parts[3], d.zone)
	}
}

// dateCandidate is one interpretation of three date parts.
type dateCandidate struct {
	order DateOrder
	day   calendar.Date
}

func listDateCandidates(parts []string) (candidates []dateCandidate) {
	for _, order := range []DateOrder{DMY, MDY, YMD} {
		part := func(letter byte) string { return parts[strings.IndexByte(string(order), letter)] }
		if day, exists := buildDate(part('y'), part('m'), part('d')); exists {
			candidates = append(candidates, dateCandidate{order, day})
		}
	}
	return candidates
}

func (d *dateParser) resolveDate(text string, parts []string) (calendar.Date, *problem.Problem) {
	candidates := listDateCandidates(parts)
	if len(candidates) == 0 {
		return "", newRowError("is not a day from 1970 to 2999")
	}
	first := candidates[0]
	other := slices.IndexFunc(candidates, func(r dateCandidate) bool { return r.day != first.day })
	// A leading four-digit year or a month name is no evidence for the order of other dates.
	isUnambiguous := len(parts[0]) == 4 || extractDigits(parts[0]+parts[1]) != parts[0]+parts[1]
	if !isUnambiguous && len(candidates) == 1 {
		d.inference.observeValue(first.order, text)
	}
	d.inference.isNeeded = d.inference.isNeeded || other >= 0
	for _, r := range candidates {
		if r.order == d.configured || d.configured == "" && r.order == d.inference.inferred {
			return r.day, nil
		}
	}
	switch {
	case other >= 0:
		return "", newAmbiguityError("may be %s or %s; pass --date-order %s or --date-order %s", first.day, candidates[other].day, first.order, candidates[other].order)
	case d.configured != "" && !isUnambiguous:
		return "", newAmbiguityError("doesn't fit --date-order %s", d.configured)
	default:
		return first.day, nil
	}
}

func buildDate(year, month, day string) (calendar.Date, bool) {
	if len(year) == 2 {
		year = "20" + year
	}
	for m := time.January; m <= time.December && len(month) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), month) {
			month = strconv.Itoa(int(m))
		}
	}
	date := calendar.Date(year + "-" + padToTwoDigits(month) + "-" + padToTwoDigits(day))
	return date, len(date) == len(time.DateOnly) && date.Validate() == nil
}

func padToTwoDigits(number string) string {
	if len(number) == 1 {
		return "0" + number
	}
	return number
}
