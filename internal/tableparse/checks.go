package tableparse

import "fmt"

// fileChecks collects, in one pass, the input of the checks that need every row.
type fileChecks struct {
	table    *table
	totals   *totalsChecker
	profiles []*columnProfile
	// undatedCount is the number of valid orders with an empty occurred_at.
	undatedCount int
}

func newFileChecks(t *table) *fileChecks {
	return &fileChecks{table: t, totals: newTotalsChecker(t), profiles: newColumnProfiles(t.unknownIndexes)}
}

func (c *fileChecks) addRow(r record, row Row) {
	switch row.Skipped {
	case skippedHeader:
		c.totals.endSection()
	case skippedTotals:
		c.totals.addTotalsRow(r)
	case "":
		c.totals.addOrder(row)
		if row.Problem == nil && row.Request.OccurredAt.IsZero() {
			c.undatedCount++
		}
		if len(r.cells) == len(c.table.header.cells) {
			for _, profile := range c.profiles {
				profile.addRecord(r)
			}
		}
	}
}

func (c *fileChecks) listNotes() []string {
	var notes []string
	if names := c.table.listUnreadColumns(); len(names) > 0 {
		notes = append(notes, "columns left unread: "+joinQuoted(names))
	}
	if c.undatedCount > 0 && c.table.hasColumn(occurredAt) {
		notes = append(notes, fmt.Sprintf("%s is empty on %d of the lines, and defaults to the time of the import", occurredAt, c.undatedCount))
	}
	return notes
}
