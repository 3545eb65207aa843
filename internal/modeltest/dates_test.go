package modeltest

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	dayDuration = 24 * time.Hour
	clockStep   = 13 * time.Hour
	// maxBackdating limits the occurred_at of a request that has no cause.
	maxBackdating = 4 * dayDuration

	caseBackdated   = "backdated"
	caseBeforeCause = "before cause"
)

var (
	tenantZone = time.FixedZone("Asia/Ho_Chi_Minh", 7*60*60)
	// startTime is 10 minutes past the hour, and every occurred_at is on the hour, so real time never reorders them.
	startTime = time.Date(2027, time.March, 28, 9, 10, 0, 0, tenantZone)
)

func formatDay(at time.Time) string { return at.In(tenantZone).Format(time.DateOnly) }

func truncateToDay(at time.Time) time.Time {
	year, month, day := at.In(tenantZone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, tenantZone)
}

func getLatest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// chooseTime leaves r's occurred_at out, backdates it, or sets it to a day before cause, which may be zero.
// It returns the reported time, by default now.
func (s *simulation) chooseTime(r *request, cause time.Time) time.Time {
	if !s.isBackdating {
		return s.now
	}
	options, earliest := []string{caseBackdated}, truncateToDay(s.now.Add(-maxBackdating))
	if !cause.IsZero() {
		options, earliest = append(options, caseBeforeCause), truncateToDay(cause)
	}
	var reported time.Time
	switch choice := s.chooseCase(r.route, options); {
	case s.hasChance(3):
		return s.now
	case choice == caseBeforeCause && (s.hasChance(2) || s.isMissing(r.route, choice)):
		reported = earliest.Add(-time.Duration(1+s.random.IntN(72)) * time.Hour)
		s.countCase(r.route, caseBeforeCause)
	default:
		reported = earliest.Add(time.Duration(s.random.Int64N(int64(s.now.Sub(earliest))))).Truncate(time.Hour)
		if formatDay(reported) < formatDay(s.now) {
			s.countCase(r.route, caseBackdated)
		}
	}
	r.body["occurred_at"] = reported.Format(time.RFC3339)
	return reported
}

// clampTime chooses occurred_at for a request that is never rejected for its date, and returns when it takes effect.
func (s *simulation) clampTime(r *request, cause time.Time) time.Time {
	r.effectiveAt = getLatest(s.chooseTime(r, cause), cause)
	return r.effectiveAt
}

// resolveTime is clampTime for any other request. If the chosen day is before that of cause, it sends r and requires a 422.
func (s *simulation) resolveTime(r *request, cause time.Time) (effectiveAt time.Time, isAccepted bool) {
	reported := s.chooseTime(r, cause)
	if formatDay(reported) < formatDay(cause) {
		detail := s.send(r, 422).Has(J{"code": "before_cause", "field": "occurred_at"}).Get("detail").String()
		require.Contains(s.t, detail, formatDay(reported))
		require.Contains(s.t, detail, formatDay(cause))
		return time.Time{}, false
	}
	r.effectiveAt = getLatest(reported, cause)
	return r.effectiveAt, true
}

func (s *simulation) advanceClock() {
	s.logStep("the clock advances by %s", clockStep)
	s.now = s.now.Add(clockStep)
	s.client.Server.AdvanceClock(clockStep)
}
