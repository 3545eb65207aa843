package audit

import "github.com/reckon-ledger/reckon/torture/record"

// order is a settlement's request, and how its price must be split.
type order struct {
	record.Body
	vat, commission, net int64
	// crew is the part of the commission that the sale credits to step_clearing.
	crew int64
	// shares are what the members of its crews earned.
	shares []share
}

// share is one member's earning from a completed step.
type share struct {
	stepID, agentID   string
	isLead            bool
	amount, stepPrice int64
}

func (b *books) vatOf(price int64) int64 { return round(price, b.VATBPS, whole+b.VATBPS) }

func (b *books) priceOf(body record.Body) order {
	o := order{Body: body, vat: b.vatOf(body.Amount)}
	o.commission = round(o.Amount-o.vat, b.CommissionBPS, whole)
	if plan := b.winner(record.Plan, o.OrderID); plan != nil {
		o.commission = o.Amount - o.vat
		o.shares, o.crew = b.checkSteps(plan.ID, plan.Body)
	}
	o.net = o.Amount - o.vat - o.commission
	return o
}

// getSaleCredits returns the sale's credits, other than the agent's part.
func (o order) getSaleCredits() lines {
	return lines{"vat_payable": -o.vat, "revenue_commission": o.crew - o.commission, "step_clearing": -o.crew}
}

func (o order) settledFrom(source lines) posting {
	return post("settlement", source, o.getSaleCredits(), lines{payable(o.AgentID): -o.net})
}

func (b *books) checkOrders() {
	asked := map[string][]*request{}
	for _, r := range b.winners(record.Refund) {
		if r.Body.Fault == "duplicate" {
			b.checkUnappliedReturn(r)
		} else {
			asked[r.Body.OrderID] = append(asked[r.Body.OrderID], r)
		}
	}
	check := func(r *request, body record.Body) {
		o := b.priceOf(body)
		switch {
		case o.GatewayRef != "":
			b.expect(r, o.OrderID, o.settledFrom(captured(o.Amount, o.Fee)))
		case o.Method != "gateway" && o.Method != "cod" && r.Answer.Status != "failed":
			b.expect(r, o.OrderID, o.settledFrom(lines{walletOf(body): o.Amount}))
		}
		b.checkLaterPayments(o)
		b.checkLoyalty(o, b.checkRefunds(o, asked[o.OrderID]))
	}
	for _, r := range b.winners(record.Settle) {
		check(r, r.Body)
	}
	for _, r := range b.winners(record.Publish) {
		check(r, *r.Body.Payload.Settlement)
	}
}

// checkLaterPayments follows money that came by a command. Each sum settles the order or, if it came too late, fills the wallet.
func (b *books) checkLaterPayments(o order) {
	id, settlements := o.OrderID, len(b.entriesOf(o.OrderID, "settlement"))
	if settlements > 1 || settlements == 1 && b.acknowledged(record.Void, id) {
		b.add(Unexplained, "%s was settled twice, or both settled and voided%s", id, b.quoteEntries(id))
	}
	orKept := func(inTime posting, source lines) []posting {
		if settlements == 0 && b.winner(record.Void, id) == nil {
			return []posting{inTime}
		}
		return []posting{inTime, post("topup", source, lines{"customer_wallet/" + o.CustomerID: -o.Amount})}
	}
	for _, r := range append(b.possibles(record.GatewayResult, id), b.possibles(record.Attempt, id)...) {
		if source := captured(o.Amount, r.Body.Fee); r.Body.Outcome != "failed" {
			b.expect(r, id, orKept(o.settledFrom(source), source)...)
		}
	}
	held, debt := "agent_cod_receivable/"+o.AgentID, "agent_debt/"+o.AgentID
	for _, r := range b.possibles(record.Collect, id) {
		b.expect(r, id, orKept(post("cod_collection", o.getSaleCredits(), lines{held: o.Amount, "cod_clearing": -o.net}), lines{debt: o.Amount})...)
	}
	for _, r := range b.possibles(record.Remit, id) {
		if !r.Acknowledged() && b.acknowledged(record.Remit, id) {
			continue
		}
		b.expect(r, id, post("cod_remittance", lines{"cash_bank": r.Body.Amount, debt: o.Amount - r.Body.Amount, held: -o.Amount}))
		b.expect(r, id, post("settlement", lines{"cod_clearing": o.net, payable(o.AgentID): -o.net}))
	}
}

// checkLoyalty passes over a reward that is still pending, which has no entry.
func (b *books) checkLoyalty(o order, refunded int64) {
	confirmed := b.entriesOf(o.OrderID, "loyalty")
	if len(confirmed) == 0 {
		return
	}
	var sum lines
	for _, e := range append(b.entriesOf(o.OrderID, "loyalty_clawback"), confirmed[0]) {
		sum, e.explained = plus(sum, e.lines), true
	}
	if want := floor(o.Amount-refunded, b.LoyaltyBPS, whole); sum["marketing_expense"] != want || sum["loyalty_liability/"+o.CustomerID] != -want {
		b.add(Lost, "the loyalty of %s should come to %d%s", o.OrderID, want, b.quoteEntries(o.OrderID))
	}
}

// checkSteps returns what the completed steps credited their crews, and what the sale must credit to step_clearing.
// The clients plan an order for its whole price.
func (b *books) checkSteps(orderID string, plan record.Body) (shares []share, crew int64) {
	left := plan.Amount
	for i, step := range plan.Steps {
		price := floor(plan.Amount, step.WeightBPS, whole)
		if i == len(plan.Steps)-1 {
			price = left
		}
		left -= price
		commission := floor(price, step.CommissionBPS, whole)
		if commission == 0 {
			continue // there is nothing to post
		}
		completion := b.winner(record.CompleteStep, step.ID)
		if b.acknowledged(record.CancelStep, step.ID) && !b.acknowledged(record.CompleteStep, step.ID) {
			// A cancellation before the sale leaves the step out of it. One after the sale releases the commission.
			if b.allow(orderID, post("step_release", lines{"step_clearing": commission, "revenue_commission": -commission})) {
				crew += commission
			}
			continue
		}
		if crew += commission; completion == nil {
			continue
		}
		earned := lines{"step_clearing": commission}
		for _, s := range b.divideCommission(step.ID, price, commission) {
			earned[payable(s.agentID)], shares = -s.amount, append(shares, s)
		}
		b.expect(completion, step.ID, post("step_earnings", earned))
	}
	return shares, crew
}

// divideCommission gives each helper their split, rounded down, and the lead the remainder.
func (b *books) divideCommission(stepID string, stepPrice, commission int64) (shares []share) {
	lead := share{stepID: stepID, stepPrice: stepPrice, isLead: true, amount: commission}
	for _, r := range b.possibles(record.Assign, stepID) {
		if r.Body.Role == "lead" {
			lead.agentID = r.Body.AgentID
			continue
		}
		helper := share{stepID: stepID, stepPrice: stepPrice, agentID: r.Body.AgentID, amount: floor(commission, r.Body.SplitBPS, whole)}
		lead.amount, shares = lead.amount-helper.amount, append(shares, helper)
	}
	return append(shares, lead)
}
