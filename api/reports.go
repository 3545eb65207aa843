package api

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/report"
	"github.com/reckon-ledger/reckon/internal/tablewriter"
)

type ownersQuery struct {
	db.Snapshot
	db.Paging
}

func (a *API) registerReportRoutes() {
	registerReport(a, "trial-balance", "getTrialBalance", "Read the trial balance", a.Store.GetTrialBalance, writeTrialBalanceRows)
	registerReport(a, "income", "getIncome", "Read revenue and expenses", a.Store.GetIncome, writeIncomeRows)
	registerReport(a, "vat", "getVAT", "Read VAT by rate", a.Store.GetVAT, writeVATRows)
	registerReport(a, "deferred-revenue", "getDeferredRevenue", "Read deferred revenue by month", a.Store.GetDeferredRevenue, writeDeferredRevenueRows)

	registerRoute(a, reportsGroup.get("/reports/statement", "getStatement", "Read an account's entries with a running balance"),
		a.getStatement, withSnapshot(newSheetFormats("statement", a.writeStatementRows))...)
	registerRoute(a, reportsGroup.get("/balances/{account}/owners", "listOwnerBalances", "List each owner's balance that isn't zero"),
		a.listOwnerBalances, withSnapshot(newSheetFormats("balances", a.writeOwnerBalanceRows))...)
}

const reportsGroup routeGroup = "Reports"

// registerReport registers a report over a time range, in JSON, CSV and XLSX.
func registerReport[T any](a *API, name, operationID, summary string, read func(context.Context, uuid.UUID, db.Range) (T, error), writeRows func(*tablewriter.Writer, T)) {
	registerRouteWithSheets(a, reportsGroup.get("/reports/"+name, operationID, summary), name, writeRows,
		func(ctx context.Context, c requestContext[db.Range]) (T, error) {
			return read(ctx, c.tenantID(), c.Input)
		})
}

func (a *API) getStatement(ctx context.Context, c requestContext[db.StatementFilter]) (report.Statement, error) {
	return a.Store.GetStatement(ctx, c.tenantID(), c.Input)
}

func (a *API) listOwnerBalances(ctx context.Context, c requestContext[ownersQuery]) (db.Page[ledger.Balance], error) {
	account, err := parseAccount(c.getPathID())
	if err != nil {
		return db.Page[ledger.Balance]{}, err
	}
	return a.Store.ListOwnerBalances(ctx, c.tenantID(), c.Input.Snapshot, account, c.Input.Paging)
}

// writeMoneyRow writes labels, then currency, then amounts in the major unit.
func writeMoneyRow(w *tablewriter.Writer, currency money.Currency, amounts []money.Minor, labels ...tablewriter.Cell) {
	cells := append(make([]tablewriter.Cell, 0, len(labels)+1+len(amounts)), labels...)
	cells = append(cells, tablewriter.Plain(currency))
	for _, amount := range amounts {
		cells = append(cells, tablewriter.Amount(amount, currency))
	}
	w.WriteRow(cells...)
}

func writeTrialBalanceRows(w *tablewriter.Writer, trial ledger.TrialBalance) {
	w.WriteHeader("account", "type", "currency", "debit", "credit", "balance", "opening")
	for _, b := range trial.Accounts {
		writeMoneyRow(w, trial.Currency, []money.Minor{b.DebitMinor, b.CreditMinor, b.BalanceMinor, *b.OpeningMinor},
			tablewriter.Plain(b.Account), tablewriter.Plain(b.Account.Definition().Type))
	}
}

func writeIncomeRows(w *tablewriter.Writer, income report.Income) {
	w.WriteHeader("account", "type", "currency", "amount")
	for _, accounts := range [][]ledger.Balance{income.Revenue, income.Expenses} {
		for _, b := range accounts {
			writeMoneyRow(w, income.Currency, []money.Minor{b.BalanceMinor}, tablewriter.Plain(b.Account), tablewriter.Plain(b.Account.Definition().Type))
		}
	}
	writeMoneyRow(w, income.Currency, []money.Minor{income.NetIncomeMinor}, tablewriter.Plain("net_income"), tablewriter.Plain("total"))
}

func writeVATRows(w *tablewriter.Writer, vat report.VAT) {
	w.WriteHeader("line", "vat_bps", "currency", "vat", "vat_charged", "vat_refunded", "taxable", "sales", "refunded")
	writeVATOnlyRow := func(line string, amount money.Minor) {
		blank := tablewriter.Cell{}
		w.WriteRow(tablewriter.Plain(line), blank, tablewriter.Plain(vat.Currency), tablewriter.Amount(amount, vat.Currency), blank, blank, blank, blank, blank)
	}
	writeVATOnlyRow("opening", vat.OpeningMinor)
	for _, r := range vat.Rates {
		writeMoneyRow(w, vat.Currency, []money.Minor{r.VATMinor, r.VATChargedMinor, r.VATRefundedMinor, r.TaxableMinor, r.SalesMinor, r.RefundedMinor},
			tablewriter.Plain("rate"), tablewriter.Int(r.VATBPS))
	}
	writeVATOnlyRow("adjustments", vat.AdjustmentsMinor)
	writeVATOnlyRow("closing", vat.ClosingMinor)
}

func writeDeferredRevenueRows(w *tablewriter.Writer, deferred report.DeferredRevenue) {
	w.WriteHeader("month", "basis", "currency", "opening", "added", "released", "closing")
	balance := deferred.OpeningMinor
	writeRow := func(month tablewriter.Cell, basis string, added, released money.Minor) {
		writeMoneyRow(w, deferred.Currency, []money.Minor{balance, added, released, balance + added - released}, month, tablewriter.Plain(basis))
		balance += added - released
	}
	if len(deferred.Months) == 0 {
		writeRow(tablewriter.Cell{}, "posted", 0, 0)
	}
	for _, m := range deferred.Months {
		writeRow(tablewriter.Plain(m.Month), "posted", m.AddedMinor, m.ReleasedMinor)
	}
	for _, m := range deferred.Scheduled {
		writeRow(tablewriter.Plain(m.Month), "scheduled", 0, m.AmountMinor)
	}
}

// writeStatementRows writes the entries between a row of kind "opening" and a row of kind "closing".
func (a *API) writeStatementRows(ctx context.Context, c requestContext[db.StatementFilter], w *tablewriter.Writer) error {
	w.WriteHeader("effective_on", "effective_at", "journal_entry_id", "kind", "record_id", "order_id", "memo", "currency", "debit", "credit", "balance")
	writeBalance := func(kind string, balance money.Minor) {
		blank := tablewriter.Cell{}
		writeMoneyRow(w, c.Input.Currency, []money.Minor{0, 0, balance}, blank, blank, blank, tablewriter.Plain(kind), blank, blank, blank)
	}
	isFirstPage := true
	for page, err := range a.Store.StreamStatement(ctx, c.tenantID(), c.Input) {
		if err := cmp.Or(err, w.Err()); err != nil {
			return err
		}
		if isFirstPage {
			writeBalance("opening", page.OpeningMinor)
			isFirstPage = false
		}
		for _, m := range page.Items {
			writeMoneyRow(w, page.Currency, []money.Minor{m.DebitMinor, m.CreditMinor, m.BalanceMinor},
				tablewriter.Date(m.EffectiveOn), tablewriter.Time(m.EffectiveAt), tablewriter.Plain(m.JournalEntryID.String()),
				tablewriter.Plain(m.Kind), tablewriter.Text(m.RecordID), tablewriter.Text(m.OrderID), tablewriter.Text(m.Memo))
		}
		if page.NextCursor == nil {
			writeBalance("closing", page.ClosingMinor)
		}
	}
	return nil
}

func (a *API) writeOwnerBalanceRows(ctx context.Context, c requestContext[ownersQuery], w *tablewriter.Writer) error {
	account, err := parseAccount(c.getPathID())
	if err != nil {
		return err
	}
	w.WriteHeader("account", "owner_id", "currency", "debit", "credit", "balance")
	for b, err := range a.Store.StreamOwnerBalances(ctx, c.tenantID(), c.Input.Snapshot, account) {
		if err := cmp.Or(err, w.Err()); err != nil {
			return err
		}
		writeMoneyRow(w, b.Currency, []money.Minor{b.DebitMinor, b.CreditMinor, b.BalanceMinor}, tablewriter.Plain(b.Account), tablewriter.Text(b.OwnerID))
	}
	return nil
}
