package audit

import (
	"maps"
	"slices"
	"strings"

	"github.com/reckon-ledger/reckon/torture/record"
)

// normalSigns has the accounts that can't end a day below zero: 1 if a debit raises the balance, and -1 if a credit does.
var normalSigns = map[string]int64{
	"agent_debt": 1, "agent_cod_receivable": 1,
	"customer_wallet": -1, "partner_wallet": -1, "agent_payable": -1, "deferred_revenue": -1, "loyalty_liability": -1,
}

// checkBalances judges what no single entry shows: money that was spent or paid out twice, or never.
func (b *books) checkBalances() {
	balances, credits, movements := lines{}, map[string]int{}, map[string]lines{}
	for _, entries := range b.entries {
		for _, e := range entries {
			if movements[e.EffectiveOn] == nil {
				movements[e.EffectiveOn] = lines{}
			}
			for account, amount := range e.lines {
				if movements[e.EffectiveOn][account] += amount; amount < 0 {
					credits[account]++
				}
			}
		}
	}
	for _, day := range slices.Sorted(maps.Keys(movements)) {
		for account, amount := range movements[day] {
			balances[account] += amount
			name, _, _ := strings.Cut(account, "/")
			if balance := normalSigns[name] * balances[account]; balance < 0 {
				b.add(Overdrawn, "%s of %s is %d below zero at the end of %s", account, b.Name, -balance, day)
			}
		}
	}
	for account, balance := range balances {
		if balance < 0 && strings.HasPrefix(account, payable(record.PaidAgent)) {
			b.add(Stuck, "%s of %s is still %d after the last payout", account, b.Name, -balance)
		} else if balance != 0 && strings.HasSuffix(account, "_clearing") {
			b.add(Stuck, "%s of %s has a net debit of %d after the last saga, expected 0", account, b.Name, balance)
		}
	}
	// A wallet that was filled once, before it was used, never held less than it ends with.
	for _, r := range b.winners(record.Settle) {
		wallet := walletOf(r.Body)
		if r.Answer.Status == "failed" && credits[wallet] == 1 && -balances[wallet] >= r.Body.Amount {
			b.add(WrongAnswer, "%s failed for want of funds, but %s has %d%s", r.ID, wallet, -balances[wallet], quote(r.calls...))
		}
	}
}

func (b *books) checkTopups() {
	for _, r := range b.winners(record.Topup) {
		topup := post("topup", captured(r.Body.Amount, r.Body.Fee), lines{r.Body.OwnerType + "_wallet/" + r.Body.OwnerID: -r.Body.Amount})
		b.expect(r, r.ID, topup)
		if reversal := b.winner(record.ReverseTopup, r.ID); reversal != nil {
			b.expect(reversal, r.ID, post("topup_reversal", negateLines(topup.lines)))
		}
	}
}

func captured(amount, fee int64) lines {
	return lines{"cash_gateway": amount - fee, "gateway_fee_expense": fee}
}

// walletOf names the wallet that pays for an order, and that its refunds go to.
func walletOf(order record.Body) string {
	if order.Method == "partner_wallet" {
		return "partner_wallet/" + order.PartnerID
	}
	return "customer_wallet/" + order.CustomerID
}

func payable(agent string) string { return "agent_payable/" + agent }
