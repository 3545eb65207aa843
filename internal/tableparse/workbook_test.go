package tableparse_test

import (
	"archive/zip"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reckon-ledger/reckon/internal/tableparse"
)

const sheetName = "Sheet1"

// workbookEdit modifies the workbook that buildWorkbook creates.
type workbookEdit func(*excelize.File) error

// buildWorkbook returns cleanFile as XLSX with number and date cells, after applying edits.
func buildWorkbook(t *testing.T, edits ...workbookEdit) string {
	t.Helper()
	workbook := excelize.NewFile()
	defer workbook.Close()
	for _, edit := range append([]workbookEdit{
		setTextRow(sheetName, "A1", header), setTextRow(sheetName, "A2", firstLine), setTextRow(sheetName, "A3", secondLine),
		setValue("C2", 1_250_000), setValue("I2", 1500), setValue("J2", 0), setValue("C3", 1499.5),
		setValue("K2", time.Date(2026, time.December, 3, 0, 0, 0, 0, time.UTC)),
		setValue("K3", time.Date(2026, time.December, 15, 17, 30, 0, 0, time.UTC)),
	}, edits...) {
		require.NoError(t, edit(workbook))
	}
	content, err := workbook.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func setTextRow(sheet, cell, csvLine string) workbookEdit {
	return func(f *excelize.File) error {
		_, err := f.NewSheet(sheet)
		return errors.Join(err, f.SetSheetRow(sheet, cell, new(strings.Split(strings.TrimSpace(csvLine), ","))))
	}
}

func setValue[T string | int | float64 | bool | time.Time](cell string, value T) workbookEdit {
	return func(f *excelize.File) error { return f.SetCellValue(sheetName, cell, value) }
}

func setRawValue(cell, value string) workbookEdit {
	return func(f *excelize.File) error { return f.SetCellDefault(sheetName, cell, value) }
}

func setStyle(cell string, style excelize.Style) workbookEdit {
	return func(f *excelize.File) error {
		id, err := f.NewStyle(&style)
		return errors.Join(err, f.SetCellStyle(sheetName, cell, cell, id))
	}
}

func setFormat(cell, code string) workbookEdit {
	return setStyle(cell, excelize.Style{CustomNumFmt: &code})
}

// setFormula stores formula with storedResult as its cached value.
func setFormula(cell, formula, storedResult string) workbookEdit {
	return func(f *excelize.File) error {
		return errors.Join(setRawValue(cell, storedResult)(f), f.SetCellFormula(sheetName, cell, formula))
	}
}

func mergeCells(from, to string) workbookEdit {
	return func(f *excelize.File) error { return f.MergeCell(sheetName, from, to) }
}

func hideRow(line int) workbookEdit {
	return func(f *excelize.File) error { return f.SetRowVisible(sheetName, line, false) }
}

func TestWorkbookIsReadLikeCSV(t *testing.T) {
	t.Parallel()
	useDate1904 := func(f *excelize.File) error {
		return f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
	}
	hideSheet := func(f *excelize.File) error { return f.SetSheetVisible("Old", false) }
	insertRows := func(f *excelize.File) error { return f.InsertRows(sheetName, 1, 2) }
	const extraOrder = "o3,cod,5,VND,c1,a1"
	for name, test := range map[string]struct {
		edits   []workbookEdit
		options tableparse.Options
	}{
		"TypedCells":          {},
		"FlagsAffectOnlyText": {options: tableparse.Options{Decimal: tableparse.Comma, DateOrder: tableparse.MDY}},
		"RoundingFormat":      {edits: []workbookEdit{setFormat("C3", `#,##0 "руб."`), setFormat("C2", `#,##0\ [$₫-42A]`), setFormat("K3", "dd/mm/yy")}},
		"FloatingPointError":  {edits: []workbookEdit{setRawValue("C3", "1499.4999999999998")}},
		"ZeroPaddedID":        {edits: []workbookEdit{setValue("E2", 7), setFormat("E2", "000")}},
		"Date1904":            {edits: []workbookEdit{useDate1904, setValue("K2", 44897), setValue("K3", 44909+17.5/24), setFormat("K2", "yyyy-mm-dd"), setFormat("K3", "d mmm h:mm")}},
		"StoredFormulas":      {edits: []workbookEdit{setFormula("C2", "1000*1250", "1250000"), setFormula("J2", "1-1", "0"), setFormula("I3", `IF(B3="gateway",1,"")`, "")}},
		"MergedTitle":         {edits: []workbookEdit{insertRows, setValue("A1", "December"), mergeCells("A1", "K2")}},
		"TotalsRow":           {edits: []workbookEdit{setValue("A5", "Total"), setValue("C5", 1_251_499.5)}},
		"NotesSheet":          {edits: []workbookEdit{setTextRow("Notes", "A1", "Exported in December")}},
		"HiddenSheet":         {edits: []workbookEdit{setTextRow("Old", "A1", header), hideSheet}},
		"SelectedSheet":       {edits: []workbookEdit{setTextRow("Old", "A1", header)}, options: tableparse.Options{Sheet: "sheet1"}},
		"HiddenRowIncluded":   {edits: []workbookEdit{hideRow(3)}, options: tableparse.Options{HiddenRows: tableparse.IncludeHiddenRows}},
		"HiddenRowSkipped":    {edits: []workbookEdit{setTextRow(sheetName, "A4", extraOrder), hideRow(4)}, options: tableparse.Options{HiddenRows: tableparse.SkipHiddenRows}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, cleanRequests, readRequests(t, buildWorkbook(t, test.edits...), test.options))
		})
	}
}

func TestWorkbookCellValues(t *testing.T) {
	t.Parallel()
	requests := readRequests(t, buildWorkbook(t,
		setValue("A2", 123_456_789_012_345), setValue("A3", "12345678901234567890"),
		setValue("C3", 1.234), setValue("D3", "KWD"), mergeCells("F2", "F3"),
	), tableparse.Options{})
	assert.EqualValues(t, "123456789012345", requests[0].OrderID)
	assert.EqualValues(t, "12345678901234567890", requests[1].OrderID)
	assert.EqualValues(t, 1234, requests[1].AmountMinor)
	assert.EqualValues(t, "a1", requests[1].AgentID)
}

func TestWorkbookLineIsRejected(t *testing.T) {
	t.Parallel()
	for expectedError, edits := range map[string][]workbookEdit{
		`amount "1499.505" has more than the currency's 2 decimals`: {setValue("C3", 1499.505), setFormat("C3", "0.00")},
		`amount "TRUE" is not a number`:                             {setValue("C3", true)},
		`amount "1904-02-07 12:00:00" is not a number`:              {setFormat("C3", "yyyy-mm-dd")},
		`commission_bps "100%" is not a number`:                     {setValue("J3", 1), setStyle("J3", excelize.Style{NumFmt: 9})},
		`occurred_at "12:00:00" is not a date`:                      {setValue("K3", 0.5)},
	} {
		rows, err := readRows(t, buildWorkbook(t, edits...), tableparse.Options{}, saigon)
		require.NoError(t, err)
		require.NotNil(t, rows[1].Problem, expectedError)
		assert.Contains(t, rows[1].Problem.Detail, expectedError)
		assert.Equal(t, 3, rows[1].Line)
	}
}

func TestWorkbookIsRejected(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		edits         []workbookEdit
		expectedError string
	}{
		"LongNumericID":       {[]workbookEdit{setValue("A2", 1_234_567_890_123_456)}, `line 2: order_id "1234567890123460" is an id that a spreadsheet has turned into a number`},
		"FractionalID":        {[]workbookEdit{setValue("A2", 1.10)}, `order_id "1.1" is an id`},
		"DateAsID":            {[]workbookEdit{setValue("A2", now)}, "converted to a date"},
		"UnformattedDate":     {[]workbookEdit{setValue("K2", 46359), setFormat("K2", "0")}, "format the column as dates"},
		"FormulaWithNoResult": {[]workbookEdit{setFormula("I2", "C2/100", "")}, `gateway_fee "=C2/100" is a formula whose result is not stored`},
		"FormulaWithZero":     {[]workbookEdit{setFormula("I2", "C2/100", "0")}, "is a formula whose result is not stored"},
		"TotalWithNoResult":   {[]workbookEdit{setValue("A4", "Total"), setFormula("C4", "SUM(C2:C3)", "")}, `line 4: amount "=SUM(C2:C3)" is a formula`},
		"MismatchedTotal":     {[]workbookEdit{setValue("A4", "Total"), setValue("C4", 5)}, `line 4: the totals row has "5"`},
		"HiddenRow":           {[]workbookEdit{hideRow(3)}, "line 3: the row is hidden or filtered out; pass --hidden-rows"},
		"Strikethrough":       {[]workbookEdit{setStyle("A3", excelize.Style{Font: &excelize.Font{Strike: true}})}, `line 3: order_id "o2" has strikethrough`},
		"MergedAmount":        {[]workbookEdit{mergeCells("C2", "C3")}, `line 3: amount "1250000" is in a cell merged across rows`},
		"BooleanColumn":       {[]workbookEdit{setValue("L2", true), setValue("L3", false)}, `column "column 12" is not imported but appears to contain statuses`},
		"SecondTable":         {[]workbookEdit{setTextRow("Refunds", "A1", header)}, `sheets "Sheet1" and "Refunds" both contain settlements; select one`},
		"ContinuationSheet":   {[]workbookEdit{setTextRow("Page 2", "A1", firstLine)}, `sheets "Sheet1" and "Page 2" both contain settlements`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := readRows(t, buildWorkbook(t, test.edits...), tableparse.Options{}, saigon)
			require.ErrorContains(t, err, test.expectedError)
		})
	}
}

func TestWorkbookSheetSelection(t *testing.T) {
	t.Parallel()
	content := buildWorkbook(t, setTextRow("Notes", "A1", "Exported in December"))
	file, err := tableparse.Open(strings.NewReader(content), tableparse.Options{}, saigon, now)
	require.NoError(t, err)
	defer file.Close()
	assert.Equal(t, []string{`sheets not imported: "Notes"`}, file.Notes)

	_, err = readRows(t, content, tableparse.Options{Sheet: "Orders"}, saigon)
	require.EqualError(t, err, `--sheet "Orders" does not exist; the sheets are "Sheet1", "Notes"`)
}

func buildArchive(t *testing.T, entrySize int) string {
	t.Helper()
	var content strings.Builder
	archive := zip.NewWriter(&content)
	entry, err := archive.Create("content.xml")
	require.NoError(t, err)
	_, err = entry.Write(make([]byte, entrySize))
	require.NoError(t, errors.Join(err, archive.Close()))
	return content.String()
}

func TestUnsupportedFileIsRejected(t *testing.T) {
	t.Parallel()
	var lastColumnCells []workbookEdit
	for line := range 250 {
		cell, err := excelize.CoordinatesToCellName(excelize.MaxColumns, line+1)
		require.NoError(t, err)
		lastColumnCells = append(lastColumnCells, setFormat(cell, "0.0"))
	}
	for name, test := range map[string]struct{ content, expectedError string }{
		"XLS":              {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "is an .xls workbook or is password-protected; save it as .xlsx"},
		"OtherArchive":     {buildArchive(t, 1), "not a valid .xlsx workbook"},
		"Truncated":        {buildWorkbook(t)[:2000], "not a valid .xlsx workbook"},
		"UncompressedSize": {buildArchive(t, 65<<20), "exceeds the limit of 64 MiB"},
		"CellCount":        {buildWorkbook(t, lastColumnCells...), "4000000 cells"},
	} {
		_, err := readRows(t, test.content, tableparse.Options{}, saigon)
		assert.ErrorContains(t, err, test.expectedError, name)
	}
}
