package importer

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// Outcome is the reason that a line is in the report.
type Outcome string

// The values of Outcome. A successfully imported line is only counted.
const (
	Rejected  Outcome = "refused"
	Failed    Outcome = "failed"
	Skipped   Outcome = "skipped"
	Unapplied Outcome = "unapplied"
)

// LineResult is the result of one line of the file.
type LineResult struct {
	Line    int          `json:"line"`
	OrderID ident.ID     `json:"order_id,omitzero"`
	Outcome Outcome      `json:"outcome"`
	Code    problem.Code `json:"code,omitzero"`
	Field   string       `json:"field,omitzero"`
	Detail  string       `json:"detail"`
}

// Summary counts the lines. Failed, Unapplied and InClosedMonths are subsets of the other counts.
type Summary struct {
	DryRun         bool `json:"dry_run"`
	Valid          int  `json:"valid,omitzero"`
	Created        int  `json:"created"`
	Duplicates     int  `json:"repeated"`
	Rejected       int  `json:"refused"`
	Skipped        int  `json:"skipped"`
	Failed         int  `json:"failed"`
	Unapplied      int  `json:"unapplied"`
	InClosedMonths int  `json:"in_closed_months"`
	// Totals sums the valid or created lines in major units, for comparison with the file's own total.
	Totals CurrencyTotals `json:"totals"`
	// The next four partition Totals by settlement status.
	BookedTotals  CurrencyTotals `json:"booked_totals"`
	WaitingTotals CurrencyTotals `json:"waiting_totals"`
	FailedTotals  CurrencyTotals `json:"failed_totals"`
	VoidedTotals  CurrencyTotals `json:"voided_totals"`
	Notes         []string       `json:"notes"`
	// Error is the reason that the import stopped before the end of the file.
	Error string `json:"error,omitzero"`
}

// CurrencyTotals holds a sum in major units for each currency.
type CurrencyTotals map[money.Currency]decimal.Decimal

func (t *CurrencyTotals) addOrder(request settlement.Request) {
	if *t == nil {
		*t = CurrencyTotals{}
	}
	(*t)[request.Currency] = (*t)[request.Currency].Add(request.Currency.ToMajorUnits(request.AmountMinor))
}

func (s *Summary) addOrder(request settlement.Request, status settlement.Status) {
	s.Totals.addOrder(request)
	switch status {
	case settlement.Settled:
		s.BookedTotals.addOrder(request)
	case settlement.AwaitingGateway, settlement.CODPending, settlement.CODCollected:
		s.WaitingTotals.addOrder(request)
	case settlement.Failed:
		s.FailedTotals.addOrder(request)
	case settlement.Voided:
		s.VoidedTotals.addOrder(request)
	}
}

// Report is streamed during the import, so that its memory use is independent of the number of rejections.
type Report interface {
	WriteLine(LineResult)
	// WriteSummary completes the report, and returns the first write error.
	WriteSummary(Summary) error
}

type textReport struct{ out *bufio.Writer }

// NewTextReport returns a human-readable Report.
func NewTextReport(out io.Writer) Report { return textReport{bufio.NewWriter(out)} }

func (r textReport) WriteLine(line LineResult) {
	order := ""
	if line.OrderID != "" {
		order = " (" + string(line.OrderID) + ")"
	}
	fmt.Fprintf(r.out, "line %d%s %s: %s\n", line.Line, order, line.Outcome, line.Detail)
	_ = r.out.Flush() // WriteSummary returns the error
}

func (r textReport) WriteSummary(s Summary) error {
	for _, note := range s.Notes {
		fmt.Fprintf(r.out, "Note: %s.\n", note)
	}
	if s.InClosedMonths > 0 {
		fmt.Fprintf(r.out, "Note: %d dated in a closed month, and so posted at the start of the first open one.\n", s.InClosedMonths)
	}
	switch {
	case s.Error != "" && s.Valid+s.Created+s.Duplicates+s.Rejected == 0:
	case s.DryRun:
		fmt.Fprintf(r.out, "Dry run, nothing sent: %d valid, %d refused.\n", s.Valid+s.Duplicates, s.Rejected)
	default:
		fmt.Fprintf(r.out, "%d created, %d already there, %d refused.\n", s.Created, s.Duplicates, s.Rejected)
	}
	if s.Failed > 0 {
		fmt.Fprintf(r.out, "The payment failed for %d of those recorded.\n", s.Failed)
	}
	r.writeTotals("Total booked", s.BookedTotals)
	r.writeTotals("Total waiting for a gateway or cash", s.WaitingTotals)
	r.writeTotals("Total failed", s.FailedTotals)
	r.writeTotals("Total voided", s.VoidedTotals)
	return r.out.Flush()
}

func (r textReport) writeTotals(label string, totals CurrencyTotals) {
	for _, currency := range slices.Sorted(maps.Keys(totals)) {
		fmt.Fprintf(r.out, "%s: %s %s\n", label, totals[currency].StringFixed(currency.Decimals()), currency)
	}
}

type jsonReport struct {
	out *jsontext.Encoder
	err error
}

// NewJSONReport returns a Report that writes one object, {"lines": […], "summary": {…}}, even if the import fails.
func NewJSONReport(out io.Writer) Report {
	r := &jsonReport{out: jsontext.NewEncoder(out, jsontext.AllowInvalidUTF8(true))}
	r.writeTokens(jsontext.BeginObject, jsontext.String("lines"), jsontext.BeginArray)
	return r
}

func (r *jsonReport) WriteLine(line LineResult) { r.recordError(json.MarshalEncode(r.out, line)) }

func (r *jsonReport) WriteSummary(s Summary) error {
	r.writeTokens(jsontext.EndArray, jsontext.String("summary"))
	r.recordError(json.MarshalEncode(r.out, s, json.Deterministic(true)))
	r.writeTokens(jsontext.EndObject)
	return r.err
}

func (r *jsonReport) writeTokens(tokens ...jsontext.Token) {
	for _, token := range tokens {
		r.recordError(r.out.WriteToken(token))
	}
}

func (r *jsonReport) recordError(err error) {
	if r.err == nil {
		r.err = err
	}
}
