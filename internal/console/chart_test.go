package console

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/report"
)

func TestChartRunsTheBalanceDownMonthByMonth(t *testing.T) {
	t.Parallel()
	drawn := chartOf(&report.DeferredRevenue{
		OpeningMinor: 100,
		Months:       []report.DeferredMonth{{Month: "2026-11", AddedMinor: 500}, {Month: "2027-01", ReleasedMinor: 200}},
		Scheduled:    []report.ScheduledMonth{{Month: "2027-02", AmountMinor: 150}, {Month: "2027-03", AmountMinor: 250}},
	})
	var balances []money.Minor
	var projected []bool
	for _, b := range drawn.Bars {
		balances, projected = append(balances, b.Balance), append(projected, b.Projected)
	}
	assert.Equal(t, []money.Minor{600, 600, 400, 250, 0}, balances)
	assert.Equal(t, []bool{false, false, false, true, true}, projected)
	assert.Nil(t, chartOf(&report.DeferredRevenue{}))
}

func TestChartStaysInItsFrame(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		sold := money.Minor(rapid.Int64Range(1, 1e18).Draw(t, "sold"))
		start := calendar.Month("2027-01")
		drawn := chartOf(&report.DeferredRevenue{
			Months:    []report.DeferredMonth{{Month: start, AddedMinor: sold}},
			Scheduled: []report.ScheduledMonth{{Month: start.AddMonths(rapid.IntRange(1, 11_000).Draw(t, "months")), AmountMinor: sold}},
		})
		require.LessOrEqual(t, len(drawn.Bars), maxBars)
		require.LessOrEqual(t, len(drawn.Ticks), maxTicks+1)
		for _, b := range drawn.Bars {
			require.True(t, b.Width > 0 && b.X >= plotLeft && b.X+b.Width <= plotLeft+plotWidth && b.Height <= plotHeight, "%+v", b)
		}
	})
}
