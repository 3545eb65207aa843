package audit

import (
	"slices"
	"strings"

	"github.com/reckon-ledger/reckon/torture/record"
)

// heralds are the events that announce each kind of entry.
var heralds = map[string]string{
	"settlement": "SettlementSettled", "cod_remittance": "CODRemitted", "topup": "WalletToppedUp", "refund": "RefundSettled",
	"step_earnings": "StepEarningsCalculated", "warranty_recognition": "WarrantyRevenueRecognized", "payout": "PayoutPaid",
	"warranty_recognition_reversal": "WarrantyRevenueReversed",
}

// countBalanceEvents returns how many events of each name must report an entry's changes to its owners' balances.
// Top-ups, payments and refunds report a wallet's change with their own events.
func countBalanceEvents(e *entry) map[string]int {
	counts := map[string]int{}
	for account := range e.lines {
		switch name, _, _ := strings.Cut(account, "/"); name {
		case "agent_debt":
			counts["AgentDebtChanged"]++
		case "customer_wallet", "partner_wallet", "loyalty_liability":
			if !slices.Contains([]string{"topup", "settlement", "refund"}, e.Kind) {
				counts["CustomerBalanceChanged"]++
			}
		}
	}
	return counts
}

// checkEvents demands that a change and its events were committed together.
func (b *books) checkEvents(events []Event) {
	type announcement struct{ name, subject string }
	counts := map[announcement]int{}
	for _, event := range events {
		switch {
		case event.TenantID != b.ID:
		case event.EntryID != "":
			counts[announcement{event.Name, event.EntryID}]++
		case event.Name == "SettlementCreated":
			counts[announcement{event.Name, event.Key}]++
		}
	}
	demand := func(a announcement, want int, of string) {
		if counts[a] != want {
			b.add(EventDiff, "%s has %d %s events, not %d%s", of, counts[a], a.name, want, b.quoteEntries(of))
		}
		delete(counts, a)
	}
	for subject, entries := range b.entries {
		for _, e := range entries {
			if name, ok := heralds[e.Kind]; e.Kind == "payout" {
				demand(announcement{name, e.ID}, len(e.Amounts)-1, subject)
			} else if ok {
				demand(announcement{name, e.ID}, 1, subject)
			}
			for name, count := range countBalanceEvents(e) {
				demand(announcement{name, e.ID}, count, subject)
			}
		}
	}
	for _, r := range b.winners(record.Settle) {
		if r.Acknowledged() {
			demand(announcement{"SettlementCreated", r.ID}, 1, r.ID)
		}
	}
	for a, count := range counts {
		if a.name != "SettlementCreated" || count > 1 || len(b.entries[a.subject]) == 0 && b.winner(record.Settle, a.subject) == nil {
			b.add(EventDiff, "%d %s events tell of %s, which the books don't have", count, a.name, a.subject)
		}
	}
}

func (f *findings) checkDeliveries(e *Evidence) {
	subscribed := map[string][]string{}
	for _, tenant := range e.Tenants {
		subscribed[tenant.ID] = tenant.WebhookEvents
	}
	f.checkArrivals("Kafka", e.Events, e.Kafka, func(Event) bool { return true })
	f.checkArrivals("the webhook", e.Events, e.Webhook, func(event Event) bool {
		names := subscribed[event.TenantID]
		return len(names) == 0 || slices.Contains(names, event.Name)
	})
}

// checkArrivals reads as a receiver must, which drops the events that it has seen.
func (f *findings) checkArrivals(receiver string, events []Event, arrivals []Arrival, takes func(Event) bool) {
	positions := make(map[string]int, len(events))
	for i, event := range events {
		positions[event.ID] = i
	}
	type line struct{ stream, tenant, key string }
	latest, seen, delivered := map[line]int{}, make(map[Arrival]bool, len(arrivals)), make([]bool, len(events))
	for _, arrival := range arrivals {
		at, known := positions[arrival.EventID]
		if !known {
			f.add(EventDiff, "%s got event %s, which is not in the outbox", receiver, arrival.EventID)
		} else if !seen[arrival] {
			key := line{arrival.Stream, events[at].TenantID, events[at].Key}
			if latest[key] > at {
				f.add(OutOfOrder, "%s got %+v before %+v", receiver, events[latest[key]], events[at])
			}
			latest[key], seen[arrival], delivered[at] = max(latest[key], at), true, true
		}
	}
	for i, event := range events {
		if !delivered[i] && takes(event) {
			f.add(Undelivered, "%s never got %+v", receiver, event)
		}
	}
}
