package demo

import (
	"fmt"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/report"
)

func closeAndReconcile(d *day) {
	d.heading("Finance closes last month, and checks the books")
	months := get[db.Page[period.Period]](d, "/periods").Items
	if d.err != nil {
		return
	}
	present := months[len(months)-1].Period
	closed := post[period.Period](d, fmt.Sprintf("/periods/%s/close", present.AddMonths(-1)), nil)
	d.say("%s is %s, with the months before it: %s", closed.Period, closed.Status, d.linkTo(closed.Run))

	income := get[report.Income](d, "/reports/income?currency=VND&from="+string(present.FirstDay()))
	d.say("%s so far: revenue %s, expenses %s, net income %s", present, dong(income.RevenueMinor), dong(income.ExpenseMinor), dong(income.NetIncomeMinor))
	for _, rate := range get[report.VAT](d, "/reports/vat?currency=VND").Rates {
		d.say("VAT at %d bps: %s on sales of %s, net of refunds", rate.VATBPS, dong(rate.VATMinor), dong(rate.TaxableMinor))
	}

	checked := post[audit.Reconciliation](d, "/reconciliations", nil)
	if d.err == nil && checked.MismatchCount > 0 {
		d.err = fmt.Errorf("reconciliation found that %s", checked.Mismatches[0])
	}
	d.say("Reconciliation is %s, with %d entries in the hash chain", checked.Status, checked.SealedEntries)
}
