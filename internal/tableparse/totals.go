package tableparse

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// totalDecimals is the precision at which a total is compared. It removes floating-point error and exceeds every currency's decimals.
const totalDecimals = 5

var (
	totalLabel      = regexp.MustCompile(`(?i)^(?:(?:grand |sub[ -]?)?totals?|sum|tổng|cộng|tong cong|(?:общий |промежуточный |под)?итого?|подытог|всего)(?:[ :(,]|$)|\S total:?$`)
	grandTotalLabel = regexp.MustCompile(`(?i)^(?:grand total|общий итог)`)
	moneyColumns    = []column{amount, amountMinor, gatewayFee, gatewayFeeMinor}
)

// isTotalsRow reports whether r has a totals label, or has an amount but nothing that identifies an order.
func (t *table) isTotalsRow(r record) bool {
	id, customer := t.getCell(r, orderID), t.getCell(r, customerID)
	if t.hasMethod(r) {
		return customer == "" && totalLabel.MatchString(id)
	}
	isOrderID := strings.ContainsFunc(id, unicode.IsDigit) && !totalLabel.MatchString(id)
	if slices.ContainsFunc(r.cells, totalLabel.MatchString) {
		return !isOrderID || customer == "" || totalLabel.MatchString(t.getCell(r, method))
	}
	hasAmount := slices.ContainsFunc(moneyColumns, func(c column) bool { return strings.ContainsFunc(t.getCell(r, c), unicode.IsDigit) })
	return hasAmount && !isOrderID && customer == "" && t.getCell(r, gatewayRef) == ""
}

// orderSum is the sum of the orders in one currency, in minor units.
type orderSum struct {
	amount, fee decimal.Decimal
	count       int64
}

// currencySums holds an orderSum for each currency.
type currencySums map[money.Currency]orderSum

func (s currencySums) addRequest(request settlement.Request) {
	sum := s[request.Currency]
	sum.amount = sum.amount.Add(decimal.NewFromInt(int64(request.AmountMinor)))
	sum.fee = sum.fee.Add(decimal.NewFromInt(int64(request.GatewayFeeMinor)))
	sum.count++
	s[request.Currency] = sum
}

// getValue returns the sum of column c, or the order count if c is orderID. An empty currency adds all currencies, as SUM does.
func (s currencySums) getValue(c column, currency money.Currency) decimal.Decimal {
	var total decimal.Decimal
	for code, sum := range s {
		if currency != "" && code != currency {
			continue
		}
		switch c {
		case amount:
			total = total.Add(sum.amount.Shift(-code.Decimals()))
		case amountMinor:
			total = total.Add(sum.amount)
		case gatewayFee:
			total = total.Add(sum.fee.Shift(-code.Decimals()))
		case gatewayFeeMinor:
			total = total.Add(sum.fee)
		default:
			total = total.Add(decimal.NewFromInt(sum.count))
		}
	}
	return total
}

// totalsRow is a totals row and its position among the orders.
type totalsRow struct {
	record
	// boundary is an index into totalsChecker.boundaries.
	boundary int
}

// totalsChecker compares each totals row with the orders that it can refer to.
type totalsChecker struct {
	table *table
	sums  currencySums
	// boundaries are the cumulative sums at the start of the file, at each group of totals rows or repeated header, and at the end.
	boundaries         []currencySums
	hasOrdersInSection bool
	// groupSums has the sums for each method and each agent_id, keyed by normalizeName.
	groupSums map[string]currencySums
	rows      []totalsRow
	// unreadableLine is the first rejected line whose amount could not be parsed.
	unreadableLine int
}

func newTotalsChecker(t *table) *totalsChecker {
	checker := &totalsChecker{table: t, sums: currencySums{}, boundaries: []currencySums{{}}, groupSums: map[string]currencySums{}}
	for _, title := range t.titles {
		if slices.ContainsFunc(title.cells, totalLabel.MatchString) && len(title.cells) == len(t.header.cells) && checker.hasMoneyCell(title) {
			checker.addTotalsRow(title)
		}
	}
	return checker
}

// addOrder includes a rejected row too, because the file's totals do.
func (c *totalsChecker) addOrder(row Row) {
	request := row.Request
	if request.AmountMinor == 0 {
		if c.unreadableLine == 0 {
			c.unreadableLine = row.Line
		}
		return
	}
	c.hasOrdersInSection = true
	c.sums.addRequest(request)
	for _, group := range []string{normalizeName(request.Method), normalizeName(request.AgentID)} {
		if c.groupSums[group] == nil {
			c.groupSums[group] = currencySums{}
		}
		c.groupSums[group].addRequest(request)
	}
}

func (c *totalsChecker) endSection() {
	if c.hasOrdersInSection {
		c.boundaries, c.hasOrdersInSection = append(c.boundaries, maps.Clone(c.sums)), false
	}
}

func (c *totalsChecker) addTotalsRow(r record) {
	c.endSection()
	c.rows = append(c.rows, totalsRow{record: r, boundary: len(c.boundaries) - 1})
}

// checkTotals returns an error for each totals row that matches no sum, up to maxReportedErrors.
func (c *totalsChecker) checkTotals() error {
	c.endSection()
	var errs []error
	for _, row := range c.rows {
		if err := c.checkRow(row); err != nil {
			if errs = append(errs, fmt.Errorf("line %d: %w", row.line, err)); len(errs) == maxReportedErrors {
				break
			}
		}
	}
	if len(errs) > 0 && c.unreadableLine > 0 {
		errs = append(errs, fmt.Errorf("line %d has no valid amount and is not in the sum", c.unreadableLine))
	}
	return errors.Join(errs...)
}

func (c *totalsChecker) hasMoneyCell(r record) bool {
	return slices.ContainsFunc(moneyColumns, func(name column) bool { return !isBlank(c.table.getCell(r, name)) })
}

func (c *totalsChecker) checkRow(row totalsRow) error {
	isChecked := false
	for _, name := range moneyColumns {
		text := c.table.getCell(row.record, name)
		if isBlank(text) || totalLabel.MatchString(text) {
			continue
		}
		if c.table.getAttributes(row.record, name).kind == uncalculatedCell {
			return fmt.Errorf("%s %.80q %w", name, text, errUncalculated)
		}
		if isChecked = true; !c.matchesAnySum(row, name, text) {
			return c.newMismatchError(row, name, text)
		}
	}
	if isChecked {
		return nil
	}
	return c.checkUnalignedNumbers(row)
}

// checkUnalignedNumbers checks a row such as "Total: 500", whose number is outside the money columns. The number may also be the order count.
func (c *totalsChecker) checkUnalignedNumbers(row totalsRow) error {
	var mismatch error
	for i, cell := range row.cells {
		isLabel := totalLabel.MatchString(cell)
		if !isLabel && len(row.cells) == len(c.table.header.cells) && !c.table.isImported(i) {
			continue // the total of a column that is not imported
		}
		text := strings.TrimSpace(cell[strings.LastIndexByte(cell, ':')+1:])
		if _, isAmount := parseAmountText(text); !isAmount || isDateLike(cell) || isDateLike(text) {
			continue
		}
		if slices.ContainsFunc([]column{amount, amountMinor, orderID}, func(name column) bool { return c.table.hasColumn(name) && c.matchesAnySum(row, name, text) }) {
			return nil
		}
		name := amount
		if !c.table.hasColumn(amount) {
			name = amountMinor
		}
		mismatch = c.newMismatchError(row, name, text)
	}
	return mismatch
}

// matchesAnySum compares text with the sum of column name over each range or group of orders that row can refer to.
func (c *totalsChecker) matchesAnySum(row totalsRow, name column, text string) bool {
	parsed, isAmount := parseAmountText(text)
	if !isAmount {
		return false
	}
	values, currency := parsed.listValues(), c.findCurrency(row.record, text)
	matchesSum := func(sum decimal.Decimal) bool {
		return slices.ContainsFunc(values, func(value decimal.Decimal) bool { return value.Round(totalDecimals).Equal(sum) })
	}
	matchesRange := func(from, to int) bool {
		return 0 <= from && from < to && to < len(c.boundaries) &&
			matchesSum(c.boundaries[to].getValue(name, currency).Sub(c.boundaries[from].getValue(name, currency)))
	}
	if matchesSum(c.sums.getValue(name, currency)) || matchesRange(0, row.boundary) {
		return true
	}
	if slices.ContainsFunc(row.cells, grandTotalLabel.MatchString) {
		return false
	}
	// A subtotal precedes its orders only in a file whose first totals row precedes all orders.
	hasLeadingTotals := c.rows[0].boundary == 0
	for distance := 1; distance < len(c.boundaries); distance++ {
		if matchesRange(row.boundary-distance, row.boundary) || hasLeadingTotals && matchesRange(row.boundary, row.boundary+distance) {
			return true
		}
	}
	return slices.ContainsFunc(listWords(row.record), func(word string) bool {
		group, found := c.groupSums[normalizeName(word)]
		return found && normalizeName(word) != "" && matchesSum(group.getValue(name, currency))
	})
}

// findCurrency returns the currency that is next to the number in text or is a word of r, or "" if there is none.
func (c *totalsChecker) findCurrency(r record, text string) money.Currency {
	if code := money.Currency(strings.ToUpper(c.table.getCell(r, currencyCode))); code.Validate() == nil {
		return code
	}
	codes := slices.Sorted(maps.Keys(c.sums))
	for _, word := range append([]string{text}, listWords(r)...) {
		for _, code := range codes {
			if rest := trimCurrencyUnit(word, code); rest != word && !strings.ContainsFunc(rest, unicode.IsLetter) {
				return code
			}
		}
	}
	return ""
}

func listWords(r record) []string {
	return strings.FieldsFunc(strings.Join(r.cells, " "), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":(),", r) })
}

func (c *totalsChecker) newMismatchError(row totalsRow, name column, text string) error {
	currency := c.findCurrency(row.record, text)
	formatSum := func(sum decimal.Decimal) string { return strings.TrimSpace(sum.String() + " " + string(currency)) }
	sums := formatSum(c.sums.getValue(name, currency)) + " over all orders"
	if row.boundary > 0 && len(c.boundaries) > 2 {
		section := c.boundaries[row.boundary].getValue(name, currency).Sub(c.boundaries[row.boundary-1].getValue(name, currency))
		sums += " and to " + formatSum(section) + " over the section above"
	}
	return fmt.Errorf("the totals row has %.80q, but %s sums to %s; fix the orders, or fix or remove the totals row", text, name, sums)
}
