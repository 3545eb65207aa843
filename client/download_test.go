package client_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reckon-ledger/reckon/client"
)

func TestDownloadMethodsSelectTheirFormat(t *testing.T) {
	t.Parallel()
	c, params := newTestClient(t), client.GetIncomeParams{Currency: "VND"}
	var csvFile, xlsxFile bytes.Buffer
	require.NoError(t, c.GetIncomeCSV(t.Context(), params, &csvFile))
	require.NoError(t, c.GetIncomeXLSX(t.Context(), params, &xlsxFile))

	assert.Equal(t, "account,type,currency,amount\r\nnet_income,total,VND,0\r\n", csvFile.String())
	workbook, err := excelize.OpenReader(&xlsxFile)
	require.NoError(t, err)
	defer workbook.Close()
	rows, err := workbook.GetRows(workbook.GetSheetName(0))
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"account", "type", "currency", "amount"}, {"net_income", "total", "VND", "0"}}, rows)
}
