package console

import (
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var (
	outcomeField = field{Name: "outcome", Label: "The gateway says that it", Control: choice, Choices: settlement.OutcomeFailed.Values()}
	reasonField  = field{Name: "reason", Label: "Reason", Control: prose}
)

func amountField(label string, currency money.Currency, usual money.Minor) field {
	return field{Name: "amount_minor", Label: label, Control: amount, Currency: currency, Value: currency.Format(usual)}
}

func settlementCommands(s *settlement.Settlement) []command {
	route, price := "/settlements/"+string(s.OrderID), formatMoney(s.AmountMinor, s.Currency)
	return []command{{
		Name: "gateway-result", path: route + "/gateway-results", operation: "reportGatewayResult",
		Offered: s.Status == settlement.AwaitingGateway || s.Status == settlement.Failed && s.Method == settlement.Gateway,
		Label:   "Report gateway result", done: "The gateway's result is recorded.",
		Effect: fmt.Sprintf("A success for %s settles the order. Any other amount goes to the customer's wallet instead. Report only what the gateway itself shows.", price),
		Fields: []field{
			outcomeField,
			{Name: "gateway_ref", Label: "The gateway's reference", Control: line},
			amountField("Amount", s.Currency, s.AmountMinor),
			{Name: "gateway_fee_minor", Label: "Fee", Hint: "By default, the fee given with the attempt.", Control: amount, Currency: s.Currency, Optional: true},
		},
	}, {
		Name: "collect", path: route + "/cod-collection", operation: "collectCash", Offered: s.Status == settlement.CODPending,
		Label: "Record collection", done: "The cash is recorded as collected.",
		Effect: fmt.Sprintf("This books the sale, with its VAT and revenue. Agent %s will be holding %s, and will have to remit it.", s.AgentID, price),
	}, {
		Name: "remit", path: route + "/cod-remittance", operation: "remitCash", Offered: s.Status == settlement.CODCollected,
		Label: "Record remittance", done: "The cash is recorded as remitted.",
		Effect: fmt.Sprintf("This settles the order. Whatever is short of %s becomes a debt of agent %s. Cash is remitted only once.", price, s.AgentID),
		Fields: []field{amountField("Amount that reached the bank", s.Currency, s.AmountMinor)},
	}, {
		Name: "void", path: "/orders/" + string(s.OrderID) + "/void", operation: "voidOrder", Drastic: true,
		Offered: s.Status == settlement.AwaitingGateway || s.Status == settlement.CODPending || s.Status == settlement.Failed,
		Label:   "Void order", done: "The order is voided.",
		Effect: "The order can never be paid, and its earnings and open steps are cancelled. Money that still arrives goes to the customer's wallet.",
	}}
}

func refundCommands(r *refund.Refund) []command {
	failureEffect := "releases it"
	if r.TopupID != "" {
		failureEffect = "puts it back in the customer's wallet"
	}
	return []command{{
		Name: "gateway-result", path: refunds.route + "/" + string(r.RefundID) + "/gateway-results", operation: "reportRefundResult",
		Offered: r.Status == refund.Pending, Label: "Report refund result", done: "The gateway's result is recorded.",
		Effect: fmt.Sprintf("A success posts the refund of %s, and a failure %s. Report only what the gateway itself shows: silence is not a failure.",
			formatMoney(r.AmountMinor, r.Currency), failureEffect),
		Fields: []field{outcomeField},
	}}
}

func stepCommands(s *step.Step) []command {
	route := steps.route + "/" + string(s.OrderStepID)
	return []command{{
		Name: "complete", path: route + "/complete", operation: "completeStep", Offered: s.Status == step.InProgress,
		Label: "Complete step", done: "The step is completed.",
		Effect: fmt.Sprintf("The crew earns %s. An invitation that is still unanswered gives its share back to the lead.", formatMoney(s.StepCommissionMinor, s.Currency)),
	}, {
		Name: "cancel", path: route + "/cancel", operation: "cancelStep", Offered: !s.Status.IsTerminal(), Drastic: true,
		Label: "Cancel step", done: "The step is cancelled.",
		Effect: "The step earns nothing, and can't be opened again. Its commission becomes revenue once the order is paid. The customer isn't refunded.",
	}}
}

func payoutCommands(o *payout.Order) []command {
	route, total := payouts.route+"/"+o.PayoutOrderID.String(), formatMoney(o.TotalMinor, o.Currency)
	return []command{{
		Name: "approve", path: route + "/approve", operation: "approvePayoutOrder", Offered: o.Status == payout.Draft,
		Label: "Approve", done: fmt.Sprintf("%s is approved, and waits to be paid.", o.Number),
		Effect: fmt.Sprintf("This releases %s for payment. Holds, refunds and debts are checked again first; if the total has changed, nothing is posted and you will be asked again.", total),
		Fields: []field{{Name: "expected_total_minor", Control: fixedNumber, Value: strconv.FormatInt(int64(o.TotalMinor), 10)}},
	}, {
		Name: "mark-paid", path: route + "/mark-paid", operation: "markPayoutOrderPaid", Offered: o.Status == payout.PendingPayment,
		Label: "Mark paid", done: fmt.Sprintf("%s is marked paid.", o.Number),
		Effect: fmt.Sprintf("This books %s out of the bank, and can't be undone. Reckon makes no transfer: confirm once the bank has.", total),
	}, {
		Name: "reject", path: route + "/reject", operation: "rejectPayoutOrder", Offered: o.Status == payout.PendingPayment, Drastic: true,
		Label: "Reject", done: fmt.Sprintf("%s is rejected.", o.Number),
		Effect: "Nothing is paid. The earnings are set against their agents' debts, and the rest are free for another order. Make sure that the bank isn't paying it.",
		Fields: []field{reasonField},
	}, {
		Name: "cancel", path: route + "/cancel", operation: "cancelPayoutOrder", Offered: o.Status == payout.Draft, Drastic: true,
		Label: "Cancel draft", done: fmt.Sprintf("%s is cancelled.", o.Number), Effect: "Nothing is paid, and the earnings are free for another order.",
	}}
}

func claimCommands(c *warranty.Claim) []command {
	route, pending := claims.route+"/"+string(c.WarrantyClaimID), c.Status == warranty.ClaimPendingApproval
	agent := field{Name: "agent_id", Label: "Agent", Control: line, Value: string(c.AgentID)}
	anyAgent := agent
	anyAgent.Optional = true
	return []command{{
		Name: "approve", path: route + "/approve", operation: "approveWarrantyClaim", Offered: pending,
		Label: "Approve", done: "The repair is approved.", Effect: "The customer gets a free order for the repair.", Fields: []field{anyAgent},
	}, {
		Name: "reject", path: route + "/reject", operation: "rejectWarrantyClaim", Offered: pending, Drastic: true,
		Label: "Reject", done: "The claim is rejected.", Effect: "The claim closes, and the warranty gets its repair back.",
		Fields: []field{{Name: "reason", Label: "Reason", Control: prose, Optional: true}},
	}, {
		Name: "complete", path: route + "/complete", operation: "completeWarrantyClaim", Offered: c.Status == warranty.ClaimApproved,
		Label: "Complete", done: "The claim is completed.", Effect: "The agent earns the cost of the work.",
		Fields: []field{agent, {Name: "cost_minor", Label: "Cost", Control: amount, Currency: c.Currency}},
	}, {
		Name: "cancel", path: route + "/cancel", operation: "cancelWarrantyClaim", Offered: c.Status == warranty.ClaimApproved, Drastic: true,
		Label: "Cancel claim", done: "The claim is cancelled.", Effect: "The claim closes, and goes back into the warranty's quota.",
	}, {
		Name: "reverse", path: route + "/reverse", operation: "reverseWarrantyClaim", Offered: c.Status == warranty.ClaimCompleted, Drastic: true,
		Label: "Reverse completion", done: "The completion is reversed.",
		Effect: "The cost is taken back from the agent's earning, or becomes their debt if its payout is already approved. The claim can then be completed again.",
		Fields: []field{reasonField},
	}}
}

// draftPayout puts the new order's id in the form, so that sending it twice drafts one.
func draftPayout(v *visit) error {
	prepare := func(v *visit) (confirmView[payout.Order], error) {
		in, err := v.chooseCurrency()
		return confirmView[payout.Order]{Back: Path + "/payouts", command: command{
			path: payouts.route, operation: "createPayoutOrder", Offered: true, Label: "Draft a payout order", done: "The payout order is drafted.",
			Effect:          "The draft takes every earning that can be paid out. Agents' debts are recovered from those earnings first, and that stands even if the draft is cancelled. If nothing is left to pay, no draft is made and no debt is recovered.",
			constantMembers: members{"all_recipients": jsontext.Value("true")},
			Fields: []field{
				{Name: "payout_order_id", Control: fixed, Value: uuid.Must(uuid.NewV7()).String()},
				{Name: "kind", Label: "Kind", Control: choice, Choices: earning.AgencyCommission.Values(), Value: string(earning.AgencyCommission)},
				{Name: "currency", Label: "Currency", Control: line, Value: string(in.Currency)},
			},
		}}, err
	}
	return confirm(v, prepare, func(confirmView[payout.Order]) string {
		return payouts.address(ident.ID(v.r.PostFormValue("payout_order_id")))
	})
}
