package tableparse

import (
	"errors"
	"io"
	"slices"

	"github.com/xuri/excelize/v2"
)

// worksheet holds the non-empty rows of one sheet.
type worksheet struct {
	name    string
	records []record
	// columnCount is the length of the longest row.
	columnCount int
}

func (w worksheet) newCursor() recordCursor {
	return &worksheetCursor{remaining: w.records, columnCount: w.columnCount}
}

func (w worksheet) hasMethodAt(index int) bool {
	return slices.ContainsFunc(w.records, func(r record) bool {
		if index >= len(r.cells) {
			return false
		}
		_, isMethod := methodNames.lookupName(r.cells[index])
		return isMethod
	})
}

// worksheetCursor pads each record to columnCount, because XLSX omits trailing empty cells.
type worksheetCursor struct {
	remaining   []record
	columnCount int
}

func (c *worksheetCursor) next() (record, error) {
	if len(c.remaining) == 0 {
		return record{}, io.EOF
	}
	r := c.remaining[0]
	c.remaining = c.remaining[1:]
	r.cells = padTo(slices.Clip(r.cells), c.columnCount)
	return r, nil
}

func padTo[T any](values []T, length int) []T {
	return append(values, make([]T, max(0, length-len(values)))...)
}

// worksheetReader converts the sheets of one workbook to records.
type worksheetReader struct {
	workbook   *excelize.File
	isDate1904 bool
	styles     map[int]cellStyle
}

func newWorksheetReader(workbook *excelize.File) (*worksheetReader, error) {
	properties, err := workbook.GetWorkbookProps()
	isDate1904 := properties.Date1904 != nil && *properties.Date1904
	return &worksheetReader{workbook: workbook, isDate1904: isDate1904, styles: map[int]cellStyle{}}, err
}

func (r *worksheetReader) readWorksheet(name string) (worksheet, error) {
	sheet := worksheet{name: name}
	records, err := r.readRawRecords(name)
	if err != nil || len(records) == 0 { // a chart sheet has no rows, and excelize rejects cell lookups in it
		return sheet, err
	}
	merges, err := r.workbook.GetMergeCells(name, true)
	if err != nil {
		return sheet, err
	}
	// excelize scans all merged ranges on every cell lookup, so they are removed from the in-memory copy.
	if err := r.workbook.UnmergeCell(name, "A1", "XFD1048576"); err != nil {
		return sheet, err
	}
	for i := range records {
		if err := r.convertRecord(name, &records[i]); err != nil {
			return sheet, err
		}
	}
	for _, merge := range merges {
		if err := fillMergedRows(records, merge); err != nil {
			return sheet, err
		}
	}
	sheet.records = slices.DeleteFunc(records, func(row record) bool { return row.countValues() == 0 })
	for _, row := range sheet.records {
		sheet.columnCount = max(sheet.columnCount, len(row.cells))
	}
	return sheet, nil
}

// readRawRecords returns the stored values, without number formats, of each row that has a value or a formula.
func (r *worksheetReader) readRawRecords(name string) (records []record, err error) {
	rows, err := r.workbook.Rows(name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if len(cells) > 0 {
			records = append(records, record{line: line, cells: cells})
		}
	}
	return records, nil
}

func (r *worksheetReader) convertRecord(sheetName string, row *record) error {
	isVisible, err := r.workbook.GetRowVisible(sheetName, row.line)
	if err != nil {
		return err
	}
	row.isHidden, row.attributes = !isVisible, make([]cellAttributes, len(row.cells))
	for i, raw := range row.cells {
		reference, err := excelize.CoordinatesToCellName(i+1, row.line)
		if err != nil {
			return err
		}
		if row.cells[i], row.attributes[i], err = r.convertCell(sheetName, reference, raw); err != nil {
			return err
		}
	}
	return nil
}

// fillMergedRows copies the value of a merged range to the range's first column in each later row.
func fillMergedRows(records []record, merge excelize.MergeCell) error {
	columnNumber, firstLine, startErr := excelize.CellNameToCoordinates(merge.GetStartAxis())
	_, lastLine, endErr := excelize.CellNameToCoordinates(merge.GetEndAxis())
	if err := errors.Join(startErr, endErr); err != nil {
		return err
	}
	first, found := slices.BinarySearchFunc(records, firstLine, func(r record, line int) int { return r.line - line })
	if !found || columnNumber > len(records[first].cells) {
		return nil
	}
	index := columnNumber - 1
	for i := first + 1; i < len(records) && records[i].line <= lastLine; i++ {
		row := &records[i]
		row.cells, row.attributes = padTo(row.cells, columnNumber), padTo(row.attributes, columnNumber)
		row.cells[index], row.attributes[index] = records[first].cells[index], records[first].attributes[index]
		row.attributes[index].isMerged = true
	}
	return nil
}
