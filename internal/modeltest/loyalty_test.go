package modeltest

import (
	"time"

	"github.com/stretchr/testify/require"
)

func (o *order) getReward() int64 { return (o.price - o.refunded) * loyaltyBPS / 10_000 }

// clawBackReward takes back as much of amount as the customer has not redeemed.
func (m *model) clawBackReward(o *order, amount int64) {
	if liability := o.getCustomerKey("loyalty_liability"); o.isRewardConfirmed {
		m.ledger.post(m.now, liability, o.getKey("marketing_expense"), min(amount, m.getBalance(liability)))
	}
}

// confirmRewards does the work of the loyalty Schedule, which the test's server doesn't have.
func (s *simulation) confirmRewards() {
	due := filter(s.orders, func(o *order) bool {
		return o.status == "settled" && !o.isRewardConfirmed && o.getReward() > 0 && s.now.After(o.settledAt.Add(refundWindow))
	})
	if len(due) == 0 {
		return
	}
	s.logStep("loyalty confirmation")
	s.client.AwaitConsumers()
	confirmedCount, err := s.client.Server.Store.ConfirmLoyalty(s.t.Context(), struct{}{})
	require.NoError(s.t, err)
	require.Len(s.t, due, confirmedCount)
	for _, o := range due {
		o.isRewardConfirmed = true
		s.ledger.post(s.now, o.getKey("marketing_expense"), o.getCustomerKey("loyalty_liability"), o.getReward())
	}
}

func (s *simulation) redeemLoyalty() {
	liability := s.chooseFundedKey("loyalty_liability", customers)
	if liability.owner == "" {
		return
	}
	amount, wallet := s.chooseAmount(s.getBalance(liability)), balanceKey{liability.currency, "customer_wallet", liability.owner}
	r := newCommand("redemption", "/adjustments", J{"adjustment_id": s.generateID("j"), "reason": "Redemption", "currency": wallet.currency, "lines": []J{
		{"account": liability.account, "owner_id": liability.owner, "debit_minor": amount},
		{"account": wallet.account, "owner_id": wallet.owner, "credit_minor": amount},
	}})
	at := s.clampTime(r, time.Time{})
	if s.ledger.getLowestBalance(liability, at) < amount {
		s.post(409, r.path, r.body).Has(J{"code": "insufficient_funds"})
		s.countCase(r.route, "before its funds")
		return
	}
	s.post(201, r.path, r.body)
	s.ledger.post(at, liability, wallet, amount)
}
