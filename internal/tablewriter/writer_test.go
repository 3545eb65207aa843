package tablewriter_test

import (
	"encoding/csv"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/tablewriter"
)

func encodeRow(t *testing.T, cells ...tablewriter.Cell) string {
	t.Helper()
	var out strings.Builder
	w := tablewriter.NewCSVWriter(&out)
	w.WriteRow(cells...)
	require.NoError(t, w.Flush())
	return out.String()
}

func roundTripText(t *testing.T, text string) string {
	t.Helper()
	row, err := csv.NewReader(strings.NewReader(encodeRow(t, tablewriter.Text(text), tablewriter.Int(1)))).Read()
	require.NoError(t, err)
	require.Len(t, row, 2)
	return row[0]
}

func TestCSVPreservesPlainText(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "order-1", "a1", "e5", "may", "market-1", "3 broken pipes", "0198c2f4-7b1d-7c3e-8f00-5d2b6a9c1e44",
		"Hoàn tiền", "Возврат", `a "b", c; d`, "two\nlines",
	} {
		assert.Equal(t, text, roundTripText(t, text))
	}
}

func TestCSVEscapesFormulaAfterSeparator(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "a;'=1\n'+2\t\"'@b", roundTripText(t, "a;=1\n+2\t\"@b"))
}

func TestCSVDoesNotEscapeNumbers(t *testing.T) {
	t.Parallel()
	at := time.Date(2027, time.January, 2, 7, 0, 0, 0, time.FixedZone("", 7*60*60))
	assert.Equal(t, "-5,-1.50,150,2027-01-02T00:00:00Z,,\"a;b\"\r\n",
		encodeRow(t, tablewriter.Int(-5), tablewriter.Amount(-150, "RUB"), tablewriter.Amount(150, "VND"), tablewriter.Time(at), tablewriter.Time(time.Time{}), tablewriter.Text("a;b")))
}

func TestWriterRetainsFirstError(t *testing.T) {
	t.Parallel()
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	w := tablewriter.NewCSVWriter(closed)
	w.WriteRow(tablewriter.Text(strings.Repeat("a", 1<<16)))
	w.WriteHeader("a")
	assert.ErrorIs(t, w.Err(), io.ErrClosedPipe)
	assert.ErrorIs(t, w.Flush(), io.ErrClosedPipe)
}
