package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/reckon-ledger/reckon/bench/load"
)

type report struct {
	Machine       machine   `json:"machine"`
	SecondsPerRow float64   `json:"seconds_per_row"`
	Rows          []result  `json:"rows"`
	Targets       []verdict `json:"targets,omitempty"`
	BooksVerified bool      `json:"books_verified"`
	// ReconciledIn is zero if `reckon verify` failed, or was stopped for taking too long.
	ReconciledIn float64 `json:"reconciled_in_seconds,omitempty"`
	// Faults is whatever makes the run unsound. A missed target is not one.
	Faults []string `json:"faults,omitempty"`
}

type result struct {
	Name  string `json:"name"`
	About string `json:"about"`
	load.Figures
}

func (r report) json() (string, error) {
	text, err := json.MarshalIndent(r, "", "  ")
	return string(text) + "\n", err
}

func (r report) text() string {
	m := r.Machine
	parts := []string{
		fmt.Sprintf("%d cores of %s, %s MB, %s\n%s\n%g s a row, everything on this one machine\n",
			m.Cores, cmp.Or(m.Processor, "an unknown processor"), figure(m.MemoryMB), m.Platform, m.Database, r.SecondsPerRow),
		r.figuresTable(),
	}
	for _, row := range r.Rows {
		for _, details := range row.Tables {
			parts = append(parts, row.Name+":\n"+detailsTable(details))
		}
	}
	if len(r.Targets) > 0 {
		parts = append(parts, r.targetsTable())
	}
	if r.BooksVerified {
		parts = append(parts, "The trial balance balances, and every account holds exactly what the acknowledged requests imply.\n")
	}
	if r.ReconciledIn > 0 {
		parts = append(parts, fmt.Sprintf("`reckon verify` found no mismatch, in %s s.\n", figure(r.ReconciledIn)))
	}
	for _, fault := range r.Faults {
		parts = append(parts, "FAULT: "+fault+"\n")
	}
	return strings.Join(parts, "\n")
}

func (r report) figuresTable() string {
	lines := [][]string{{"ROW", "WHAT", "CLIENTS", "A SECOND", "ACKNOWLEDGED", "MEDIAN MS", "P99 MS", "PEAK MB", "FAILED", "NON-2XX"}}
	for _, row := range r.Rows {
		clients := "-"
		if row.Clients > 0 {
			clients = strconv.Itoa(row.Clients)
		}
		lines = append(lines, []string{
			row.Name, row.About, clients, figure(row.Rate), figure(row.AcknowledgedRate), figure(row.MedianMS),
			figure(row.P99MS), figure(row.PeakMB), strconv.Itoa(row.Failed), statusList(row.Non2xx),
		})
	}
	return table(lines)
}

func (r report) targetsTable() string {
	lines := [][]string{{"ROW", "MEASURE", "FOUND", "TARGET", "RESULT"}}
	for _, v := range r.Targets {
		lines = append(lines, []string{v.Row, v.Measure, figure(v.Value), fmt.Sprintf("%s %g", v.Bound, v.Limit), string(v.Outcome)})
	}
	return table(lines)
}

func detailsTable(details load.Table) string {
	lines := [][]string{details.Columns}
	for _, line := range details.Lines {
		cells := []string{line.Label}
		for _, value := range line.Values {
			cells = append(cells, strings.TrimSuffix(figure(value), ".00"))
		}
		lines = append(lines, cells)
	}
	return table(lines)
}

func table(lines [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, cells := range lines {
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // A strings.Builder takes everything.
	return text.String()
}

// figure shows about three digits, which is more than a shared machine repeats.
func figure(value float64) string {
	switch {
	case value == 0:
		return "-"
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 100:
		return fmt.Sprintf("%.1f", value)
	default:
		return fmt.Sprintf("%.0f", value)
	}
}

func statusList(counts map[int]int) string {
	var parts []string
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		name := strconv.Itoa(code)
		if code == 0 {
			name = "no answer"
		}
		parts = append(parts, fmt.Sprintf("%d × %s", counts[code], name))
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}
