package tableparse_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
	"github.com/reckon-ledger/reckon/internal/tableparse"
)

const (
	header     = "order_id,method,amount,currency,customer_id,agent_id,partner_id,gateway_ref,gateway_fee,commission_bps,occurred_at\n"
	firstLine  = "o1,gateway,1250000,VND,007,a1,,pay-1,1500,0,2026-12-03\n"
	secondLine = "o2,partner_wallet,1499.50,RUB,c2,a2,p1,,,,2026-12-15 17:30\n"
	cleanFile  = header + firstLine + secondLine
)

var (
	saigon = tenant.Zone("Asia/Ho_Chi_Minh").Location()
	now    = time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)

	cleanRequests = []settlement.Request{{
		OrderID: "o1", AmountMinor: 1_250_000, Currency: "VND", CustomerID: "007", AgentID: "a1", CommissionBPS: new(money.BPS(0)),
		Payment:    settlement.Payment{Method: settlement.Gateway, GatewayRef: "pay-1", GatewayFeeMinor: 1500},
		OccurredAt: calendar.Timestamp(time.Date(2026, time.December, 2, 17, 0, 0, 0, time.UTC)),
	}, {
		OrderID: "o2", AmountMinor: 149_950, Currency: "RUB", CustomerID: "c2", AgentID: "a2",
		Payment:    settlement.Payment{Method: settlement.PartnerWallet, PartnerID: "p1"},
		OccurredAt: calendar.Timestamp(time.Date(2026, time.December, 15, 10, 30, 0, 0, time.UTC)),
	}}
)

func readRows(t require.TestingT, text string, options tableparse.Options, zone *time.Location) (rows []tableparse.Row, err error) {
	file, err := tableparse.Open(strings.NewReader(text), options, zone, now)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for row, err := range file.Rows() {
		require.NoError(t, err, "a file that opens must read to its end")
		rows = append(rows, row)
	}
	require.Len(t, rows, file.RowCount)
	return rows, nil
}

// readRequests returns the requests of a file in which no line may be rejected.
func readRequests(t *testing.T, text string, options tableparse.Options) []settlement.Request {
	t.Helper()
	rows, err := readRows(t, text, options, saigon)
	require.NoError(t, err)
	var requests []settlement.Request
	for _, row := range rows {
		require.Nil(t, row.Problem)
		if row.Skipped == "" {
			requests = append(requests, row.Request)
		}
	}
	return requests
}

func replaceInCleanFile(pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(cleanFile)
}

func buildFileVariants(t testing.TB) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replaceInCleanFile(",", "\t", "\n", "\r\n"))
	require.NoError(t, err)
	return map[string]string{
		"Clean":             cleanFile,
		"ByteOrderMark":     "\ufeff" + cleanFile,
		"UTF16":             utf16,
		"CRLF":              replaceInCleanFile("\n", "\r\n"),
		"CR":                replaceInCleanFile("\n", "\r"),
		"NoTrailingNewline": strings.TrimSpace(cleanFile),
		"Semicolons":        replaceInCleanFile(",", ";", "1499.50", "1\u00a0499,50", "1250000", "1.250.000", "1500", "1.500"),
		"Tabs":              replaceInCleanFile(",", "\t"),
		"Pipes":             replaceInCleanFile(",", "|"),
		"SeparatorLine":     "sep=;\n" + replaceInCleanFile(",", ";"),
		"Spaces":            replaceInCleanFile(",", " , "),
		"Quotes":            `"` + strings.TrimSuffix(replaceInCleanFile(",", `", "`, "\n", "\"\n\""), `"`),
		"HeaderVariants":    replaceInCleanFile("order_id", "Order ID", "amount", " AMOUNT ", "customer_id", "customerId", "agent_id", "\"Agent\nID\""),
		"LetterCase":        replaceInCleanFile("gateway,", "GATEWAY,", "partner_wallet", "Partner Wallet", "RUB", "rub"),
		"EmptyRows":         "\n" + replaceInCleanFile("\n", "\n\n  \n,,,,\n"),
		"TitleRows":         "Orders; \"December\", 2026\nCurrency,all\n,,\n" + cleanFile,
		"TotalsRows":        cleanFile + "Total,,\"1,251,499.50\",,7,,,,1500,,\nИтого:,2\n,,1251499.50,,,,,,,,\n",
		"ConcatenatedFiles": header + firstLine + "\ufeff" + header + secondLine,
		"EmptyLastColumn":   replaceInCleanFile("\n", ",\n"),
		"UnknownColumn":     "note," + header + "\"a \"\"b\"\",\nc\"," + firstLine + "2026-01-01," + secondLine,
		"MinorUnits":        replaceInCleanFile("amount", "amount_minor", "gateway_fee", "gateway_fee_minor", "1499.50", "149950"),
		"CurrencyUnits":     replaceInCleanFile("1250000", "1250000 ₫", "1499.50", "RUB 1499.5"),
		"TextPrefixes":      replaceInCleanFile("007", "'007", "pay-1", `="pay-1"`, "c2", `"=""c2"""`),
		"FullWidthDigits":   replaceInCleanFile("1250000", "１２５００００"),
		"DayFirst":          replaceInCleanFile("2026-12-03", "03/12/2026", "2026-12-15", "15/12/2026"),
		"MonthFirst":        replaceInCleanFile("2026-12-03", "12/3/2026", "2026-12-15 17:30", "12/15/2026 5:30 PM"),
	}
}

func TestFileVariantsParseIdentically(t *testing.T) {
	t.Parallel()
	for name, text := range buildFileVariants(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, cleanRequests, readRequests(t, text, tableparse.Options{}))
		})
	}
}

func TestAmbiguousOrMalformedFileIsRejected(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ text, expected string }{
		{"", "there is no header"},
		{firstLine + secondLine, "there is no header"},
		{"PK\x03\x04\x14\x00", "not a valid .xlsx workbook"},
		{replaceInCleanFile("amount", "price"), "line 1: the header has no column amount or amount_minor"},
		{replaceInCleanFile("partner_id", "Order ID"), "columns 1 and 7 are both order_id"},
		{replaceInCleanFile("commission_bps", "comission"), `"comission" looks meant as commission_bps; rename it, or pass --ignore-columns "comission"`},
		{replaceInCleanFile("gateway_fee", "Fee"), `"Fee" looks meant as gateway_fee or gateway_fee_minor`},
		{replaceInCleanFile("occurred_at", "Ngày"), `line 2: the column "Ngày" looks meant as occurred_at`},
		{firstLine + header + secondLine, "line 1: a settlement stands above the header"},
		{cleanFile + "method,order_id,amount\n", "line 4: a second header"},
		{replaceInCleanFile("o1", `"o1`), "line 2: a quote is out of place or left open"},
		{header + `"` + strings.Repeat(firstLine, 10_000), "line 2: the row is longer than 256 KiB"},
		{cleanFile + strings.Repeat("x", 300_000), "line 4: the row is longer than 256 KiB"},
		{replaceInCleanFile("o2", "1.23E+11"), `line 3: order_id "1.23E+11" is an id that a spreadsheet has turned into a number`},
		{replaceInCleanFile("pay-1", `"1,23E+11"`), `line 2: gateway_ref "1,23E+11" is an id`},
		{replaceInCleanFile("c2", "1001.0"), `line 3: customer_id "1001.0" is an id`},
		{replaceInCleanFile("2026-12-03", "01/02/2027"), `line 2: occurred_at "01/02/2027" may be 2027-02-01 or 2027-01-02; pass --date-order dmy or --date-order mdy`},
		{replaceInCleanFile("1250000", "150.000"), `line 2: amount "150.000" may have a decimal mark or a thousands mark; pass --decimal`},
		{header + strings.Repeat(strings.Replace(firstLine, "1250000", "1.234", 1), 25), "and 15 more lines"},
	} {
		_, err := readRows(t, test.text, tableparse.Options{}, saigon)
		assert.ErrorContains(t, err, test.expected)
	}
}

func TestInvalidLineIsRejectedWithLineNumber(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ from, to, expected string }{
		{"gateway", "card", `method "card" must be one of gateway, wallet, partner_wallet, cod`},
		{"gateway", "", "method is required"},
		{"VND", "dong", `currency "dong" must be an ISO 4217`},
		{"o1", "đơn 1", `order_id "đơn 1" must be 1 to 64 characters`},
		{"o1", "", "order_id is required"},
		{"pay-1", "NULL", `gateway_ref "NULL" may mean no value`},
		{"1250000", "", "amount_minor is required"},
		{"1250000", "1,250,000", "the header has 11 cells and this row has 13"},
		{",2026-12-03", "", "the header has 11 cells and this row has 10"},
		{"1500", "1250001", "gateway_fee_minor"},
		{",0,", ",15%,", `commission_bps "15%" is not a number`},
		{"2026-12-03", "2028-12-03", "occurred_at must not be in the future"},
		{"o1,gateway", "total-1,", "method is required"},
	} {
		rows, err := readRows(t, "Title\r\n\r\n"+header+"\n"+strings.Replace(firstLine, test.from, test.to, 1)+secondLine, tableparse.Options{}, saigon)
		require.NoError(t, err)
		require.NotNil(t, rows[0].Problem, test.expected)
		assert.Contains(t, rows[0].Problem.Detail, test.expected)
		assert.Equal(t, 5, rows[0].Line)
		assert.Equal(t, tableparse.Row{Line: 6, Request: cleanRequests[1]}, rows[1])
	}
}

func TestNotesListInferredFormatsAndUnreadColumns(t *testing.T) {
	t.Parallel()
	text := replaceInCleanFile("2026-12-03", "03/12/2026", "2026-12-15", "15/12/2026", "commission_bps", "Remarks")
	file, err := tableparse.Open(strings.NewReader(text), tableparse.Options{}, saigon, now)
	require.NoError(t, err)
	defer file.Close()
	assert.Equal(t, []string{`dates are in the order dmy, as "15/12/2026 17:30" shows`, `columns left unread: "Remarks"`}, file.Notes)
}

func TestIgnoreColumns(t *testing.T) {
	t.Parallel()
	rows, err := readRows(t, replaceInCleanFile("occurred_at", "Print Date"), tableparse.Options{IgnoreColumns: []string{"print_date"}}, saigon)
	require.NoError(t, err)
	assert.Nil(t, rows[0].Problem)
	assert.True(t, rows[0].Request.OccurredAt.IsZero())
}

func TestAmountColumnsMustMatch(t *testing.T) {
	t.Parallel()
	text := "order_id,method,currency,customer_id,agent_id,amount,amount_minor\n"
	for i, amounts := range []string{"1.50,150", "1.50,", ",150", "150,150"} {
		text += fmt.Sprintf("o%d,cod,RUB,c,a,%s\n", i, amounts)
	}
	rows, err := readRows(t, text, tableparse.Options{}, saigon)
	require.NoError(t, err)
	for _, row := range rows[:3] {
		assert.Nil(t, row.Problem)
		assert.EqualValues(t, 150, row.Request.AmountMinor)
	}
	assert.ErrorContains(t, rows[3].Problem, `amount "150" disagrees with amount_minor`)
}

// FuzzOpen checks that any file is either rejected or yields, in line order, only valid requests and unambiguous problems.
func FuzzOpen(f *testing.F) {
	for _, text := range buildFileVariants(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := readRows(t, text, tableparse.Options{}, saigon)
		line := 0
		for _, row := range rows {
			require.Greater(t, row.Line, line)
			line = row.Line
			if row.Problem != nil {
				require.NotEqual(t, tableparse.CodeAmbiguous, row.Problem.Code)
			} else if row.Skipped == "" {
				require.Nil(t, validate.Request(&row.Request, now))
			}
		}
	})
}
