package demo

import (
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
)

func refundThroughTheGateway(d *day) {
	d.heading("An order is refunded through a gateway that drops its reply")
	provider := sandbox.New()
	provider.SetBehavior("refund-1", sandbox.DropResponse)
	provider.SetBehavior("refund-2", sandbox.Decline)
	listening := httptest.NewServer(provider)
	defer listening.Close()
	call[tenant.Policy](d, http.MethodPatch, "/policy", body{"gateway_url": listening.URL})
	defer call[tenant.Policy](d, http.MethodPatch, "/policy", body{"gateway_url": ""})

	made := d.refundToSource("refund-1")
	d.say("%-9s %10s of %s %s: VAT %s, commission %s, agent %s", made.RefundID, dong(made.AmountMinor), made.OrderID, made.Status,
		dong(made.VATMinor), dong(made.CommissionMinor), dong(made.AgentNetMinor))
	d.say("The gateway was asked %d times under one key, and made %d refund: %s", provider.CountRequests("refund-1"), len(provider.ListRefunds()), d.linkTo(made.Run))

	declined := d.refundToSource("refund-2")
	d.say("%-9s %10s of %s %s: %s, so its reservation is released", declined.RefundID, dong(declined.AmountMinor), declined.OrderID, declined.Status, declined.FailureReason)
}

// refundToSource returns a quarter of order-3 to the card that paid for it, and waits for the gateway's answer.
func (d *day) refundToSource(id string) refund.Refund {
	r := post[refund.Refund](d, "/refunds", body{"refund_id": id, "order_id": "order-3", "amount_minor": 300_000, "fault": "overcharge", "destination": "source"})
	for deadline := time.Now().Add(d.client.Patience); r.Status == refund.Pending && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
		r = get[refund.Refund](d, "/refunds/"+id)
	}
	return r
}
