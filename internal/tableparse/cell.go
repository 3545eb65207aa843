package tableparse

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"
)

// spreadsheetPrecision is the number of significant digits that spreadsheets keep.
const spreadsheetPrecision = 15

// cellKind is the type of a cell's value. Every CSV cell is a textCell.
type cellKind uint8

const (
	textCell cellKind = iota
	// numberCell text has a decimal point and no grouping, whatever --decimal is.
	numberCell
	// dateCell text is in ISO 8601 order, whatever --date-order is.
	dateCell
	// uncalculatedCell is a formula whose result is not stored in the file.
	uncalculatedCell
)

// cellAttributes is what XLSX stores about a cell besides its text.
type cellAttributes struct {
	kind cellKind
	// isMerged is set if the value was copied from a merged cell that starts in an earlier row.
	isMerged        bool
	isStrikethrough bool
	// formattedID is the displayed text of a number with an ID format, such as 007 for the format 000.
	formattedID string
}

// numberFormat classifies an XLSX number format.
type numberFormat uint8

const (
	plainFormat numberFormat = iota
	dateFormat
	percentFormat
	idFormat
)

type cellStyle struct {
	format          numberFormat
	isStrikethrough bool
}

var (
	// formatLiterals matches quoted text, escaped and padding characters, and bracketed colours or locales.
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)`)
	idFormatCode   = regexp.MustCompile(`^[^#.,?Ee]*0[^#.,?Ee]*$`)
)

func classifyFormat(style *excelize.Style) numberFormat {
	if style.CustomNumFmt == nil {
		// The built-in format IDs are those of ECMA-376 part 1, 18.8.30.
		switch id := style.NumFmt; {
		case id == 9 || id == 10 || id == 67 || id == 68:
			return percentFormat
		case 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58 || 71 <= id && id <= 81:
			return dateFormat
		default:
			return plainFormat
		}
	}
	switch code := formatLiterals.ReplaceAllString(*style.CustomNumFmt, ""); {
	case strings.Contains(code, "%"):
		return percentFormat
	case strings.ContainsAny(code, "ymdhsYMDHS") && !strings.Contains(code, "#"):
		return dateFormat
	case idFormatCode.MatchString(code):
		return idFormat
	default:
		return plainFormat
	}
}

func (r *worksheetReader) getStyle(sheetName, reference string) (cellStyle, error) {
	id, err := r.workbook.GetCellStyle(sheetName, reference)
	if style, isCached := r.styles[id]; isCached || err != nil {
		return style, err
	}
	definition, err := r.workbook.GetStyle(id)
	switch {
	case err == nil:
		r.styles[id] = cellStyle{format: classifyFormat(definition), isStrikethrough: definition.Font != nil && definition.Font.Strike}
	case id == 0: // the workbook has no style sheet
		r.styles[id] = cellStyle{}
	default:
		return cellStyle{}, err
	}
	return r.styles[id], nil
}

// convertCell returns the text and attributes of the cell at reference, whose stored value is raw.
func (r *worksheetReader) convertCell(sheetName, reference, raw string) (string, cellAttributes, error) {
	if formula, err := r.findUncalculatedFormula(sheetName, reference, raw); formula != "" || err != nil {
		return "=" + formula, cellAttributes{kind: uncalculatedCell}, err
	}
	if raw == "" {
		return "", cellAttributes{}, nil
	}
	style, err := r.getStyle(sheetName, reference)
	if err != nil {
		return "", cellAttributes{}, err
	}
	attributes := cellAttributes{isStrikethrough: style.isStrikethrough}
	value, parseErr := strconv.ParseFloat(raw, 64)
	if isNumeric := parseErr == nil && !math.IsNaN(value) && !math.IsInf(value, 0); !isNumeric {
		return normalizeCell(raw), attributes, nil
	}
	switch cellType, err := r.workbook.GetCellType(sheetName, reference); {
	case err != nil:
		return "", attributes, err
	case cellType == excelize.CellTypeBool:
		return strings.ToUpper(strconv.FormatBool(value != 0)), attributes, nil
	case cellType != excelize.CellTypeNumber && cellType != excelize.CellTypeUnset:
		return raw, attributes, nil
	}
	// Rounding to spreadsheetPrecision removes binary floating-point error: 1499.4999999999998 is 1499.5.
	number := decimal.RequireFromString(strconv.FormatFloat(value, 'e', spreadsheetPrecision-1, 64))
	switch style.format {
	case dateFormat:
		attributes.kind = dateCell
		return formatSerialDate(value, r.isDate1904), attributes, nil
	case percentFormat:
		return number.Shift(2).String() + "%", attributes, nil
	case idFormat:
		attributes.formattedID, err = r.workbook.GetCellValue(sheetName, reference)
	case plainFormat:
	}
	attributes.kind = numberCell
	return number.String(), attributes, err
}

// findUncalculatedFormula returns the cell's formula if raw is not its result.
// Libraries that write workbooks store an empty value or 0 in place of each result.
func (r *worksheetReader) findUncalculatedFormula(sheetName, reference, raw string) (string, error) {
	if raw != "" && raw != "0" {
		return "", nil
	}
	formula, err := r.workbook.GetCellFormula(sheetName, reference)
	if formula == "" || err != nil {
		return "", err
	}
	result, calculationErr := r.workbook.CalcCellValue(sheetName, reference, excelize.Options{RawCellValue: true})
	if isConfirmed := calculationErr == nil && (result == raw || result == ""); isConfirmed {
		return "", nil
	}
	return formula, nil
}

// formatSerialDate omits the time at midnight, and the date if serial is only a time of day.
func formatSerialDate(serial float64, isDate1904 bool) string {
	days, fraction := math.Modf(serial)
	day, err := excelize.ExcelDateToTime(days, isDate1904)
	if err != nil {
		return strconv.FormatFloat(serial, 'f', -1, 64)
	}
	clock := time.Duration(fraction * float64(24*time.Hour)).Round(time.Millisecond)
	switch {
	case days == 0:
		return time.Time{}.Add(clock).Format(time.TimeOnly)
	case clock == 0:
		return day.Format(time.DateOnly)
	default:
		return day.Add(clock).Format(time.DateTime + ".999")
	}
}
