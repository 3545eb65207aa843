package tablewriter

import (
	"strconv"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

type cellKind uint8

const (
	plainCell cellKind = iota
	userTextCell
	numberCell
	dateCell
)

// Cell is one typed value. The zero Cell is empty.
type Cell struct {
	text string
	kind cellKind
}

// Text returns a cell of user-supplied text, including IDs.
func Text[S ~string](text S) Cell { return Cell{string(text), userTextCell} }

// Plain returns a cell of text that Reckon generated, such as an account, status, month or UUID. It is not escaped:
// never pass user-supplied text.
func Plain[S ~string](text S) Cell { return Cell{string(text), plainCell} }

// Int returns a cell with a count, a rate or an amount in minor units.
func Int[N ~int | ~int32 | ~int64](n N) Cell {
	return Cell{strconv.FormatInt(int64(n), 10), numberCell}
}

// Amount returns a cell with amount in major units, such as 1.50.
func Amount(amount money.Minor, currency money.Currency) Cell {
	return Cell{currency.Format(amount), numberCell}
}

// Date returns a cell with a calendar date.
func Date(date calendar.Date) Cell { return Cell{string(date), dateCell} }

// Time returns a cell with instant in RFC 3339 and UTC, or an empty cell for the zero time. It is text in XLSX too,
// whose date cells have neither a time zone nor microseconds.
func Time(instant time.Time) Cell {
	if instant.IsZero() {
		return Cell{}
	}
	return Plain(instant.UTC().Format(time.RFC3339Nano))
}
