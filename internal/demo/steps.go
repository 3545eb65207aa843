package demo

import (
	"net/http"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func payACrewOfThree(d *day) {
	d.heading("A crew of three is paid for one step of an order")
	plan := post[step.Plan](d, "/orders/order-crew/steps", body{"amount_minor": 99_999, "currency": "VND", "steps": []body{
		{"order_step_id": "survey", "weight_bps": 3_000, "commission_bps": 1_500},
		{"order_step_id": "install", "weight_bps": 7_000, "commission_bps": 1_500},
	}})
	for _, part := range plan.Steps {
		d.say("%-8s is worth %s, of which its crew shares %s", part.OrderStepID, dong(part.StepRevenueMinor), dong(part.StepCommissionMinor))
	}

	for _, invitation := range []body{
		{"agent_id": "crew-1", "role": "lead"},
		{"agent_id": "crew-2", "role": "helper", "split_bps": 4_000},
		{"agent_id": "crew-3", "role": "specialist", "split_bps": 2_000, "specialty": "wiring"},
	} {
		post[step.Step](d, "/steps/survey/assignments", invitation)
		post[step.Step](d, "/steps/survey/accept", body{"agent_id": invitation["agent_id"]})
	}
	survey := post[step.Step](d, "/steps/survey/complete", nil)
	d.say("The survey is completed. Its earnings wait for the order's money:")
	for _, m := range survey.Agents {
		d.say("  %-7s %-10s %5d bps %6s", m.AgentID, m.Role, m.SplitBPS, dong(m.AmountEarnedMinor))
	}

	usual := get[tenant.Policy](d, "/policy")
	call[tenant.Policy](d, http.MethodPatch, "/policy", body{"payout_delay": "0s"})
	d.tell(d.order("order-crew", 99_999, body{"method": "gateway", "gateway_ref": "pay-crew", "agent_id": nil}))
	call[tenant.Policy](d, http.MethodPatch, "/policy", body{"payout_delay": usual.PayoutDelay})

	id := uuid.NewString()
	post[payout.Order](d, "/payout-orders", body{"payout_order_id": id, "kind": "agency_commission", "currency": "VND", "recipient_ids": []string{"crew-1", "crew-2", "crew-3"}})
	post[payout.Order](d, "/payout-orders/"+id+"/approve", nil)
	paid := post[payout.Order](d, "/payout-orders/"+id+"/mark-paid", nil)
	d.say("With the payout delay waived, %s pays the %d of them %s", paid.Number, len(paid.Items), dong(paid.TotalMinor))
	d.say("The step's run: %s", d.linkTo(survey.Run))
}
