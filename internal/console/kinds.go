package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// dotsPrefix goes before an id such as "..", which a browser would take for a step up the path. No id has it.
const dotsPrefix = "~"

// kind is a kind of thing that has an id.
type kind struct {
	// Noun is as db.Locate has it.
	Noun string
	// page and route come before the id, here and in the API. Without a page, there is only its run to see.
	page, route string
	// operation is the route whose scope it takes to know of one.
	operation string
	// Saga is set if it can wait.
	Saga saga.Name
}

var (
	orders     = kind{"order", "/orders/", "/orders", "getOrder", settlement.Saga}
	refunds    = kind{"refund", "/refunds/", "/refunds", "getRefund", refund.Saga}
	steps      = kind{"step", "/steps/", "/steps", "getStep", step.Saga}
	payouts    = kind{"payout order", "/payouts/", "/payout-orders", "getPayoutOrder", payout.Saga}
	claims     = kind{"claim", "/claims/", "/warranty-claims", "getWarrantyClaim", warranty.ClaimSaga}
	warranties = kind{Noun: "warranty", page: "/warranties/", route: "/warranties", operation: "getWarranty"}
	eventKind  = kind{Noun: "event", page: "/events/", route: "/events", operation: "getEvent"}
	alertKind  = kind{Noun: "alert", page: "/alerts/", route: "/alerts", operation: "getAlert"}

	reconciliations = kind{"reconciliation", "/reconciliations/", "/reconciliations", "getReconciliation", audit.Saga}

	kinds = []kind{
		orders, refunds, steps, payouts, claims, warranties, eventKind,
		{Noun: "recipient", page: "/recipients/", operation: "getEarningsSummary"},
		{Noun: "customer", page: "/orders?customer_id=", operation: "listSettlements"},
		{Noun: "recognition", operation: "getRecognitionRun", Saga: warranty.RecognitionSaga},
		reconciliations,
	}
)

func kindNamed(noun string) kind {
	return kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.Noun == noun })]
}

func kindOfSaga(name saga.Name) kind {
	return kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.Saga == name })]
}

func (k kind) address(id ident.ID) string {
	if strings.Trim(string(id), ".") == "" && strings.HasSuffix(k.page, "/") {
		id = dotsPrefix + id
	}
	return Path + k.page + url.PathEscape(string(id))
}

// id is the one in the page's path. Being valid, it can't change which route a path that holds it names.
func (v *visit) id() (ident.ID, error) {
	id := ident.ID(strings.TrimPrefix(v.r.PathValue("id"), dotsPrefix))
	if id.Validate() != nil {
		return "", errNoPage
	}
	return id, nil
}

// read gets the record that the page's path names.
func read[T any](v *visit, route string) (*T, error) {
	id, err := v.id()
	if err != nil {
		return nil, err
	}
	return get[T](v, route+"/"+string(id), nil)
}

type searchView struct {
	Query   ident.ID
	Valid   bool
	Matches []db.SearchMatch
}

func search(v *visit) (err error) {
	if !v.may(payouts.operation) {
		if err := v.caller.Check(orders.operation); err != nil {
			return err
		}
	}
	view := searchView{Query: ident.ID(strings.Trim(v.r.FormValue("q"), " \t\r\n\u00a0\"'`"))}
	if view.Valid = view.Query.Validate() == nil; view.Valid {
		if view.Matches, err = v.store.SearchByID(v.ctx, v.key.TenantID, view.Query); err != nil {
			return err
		}
	}
	view.Matches = slices.DeleteFunc(view.Matches, func(m db.SearchMatch) bool { return !v.may(kindNamed(m.Noun).operation) })
	if len(view.Matches) == 1 {
		return v.redirect(kindNamed(view.Matches[0].Noun).address(view.Matches[0].ID))
	}
	return v.show("search", "Search", view)
}
