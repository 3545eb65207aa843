package exporter

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
)

// rootAccounts are the top-level names from which hledger infers an account's type.
var rootAccounts = map[ledger.Type]string{
	ledger.Asset: "assets", ledger.Liability: "liabilities", ledger.Equity: "equity", ledger.Revenue: "revenues", ledger.Expense: "expenses",
}

// WriteHledger writes a transaction for each entry, dated in the tenant's time zone.
func WriteHledger(w io.Writer, journal Journal) error {
	if _, err := io.WriteString(w, "decimal-mark .\n"); err != nil {
		return err
	}
	var text []byte
	for entry, err := range journal {
		if err != nil {
			return err
		}
		text = appendTransaction(text[:0], entry)
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return nil
}

func appendTransaction(text []byte, entry *ledger.Entry) []byte {
	text = fmt.Appendf(text, "\n%s (%s) %s %s", entry.EffectiveOn, entry.JournalEntryID, entry.Kind, entry.RecordID)
	if entry.Memo != "" {
		text = fmt.Appendf(text, " | %s", sanitizeMemo(entry.Memo))
	}
	if entry.OrderID != "" {
		text = fmt.Appendf(text, "  ; order:%s", entry.OrderID)
	}
	for _, line := range entry.Lines {
		text = fmt.Appendf(text, "\n    %s  %s %s", formatAccountName(line), entry.Currency.Format(line.DebitMinor-line.CreditMinor), entry.Currency)
	}
	return append(text, '\n')
}

// formatAccountName appends the owner as one subaccount. Colons would split it and are percent-encoded, which is
// unambiguous because no ID contains %.
func formatAccountName(line ledger.Line) string {
	name := rootAccounts[line.Account.Definition().Type] + ":" + string(line.Account)
	if line.OwnerID != "" {
		name += ":" + strings.ReplaceAll(string(line.OwnerID), ":", "%3A")
	}
	return name
}

// sanitizeMemo makes memo safe in a description. A line break would end the description, and a semicolon would start a
// comment, which hledger parses for tags and dates.
func sanitizeMemo(memo ident.Text) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ';':
			return ','
		case unicode.IsControl(r) || unicode.IsSpace(r):
			return ' '
		default:
			return r
		}
	}, string(memo))
}
