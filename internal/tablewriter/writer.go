// Package tablewriter writes tables as CSV or XLSX, so that a spreadsheet reads amounts as numbers and never evaluates
// user-supplied text as a formula.
package tablewriter

// encoder writes rows in one file format.
type encoder interface {
	writeRow(cells []Cell) error
	flush() error
	close() error
}

// Writer writes one table. After a failure it writes nothing more, and Err and Flush report it.
type Writer struct {
	encoder encoder
	err     error
}

// WriteHeader writes the column names.
func (w *Writer) WriteHeader(names ...string) {
	cells := make([]Cell, len(names))
	for i, name := range names {
		cells[i] = Plain(name)
	}
	w.WriteRow(cells...)
}

// WriteRow writes one row.
func (w *Writer) WriteRow(cells ...Cell) {
	if w.err == nil {
		w.err = w.encoder.writeRow(cells)
	}
}

// Err returns the first write error. A long loop checks it to stop early.
func (w *Writer) Err() error { return w.err }

// Flush completes the file. Call it once, after the last row.
func (w *Writer) Flush() error {
	if w.err == nil {
		w.err = w.encoder.flush()
	}
	return w.err
}

// Close releases the writer's temporary files. It does not flush.
func (w *Writer) Close() error { return w.encoder.close() }
