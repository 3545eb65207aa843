package tableparse

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// column is the name of a field of POST /settlements, or of its equivalent in major units.
type column string

const (
	orderID         column = "order_id"
	method          column = "method"
	amount          column = "amount"
	amountMinor     column = "amount_minor"
	currencyCode    column = "currency"
	customerID      column = "customer_id"
	agentID         column = "agent_id"
	partnerID       column = "partner_id"
	gatewayRef      column = "gateway_ref"
	gatewayFee      column = "gateway_fee"
	gatewayFeeMinor column = "gateway_fee_minor"
	commissionBPS   column = "commission_bps"
	occurredAt      column = "occurred_at"
)

const (
	separators = ",;\t|"
	// A header is within the first maxTitleRows, and names at least minHeaderNames columns.
	maxTitleRows   = 100
	minHeaderNames = 3
)

var (
	columns = []column{
		orderID, method, amount, amountMinor, currencyCode, customerID, agentID,
		partnerID, gatewayRef, gatewayFee, gatewayFeeMinor, commissionBPS, occurredAt,
	}
	columnNames = newNameIndex(columns)
	methodNames = newNameIndex(settlement.Method("").Values())
	// requiredColumns lists sets of alternatives. A file needs one column from each set.
	requiredColumns = [][]column{{orderID}, {method}, {amount, amountMinor}, {currencyCode}, {customerID}}
	// columnAliases match likely alternative names of optional columns. Ignoring such a column would change the postings.
	columnAliases = []struct {
		name    *regexp.Regexp
		columns []column
	}{
		{regexp.MustCompile(`fee|charge`), []column{gatewayFee, gatewayFeeMinor}},
		{regexp.MustCompile(`comm?iss?|bps`), []column{commissionBPS}},
		{regexp.MustCompile(`oc+ur|(?:^|[^p])date|time`), []column{occurredAt}},
		{regexp.MustCompile(`^ref(?:[^u]|$)|ref$|reference|gatew|transaction|txn|paymentid`), []column{gatewayRef}},
		{regexp.MustCompile(`partner`), []column{partnerID}},
		{regexp.MustCompile(`agent`), []column{agentID}},
	}

	errNoHeader = errors.New("there is no header: one of the first 100 rows must name the columns, as in order_id,method,amount,currency,customer_id,agent_id")
)

// table describes the layout of a file's rows and columns.
type table struct {
	newCursor func() recordCursor
	// separator is 0 for XLSX.
	separator rune
	header    record
	// titles are the records above the header.
	titles []record
	index  map[column]int
	// unknownIndexes are the columns that match no field and are not in --ignore-columns.
	unknownIndexes []int
}

// normalizeName keeps only letters and digits, in lowercase, so that "Order ID" matches order_id.
func normalizeName[S ~string](name S) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(string(name)))
}

// nameIndex maps normalized names to their original form.
type nameIndex[S ~string] map[string]S

func newNameIndex[S ~string](words []S) nameIndex[S] {
	v := nameIndex[S]{}
	for _, word := range words {
		v[normalizeName(word)] = word
	}
	return v
}

func (v nameIndex[S]) lookupName(text string) (S, bool) {
	word, found := v[normalizeName(text)]
	return word, found
}

func isHeader(cells []string) bool {
	names := 0
	for _, cell := range cells {
		if _, known := columnNames.lookupName(cell); known {
			names++
		}
	}
	return names >= minHeaderNames
}

// findTable selects the separator that yields the earliest header.
func findTable(text io.ReaderAt) (*table, error) {
	var t *table
	for _, separator := range separators {
		found := findHeader(func() recordCursor { return newRecordReader(text, separator) })
		if found != nil && (t == nil || found.header.line < t.header.line) {
			t, found.separator = found, separator
		}
	}
	if t == nil {
		return nil, errNoHeader
	}
	return t, nil
}

func findHeader(newCursor func() recordCursor) *table {
	t, cursor := &table{newCursor: newCursor}, newCursor()
	for range maxTitleRows {
		if t.header, _ = cursor.next(); isHeader(t.header.cells) { // a title may be invalid CSV
			return t
		}
		t.titles = append(t.titles, t.header)
	}
	return nil
}

// resolveColumns maps the header to fields, and checks that no settlement precedes it.
func (t *table) resolveColumns(ignored []string) error {
	if err := t.indexColumns(newNameIndex(ignored)); err != nil {
		return fmt.Errorf("line %d: %w", t.header.line, err)
	}
	for _, title := range t.titles {
		if t.hasMethod(title) {
			return fmt.Errorf("line %d: a settlement stands above the header, which is on line %d; move the header to the top", title.line, t.header.line)
		}
	}
	return nil
}

func (t *table) indexColumns(ignored nameIndex[string]) error {
	t.index = map[column]int{}
	for i, name := range t.header.cells {
		c, known := columnNames.lookupName(name)
		switch _, ignore := ignored.lookupName(t.getColumnName(i)); {
		case ignore:
		case !known:
			t.unknownIndexes = append(t.unknownIndexes, i)
		case t.hasColumn(c):
			return fmt.Errorf("columns %d and %d are both %s; remove one", t.index[c]+1, i+1, c)
		default:
			t.index[c] = i
		}
	}
	for _, choices := range requiredColumns {
		if !slices.ContainsFunc(choices, t.hasColumn) {
			return fmt.Errorf("the header has no column %s", joinAlternatives(choices))
		}
	}
	for _, i := range t.unknownIndexes {
		for _, optional := range columnAliases {
			if optional.name.MatchString(normalizeName(t.header.cells[i])) && !slices.ContainsFunc(optional.columns, t.hasColumn) {
				return t.newMisnamedColumnError(i, optional.columns...)
			}
		}
	}
	return nil
}

func (t *table) newMisnamedColumnError(index int, candidates ...column) error {
	return fmt.Errorf("the column %.80q looks meant as %s; rename it, or pass --ignore-columns %q",
		t.getColumnName(index), joinAlternatives(candidates), t.getIgnoreArgument(index))
}

// getColumnName returns the header at index, or "column N" if the header has no letters or digits.
func (t *table) getColumnName(index int) string {
	if name := t.header.cells[index]; normalizeName(name) != "" {
		return name
	}
	return "column " + strconv.Itoa(index+1)
}

// getIgnoreArgument returns the column's name without commas, at which --ignore-columns splits its value.
func (t *table) getIgnoreArgument(index int) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(t.getColumnName(index), ",", " ")), " ")
}

func joinAlternatives(choices []column) string {
	if len(choices) == 1 {
		return string(choices[0])
	}
	return string(choices[0]) + " or " + joinAlternatives(choices[1:])
}

func (t *table) hasColumn(c column) bool {
	_, found := t.index[c]
	return found
}

// getCell returns "" if the file or row has no column c.
func (t *table) getCell(row record, c column) string {
	if i, found := t.index[c]; found && i < len(row.cells) {
		return row.cells[i]
	}
	return ""
}

func (t *table) getAttributes(row record, c column) cellAttributes {
	if i, found := t.index[c]; found {
		return row.getAttributes(i)
	}
	return cellAttributes{}
}

func (t *table) isImported(index int) bool {
	return slices.Contains(slices.Collect(maps.Values(t.index)), index)
}

func (t *table) hasMethod(row record) bool {
	_, known := methodNames.lookupName(t.getCell(row, method))
	return known
}

func (t *table) listUnreadColumns() (names []string) {
	for _, i := range t.unknownIndexes {
		if name := t.header.cells[i]; name != "" {
			names = append(names, name)
		}
	}
	return names
}

// iterateRecords yields the non-empty rows below the header.
func (t *table) iterateRecords() iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		reader := t.newCursor()
		for range len(t.titles) + 1 {
			_, _ = reader.next() // findHeader has read these
		}
		for {
			row, err := reader.next()
			if errors.Is(err, io.EOF) {
				return
			}
			if (row.countValues() > 0 || err != nil) && !yield(row, err) {
				return
			}
		}
	}
}
