package load

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSummarize(t *testing.T) {
	t.Parallel()
	var latencies []time.Duration
	for ms := 200; ms >= 1; ms-- {
		latencies = append(latencies, time.Duration(ms)*time.Millisecond)
	}
	assert.Equal(t, Figures{Count: 1000, Rate: 250, MedianMS: 100, P99MS: 198}, summarize(latencies, 5, 4*time.Second))
	assert.Equal(t, Figures{}, summarize(nil, 1, 0))
}

func TestPercentileIsTheLeastLatencyThatCoversItsShare(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 500).Draw(t, "count")
		percent := rapid.IntRange(1, 100).Draw(t, "percent")
		sorted := make([]time.Duration, count)
		for i := range sorted {
			sorted[i] = time.Duration(i + 1)
		}
		covered := int(percentile(sorted, percent))
		assert.GreaterOrEqual(t, covered*100, count*percent)
		assert.Less(t, (covered-1)*100, count*percent)
	})
}

func TestFastestKeepsTheBestRateButNeverHidesAFailure(t *testing.T) {
	t.Parallel()
	measure := func(rate int) (Figures, error) {
		if rate == 0 {
			return Figures{Failed: 1}, nil
		}
		return Figures{Rate: float64(rate)}, nil
	}
	best, err := Fastest([]int{3, 9, 4}, measure)
	require.NoError(t, err)
	assert.Equal(t, Figures{Rate: 9}, best)

	best, err = Fastest([]int{3, 0, 4}, measure)
	require.NoError(t, err)
	assert.Equal(t, 1, best.Failed)
}

// The tests below run on synctest's clock, so their times are exact.

func TestRunStopsOneClockAtTheLastAnswerAndOneWhenCaughtUp(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		plan := Plan{Clients: 4, Duration: 8 * time.Second, Items: 10, CatchUp: func(context.Context) error {
			time.Sleep(2 * time.Second)
			return nil
		}}
		figures, err := plan.Run(t.Context(), func(context.Context, int) error {
			time.Sleep(100 * time.Millisecond)
			return nil
		})
		require.NoError(t, err)
		assert.Equal(t, Figures{Clients: 4, Count: 3200, AcknowledgedRate: 400, Rate: 320, MedianMS: 100, P99MS: 100}, figures)
	})
}

func TestRunCountsFailuresAndGivesUp(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		figures, err := Plan{Clients: 1, Duration: time.Hour}.Run(t.Context(), func(context.Context, int) error {
			return errors.New("refused")
		})
		require.NoError(t, err)
		assert.Equal(t, Figures{Clients: 1, Failed: 2 * maxFailures, FirstFailure: "refused"}, figures)
	})
}

func TestRunEndsWhenInterrupted(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := Plan{Clients: 2, Duration: time.Hour}.Run(ctx, func(context.Context, int) error {
		interrupt()
		return nil
	})
	require.ErrorIs(t, err, context.Canceled)
}
