package api_test

import (
	"bytes"
	"encoding/csv"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// downloadXLSXRows returns the displayed values of path's workbook, each row as long as the header.
func downloadXLSXRows(t *testing.T, c *apitest.Client, path string) [][]string {
	t.Helper()
	response := c.Get(path + "format=xlsx").Is(http.StatusOK)
	assert.Equal(t, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", response.Header.Get("Content-Type"))
	assert.Regexp(t, `^attachment; filename=[a-z-]+\.xlsx$`, response.Header.Get("Content-Disposition"))
	workbook, err := excelize.OpenReader(bytes.NewReader(response.Body))
	require.NoError(t, err)
	defer workbook.Close()
	rows, err := workbook.GetRows(workbook.GetSheetName(0))
	require.NoError(t, err)
	for i, row := range rows {
		rows[i] = append(row, make([]string, len(rows[0])-len(row))...)
	}
	return rows
}

func downloadCSVRows(t *testing.T, c *apitest.Client, path string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(c.Get(path + "format=csv").Is(http.StatusOK).Body)).ReadAll()
	require.NoError(t, err)
	return rows
}

func TestBankFileHasExactRecipientIDs(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	ids := []string{"1001", "007", "1e5", "-1", "-a1"}
	for _, id := range ids {
		c.Settle("order"+id, 100, J{"agent_id": id})
	}
	path := draftPayout(c).path + "?"
	getRecipientIDs := func(rows [][]string) (recipientIDs []string) {
		for _, row := range rows[1:] {
			recipientIDs = append(recipientIDs, row[3])
		}
		return recipientIDs
	}

	assert.ElementsMatch(t, []string{"1001", "007", "1e5", "-1", "'-a1"}, getRecipientIDs(downloadCSVRows(t, c, path)))
	assert.ElementsMatch(t, ids, getRecipientIDs(downloadXLSXRows(t, c, path)))
}

func TestXLSXMatchesCSVOnEveryRoute(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("007", 150_050, J{"currency": "RUB", "agent_id": "1001", "gateway_fee_minor": 10})
	for _, path := range []string{
		"/reports/trial-balance?currency=RUB&", "/reports/income?currency=RUB&", "/reports/vat?currency=RUB&",
		"/reports/deferred-revenue?currency=RUB&", "/reports/statement?currency=RUB&account=agent_payable&",
		"/balances/agent_payable/owners?currency=RUB&", "/exports/journal?", draftPayout(c, J{"currency": "RUB"}).path + "?",
	} {
		expected := downloadCSVRows(t, c, path)
		require.Greater(t, len(expected), 1, path)
		assert.Equal(t, expected, downloadXLSXRows(t, c, path), path)
	}
}
