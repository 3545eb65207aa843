package console

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/reckon-ledger/reckon/api"
	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// tab is one status that a list can be cut down to.
type tab struct{ Status, Label string }

type listView[T any] struct {
	*db.Page[T]
	Tabs   []tab
	Status string
	Filter url.Values
}

// readList reads a page of the chosen tab, by default the first.
func readList[T any](v *visit, route string, filter url.Values, tabs ...tab) (view listView[T], err error) {
	view = listView[T]{Tabs: tabs, Status: cmp.Or(v.r.FormValue("status"), tabs[0].Status), Filter: filter}
	filter.Set("status", view.Status)
	view.Page, err = list[T](v, route, filter)
	return view, err
}

func listOrders(v *visit) error {
	filter := url.Values{"customer_id": {v.r.FormValue("customer_id")}, "agent_id": {v.r.FormValue("agent_id")}}
	tabs := []tab{{"", "All"}}
	for _, status := range settlement.Settled.Values() {
		tabs = append(tabs, tab{status, words(status)})
	}
	view, err := readList[settlement.Settlement](v, "/settlements", filter, tabs...)
	if err != nil {
		return err
	}
	return v.show("orders", "Orders", view)
}

func listPayouts(v *visit) error {
	view, err := readList[payout.Summary](v, payouts.route, url.Values{},
		tab{string(payout.Draft), "To approve"}, tab{string(payout.PendingPayment), "To pay"},
		tab{string(payout.Paid), "Paid"}, tab{string(payout.Rejected), "Rejected"}, tab{string(payout.Cancelled), "Cancelled"})
	if err != nil {
		return err
	}
	return v.show("payouts", "Payouts", view)
}

func listClaims(v *visit) error {
	view, err := readList[warranty.Claim](v, claims.route, url.Values{},
		tab{string(warranty.ClaimPendingApproval), "To approve"}, tab{string(warranty.ClaimApproved), "Under way"},
		tab{string(warranty.ClaimCompleted), "Completed"}, tab{string(warranty.ClaimRejected), "Rejected"}, tab{string(warranty.ClaimCancelled), "Cancelled"})
	if err != nil {
		return err
	}
	return v.show("claims", "Claims", view)
}

func listOverdueCash(v *visit) error {
	if err := v.caller.Check("listSettlements"); err != nil {
		return err
	}
	page, err := v.store.ListOverdueCash(v.ctx, v.key.TenantID, v.paging())
	if err != nil {
		return err
	}
	return v.show("cash", "Overdue cash", page)
}

type deadLettersView struct {
	listView[delivery.DeadLetter]
	Consumers []delivery.Backlog
}

func listDeadLetters(v *visit) error {
	letters, err := readList[delivery.DeadLetter](v, "/dead-letters", url.Values{"consumer": {v.r.FormValue("consumer")}},
		tab{string(delivery.Dead), "To replay"}, tab{string(delivery.Replayed), "Replayed"})
	if err != nil {
		return err
	}
	consumers, err := get[db.Page[delivery.Backlog]](v, "/consumers", longestPage)
	if err != nil {
		return err
	}
	return v.show("dead-letters", "Dead letters", deadLettersView{letters, consumers.Items})
}

// A replay needs no confirmation: each consumer takes an event's effect once, however often it is offered.
func replayDeadLetters(v *visit) error {
	consumer := v.r.PostFormValue("consumer")
	count, err := post[api.ReplayCount](v, "/dead-letters/replay", members{"consumer": text(consumer)})
	if err != nil {
		return err
	}
	return v.done(fmt.Sprintf("Replayed %d of %s's dead letters.", count.Replayed, consumer), Path+"/dead-letters")
}

func replayEvent(v *visit) error {
	id, err := v.id()
	if err != nil {
		return err
	}
	state, err := post[delivery.EventDelivery](v, "/events/"+string(id)+"/replay", members{"consumer": text(v.r.PostFormValue("consumer"))})
	if err != nil {
		return err
	}
	return v.done(fmt.Sprintf("The event is offered to %s again.", state.Consumer), withinConsole(v.r.PostFormValue("next")))
}
