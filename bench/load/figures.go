package load

import (
	"slices"
	"time"
)

// Figures is what one measurement found. A figure of zero was not measured.
type Figures struct {
	Clients int `json:"clients,omitempty"`
	Count   int `json:"count,omitempty"`
	// Rate stops the clock when all the work is done; AcknowledgedRate, which is
	// set only where work goes on after the answers, stops it at the last answer.
	Rate             float64 `json:"per_second,omitempty"`
	AcknowledgedRate float64 `json:"acknowledged_per_second,omitempty"`
	MedianMS         float64 `json:"median_ms,omitempty"`
	P99MS            float64 `json:"p99_ms,omitempty"`
	PeakMB           float64 `json:"peak_mb,omitempty"`
	// Growth is the highest ratio of a time on much data to the same on little.
	Growth float64 `json:"growth,omitempty"`
	Tables []Table `json:"tables,omitempty"`

	Failed       int    `json:"failed"`
	FirstFailure string `json:"first_failure,omitempty"`
	// Non2xx counts HTTP answers by status, even if a later attempt succeeded.
	// Status 0 stands for a request that got no answer.
	Non2xx map[int]int `json:"non_2xx,omitempty"`
}

// Table holds what doesn't fit in one row of figures. Its first column is the lines' labels.
type Table struct {
	Columns []string `json:"columns"`
	Lines   []Line   `json:"lines"`
}

// Line is one line of a table.
type Line struct {
	Label  string    `json:"label"`
	Values []float64 `json:"values"`
}

// Add appends a line.
func (t *Table) Add(label string, values ...float64) { t.Lines = append(t.Lines, Line{label, values}) }

// Rate is count a second.
func Rate(count int, elapsed time.Duration) float64 {
	if elapsed <= 0 {
		return 0
	}
	return float64(count) / elapsed.Seconds()
}

// Fastest measures once with each setting and keeps the figures with the highest rate.
func Fastest(settings []int, measure func(setting int) (Figures, error)) (Figures, error) {
	var best Figures
	for _, setting := range settings {
		figures, err := measure(setting)
		if err != nil || figures.Failed > 0 {
			return figures, err
		}
		if figures.Rate > best.Rate {
			best = figures
		}
	}
	return best, nil
}

// Latencies gives the figures of waits that were timed outside a loop.
func Latencies(waits []time.Duration) Figures { return summarize(waits, 1, 0) }

// summarize sorts latencies in place.
func summarize(latencies []time.Duration, itemsEach int, elapsed time.Duration) Figures {
	slices.Sort(latencies)
	count := len(latencies) * itemsEach
	return Figures{
		Count:    count,
		Rate:     Rate(count, elapsed),
		MedianMS: milliseconds(percentile(latencies, 50)),
		P99MS:    milliseconds(percentile(latencies, 99)),
	}
}

// percentile uses the nearest rank, so the result is always a latency that occurred.
func percentile(sorted []time.Duration, percent int) time.Duration {
	if len(sorted) == 0 {
		return 0
	}
	rank := (len(sorted)*percent + 99) / 100
	return sorted[rank-1]
}

func milliseconds(d time.Duration) float64 {
	return float64(d) / float64(time.Millisecond)
}
