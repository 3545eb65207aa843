package tableparse_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/tableparse"
)

const (
	totalsHeader = "order_id;method;amount;currency;customer_id;agent_id;gateway_fee\n"
	order100     = "o1;gateway;100;VND;c1;a1;5\n"
	order200     = "o2;cod;200;VND;c1;a2;\n"
	order400     = "o3;cod;400;VND;c1;a1;\n"
	orderRUB     = "o4;cod;12.50;RUB;c1;a1;\n"
	threeOrders  = totalsHeader + order100 + order200 + order400
)

func TestMatchingTotalsAreSkipped(t *testing.T) {
	t.Parallel()
	for name, file := range map[string]string{
		"AmountAndFee":       threeOrders + "Total;;700;;;;5\n",
		"NoLabel":            threeOrders + ";;700;VND;;;\n",
		"UnknownLabel":       threeOrders + "Gesamt;;700,00;;;;\n",
		"NumberInLabel":      threeOrders + "Tổng cộng: 700 ₫\n",
		"OrderCount":         threeOrders + "Total orders;3\n",
		"FloatingPointError": threeOrders + "Total;;700.0000000000001;;;;\n",
		"BelowHeader":        totalsHeader + "Total;;700;;;;\n" + order100 + order200 + order400,
		"Subtotals":          totalsHeader + order100 + order200 + "Subtotal;;300;;;;\n" + order400 + "Subtotal;;400;;;;\nGrand total;;700;;;;\n",
		"LeadingSubtotals":   totalsHeader + "Subtotal;;300;;;;\n" + order100 + order200 + "Subtotal;;400;;;;\n" + order400,
		"ConcatenatedFiles":  totalsHeader + order100 + totalsHeader + order200 + order400 + "Итого;;600;;;;\n",
		"PerCurrency":        threeOrders + orderRUB + "Total;;700;VND;;;\nTotal RUB;;12.50;;;;\nИтого;;12,50 руб.;;;;\n",
		"PerMethodAndAgent":  threeOrders + "Total;cod;600;VND;;;\na1 Total;;500;;;;\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows, err := readRows(t, file, tableparse.Options{}, saigon)
			require.NoError(t, err)
			var sum int64
			for _, row := range rows {
				require.Nil(t, row.Problem)
				if row.Request.Currency == "VND" {
					sum += int64(row.Request.AmountMinor)
				}
			}
			assert.EqualValues(t, 700, sum)
		})
	}
}

func TestMismatchedTotalsRejectFile(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ file, expectedError string }{
		"Amount":           {threeOrders + "Total;;800;;;;\n", `line 5: the totals row has "800", but amount sums to 700 over all orders`},
		"Fee":              {threeOrders + "Total;;700;;;;6\n", `has "6", but gateway_fee sums to 5`},
		"Negative":         {threeOrders + "Total;;-700;;;;\n", `has "-700"`},
		"SpreadsheetError": {threeOrders + "Total;;#REF!;;;;\n", `has "#REF!"`},
		"NoLabel":          {threeOrders + ";;800;;;;\n", `has "800"`},
		"UnknownLabel":     {threeOrders + "Gesamt;;800;;;;\n", `has "800"`},
		"NumberInLabel":    {threeOrders + "Итого: 800\n", `has "800"`},
		"ShortRow":         {threeOrders + "Total;800\n", `has "800"`},
		"AboveHeader":      {"Total;;800;;;;\n" + threeOrders, `line 1: the totals row has "800"`},
		"NoOrders":         {totalsHeader + "Total;;800;;;;\n", "sums to 0"},
		"Subtotal":         {totalsHeader + order100 + "Subtotal;;600;;;;\n" + order200 + order400, "to 100 over the section above"},
		"GrandTotal":       {totalsHeader + order100 + "Subtotal;;100;;;;\n" + order200 + "Grand total;;200;;;;\n", `line 5: the totals row has "200"`},
		"SwappedCurrency":  {threeOrders + orderRUB + "Total;;700;RUB;;;\n", "sums to 12.5 RUB"},
		"PerMethod":        {threeOrders + "Total;cod;100;VND;;;\n", `has "100"`},
		"NegativeOrder":    {threeOrders + "o5;cod;-100;VND;c1;a1;\nTotal;;600;;;;\n", "line 5 has no valid amount"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := readRows(t, test.file, tableparse.Options{}, saigon)
			require.ErrorContains(t, err, test.expectedError)
		})
	}
}

func TestTotalIncludesRejectedLine(t *testing.T) {
	t.Parallel()
	rows, err := readRows(t, threeOrders+"o5;card;50;VND;c1;a1;\nTotal;;750;;;;\n", tableparse.Options{}, saigon)
	require.NoError(t, err)
	assert.ErrorContains(t, rows[3].Problem, `method "card"`)
	assert.Equal(t, "a totals row", rows[4].Skipped)
}

func TestOrderWithTotalInFreeTextIsNotSkipped(t *testing.T) {
	t.Parallel()
	rows, err := readRows(t, "note;"+totalsHeader+"Total cleaning;o1;;100;VND;c1;a1;\n", tableparse.Options{}, saigon)
	require.NoError(t, err)
	assert.ErrorContains(t, rows[0].Problem, "method is required")
}
