package console

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// unappliedPayments are identified by their top-up's id. Only their commands have pages.
var unappliedPayments = kind{Noun: "unapplied payment", page: "/unapplied-payments/", route: "/topups"}

// unappliedPayment is a top-up that was meant for an order, and how much of it refunds return.
type unappliedPayment struct {
	*funds.Topup
	ReturnedMinor money.Minor
}

// readUnappliedPayment starts from the top-up, because a reversal removes the payment from its settlement.
func readUnappliedPayment(v *visit) (*unappliedPayment, error) {
	topup, err := read[funds.Topup](v, unappliedPayments.route)
	if err != nil {
		return nil, err
	}
	if topup.OrderID == "" {
		return nil, errNoPage
	}
	order, err := get[settlement.Settlement](v, "/settlements/"+string(topup.OrderID), nil)
	if err != nil {
		return nil, err
	}
	payment := &unappliedPayment{Topup: topup}
	if listed := order.FindUnapplied(topup.GatewayRef); listed != nil && listed.TopupID == topup.TopupID {
		payment.ReturnedMinor = listed.ReturnedMinor
	}
	return payment, nil
}

func confirmUnappliedCommand(v *visit) error {
	prepare := func(v *visit) (view confirmView[unappliedPayment], err error) {
		if view.Record, err = readUnappliedPayment(v); err != nil {
			return view, err
		}
		view.Noun, view.Back = unappliedPayments.Noun, orders.address(view.Record.OrderID)
		view.command, err = v.findCommand(buildUnappliedCommands(view.Record))
		return view, err
	}
	return confirm(v, prepare, func(view confirmView[unappliedPayment]) string { return view.Back })
}

func (v *visit) buildUnappliedButtons(order *settlement.Settlement, listed settlement.Unapplied) []button {
	topup := &funds.Topup{TopupID: listed.TopupID, GatewayRef: listed.GatewayRef, AmountMinor: listed.AmountMinor, Currency: order.Currency}
	return v.buttons(unappliedPayments.address(listed.TopupID), buildUnappliedCommands(&unappliedPayment{topup, listed.ReturnedMinor}))
}

func buildUnappliedCommands(p *unappliedPayment) []command {
	isReversed, remaining := !p.ReversedAt.IsZero(), p.AmountMinor-p.ReturnedMinor
	reversalEffect := "Its gateway reference can then be reported again."
	if p.GatewayRef == "" {
		reversalEffect = "The agent's debt for the cash is reversed too."
	}
	return []command{{
		Name: "return", path: refunds.route, operation: "createRefund", Offered: !isReversed && p.GatewayRef != "" && remaining > 0,
		Label: "Return to source", done: "The return is recorded.",
		Effect: fmt.Sprintf("The amount leaves the wallet of customer %s at once, and is refunded through the gateway. "+
			"If that refund fails, it goes back to the wallet. The order's sale and earnings don't change.", p.OwnerID),
		// With the fault duplicate and no borne_by, the API never refunds the sale, even if gateway_ref has since been reversed and has paid for it.
		constantMembers: members{
			"order_id": text(string(p.OrderID)), "gateway_ref": text(string(p.GatewayRef)),
			"fault": text(string(tenant.FaultDuplicate)), "destination": text(string(refund.ToSource)),
		},
		Fields: []field{
			{Name: "refund_id", Control: fixed, Value: uuid.Must(uuid.NewV7()).String()},
			amountField("Amount", p.Currency, remaining),
			{
				Name: "gateway_refund_ref", Label: "The gateway's refund reference", Control: line, Optional: true,
				Hint: "Only for a refund already made in the gateway's dashboard. It is posted at once, and the gateway isn't called.",
			},
		},
	}, {
		Name: "reverse", path: unappliedPayments.route + "/" + string(p.TopupID) + "/reverse", operation: "reverseTopup", Drastic: true,
		Offered: !isReversed && p.ReturnedMinor == 0, Label: "Reverse payment", done: "The payment is reversed.",
		Effect: fmt.Sprintf("Use this only for a payment that was reported by mistake. It takes %s out of the wallet of customer %s, and refunds nothing. %s",
			formatMoney(p.AmountMinor, p.Currency), p.OwnerID, reversalEffect),
		Fields: []field{reasonField},
	}}
}
