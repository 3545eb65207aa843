package tableparse_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"github.com/reckon-ledger/reckon/internal/tableparse"
)

// buildFileWithColumn returns one order for each |-separated value, which is in an extra column named columnName.
func buildFileWithColumn(columnName, values string) string {
	var file strings.Builder
	file.WriteString("order_id;method;amount;currency;customer_id;agent_id;gateway_fee;occurred_at;" + columnName + "\n")
	for i, value := range strings.Split(values, "|") {
		fmt.Fprintf(&file, "o%d;cod;108000;VND;c1;a1;;2026-12-03;%s\n", i, value)
	}
	return file.String()
}

func TestUnreadColumnRejectsFile(t *testing.T) {
	t.Parallel()
	const statuses, amounts = "statuses", "amounts"
	for _, test := range []struct{ columnName, values, expectedContent string }{
		{"status", "completed|failed|refunded", statuses},
		{"paymentStatus", "completed|completed", statuses},
		{"Status code", "A1|B2", statuses},
		{"Статус", "Новый|Закрыт", statuses},
		{"Trạng thái", "Mới|Xong", statuses},
		{norm.NFD.String("Tình trạng"), "Mới|Xong", statuses},
		{"trang_thai", "Moi|Xong", statuses},
		{"订单状态", "甲|乙", statuses},
		{"cancelled_at", "|2026-12-04|", statuses},
		{"Причина отмены", "|клиент передумал и ушёл к другим", statuses},
		{"Đã hủy", "|x", statuses},
		{"is_test", "false|true", statuses},
		{"No show", "yes|no", statuses},
		{"type", "sale|sale|refund", statuses},
		{"f1", "Оплачен|Возврат средств", statuses},
		{"f1", "Thành công|Đã huỷ", statuses},
		{"f1", "✓||✓", statuses},
		{"Hali", "imelipwa|imeshindwa|imelipwa", statuses},
		{"note", "paid|refunded|paid", statuses},
		{"paid", "0|0", amounts},
		{"discount", "0|8000|", amounts},
		{"discount", "|10%", amounts},
		{"refund", "0|54000", amounts},
		{"tip", "1|2|3", amounts},
		{"VAT", "8000|8000", amounts},
		{"Total", "100000|0", amounts},
		{"Service fee", "5000|5000", amounts},
		{"Скидка, руб", "1 500,50|", amounts},
		{"Сумма за месяц", "100|200", amounts},
		{"Чаевые", "|200", amounts},
		{"Giảm giá", "20k|", amounts},
		{"Thành tiền", "1.250.000|90.000", amounts},
		{"Punguzo", "500|(1,200.50)|", amounts},
		{"f1", "-5000|", amounts},
		{"f1", "0|1|1", amounts},
		{"memo", "5000 ₫|$12", amounts},
	} {
		t.Run(test.columnName+"="+test.values, func(t *testing.T) {
			t.Parallel()
			file := buildFileWithColumn(test.columnName, test.values)
			_, err := readRows(t, file, tableparse.Options{}, saigon)
			require.ErrorContains(t, err, fmt.Sprintf("column %q is not imported but appears to contain %s", norm.NFC.String(test.columnName), test.expectedContent))

			_, quotedArgument, _ := strings.Cut(err.Error(), "--ignore-columns ")
			argument, err := strconv.Unquote(quotedArgument)
			require.NoError(t, err)
			rows, err := readRows(t, file, tableparse.Options{IgnoreColumns: strings.Split(argument, ",")}, saigon)
			require.NoError(t, err)
			assert.EqualValues(t, 108_000, rows[0].Request.AmountMinor)
		})
	}
}

func TestUnreadColumnIsIgnored(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ columnName, values string }{
		{"note", "call first|asked about the refund policy|ok"},
		{"note", "cancel if late||"},
		{"Комментарий", "позвонить|позвонить|12"},
		{"Ghi chú", "gọi trước||gọi trước"},
		{"Maelezo", "piga simu kabla ya kufika|mlango wa pili"},
		{"f1", "Huy|Lan|Minh"},
		{"f1", "0901234567|+84 901 234 567|79161234567"},
		{"f1", "2026-12-01|31.12.2026"},
		{"f1", "same|same|same"},
		{"city", "Hanoi|Hue|Hanoi"},
		{"Invoice No.", "1001|1007"},
		{"№", "17|12"},
		{"Mã số thuế", "312345678|412345678"},
		{"", "1|2|3"},
		{"status", "||"},
		{"discount", "0|0.00|-"},
		{"refund", "0|"},
	} {
		t.Run(test.columnName+"="+test.values, func(t *testing.T) {
			t.Parallel()
			rows, err := readRows(t, buildFileWithColumn(test.columnName, test.values), tableparse.Options{}, saigon)
			require.NoError(t, err)
			for _, row := range rows {
				assert.Nil(t, row.Problem)
				assert.EqualValues(t, 108_000, row.Request.AmountMinor)
			}
		})
	}
}

func TestUnnamedColumnIsIdentifiedByPosition(t *testing.T) {
	t.Parallel()
	file := buildFileWithColumn("", "|refunded")
	_, err := readRows(t, file, tableparse.Options{}, saigon)
	require.ErrorContains(t, err, `line 3: column "column 9" is not imported`)
	_, err = readRows(t, file, tableparse.Options{IgnoreColumns: []string{"column 9"}}, saigon)
	require.NoError(t, err)
}

func TestStatusHeadingRejectsFile(t *testing.T) {
	t.Parallel()
	_, err := readRows(t, header+firstLine+"Cancelled orders\n"+header+secondLine, tableparse.Options{}, saigon)
	require.ErrorContains(t, err, `line 3: "Cancelled orders" appears to be the status of the rows below it`)
}
