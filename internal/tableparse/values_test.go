package tableparse_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/tableparse"
)

// describeFirstRow parses a file of rows, and returns the first row's value, or the error that rejected the row or the file.
func describeFirstRow(t require.TestingT, rows []string, options tableparse.Options, zone *time.Location, value func(tableparse.Row) string) string {
	text := "order_id;method;customer_id;agent_id;currency;amount;occurred_at\n"
	for _, row := range rows {
		text += "o;cod;c;a;" + row + "\n"
	}
	switch read, err := readRows(t, text, options, zone); {
	case err != nil:
		return "file: " + err.Error()
	case read[0].Problem != nil:
		return "line: " + read[0].Problem.Detail
	default:
		return value(read[0])
	}
}

func parseFirstAmount(t require.TestingT, decimal tableparse.DecimalMark, currency money.Currency, amounts ...string) string {
	rows := make([]string, len(amounts))
	for i, amount := range amounts {
		rows[i] = fmt.Sprintf("%s;%s;", currency, amount)
	}
	return describeFirstRow(t, rows, tableparse.Options{Decimal: decimal}, saigon, func(row tableparse.Row) string { return strconv.Itoa(int(row.Request.AmountMinor)) })
}

func parseFirstDate(t require.TestingT, order tableparse.DateOrder, zone *time.Location, dates ...string) string {
	rows := make([]string, len(dates))
	for i, date := range dates {
		rows[i] = "VND;1;" + date
	}
	return describeFirstRow(t, rows, tableparse.Options{DateOrder: order}, zone, func(row tableparse.Row) string {
		return time.Time(row.Request.OccurredAt).Format("2006-01-02 15:04:05.999999Z07:00")
	})
}

func TestAmounts(t *testing.T) {
	t.Parallel()
	const ambiguous = "file: .*pass --decimal.*"
	for _, test := range []struct {
		currency money.Currency
		decimal  tableparse.DecimalMark
		amounts  string
		expected string
	}{
		{"RUB", "", "1234", "123400"},
		{"RUB", "", "1234.5", "123450"},
		{"RUB", "", "1234,50", "123450"},
		{"RUB", "", "1,234.50", "123450"},
		{"RUB", "", "1.234,50", "123450"},
		{"RUB", "", "1\u202f234,50 ₽", "123450"},
		{"RUB", "", "1'234.50", "123450"},
		{"RUB", "", "12 руб.", "1200"},
		{"RUB", "", "0.500", "50"},
		{"RUB", "", ",5", "50"},
		{"USD", "", "$1,234.50", "123450"},
		{"VND", "", "1.234.567đ", "1234567"},
		{"VND", "", "1234.000", "1234"},
		{"RUB", "", "2.025E+01", "2025"},
		{"VND", "", "1.250000e+06", "1250000"},
		{"VND", "", "10000000000000", "10000000000000"},

		{"VND", "", "1.234", ambiguous},
		{"RUB", "", "1,234", ambiguous},
		{"KWD", "", "1.234", ambiguous},
		{"VND", tableparse.Comma, "150.000", "150000"},
		{"VND", tableparse.Point, "150.000", "150"},
		{"KWD", tableparse.Point, "1.234", "1234"},
		{"KWD", tableparse.Comma, "1.234", "1234000"},
		{"VND", "", "150.000|1.250.000", "150000"},
		{"RUB", "", "1,234|12.50", "123400"},
		{"RUB", "", "150.000|12.50", ambiguous},
		{"KWD", "", "1.234|1.250.000", ambiguous},
		{"RUB", "", "1,234|12.50|12,50", ambiguous},
		{"RUB", tableparse.Comma, "12.50", "file: .*doesn't fit --decimal comma"},

		{"RUB", tableparse.Point, "1.234", "line: .*more than the currency's 2 decimals"},
		{"VND", "", "12.5", "line: .*must be a whole number"},
		{"VND", "", "1.23457E+11", "line: .*rounded by a spreadsheet.*"},
		{"VND", "", "-5", "line: .*not negative"},
		{"VND", "", "(5)", "line: .*not negative"},
		{"VND", "", "0", "line: .*above zero"},
		{"VND", "", "10000000000001", "line: .*above 10,000,000,000,000"},
		{"RUB", "", "92233720368547759", "line: .*too large"},
		{"VND", "", "$5", "line: .*currency sign.*"},
		{"VND", "", "VND", "line: .*not a number.*"},
		{"VND", "", "12 34", "line: .*not a number.*"},
		{"VND", "", "1.2.3", "line: .*not a number.*"},
		{"VND", "", "150k", "line: .*not a number.*"},
		{"VND", "", "10²", "line: .*not a number.*"},
		{"VND", "", "#N/A", "line: .*not a number.*"},
	} {
		assert.Regexp(t, "^"+test.expected+"$", parseFirstAmount(t, test.decimal, test.currency, strings.Split(test.amounts, "|")...), test)
	}
}

func TestAmountIsParsedExactlyOrRejected(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		currency := rapid.SampledFrom([]money.Currency{"VND", "RUB", "KWD"}).Draw(t, "currency")
		amount := rapid.Int64Range(1, int64(money.MaxAmount)).Draw(t, "amount")
		decimal, mark, other := tableparse.Point, ".", ","
		if rapid.Bool().Draw(t, "comma") {
			decimal, mark, other = tableparse.Comma, ",", "."
		}
		group := rapid.SampledFrom([]string{"", other, " ", "\u00a0"}).Draw(t, "group")
		text, fraction, _ := strings.Cut(currency.Format(money.Minor(amount)), ".")
		for at := len(text) - 3; at > 0; at -= 3 {
			text = text[:at] + group + text[at:]
		}
		text = strings.TrimSuffix(text+mark+fraction, mark)

		expected := strconv.FormatInt(amount, 10)
		require.Equal(t, expected, parseFirstAmount(t, decimal, currency, text), text)
		require.Regexp(t, "^"+expected+"$|pass --decimal", parseFirstAmount(t, "", currency, text), text)
	})
}

func TestDates(t *testing.T) {
	t.Parallel()
	const midnight, evening, ambiguous = "2027-01-30 17:00:00Z", "2027-01-31 10:30:00Z", "file: .*pass --date-order.*"
	for _, test := range []struct {
		order    tableparse.DateOrder
		dates    string
		expected string
	}{
		{"", "2027-01-31", midnight},
		{"", "2027/1/31", midnight},
		{"", "20270131", midnight},
		{"", "31.01.2027", midnight},
		{"", "1/31/2027", midnight},
		{"", "31 Jan 2027", midnight},
		{"", "31-JAN-2027", midnight},
		{"", "Sunday, January 31st, 2027", midnight},
		{"", "2027-01-31 12:00 AM", midnight},
		{"", "2027-01-31T17:30", evening},
		{"", "31/01/2027, 5:30:00\u202fpm", evening},
		{"", "2027-01-31T10:30:00Z", evening},
		{"", "2027-01-31 10:30:00 UTC", evening},
		{"", "2027-01-31 13:30:00+03", evening},
		{"", "2027-01-31T07:00:00-0330", evening},
		{"", "2027-01-31 17:30 GMT+7", evening},
		{"", "2027-01-31T10:30:00.1234567Z", `2027-01-31 10:30:00\.123456Z`},
		{"", "02/02/2027", "2027-02-01 17:00:00Z"},

		{"", "01/02/2027", ambiguous},
		{"", "01.02.2027", ambiguous},
		{"", "15/12/26", ambiguous},
		{"", "15-Dec-26", ambiguous},
		{tableparse.DMY, "15-Dec-26", "2026-12-14 17:00:00Z"},
		{tableparse.YMD, "15/12/26", "2015-12-25 17:00:00Z"},
		{tableparse.DMY, "01/02/2027", "2027-01-31 17:00:00Z"},
		{tableparse.MDY, "01/02/2027", "2027-01-01 17:00:00Z"},
		{tableparse.MDY, "2027-01-31|31 Jan 2027", midnight},
		{"", "01/02/2027|31/01/2027", "2027-01-31 17:00:00Z"},
		{"", "01/02/2027|01/31/2027", "2027-01-01 17:00:00Z"},
		{"", "01/02/2027|31 Jan 2027|2027-01-31|02/02/2027", ambiguous},
		{"", "01/02/2027|31/01/2027|01/31/2027", ambiguous},
		{tableparse.MDY, "31/01/2027", "file: .*doesn't fit --date-order mdy"},
		{"", "46418", "file: .*format the column as dates.*"},

		{"", "2027-02-30", "line: .*not a day.*"},
		{"", "1969-12-31", "line: .*not a day.*"},
		{"", "2027-01-31 24:00", "line: .*not a date.*"},
		{"", "2027-01-31 13:00 AM", "line: .*not a date.*"},
		{"", "2027-01-31 10:30 CST", "line: .*not a date.*"},
		{"", "yesterday", "line: .*not a date.*"},
	} {
		assert.Regexp(t, "^"+test.expected+"$", parseFirstDate(t, test.order, saigon, strings.Split(test.dates, "|")...), test)
	}
}

func TestDaylightSavingTransitions(t *testing.T) {
	t.Parallel()
	berlin := tenant.Zone("Europe/Berlin").Location()
	assert.Equal(t, "2026-10-24 23:59:00Z", parseFirstDate(t, "", berlin, "2026-10-25 01:59"))
	assert.Equal(t, "2026-10-25 02:00:00Z", parseFirstDate(t, "", berlin, "2026-10-25 03:00"))
	assert.Regexp(t, `^file: .*came twice.*\+02:00 or \+01:00`, parseFirstDate(t, "", berlin, "2026-10-25 02:30"))
	assert.Regexp(t, "^line: .*never came", parseFirstDate(t, "", berlin, "2026-03-29 02:30"))
}
