package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/bench/load"
)

func TestJudge(t *testing.T) {
	t.Parallel()
	measured := map[string]load.Figures{
		"ours":   {Rate: 2000, MedianMS: 10, P99MS: 40, PeakMB: 600},
		"theirs": {Rate: 1000, MedianMS: 40},
		"broken": {Rate: 9000, Failed: 1},
	}
	for name, tc := range map[string]struct {
		row     string
		target  target
		value   float64
		outcome outcome
	}{
		"exactly at a floor":     {"ours", rate.atLeast(2, "theirs"), 2, met},
		"under a floor":          {"ours", rate.atLeast(2.1, "theirs"), 2, missed},
		"exactly at a ceiling":   {"ours", median.atMost(0.25, "theirs"), 0.25, met},
		"against its own median": {"ours", p99.atMost(3, "ours").in(median), 4, missed},
		"outright":               {"ours", peak.within(1000), 600, met},
		"figure missing":         {"theirs", peak.within(1000), 0, notMeasured},
		"base missing":           {"ours", rate.atLeast(2, "absent"), 0, notMeasured},
		"base with failures":     {"ours", rate.atLeast(0.1, "broken"), 0, notMeasured},
		"fast with failures":     {"broken", rate.atLeast(2, "theirs"), 9, missed},
	} {
		got := tc.target.judge(tc.row, measured)
		assert.InDelta(t, tc.value, got.Value, 1e-9, name)
		assert.Equal(t, tc.outcome, got.Outcome, name)
	}
}

func TestScheduleAddsOnlyWhatTheRowsNeed(t *testing.T) {
	t.Parallel()
	rows, err := schedule([]string{"hot", "batches"})
	require.NoError(t, err)
	assert.Equal(t, []string{"dbos", "pgbench", "settlements", "hot", "batches"}, rowNames(rows))

	rows, err = schedule(rowNames(allRows()))
	require.NoError(t, err, "every base row exists")
	assert.Len(t, rows, len(allRows()), "no two rows share a name")

	_, err = schedule([]string{"setlements"})
	require.ErrorContains(t, err, `no row is named "setlements"`)
}
