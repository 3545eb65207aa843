package modeltest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

type payout struct {
	id, kind, currency, status string
	// items holds each recipient's amount.
	items      map[string]int64
	paidAt     time.Time
	isReturned map[string]bool
}

func (p *payout) getPath(action string) string { return "/payout-orders/" + p.id + action }

func (p *payout) getBankKey() balanceKey { return balanceKey{p.currency, "cash_bank", ""} }

func (p *payout) getTotal() (total int64) {
	for _, amount := range p.items {
		total += amount
	}
	return total
}

func (p *payout) listRecipients() []string { return slices.Sorted(maps.Keys(p.items)) }

func (m *model) listPayoutEarnings(p *payout) []*earning {
	return filter(m.earnings, func(e *earning) bool { return e.payout == p })
}

// computeItems returns what each recipient is owed of earnings after debt. It changes nothing.
func (m *model) computeItems(earnings []*earning) map[string]int64 {
	items := map[string]int64{}
	for _, e := range earnings {
		if _, isListed := items[e.recipient]; !isListed && e.kind == commission {
			items[e.recipient] = -m.getBalance(e.getDebtKey())
		}
		items[e.recipient] += e.owed
	}
	maps.DeleteFunc(items, func(_ string, amount int64) bool { return amount <= 0 })
	return items
}

func setPayout(earnings []*earning, p *payout) {
	for _, e := range earnings {
		e.payout = p
	}
}

// withPayout makes an action that runs apply on a random payout with the given status.
func withPayout(status string, apply func(*simulation, *payout)) action {
	return func(s *simulation) {
		if p := chooseOne(s, filter(s.payouts, func(p *payout) bool { return p.status == status })); p != nil {
			apply(s, p)
		}
	}
}

func (s *simulation) draftRandomPayout() {
	e := chooseOne(s, filter(s.earnings, func(e *earning) bool {
		return e.status == "money_received" && e.payout == nil && s.now.After(e.payableAt)
	}))
	if e != nil {
		s.draftPayout(e.kind, e.currency, chooseOne(s, []string{"", e.recipient}))
	}
}

// draftPayout drafts for everyone if recipient is empty. It returns nil if nothing is payable.
func (s *simulation) draftPayout(kind, currency, recipient string) *payout {
	p := &payout{id: uuid.NewString(), kind: kind, currency: currency, status: "draft", isReturned: map[string]bool{}}
	body := J{"payout_order_id": p.id, "kind": kind, "currency": currency}
	if recipient != "" {
		body["recipient_ids"] = []string{recipient}
	}
	payable := filter(s.earnings, func(e *earning) bool {
		return e.status == "money_received" && e.payout == nil && !s.now.Before(e.payableAt) && !s.isHeld(e) &&
			e.kind == kind && e.currency == currency && e.recipient == cmp.Or(recipient, e.recipient)
	})
	if p.items = s.computeItems(payable); len(p.items) == 0 {
		s.post(422, "/payout-orders", body).Has(J{"code": "nothing_payable"})
		return nil
	}
	setPayout(payable, p)
	s.recoverDebt(payable)
	s.payouts = append(s.payouts, p)
	s.comparePayout(p, s.post(201, "/payout-orders", body))
	return p
}

// approvePayout sends the draft's last total as expected_total_minor, or none. A rejected approval recovers no debt.
func (s *simulation) approvePayout(p *payout) {
	r := newCommand("approval", p.getPath("/approve"), nil)
	r.isReplayOnly, r.changes = true, J{"expected_total_minor": p.getTotal() + 1}
	expectedTotal, hasExpectedTotal := p.getTotal(), s.hasChance(2)
	if hasExpectedTotal {
		r.body["expected_total_minor"] = expectedTotal
	}
	payable := filter(s.listPayoutEarnings(p), func(e *earning) bool { return !s.isHeld(e) })
	items := s.computeItems(payable)
	if len(items) == 0 {
		s.send(r, 422).Has(J{"code": "nothing_payable"})
		s.comparePayout(p, s.client.Get(p.getPath("")))
		return
	}
	setPayout(s.listPayoutEarnings(p), nil)
	setPayout(filter(payable, func(e *earning) bool { return items[e.recipient] > 0 }), p)
	if p.items = items; hasExpectedTotal && p.getTotal() != expectedTotal {
		s.send(r, 409).Has(J{"code": "total_changed"})
		s.comparePayout(p, s.client.Get(p.getPath("")))
		return
	}
	s.recoverDebt(payable)
	p.status = "pending_payment"
	s.comparePayout(p, s.send(r, 200))
}

func (s *simulation) markPayoutPaid(p *payout) {
	var cause time.Time
	for _, e := range s.listPayoutEarnings(p) {
		cause = getLatest(cause, e.occurredAt)
	}
	r := newCommand("mark-paid", p.getPath("/mark-paid"), nil)
	at, isAccepted := s.resolveTime(r, cause)
	if !isAccepted {
		return
	}
	p.status, p.paidAt = "paid", at
	for _, e := range s.listPayoutEarnings(p) {
		s.ledger.post(at, e.getPayableKey(), p.getBankKey(), e.owed)
		e.status, e.paid, e.owed = "paid", e.owed, 0
	}
	s.comparePayout(p, s.send(r, 200))
}

func (s *simulation) rejectPayout(p *payout) {
	r := newCommand("rejection", p.getPath("/reject"), J{"reason": "Wrong file"})
	r.changes = J{"reason": "Wrong date"}
	freed := s.listPayoutEarnings(p)
	for _, e := range freed {
		e.payout, e.wasRejected = nil, true
	}
	s.recoverDebt(freed)
	p.status = "rejected"
	s.comparePayout(p, s.send(r, 200))
}

func (s *simulation) cancelPayout(p *payout) {
	setPayout(s.listPayoutEarnings(p), nil)
	p.status = "cancelled"
	s.comparePayout(p, s.post(200, p.getPath("/cancel"), J{}))
}

func (s *simulation) returnRandomItem(p *payout) {
	if recipient := chooseOne(s, filter(p.listRecipients(), func(recipient string) bool { return !p.isReturned[recipient] })); recipient != "" {
		s.returnItem(p, recipient)
	}
}

// returnItem owes each earning that the item paid again, with its order and no payout delay.
func (s *simulation) returnItem(p *payout, recipient string) {
	itemPath := fmt.Sprintf("items.#(recipient_id==%q).", recipient)
	itemID := s.client.Get(p.getPath("")).Get(itemPath + "payout_order_item_id").String()
	r := newCommand("payout return", p.getPath("/items/"+itemID+"/return"), J{"reason": "Account closed"})
	r.changes = J{"reason": "Account frozen"}
	at, isAccepted := s.resolveTime(r, p.paidAt)
	if !isAccepted {
		return
	}
	firstID := s.send(r, 200).Get(itemPath + "return_earning_id").String()
	p.isReturned[recipient] = true
	firstIndex := len(s.earnings)
	for index, paid := range filter(s.listPayoutEarnings(p), func(e *earning) bool { return e.recipient == recipient }) {
		e := &earning{
			key: firstID, kind: p.kind, recipient: recipient, currency: p.currency,
			order: paid.order, step: paid.step, original: cmp.Or(paid.original, paid), amount: paid.paid, occurredAt: at,
		}
		if index > 0 {
			e.key = fmt.Sprint(firstID, ".", index+1)
		}
		s.accrue(e, p.getBankKey())
		e.status, e.payableAt = "money_received", s.now
	}
	reissued := s.earnings[firstIndex:]
	s.recoverDebt(reissued)
	slices.SortFunc(reissued, func(a, b *earning) int { return strings.Compare(a.key, b.key) }) // ids order earnings that were created together
}

func (s *simulation) comparePayout(p *payout, response apitest.Response) {
	items := map[string]int64{}
	for _, item := range response.Has(J{"status": p.status, "total_minor": p.getTotal()}).Get("items").Array() {
		items[item.Get("recipient_id").String()] = item.Get("amount_minor").Int()
	}
	require.Equal(s.t, p.items, items, "items of payout order %s", p.id)
}
