package console

import (
	"net/url"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// recordView is a record, with why it is open and what has been said of it.
type recordView[T any] struct {
	Record    *T
	Standings []standing
	Alerts    []books.AlertState
}

// explain looks up the alerts about an id, and which of some records are open.
func explain[T any](v *visit, record *T, id ident.ID, mayWait ...saga.Ref) (view recordView[T], err error) {
	view.Record = record
	if view.Standings, err = v.standings(mayWait...); err != nil || !v.may("listAlerts") {
		return view, err
	}
	raised, err := get[db.Page[books.AlertState]](v, "/alerts", url.Values{"subject": {string(id)}})
	if err == nil {
		view.Alerts = raised.Items
		slices.Reverse(view.Alerts)
	}
	return view, err
}

func refTo(k kind, id ident.ID) saga.Ref { return saga.Ref{Saga: k.Saga, ID: id} }

// showRecord shows a record that has nothing on its page but itself.
func showRecord[T any, R interface {
	*T
	books.Entity
}](v *visit, k kind, name string) error {
	record, err := read[T](v, k.route)
	if err != nil {
		return err
	}
	id := R(record).Key()
	view, err := explain(v, record, id, refTo(k, id))
	if err != nil {
		return err
	}
	return v.show(name, words(k.Noun)+" "+string(id), view)
}

func showRefund(v *visit) error { return showRecord[refund.Refund](v, refunds, "refund") }

func showStep(v *visit) error { return showRecord[step.Step](v, steps, "step") }

func showPayout(v *visit) error { return showRecord[payout.Order](v, payouts, "payout") }

func showClaim(v *visit) error { return showRecord[warranty.Claim](v, claims, "claim") }

func showReconciliation(v *visit) error {
	return showRecord[audit.Reconciliation](v, reconciliations, "reconciliation")
}

type orderView struct {
	recordView[db.Timeline]
	Earnings *db.Page[earning.Earning]
	History  []moment
}

// moment is an entry or an event.
type moment struct {
	At    time.Time
	Entry *ledger.Entry
	Event *db.TimelineEvent
}

func showOrder(v *visit) error {
	line, err := read[db.Timeline](v, orders.route)
	if err != nil {
		return err
	}
	mayWait := []saga.Ref{refTo(orders, line.OrderID)}
	for _, r := range line.Refunds {
		mayWait = append(mayWait, refTo(refunds, r.RefundID))
	}
	for _, s := range line.Steps {
		mayWait = append(mayWait, refTo(steps, s.OrderStepID))
	}
	view := orderView{History: historyOf(line)}
	if view.recordView, err = explain(v, line, line.OrderID, mayWait...); err != nil {
		return err
	}
	if view.Earnings, err = list[earning.Earning](v, "/earnings", url.Values{"order_id": {string(line.OrderID)}}); err != nil {
		return err
	}
	return v.show("order", "Order "+string(line.OrderID), view)
}

// historyOf keeps events in the order of their delivery, and puts each entry before the first that isn't older.
func historyOf(line *db.Timeline) (history []moment) {
	entries := slices.SortedStableFunc(slices.Values(line.Entries), func(a, b ledger.Entry) int { return a.RecordedAt.Compare(b.RecordedAt) })
	for rest := line.Events; len(entries)+len(rest) > 0; {
		if len(rest) == 0 || len(entries) > 0 && !entries[0].RecordedAt.After(rest[0].OccurredAt) {
			history, entries = append(history, moment{At: entries[0].RecordedAt, Entry: &entries[0]}), entries[1:]
		} else {
			history, rest = append(history, moment{At: rest[0].OccurredAt, Event: &rest[0]}), rest[1:]
		}
	}
	return history
}

type warrantyView struct {
	recordView[warranty.Warranty]
	Claims *db.Page[warranty.Claim]
}

// IsPartlyRecognized reports whether a service month spans two calendar months of which only the first is recognised.
func (w warrantyView) IsPartlyRecognized(month warranty.Month) bool {
	remainder := w.Record.RecognizedMinor - w.Record.CostRecognizedMinor
	for _, earlier := range w.Record.Schedule[:month.Month-1] {
		remainder -= earlier.AmountMinor
	}
	return !month.Recognized && remainder > 0
}

func showWarranty(v *visit) error {
	sold, err := read[warranty.Warranty](v, warranties.route)
	if err != nil {
		return err
	}
	var view warrantyView
	if view.recordView, err = explain(v, sold, sold.Key(), refTo(orders, sold.OrderID), refTo(refunds, sold.RefundID)); err != nil {
		return err
	}
	if view.Claims, err = list[warranty.Claim](v, claims.route, url.Values{"customer_warranty_id": {string(sold.Key())}}); err != nil {
		return err
	}
	return v.show("warranty", "Warranty "+string(sold.Key()), view)
}

type recipientView struct {
	currencies
	ID ident.ID
	// Summary is nil while the books have no currency.
	Summary  *earning.Summary
	Earnings *db.Page[earning.Earning]
}

func showRecipient(v *visit) (err error) {
	var view recipientView
	if view.ID, err = v.id(); err != nil {
		return err
	}
	if view.Earnings, err = list[earning.Earning](v, "/earnings", url.Values{"recipient_id": {string(view.ID)}}); err != nil {
		return err
	}
	if view.currencies, err = v.chooseCurrency(); err != nil {
		return err
	}
	if len(view.Earnings.Items) > 0 && v.r.FormValue("currency") == "" {
		view.Currency = view.Earnings.Items[0].Currency
	}
	if view.Currency != "" {
		if view.Summary, err = get[earning.Summary](v, "/recipients/"+string(view.ID)+"/earnings", url.Values{"currency": {string(view.Currency)}}); err != nil {
			return err
		}
	}
	return v.show("recipient", "Recipient "+string(view.ID), view)
}

func showEvent(v *visit) error {
	event, err := read[events.Envelope](v, eventKind.route)
	if err != nil {
		return err
	}
	deliveries, err := get[db.Page[delivery.EventDelivery]](v, "/events/"+event.EventID.String()+"/deliveries", longestPage)
	if err != nil {
		return err
	}
	return v.show("event", string(event.EventName), db.TimelineEvent{Envelope: *event, Deliveries: deliveries.Items})
}
