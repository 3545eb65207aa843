package tablewriter

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

const (
	// MaxXLSXRows is the row limit of a worksheet, including its header.
	MaxXLSXRows = excelize.TotalRows
	// maxNumberDigits is the precision of a spreadsheet's numbers. A longer number is written as text.
	maxNumberDigits = 15
	// tempDirectoryCheckRow is the row at which a worksheet is large enough to need a temporary file.
	tempDirectoryCheckRow = 20_000
	columnWidth           = 22
)

// numberFormat is a spreadsheet's format code.
type numberFormat string

const (
	textFormat numberFormat = "@"
	dateFormat numberFormat = "yyyy-mm-dd"
)

// ErrTooManyRows rejects a table that exceeds MaxXLSXRows.
var ErrTooManyRows = problem.Unprocessable("too_many_rows", "format",
	"xlsx is limited to %d rows, and this file has more: narrow the range or use format=csv", MaxXLSXRows)

// NewXLSXWriter returns a Writer of a workbook with one worksheet. It writes nothing to out before Flush. The caller must Close it.
func NewXLSXWriter(out io.Writer) *Writer {
	workbook := excelize.NewFile()
	// By default excelize builds the whole archive in memory before it writes any of it.
	workbook.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(out) })
	stream, err := workbook.NewStreamWriter(workbook.GetSheetName(0))
	return &Writer{encoder: &xlsxEncoder{workbook: workbook, stream: stream, styleIDs: map[numberFormat]int{}}, err: err}
}

type xlsxEncoder struct {
	workbook *excelize.File
	stream   *excelize.StreamWriter
	styleIDs map[numberFormat]int
	rowCount int
}

func (e *xlsxEncoder) writeRow(cells []Cell) (err error) {
	switch e.rowCount {
	case 0:
		err = e.setLayout(len(cells))
	case tempDirectoryCheckRow:
		err = checkTempDirectory()
	case MaxXLSXRows:
		err = ErrTooManyRows
	}
	if err != nil {
		return err
	}
	values := make([]any, len(cells))
	for i, cell := range cells {
		if cell.text == "" {
			continue
		}
		if values[i], err = e.convertCell(cell); err != nil {
			return err
		}
	}
	e.rowCount++
	return e.stream.SetRow("A"+strconv.Itoa(e.rowCount), values)
}

// setLayout freezes the header row, and widens the columns so that no number is displayed as ####.
func (e *xlsxEncoder) setLayout(columnCount int) error {
	return errors.Join(
		e.stream.SetColWidth(1, columnCount, columnWidth),
		e.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
	)
}

func (e *xlsxEncoder) convertCell(cell Cell) (converted excelize.Cell, err error) {
	format := textFormat
	switch {
	case cell.kind == dateCell:
		converted.Value, format = calendar.Date(cell.text).ToUTCMidnight(), dateFormat
	case cell.kind == numberCell && countDigits(cell.text) <= maxNumberDigits:
		if converted.Value, err = strconv.ParseFloat(cell.text, 64); err != nil {
			return converted, err
		}
		format = getDecimalFormat(cell.text)
	default:
		converted.Value = cell.text
	}
	converted.StyleID, err = e.getStyleID(format)
	return converted, err
}

func (e *xlsxEncoder) getStyleID(format numberFormat) (styleID int, err error) {
	styleID, exists := e.styleIDs[format]
	if !exists {
		styleID, err = e.workbook.NewStyle(&excelize.Style{CustomNumFmt: new(string(format))})
		e.styleIDs[format] = styleID
	}
	return styleID, err
}

func (e *xlsxEncoder) flush() error {
	if err := e.stream.Flush(); err != nil {
		return err
	}
	return e.workbook.Write(io.Discard) // the zip writer from NewXLSXWriter has the real destination
}

func (e *xlsxEncoder) close() error { return e.workbook.Close() }

func countDigits(number string) int {
	return len(number) - strings.Count(number, "-") - strings.Count(number, ".")
}

// getDecimalFormat returns the format that displays as many decimals as number has.
func getDecimalFormat(number string) numberFormat {
	if _, fraction, found := strings.Cut(number, "."); found {
		return numberFormat("0." + strings.Repeat("0", len(fraction)))
	}
	return "0"
}

// checkTempDirectory fails if no temporary file can be created, in which case excelize would silently buffer every row in memory.
func checkTempDirectory() error {
	file, err := os.CreateTemp("", "reckon-xlsx-")
	if err != nil {
		return fmt.Errorf("create a temporary file for the worksheet: %w", err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
