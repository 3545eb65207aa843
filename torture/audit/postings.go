package audit

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
)

const whole = 10_000

// floor is a × b / c, rounded down.
func floor(a, b, c int64) int64 {
	product := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
	return product.Div(product, big.NewInt(c)).Int64()
}

// round is a × b / c, rounded half up.
func round(a, b, c int64) int64 { return (floor(2*a, b, c) + 1) / 2 }

// lines are amounts by account, or by account/owner. Debits are positive.
type lines map[string]int64

// plus adds sets of lines up, and leaves out those that come to nothing.
func plus(sets ...lines) lines {
	sum := lines{}
	for _, set := range sets {
		for account, amount := range set {
			sum[account] += amount
		}
	}
	maps.DeleteFunc(sum, func(_ string, amount int64) bool { return amount == 0 })
	return sum
}

// negateLines swaps debits and credits.
func negateLines(set lines) lines {
	negated := lines{}
	for account, amount := range set {
		negated[account] = -amount
	}
	return negated
}

// posting is an entry's kind and lines.
type posting struct {
	kind  string
	lines lines
}

func post(kind string, sets ...lines) posting { return posting{kind, plus(sets...)} }

type entry struct {
	*Entry
	lines lines
	// explained is set once a request has accounted for it. One request accounts for one entry.
	explained bool
}

func linesOf(e *Entry) lines {
	sum := lines{}
	for i, account := range e.Accounts {
		sum[strings.TrimSuffix(account+"/"+e.Owners[i], "/")] += e.Amounts[i]
	}
	return sum
}

func (b *books) fileEntry(row *Entry) {
	e, subject := &entry{Entry: row, lines: linesOf(row)}, row.RecordID
	if row.Kind == "topup" && row.OrderID != "" { // money that couldn't settle its order
		subject = row.OrderID
	}
	b.entries[subject] = append(b.entries[subject], e)
	if row.Kind == "refund" {
		b.refunds[row.OrderID] = append(b.refunds[row.OrderID], e)
	}
}

func (b *books) entriesOf(subject, kind string) []*entry {
	return slices.DeleteFunc(slices.Clone(b.entries[subject]), func(e *entry) bool { return e.Kind != kind })
}

// allow lets one entry of the subject be any one of the postings, and reports whether there is such an entry.
func (b *books) allow(subject string, options ...posting) bool {
	for _, e := range b.entries[subject] {
		if !e.explained && e.Currency == b.Currency &&
			slices.ContainsFunc(options, func(p posting) bool { return p.kind == e.Kind && maps.Equal(p.lines, e.lines) }) {
			e.explained = true
			return true
		}
	}
	return false
}

// expect is allow, and also demands the entry if the request was acknowledged.
func (b *books) expect(r *request, subject string, options ...posting) {
	if !b.allow(subject, options...) && r.Acknowledged() {
		b.add(Lost, "%s has no entry like %v%s%s", subject, options, quote(r.calls...), b.quoteEntries(subject))
	}
}

func (b *books) checkNothingElsePosted() {
	for subject, entries := range b.entries {
		for _, e := range entries {
			if !e.explained {
				b.add(Unexplained, "entry %s of %s%s", e.ID, subject, b.quoteEntries(subject))
			}
		}
	}
}

func (b *books) quoteEntries(subject string) string {
	var text strings.Builder
	for _, e := range b.entries[subject] {
		fmt.Fprintf(&text, "\n    entry %s %s %s %v", e.ID, e.Kind, e.Currency, linesOf(e.Entry))
	}
	return text.String()
}
