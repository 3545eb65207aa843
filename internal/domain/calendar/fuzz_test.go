package calendar_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
)

func FuzzWhatIsAcceptedCanBeUsed(f *testing.F) {
	for _, seed := range []string{"2027-01-31T17:30:00.5+07:00", "2024-02-29", "2998-12", "1h30m", "10m0.5s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var moment, sameMoment calendar.Timestamp
		if moment.UnmarshalText([]byte(text)) == nil {
			written, _ := moment.MarshalText()
			require.NoError(t, sameMoment.UnmarshalText(written))
			require.Equal(t, moment, sameMoment)
		}
		var duration, sameDuration calendar.Duration
		if duration.UnmarshalText([]byte(text)) == nil {
			written, _ := duration.MarshalText()
			require.NoError(t, sameDuration.UnmarshalText(written))
			require.Equal(t, duration, sameDuration)
		}
		if point := calendar.DateOrTime(text); point.Validate() == nil {
			require.True(t, point.InclusiveEndTime(time.UTC).After(point.StartTime(time.UTC)))
		}
		if month := calendar.Month(text); month.Validate() == nil {
			require.Equal(t, month, month.LastDay().Month())
		}
	})
}
