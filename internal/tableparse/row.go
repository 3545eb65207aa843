package tableparse

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

var (
	errUncalculated = newAmbiguityError("is a formula whose result is not stored in the file; open and save the file in a spreadsheet, or paste the column as values")

	numericIDPattern = regexp.MustCompile(`^(?:\d(?:[.,]\d+)?[Ee]\+\d+|\d\.\d+E\d+|\d+\.0)$`)
	// nullPlaceholders represent null in some programs, but are also valid IDs.
	nullPlaceholders = []string{"-", "null", "NULL", "Null", "nil", "none", "None", "nan", "NaN", "NA"}
)

// The values of Row.Skipped.
const (
	skippedHeader  = "the header again"
	skippedTotals  = "a totals row"
	skippedNoOrder = "a row with no order in it"
	skippedHidden  = "a hidden row"
)

func (f *File) parseRow(r record, err error) (Row, error) {
	t, row := f.table, Row{Line: r.line}
	if err != nil {
		return row, err
	}
	if r.isHidden && f.hiddenRows == SkipHiddenRows {
		row.Skipped = skippedHidden
		return row, nil
	}
	if row.Skipped, err = t.getSkipReason(r); row.Skipped != "" || err != nil {
		return row, err
	}
	if r.isHidden && f.hiddenRows != IncludeHiddenRows {
		row.Problem = newAmbiguityError("the row is hidden or filtered out; pass --hidden-rows include or --hidden-rows skip")
		return row, nil
	}
	if len(r.cells) != len(t.header.cells) {
		row.Problem = problem.New(http.StatusBadRequest, decode.CodeMalformed,
			"the header has %d cells and this row has %d; give each column a cell, and quote any that holds a %q", len(t.header.cells), len(r.cells), t.separator)
		return row, nil
	}
	for _, i := range t.unknownIndexes {
		if !t.hasColumn(occurredAt) && t.header.cells[i] != "" && isDateLike(r.cells[i]) {
			return row, fmt.Errorf("line %d: %w", r.line, t.newMisnamedColumnError(i, occurredAt))
		}
	}
	cells := rowParser{File: f, record: r}
	if row.Request, row.Problem = cells.parseRequest(); row.Problem == nil {
		row.Problem = validate.Request(&row.Request, f.now)
	}
	return row, nil
}

// getSkipReason returns the value of Row.Skipped if r is clearly not a settlement, and otherwise "".
func (t *table) getSkipReason(r record) (string, error) {
	hasMethod := t.hasMethod(r)
	if !hasMethod && isHeader(r.cells) {
		if !slices.EqualFunc(r.cells, t.header.cells, func(a, b string) bool { return normalizeName(a) == normalizeName(b) }) {
			return "", fmt.Errorf("line %d: a second header has other columns than the first; import each table as a file of its own", r.line)
		}
		return skippedHeader, nil
	}
	if t.isTotalsRow(r) {
		return skippedTotals, nil
	}
	if hasMethod {
		return "", nil
	}
	if err := checkSectionHeading(r); err != nil {
		return "", err
	}
	if len(r.cells) != len(t.header.cells) || slices.ContainsFunc(columns, func(c column) bool { return t.getCell(r, c) != "" }) {
		return "", nil
	}
	return skippedNoOrder, nil
}

// rowParser parses one row's cells. It keeps the first problem, and an ambiguity takes precedence over other problems.
type rowParser struct {
	*File
	record
	problem *problem.Problem
}

func (r *rowParser) parseRequest() (settlement.Request, *problem.Problem) {
	var request settlement.Request
	r.checkAttributes()
	request.OrderID, request.CustomerID, request.AgentID = r.parseID(orderID), r.parseID(customerID), r.parseID(agentID)
	request.PartnerID, request.GatewayRef = r.parseID(partnerID), r.parseID(gatewayRef)
	request.Method = parseCell(r, method, func(text string) (settlement.Method, *problem.Problem) {
		if name, known := methodNames.lookupName(text); known {
			return settlement.Method(name), nil
		}
		return "", newRowError("must be one of %s", strings.Join(request.Method.Values(), ", "))
	})
	code := money.Currency(strings.Clone(strings.ToUpper(r.table.getCell(r.record, currencyCode))))
	if err := code.Validate(); err != nil {
		r.rejectCell(currencyCode, newRowError("%s", err))
		return request, r.problem
	}
	request.Currency = code
	request.AmountMinor = r.parseAmount(amountMinor, amount, request.Currency)
	request.GatewayFeeMinor = r.parseAmount(gatewayFeeMinor, gatewayFee, request.Currency)
	request.CommissionBPS = parseCell(r, commissionBPS, func(text string) (*money.BPS, *problem.Problem) {
		rate, rejection := r.parseNumber(commissionBPS, text, 0)
		return new(money.BPS(rate)), rejection
	})
	request.OccurredAt = calendar.Timestamp(parseCell(r, occurredAt, r.dates.parseDate))
	return request, r.problem
}

// checkAttributes rejects XLSX cells whose text alone would be misleading.
func (r *rowParser) checkAttributes() {
	if r.attributes == nil {
		return
	}
	for _, c := range columns {
		switch attributes := r.table.getAttributes(r.record, c); {
		case r.table.getCell(r.record, c) == "":
		case attributes.kind == uncalculatedCell:
			r.rejectCell(c, errUncalculated)
		case attributes.isStrikethrough:
			r.rejectCell(c, newAmbiguityError("has strikethrough formatting, which may mean that it is cancelled; remove the row or the formatting"))
		case attributes.isMerged && slices.Contains(moneyColumns, c):
			r.rejectCell(c, newAmbiguityError("is in a cell merged across rows, and may apply to each row or to all together; unmerge the cell"))
		}
	}
}

// parseNumber parses text from column c. An XLSX number cell is unambiguous, so it neither uses nor sets the file's decimal mark.
func (r *rowParser) parseNumber(c column, text string, decimals int) (int64, *problem.Problem) {
	if r.table.getAttributes(r.record, c).kind == numberCell {
		return (&numberParser{configured: Point}).parseNumber(text, decimals)
	}
	return r.numbers.parseNumber(text, decimals)
}

// parseCell returns the zero value for an empty cell.
func parseCell[T any](r *rowParser, c column, parse func(string) (T, *problem.Problem)) (value T) {
	if text := r.table.getCell(r.record, c); text != "" {
		var rejection *problem.Problem
		if value, rejection = parse(text); rejection != nil {
			r.rejectCell(c, rejection)
		}
	}
	return value
}

func (r *rowParser) rejectCell(c column, rejection *problem.Problem) {
	if r.problem == nil || r.problem.Code != CodeAmbiguous && rejection.Code == CodeAmbiguous {
		r.problem = problem.Unprocessable(rejection.Code, string(c), "%.80q %s", r.table.getCell(r.record, c), rejection.Detail)
	}
}

// parseID treats a leading apostrophe as spreadsheets do: the rest is literal text.
func (r *rowParser) parseID(c column) ident.ID {
	return parseCell(r, c, func(text string) (ident.ID, *problem.Problem) {
		attributes := r.table.getAttributes(r.record, c)
		isInexact := attributes.kind == numberCell && (len(text) > spreadsheetPrecision || strings.Contains(text, "."))
		id := ident.ID(cmp.Or(attributes.formattedID, strings.TrimPrefix(text, "'")))
		switch err := id.Validate(); {
		case attributes.kind == dateCell:
			return "", newAmbiguityError("is an id that a spreadsheet has converted to a date; export the file again with this column as text")
		case isInexact || numericIDPattern.MatchString(text):
			return "", newAmbiguityError("is an id that a spreadsheet has turned into a number, and others may have lost digits too; " +
				"make the file again from its source with this column as text, or put ' before an id that is really so")
		case slices.Contains(nullPlaceholders, text):
			return "", newRowError("may mean no value; leave the cell empty, or put ' before an id that is really so")
		case err != nil:
			return "", newRowError("%s", err)
		default:
			return ident.ID(strings.Clone(string(id))), nil // a substring would retain the whole row in memory
		}
	})
}

// parseAmount parses the amount from whichever of the columns minor and major has a value.
func (r *rowParser) parseAmount(minor, major column, currency money.Currency) money.Minor {
	inMinor := parseCell(r, minor, func(text string) (int64, *problem.Problem) {
		if currency.Decimals() == 0 {
			text = trimCurrencyUnit(text, currency)
		}
		return r.parseNumber(minor, text, 0)
	})
	inMajor := parseCell(r, major, func(text string) (int64, *problem.Problem) {
		return r.parseNumber(major, trimCurrencyUnit(text, currency), int(currency.Decimals()))
	})
	if inMinor != inMajor && r.table.getCell(r.record, minor) != "" && r.table.getCell(r.record, major) != "" {
		r.rejectCell(major, newRowError("disagrees with %s, which is %d", minor, inMinor))
	}
	return money.Minor(max(inMinor, inMajor))
}
