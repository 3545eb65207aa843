package demo

import (
	"maps"

	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

func settleByEveryMethod(d *day) {
	d.heading("Orders are settled, at 8% VAT and 15% commission")
	post[funds.Topup](d, "/topups", body{"topup_id": "topup-1", "owner_type": "customer", "owner_id": "customer-1", "amount_minor": 500_000, "currency": "VND"})
	post[funds.Topup](d, "/topups", body{"topup_id": "topup-2", "owner_type": "partner", "owner_id": "partner-1", "amount_minor": 2_000_000, "currency": "VND"})

	d.tell(d.order("order-1", 99_999, body{"method": "wallet"}))
	d.tell(d.order("order-2", 750_000, body{"method": "partner_wallet", "partner_id": "partner-1"}))

	d.tell(d.order("order-3", 1_200_000, body{"method": "gateway"}))
	d.tell(post[settlement.Settlement](d, "/settlements/order-3/gateway-results",
		body{"gateway_ref": "pay-3", "outcome": "succeeded", "amount_minor": 1_200_000, "gateway_fee_minor": 18_000}))

	d.tell(d.order("order-4", 450_000, body{"method": "wallet", "agent_id": "agent-2"}))
	d.tell(post[settlement.Settlement](d, "/settlements/order-4/attempts", body{"attempt_id": "in-cash", "method": "cod"}))
	d.tell(post[settlement.Settlement](d, "/settlements/order-4/cod-collection", nil))
	d.tell(post[settlement.Settlement](d, "/settlements/order-4/cod-remittance", body{"amount_minor": 450_000}))

	post[funds.GatewayTransfer](d, "/gateway-transfers", body{"transfer_id": "transfer-1", "amount_minor": 3_000_000, "currency": "VND"})

	waiting := d.order("order-5", 300_000, body{"method": "cod", "agent_id": "agent-2"})
	d.tell(waiting)
	d.say("The run that recorded it: %s", d.linkTo(waiting.Run))
}

// order settles an order of customer-1's, by default worked by agent-1.
func (d *day) order(id string, price money.Minor, fields body) settlement.Settlement {
	request := body{"order_id": id, "amount_minor": price, "currency": "VND", "customer_id": "customer-1", "agent_id": "agent-1"}
	maps.Copy(request, fields)
	return post[settlement.Settlement](d, "/settlements", request)
}

func (d *day) tell(s settlement.Settlement) {
	const line = "%-9s %10s by %-15s %s"
	switch s.Status {
	case settlement.Settled:
		recipient := "agent"
		if s.Stepped {
			recipient = "crews"
		}
		d.say(line+": VAT %s, commission %s, %s %s", s.OrderID, dong(s.AmountMinor), s.Method, s.Status,
			dong(s.VATMinor), dong(s.CommissionMinor-s.CrewMinor), recipient, dong(s.AgentNetMinor+s.CrewMinor))
	case settlement.Failed:
		d.say(line+": %s", s.OrderID, dong(s.AmountMinor), s.Method, s.Status, s.FailureReason)
	default:
		d.say(line, s.OrderID, dong(s.AmountMinor), s.Method, s.Status)
	}
}
