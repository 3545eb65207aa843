// Package tableparse parses a CSV or XLSX file of settlements, in the variants that users and spreadsheets produce. It
// rejects ambiguous values instead of guessing.
package tableparse

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

const (
	// CodeAmbiguous marks an ambiguous value, which rejects the whole file.
	CodeAmbiguous problem.Code = "unclear"
	// maxReportedErrors is the maximum number of lines listed when a file is rejected.
	maxReportedErrors = 10
)

// Options specifies the format details that a file may leave ambiguous.
type Options struct {
	Decimal       DecimalMark `help:"The decimal mark, which settles numbers such as 1.234: point or comma." enum:",point,comma" default:""`
	DateOrder     DateOrder   `help:"The order that settles dates such as 01/02/2027: dmy, mdy or ymd." enum:",dmy,mdy,ymd" default:""`
	IgnoreColumns []string    `help:"Columns to leave unread." placeholder:"NAME"`
	Encoding      string      `help:"The encoding of a CSV file that is not UTF-8, such as windows-1251." placeholder:"NAME"`
	Sheet         string      `help:"The XLSX sheet to import, if several contain settlements." placeholder:"NAME"`
	HiddenRows    HiddenRows  `help:"What to do with hidden or filtered XLSX rows: include or skip." enum:",include,skip" default:""`
}

// HiddenRows selects how hidden XLSX rows are treated. With the zero value, a hidden order rejects the file.
type HiddenRows string

// The values of --hidden-rows.
const (
	IncludeHiddenRows HiddenRows = "include"
	SkipHiddenRows    HiddenRows = "skip"
)

// Row is one line below the header. It has a request, a problem, or a reason to skip it.
type Row struct {
	// Line counts from 1 at the top of the file.
	Line    int
	Request settlement.Request
	Problem *problem.Problem
	Skipped string
	// IsDuplicate is set if an earlier line has the same request.
	IsDuplicate bool
}

// File is an input file that has been fully scanned and is unambiguous.
type File struct {
	// RowCount is the number of rows that Rows yields.
	RowCount int
	// Notes lists the content that was not imported, and the formats inferred from the file.
	Notes []string

	// tempFile is nil for XLSX.
	tempFile   *os.File
	hiddenRows HiddenRows
	table      *table
	numbers    numberParser
	dates      dateParser
	now        time.Time
}

// Open copies source and validates all of it. Times without an offset are in zone.
func Open(source io.Reader, options Options, zone *time.Location, now time.Time) (*File, error) {
	f := &File{now: now, hiddenRows: options.HiddenRows}
	f.numbers.configured, f.dates.configured, f.dates.zone = options.Decimal, options.DateOrder, zone
	err := f.loadTable(source, options)
	if err == nil {
		err = f.validateFile()
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close releases the temporary copy.
func (f *File) Close() {
	if f.tempFile != nil {
		_ = f.tempFile.Close()
	}
}

// Rows yields the file's rows in order, and stops at the first error.
func (f *File) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		duplicates := newDuplicateDetector()
		for record, err := range f.table.iterateRecords() {
			row, err := f.parseRow(record, err)
			if err == nil {
				err = duplicates.checkRow(&row)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// validateFile checks that no row is ambiguous. One value can disambiguate others: 31/01/2027 determines the order of 01/02/2027.
func (f *File) validateFile() error {
	checks := newFileChecks(f.table)
	ambiguities, err := f.scanRows(checks)
	if err == nil && ambiguities != nil {
		f.Notes = slices.Concat(f.Notes, f.numbers.inference.inferFormat("the decimal mark is a %s"), f.dates.inference.inferFormat("dates are in the order %s"))
		checks = newFileChecks(f.table)
		ambiguities, err = f.scanRows(checks)
	}
	if err != nil {
		return err
	}
	if ambiguities == nil { // the sums are incomplete while an amount is ambiguous
		ambiguities = checks.totals.checkTotals()
	}
	f.Notes = append(f.Notes, checks.listNotes()...)
	return errors.Join(f.table.checkUnreadColumns(checks.profiles), ambiguities)
}

func (f *File) scanRows(checks *fileChecks) (ambiguities, err error) {
	var listed []error
	ambiguousCount := 0
	f.RowCount = 0
	for record, err := range f.table.iterateRecords() {
		row, err := f.parseRow(record, err)
		if err != nil {
			return nil, err
		}
		f.RowCount++
		checks.addRow(record, row)
		if row.Problem != nil && row.Problem.Code == CodeAmbiguous {
			if ambiguousCount++; ambiguousCount <= maxReportedErrors {
				listed = append(listed, fmt.Errorf("line %d: %w", row.Line, row.Problem))
			}
		}
	}
	if ambiguousCount > maxReportedErrors {
		listed = append(listed, fmt.Errorf("and %d more lines", ambiguousCount-maxReportedErrors))
	}
	return errors.Join(listed...), nil
}

// formatInference infers one format setting from a file's unambiguous values.
type formatInference[T ~string] struct {
	first       T
	example     string
	hasConflict bool
	// isNeeded is set if some value is ambiguous without the setting.
	isNeeded bool
	// inferred is set after a full scan in which no values conflict.
	inferred T
}

func (e *formatInference[T]) observeValue(format T, example string) {
	if e.first == "" {
		e.first, e.example = format, example
	}
	e.hasConflict = e.hasConflict || format != e.first
}

func (e *formatInference[T]) inferFormat(note string) []string {
	if e.first == "" || e.hasConflict || !e.isNeeded {
		return nil
	}
	e.inferred = e.first
	return []string{fmt.Sprintf(note+", as %q shows", e.first, e.example)}
}

// newRowError rejects one row. The message continues a sentence that starts with the column name and its value.
func newRowError(format string, args ...any) *problem.Problem {
	return problem.Invalid("", format, args...)
}

// newAmbiguityError is like newRowError, but rejects the whole file.
func newAmbiguityError(format string, args ...any) *problem.Problem {
	return problem.Unprocessable(CodeAmbiguous, "", format, args...)
}
