package console

import (
	"maps"
	"net/url"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/report"
)

// sheet is a report. Its name is its route's, and its template's.
type sheet struct{ Name, Label string }

var sheets = []sheet{
	{"income", "Income"}, {"trial-balance", "Trial balance"}, {"vat", "VAT"}, {"deferred-revenue", "Deferred revenue"}, {"statement", "Statement"},
}

type reportView[T any] struct {
	currencies
	sheet
	Sheets []sheet
	// Range is the currency and the dates, and Query is all that the report's route takes.
	Range, Query url.Values
	// Report is nil while the books are empty, or if the range was refused.
	Report  *T
	Refusal *problem.Problem
	// IsFirstPage is false on a statement page that was reached by a cursor.
	IsFirstPage bool
}

func showReport(v *visit) error {
	at := slices.IndexFunc(sheets, func(s sheet) bool { return s.Name == v.r.PathValue("report") })
	if at < 0 {
		return errNoPage
	}
	if err := v.caller.Check("getTrialBalance"); err != nil {
		return err
	}
	switch chosen := sheets[at]; chosen.Name {
	case "income":
		return showSheet[report.Income](v, chosen, url.Values{})
	case "trial-balance":
		return showSheet[ledger.TrialBalance](v, chosen, url.Values{})
	case "vat":
		return showSheet[report.VAT](v, chosen, url.Values{})
	case "deferred-revenue":
		return showSheet[report.DeferredRevenue](v, chosen, url.Values{})
	default:
		query := url.Values{"account": {string(ledger.CashBank)}, "owner_id": {v.r.FormValue("owner_id")}}
		if account := v.r.FormValue("account"); account != "" {
			query.Set("account", account)
		}
		return showSheet[report.Statement](v, chosen, query)
	}
}

func showSheet[T any](v *visit, chosen sheet, query url.Values) (err error) {
	view := reportView[T]{sheet: chosen, Sheets: sheets, Query: query, IsFirstPage: v.r.FormValue("cursor") == ""}
	if view.currencies, err = v.chooseCurrency(); err != nil {
		return err
	}
	view.Range = url.Values{"currency": {string(view.Currency)}, "from": {v.r.FormValue("from")}, "to": {v.r.FormValue("to")}}
	asked := url.Values{"cursor": {v.r.FormValue("cursor")}}
	if chosen.Name != "statement" {
		clear(asked)
	}
	maps.Copy(query, view.Range)
	maps.Copy(asked, query)
	if view.Currency != "" {
		view.Report, err = get[T](v, "/reports/"+chosen.Name, asked)
	}
	if view.Refusal = problem.FromError(err); view.Refusal != nil {
		return v.render(view.Refusal.Status, chosen.Name, chosen.Label, view)
	}
	if err != nil {
		return err
	}
	return v.show(chosen.Name, chosen.Label, view)
}
