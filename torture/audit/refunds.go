package audit

import (
	"slices"

	"github.com/reckon-ledger/reckon/torture/record"
)

// reversedBy is what refunds of this much in all have taken back, if each was borne as refund is.
// The clients refund an order with steps only once.
func (o order) reversedBy(refund record.Body, refunded int64) lines {
	vat := floor(o.vat, refunded, o.Amount)
	commission := floor(o.commission, refunded-vat, max(o.Amount-o.vat, 1))
	total := lines{"vat_payable": vat, "revenue_commission": commission, getBearerAccount(refund, o.AgentID, true): refunded - vat - commission}
	for _, s := range o.shares {
		var part int64
		switch refund.StepID {
		case "":
			part = floor(s.amount, refunded, o.Amount)
		case s.stepID:
			part = floor(s.amount, refunded, s.stepPrice)
		}
		total[getBearerAccount(refund, s.agentID, s.isLead)] += part
		total["revenue_commission"] -= part
	}
	return total
}

// getBearerAccount returns the account that a refund debits for an agent's unpaid part. Of the clients' faults, only goodwill
// is the platform's by default. A helper bears only work that was cancelled.
func getBearerAccount(refund record.Body, agentID string, isLead bool) string {
	isBorneByAgent := refund.BorneBy == "agent" || refund.BorneBy == "" && refund.Fault != "goodwill"
	if isBorneByAgent && (isLead || refund.Fault == "cancelled") {
		return payable(agentID)
	}
	return "refund_expense"
}

// moveToDebt turns as much of an expected debit of an agent's payable into debt as the entry did.
// Whether the agent had been paid by then is a race. Who bears the amount is not.
func moveToDebt(expected lines, e *entry, agentID string) lines {
	account := "agent_debt/" + agentID
	if debt := e.lines[account]; debt > 0 && debt <= expected[payable(agentID)] {
		return plus(expected, lines{account: debt, payable(agentID): -debt})
	}
	return expected
}

// checkRefunds goes through an order's refunds in the order in which they were posted, and returns their sum.
func (b *books) checkRefunds(o order, asked []*request) (refunded int64) {
	for _, e := range b.refunds[o.OrderID] {
		r := b.winner(record.Refund, e.RecordID)
		if r == nil || r.Ending == "failed" || len(b.entries[e.RecordID]) > 1 {
			continue // and so it stays unexplained
		}
		expected := plus(o.reversedBy(r.Body, refunded+r.Body.Amount), negateLines(o.reversedBy(r.Body, refunded)))
		refunded += r.Body.Amount
		b.expect(r, r.ID, post("refund", moveToDebt(expected, e, o.AgentID), lines{refundedTo(r.Body, o.Body): -r.Body.Amount}))
	}
	for _, r := range asked {
		if slices.Contains([]string{r.Answer.Status, r.Ending}, "settled") && len(b.entries[r.ID]) == 0 {
			b.add(Lost, "refund %s has no entry%s", r.ID, quote(r.calls...))
		}
	}
	if refunded > o.Amount {
		b.add(Overdrawn, "%d was refunded of %s, whose price is %d", refunded, o.OrderID, o.Amount)
	}
	return refunded
}

// checkUnappliedReturn follows a second capture from the wallet, through refund_clearing, to the gateway or back.
func (b *books) checkUnappliedReturn(r *request) {
	wallet, amount := walletOf(b.winner(record.Settle, r.Body.OrderID).Body), r.Body.Amount
	destination := "cash_gateway"
	if r.Ending == "failed" {
		destination = wallet
	}
	b.expect(r, r.ID, post("unapplied_return", lines{wallet: amount, "refund_clearing": -amount}))
	b.expect(r, r.ID, post("unapplied_return", lines{"refund_clearing": amount, destination: -amount}))
}

func refundedTo(refund, order record.Body) string {
	if refund.Destination == "source" {
		return "cash_gateway"
	}
	return walletOf(order)
}

// checkGateway demands an entry for each refund that the gateway made, and the reverse.
func (f *findings) checkGateway(e *Evidence) {
	posted := map[string]GatewayRefund{}
	for i, row := range e.Entries {
		if row.Kind != "refund" && row.Kind != "unapplied_return" {
			continue
		}
		if returned := -linesOf(&e.Entries[i])["cash_gateway"]; returned != 0 {
			posted[row.RecordID] = GatewayRefund{RefundID: row.RecordID, AmountMinor: returned, Currency: row.Currency}
		}
	}
	for _, made := range e.Refunds {
		if booked := posted[made.RefundID]; booked.AmountMinor != made.AmountMinor || booked.Currency != made.Currency {
			f.add(GatewayDiff, "it made %+v, and the journal has %+v", made, booked)
		}
		delete(posted, made.RefundID)
	}
	for _, booked := range posted {
		f.add(GatewayDiff, "it never made %+v", booked)
	}
}
