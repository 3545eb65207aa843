package console

import (
	"maps"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/report"
)

// The plot's place in the picture, in its own units.
const (
	plotLeft, plotWidth  = 130, 860
	plotBase, plotHeight = 230, 210

	widestBar = 44
	maxLabels = 12
	maxTicks  = 5
	// The chart has at most maxBars months, of which monthsBack come before the last one posted.
	maxBars, monthsBack = 96, 35
)

// chart is deferred revenue at the end of each month: as posted, and then as the schedules will run it down.
type chart struct {
	Bars  []bar
	Ticks []tick
}

type bar struct {
	Month               calendar.Month
	Balance             money.Minor
	Projected           bool
	X, Y, Width, Height int
	Middle              int
	// Label is empty where there is no room for one.
	Label string
}

type tick struct {
	Amount money.Minor
	Y      int
}

// chartOf is nil if there is nothing to draw.
func chartOf(deferred *report.DeferredRevenue) *chart {
	c := &chart{Bars: balancesOf(deferred)}
	var highest money.Minor
	for _, b := range c.Bars {
		highest = max(highest, b.Balance)
	}
	if highest == 0 {
		return nil
	}
	step := roundStep(highest)
	top := (highest + step - 1) / step * step
	heightOf := func(amount money.Minor) int { return int(money.MulDivRound(plotHeight, max(amount, 0), top)) }
	for amount := money.Minor(0); amount <= top; amount += step {
		c.Ticks = append(c.Ticks, tick{amount, plotBase - heightOf(amount)})
	}
	width, labelEvery := min(plotWidth*2/3/len(c.Bars), widestBar), (len(c.Bars)+maxLabels-1)/maxLabels
	for i := range c.Bars {
		b := &c.Bars[i]
		b.Middle, b.Width, b.Height = plotLeft+plotWidth*(2*i+1)/(2*len(c.Bars)), width, heightOf(b.Balance)
		b.X, b.Y = b.Middle-width/2, plotBase-b.Height
		if i%labelEvery == 0 {
			b.Label = formatMonth(b.Month)
		}
	}
	return c
}

// balancesOf has a bar for every month, including those in which nothing moved.
func balancesOf(deferred *report.DeferredRevenue) (bars []bar) {
	moved := map[calendar.Month]money.Minor{}
	var earliest, firstScheduled calendar.Month
	for _, m := range deferred.Months {
		moved[m.Month], earliest = m.AddedMinor-m.ReleasedMinor, m.Month.AddMonths(-monthsBack)
	}
	for _, m := range slices.Backward(deferred.Scheduled) {
		moved[m.Month], firstScheduled = moved[m.Month]-m.AmountMinor, m.Month
	}
	months, balance := slices.Sorted(maps.Keys(moved)), deferred.OpeningMinor
	if len(months) == 0 {
		return nil
	}
	for month := months[0]; len(bars) < maxBars; month = month.AddMonths(1) {
		if balance += moved[month]; month >= earliest {
			bars = append(bars, bar{Month: month, Balance: balance, Projected: firstScheduled != "" && month >= firstScheduled})
		}
		if month == months[len(months)-1] {
			break
		}
	}
	return bars
}

// roundStep is the least of 1, 2, 5, 10, 20 and so on that reaches an amount within maxTicks steps.
func roundStep(highest money.Minor) money.Minor {
	for power := money.Minor(1); ; power *= 10 {
		for _, times := range []money.Minor{1, 2, 5} {
			if (highest-1)/(power*times) < maxTicks {
				return power * times
			}
		}
	}
}
