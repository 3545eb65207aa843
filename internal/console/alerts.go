package console

import (
	"net/url"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

func alerts(v *visit) error {
	if err := v.caller.Check("listAlerts"); err != nil {
		return err
	}
	page, err := v.store.ListLatestAlerts(v.ctx, v.key.TenantID, "", v.paging())
	if err != nil {
		return err
	}
	return v.show("alerts", "Alerts", page)
}

func showAlert(v *visit) error {
	alert, err := read[books.AlertState](v, alertKind.route)
	if err != nil {
		return err
	}
	return v.show("alert", words(string(alert.Kind)), alert)
}

// alertAddress leads to what an alert is about, unless that is this page.
func (v *visit) alertAddress(alert books.Alert) string {
	address := getAlertSubjectAddress(alert)
	if v.r.PathValue("id") == string(alert.Subject) || address == v.r.URL.Path {
		return ""
	}
	return address
}

func getAlertSubjectAddress(alert books.Alert) string {
	switch alert.Kind {
	case delivery.LagAlert:
		return Path
	case funds.UnbookedCaptureAlert: // the subject is a gateway_ref, which has no record
		return alertKind.address(alert.Key())
	case funds.GatewayOverdrawnAlert:
		return under("/reports/statement", url.Values{"account": {string(ledger.CashGateway)}})
	case settlement.PaymentContradictedAlert:
		return orders.address(alert.Subject)
	case audit.Format1Alert:
		return reconciliations.address(alert.Subject)
	default:
		return under("/search", url.Values{"q": {string(alert.Subject)}})
	}
}

func buildAlertCommands(alert *books.AlertState) []command {
	return []command{{
		Name: "resolve", path: alertKind.route + "/" + string(alert.Key()) + "/resolve", operation: "resolveAlert", Offered: alert.Status == books.AlertOpen,
		Label: "Resolve", done: "The alert is resolved.",
		Effect: "The alert leaves the overview, and can't be reopened. This books no money and releases no hold.",
	}}
}
