package modeltest

import (
	"strings"
	"time"
)

func (s *simulation) chooseWallet() balanceKey {
	if s.hasChance(3) {
		return balanceKey{chooseOne(s, currencies), "partner_wallet", partnerID}
	}
	return balanceKey{chooseOne(s, currencies), "customer_wallet", chooseOne(s, customers)}
}

// chooseFundedKey returns a key of account whose balance is positive, or a zero key.
func (s *simulation) chooseFundedKey(account string, owners []string) balanceKey {
	var keys []balanceKey
	for _, currency := range currencies {
		for _, owner := range owners {
			keys = append(keys, balanceKey{currency, account, owner})
		}
	}
	return chooseOne(s, filter(keys, func(key balanceKey) bool { return s.getBalance(key) > 0 }))
}

func (s *simulation) topUpWallet() {
	wallet, amount := s.chooseWallet(), s.chooseAmount(maxAmount)
	r := newCreation("top-up", "/topups", "topup_id", J{
		"topup_id": s.generateID("t"), "owner_type": strings.TrimSuffix(wallet.account, "_wallet"), "owner_id": wallet.owner,
		"amount_minor": amount, "currency": wallet.currency,
	})
	s.ledger.post(s.clampTime(r, time.Time{}), balanceKey{wallet.currency, "cash_gateway", ""}, wallet, amount)
	s.send(r, 201)
}

// repayDebt takes as the repayment's cause the first day from which the debt always covers it.
func (s *simulation) repayDebt() {
	debt := s.chooseFundedKey("agent_debt", agents)
	if debt.owner == "" {
		return
	}
	amount, cause := s.chooseAmount(s.getBalance(debt)), truncateToDay(s.now)
	for s.ledger.getLowestBalance(debt, cause.Add(-dayDuration)) >= amount {
		cause = cause.Add(-dayDuration)
	}
	r := newCreation("repayment", "/debt-repayments", "repayment_id", J{
		"repayment_id": s.generateID("d"), "agent_id": debt.owner, "amount_minor": amount, "currency": debt.currency,
	})
	if at, isAccepted := s.resolveTime(r, cause); isAccepted {
		s.send(r, 201)
		s.ledger.post(at, balanceKey{debt.currency, "cash_bank", ""}, debt, amount)
	}
}
