package audit

import (
	"strings"

	"github.com/reckon-ledger/reckon/torture/record"
)

func (b *books) checkEarnings() {
	for _, r := range b.winners(record.Earn) {
		amount, owed := r.Body.Amount, payable(r.Body.RecipientID)
		b.expect(r, r.ID, post("earning", lines{"agent_commission_expense": amount, owed: -amount}))
		if cancellation := b.winner(record.CancelEarning, r.ID); cancellation != nil {
			b.expect(cancellation, r.ID, post("earning_cancellation", lines{"agent_commission_expense": -amount, owed: amount}))
		}
	}
}

// checkPayouts holds each payment to what its approver saw. That no earning is paid twice, or never, shows in the balances.
func (b *books) checkPayouts() {
	for _, payment := range b.winners(record.MarkPaid) {
		if !payment.Acknowledged() && b.acknowledged(record.Reject, payment.ID) {
			continue
		}
		paid := lines{}
		for _, item := range b.winner(record.Approve, payment.ID).Answer.Items {
			paid[payable(item.RecipientID)] += item.Amount
			paid["cash_bank"] -= item.Amount
		}
		b.expect(payment, payment.ID, post("payout", paid))
	}
	// Each of these commands recovers debt at most once, and never if it was rejected.
	for _, op := range []record.Op{record.Draft, record.Approve, record.Reject} {
		for _, r := range b.winners(op) {
			b.allow(r.ID, b.listRecoveries(r.ID)...)
		}
	}
}

// listRecoveries returns, for each debt_recovery entry of a payout order, the entry that its credits of debt imply.
func (b *books) listRecoveries(payoutOrderID string) (recoveries []posting) {
	for _, e := range b.entriesOf(payoutOrderID, "debt_recovery") {
		recovered := lines{}
		for account, amount := range e.lines {
			if agent, ok := strings.CutPrefix(account, "agent_debt/"); ok && amount < 0 {
				recovered[account], recovered[payable(agent)] = amount, -amount
			}
		}
		recoveries = append(recoveries, post("debt_recovery", recovered))
	}
	return recoveries
}
