package delivery_test

import (
	"errors"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

func TestEventWaitsOutEachPauseOnceAndThenDies(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		schedule := delivery.RetrySchedule(rapid.SliceOfN(rapid.Map(rapid.IntRange(1, 600), func(n int) time.Duration { return time.Duration(n) * time.Second }), 0, 6).Draw(t, "schedule"))
		failure := errors.New(string(rapid.SliceOfN(rapid.Byte(), 0, 1200).Draw(t, "error")))
		var message delivery.Message
		waited := delivery.RetrySchedule{}
		for {
			if rapid.Bool().Draw(t, "outage") {
				require.Equal(t, message.Attempts, schedule.ClassifyResult(message, delivery.Postpone(failure)).Attempts)
			}
			require.Equal(t, delivery.StatusDispatched, schedule.ClassifyResult(message, nil).Status)
			require.Equal(t, delivery.StatusFailed, schedule.ClassifyResult(message, delivery.Fatal(failure)).Status)

			outcome := schedule.ClassifyResult(message, failure)
			require.True(t, utf8.ValidString(outcome.Error))
			require.NotContains(t, outcome.Error, "\x00")
			if message.Attempts = outcome.Attempts; outcome.Status == delivery.StatusFailed {
				break
			}
			waited = append(waited, *outcome.RetryIn)
		}
		require.Equal(t, append(delivery.RetrySchedule{}, schedule...), waited)
		require.Equal(t, len(schedule)+1, message.Attempts)
	})
}
