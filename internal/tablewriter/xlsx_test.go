package tablewriter_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reckon-ledger/reckon/internal/tablewriter"
)

func TestXLSXCellTypes(t *testing.T) {
	t.Parallel()
	const text, number = excelize.CellTypeInlineString, excelize.CellTypeUnset // a cell without a type attribute is a number
	for name, test := range map[string]struct {
		cell           tablewriter.Cell
		cellType       excelize.CellType
		raw, displayed string
	}{
		"LeadingZeros":   {tablewriter.Text("007"), text, "007", "007"},
		"LeadingHyphen":  {tablewriter.Text("-a1"), text, "-a1", "-a1"},
		"Formula":        {tablewriter.Text("=1+1"), text, "=1+1", "=1+1"},
		"Markup":         {tablewriter.Text(" <a>&\n_x000D_ ề"), text, " <a>&\n_x000D_ ề", " <a>&\n_x000D_ ề"},
		"TwoDecimals":    {tablewriter.Amount(-150, "RUB"), number, "-1.5", "-1.50"},
		"ThreeDecimals":  {tablewriter.Amount(1001, "KWD"), number, "1.001", "1.001"},
		"FifteenDigits":  {tablewriter.Amount(999_999_999_999_999, "RUB"), number, "9999999999999.99", "9999999999999.99"},
		"SixteenDigits":  {tablewriter.Int(int64(9_007_199_254_740_993)), text, "9007199254740993", "9007199254740993"},
		"Date":           {tablewriter.Date("2027-01-31"), number, "46418", "2027-01-31"},
		"EmptyIsOmitted": {tablewriter.Cell{}, number, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var file bytes.Buffer
			w := tablewriter.NewXLSXWriter(&file)
			defer w.Close()
			w.WriteHeader("value")
			w.WriteRow(test.cell)
			require.NoError(t, w.Flush())

			workbook, err := excelize.OpenReader(&file)
			require.NoError(t, err)
			defer workbook.Close()
			cellType, err := workbook.GetCellType("Sheet1", "A2")
			require.NoError(t, err)
			assert.Equal(t, test.cellType, cellType)
			raw, err := workbook.GetCellValue("Sheet1", "A2", excelize.Options{RawCellValue: true})
			require.NoError(t, err)
			assert.Equal(t, test.raw, raw)
			displayed, err := workbook.GetCellValue("Sheet1", "A2")
			require.NoError(t, err)
			assert.Equal(t, test.displayed, displayed)
		})
	}
}

func TestXLSXRejectsRowsPastTheLimit(t *testing.T) {
	tempDirectory := t.TempDir()
	t.Setenv("TMPDIR", tempDirectory)
	var file bytes.Buffer
	w := tablewriter.NewXLSXWriter(&file)
	for range tablewriter.MaxXLSXRows {
		w.WriteRow(tablewriter.Cell{})
	}
	require.NoError(t, w.Err())

	w.WriteRow(tablewriter.Cell{})

	assert.ErrorIs(t, w.Flush(), tablewriter.ErrTooManyRows)
	assert.Zero(t, file.Len())
	require.NoError(t, w.Close())
	remaining, err := os.ReadDir(tempDirectory)
	require.NoError(t, err)
	assert.Empty(t, remaining)
}

func TestLargeXLSXFailsWithoutTempDirectory(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	w := tablewriter.NewXLSXWriter(io.Discard)
	defer w.Close()
	for range 100_000 {
		w.WriteRow(tablewriter.Int(1))
	}
	assert.ErrorIs(t, w.Flush(), os.ErrNotExist)
}

func TestXLSXReportsOutputErrors(t *testing.T) {
	t.Parallel()
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	w := tablewriter.NewXLSXWriter(writer)
	defer w.Close()
	w.WriteHeader("value")
	assert.ErrorIs(t, w.Flush(), io.ErrClosedPipe)
}
