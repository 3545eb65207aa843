package demo

import (
	"net/http"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func payOutAndClawBack(d *day) {
	const agent = "agent-9"
	work := func(id string, price money.Minor) {
		d.tell(d.order(id, price, body{"method": "gateway", "gateway_ref": "pay-" + id, "agent_id": agent}))
	}
	debt := func() string {
		return dong(get[ledger.Balance](d, "/balances/agent_debt?currency=VND&owner_id="+agent).BalanceMinor)
	}
	d.heading("An agent is paid, the order is refunded, and the next payout recovers the debt")
	usual := get[tenant.Policy](d, "/policy")
	call[tenant.Policy](d, http.MethodPatch, "/policy", body{"payout_delay": "0s"}) // the day can't wait for tomorrow

	work("job-1", 400_000)
	d.payOut(agent)

	post[refund.Refund](d, "/refunds", body{"refund_id": "job-1-no-show", "order_id": "job-1", "amount_minor": 400_000, "fault": "no_show", "destination": "wallet"})
	d.say("job-1 is refunded in full for a no-show, after the payout: %s owes %s", agent, debt())

	work("job-2", 1_000_000)
	last := d.payOut(agent)
	d.say("The rest went against the debt, which is now %s", debt())
	d.say("The payout order's run: %s", d.linkTo(last.Run))

	call[tenant.Policy](d, http.MethodPatch, "/policy", body{"payout_delay": usual.PayoutDelay})
}

// payOut drafts, approves and pays all that one agent can be paid.
func (d *day) payOut(agent ident.ID) payout.Order {
	id := uuid.NewString()
	draft := post[payout.Order](d, "/payout-orders", body{"payout_order_id": id, "kind": "agency_commission", "currency": "VND", "recipient_ids": []ident.ID{agent}})
	post[payout.Order](d, "/payout-orders/"+id+"/approve", body{"expected_total_minor": draft.TotalMinor})
	paid := post[payout.Order](d, "/payout-orders/"+id+"/mark-paid", nil)
	d.say("%s is drafted, approved and %s: %s to %s", paid.Number, paid.Status, dong(paid.TotalMinor), agent)
	return paid
}
