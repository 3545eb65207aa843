package calendar_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
)

func TestADayStartsWhereTheDayBeforeEnds(t *testing.T) {
	t.Parallel()
	// Santiago, Havana and Beirut move their clocks at midnight.
	for _, name := range []string{"Asia/Ho_Chi_Minh", "Europe/Moscow", "America/Santiago", "America/Havana", "Asia/Beirut", "Atlantic/Azores"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		for day := calendar.Date("2026-01-01"); day < "2028-01-01"; day = day.AddDays(1) {
			start := day.StartTime(zone)
			require.Equal(t, day, calendar.ToDate(start, zone), name)
			require.Equal(t, day.AddDays(-1), calendar.ToDate(start.Add(-time.Microsecond), zone), name)
		}
	}
}

func TestDatesAtTheEdgesOfTheRangeStillHaveNeighbours(t *testing.T) {
	t.Parallel()
	assert.Equal(t, time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC), calendar.DateOrTime("2999-12-31").EndTime(time.UTC))
	assert.Error(t, calendar.DateOrTime("3000-01-01").Validate())
}

func TestDurationsSurviveBeingWritten(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]time.Duration{time.Millisecond, time.Second, time.Minute, time.Hour}).Draw(t, "unit")
		written := calendar.Duration(unit * time.Duration(rapid.IntRange(0, 10_000).Draw(t, "count")))
		text, err := written.MarshalText()
		require.NoError(t, err)

		var read calendar.Duration
		require.NoError(t, read.UnmarshalText(text))
		require.Equal(t, written, read, string(text))
	})
}
