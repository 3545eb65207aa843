package demo

import (
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/notification"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func completeAnOrderByEvent(d *day) {
	d.heading("The order service posts OrderCompleted, and the consumers do the rest")
	call[tenant.Policy](d, http.MethodPatch, "/policy", body{"loyalty_bps": 200})
	post[events.Envelope](d, "/events", body{"event_id": uuid.New(), "event_name": events.NameOrderCompleted, "payload": body{
		"order_id": "order-6", "settlement": body{
			"method": "gateway", "gateway_ref": "pay-6", "amount_minor": 650_000, "currency": "VND", "customer_id": "customer-6", "agent_id": "agent-1",
		},
	}})
	line := await(d, "/orders/order-6", func(line db.Timeline) bool { return line.Loyalty != nil && line.Settled && line.Warranty != nil })
	inbox := await(d, "/notifications?recipient_id=customer-6", func(page db.Page[notification.Notification]) bool { return len(page.Items) == 2 })
	if d.err != nil {
		return
	}
	d.tell(*line.Settlement)
	d.say("Loyalty of %s is %s until %s", dong(line.Loyalty.AmountMinor), line.Loyalty.Status, line.Loyalty.DueAt.Format(time.DateOnly))
	for _, message := range inbox.Items {
		d.say("To %s: %s", message.RecipientID, message.Text)
	}
	call[tenant.Policy](d, http.MethodPatch, "/policy", body{"loyalty_bps": 0})
}
