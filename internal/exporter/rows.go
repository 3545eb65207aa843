// Package exporter writes the journal for spreadsheets and hledger.
package exporter

import (
	"iter"

	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/tablewriter"
)

// Journal yields entries in order, and stops at the first error.
type Journal = iter.Seq2[*ledger.Entry, error]

// WriteRows writes a row for each line of each entry.
func WriteRows(w *tablewriter.Writer, journal Journal) error {
	w.WriteHeader("journal_entry_id", "effective_on", "effective_at", "recorded_at", "kind", "record_id", "order_id", "memo",
		"currency", "account", "owner_id", "debit", "credit", "debit_minor", "credit_minor")
	var shared, row []tablewriter.Cell
	for entry, err := range journal {
		if err != nil {
			return err
		}
		shared = append(shared[:0], tablewriter.Plain(entry.JournalEntryID.String()), tablewriter.Date(entry.EffectiveOn),
			tablewriter.Time(entry.EffectiveAt), tablewriter.Time(entry.RecordedAt), tablewriter.Plain(entry.Kind),
			tablewriter.Text(entry.RecordID), tablewriter.Text(entry.OrderID), tablewriter.Text(entry.Memo), tablewriter.Plain(entry.Currency))
		for _, line := range entry.Lines {
			row = append(append(row[:0], shared...), tablewriter.Plain(line.Account), tablewriter.Text(line.OwnerID),
				tablewriter.Amount(line.DebitMinor, entry.Currency), tablewriter.Amount(line.CreditMinor, entry.Currency),
				tablewriter.Int(line.DebitMinor), tablewriter.Int(line.CreditMinor))
			w.WriteRow(row...)
		}
		if err := w.Err(); err != nil {
			return err
		}
	}
	return nil
}
