package modeltest

import (
	"time"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func (e *earning) getExpenseKey() balanceKey {
	return balanceKey{e.currency, expenseAccounts[e.kind], ""}
}

func (s *simulation) recordEarning() {
	e := &earning{
		key: s.generateID("e"), kind: chooseOne(s, []string{commission, referral}), recipient: chooseOne(s, agents),
		currency: chooseOne(s, currencies), amount: s.chooseAmount(maxAmount), isFromAPI: true,
	}
	r := newCreation("earning", "/earnings", "earning_id", J{
		"earning_id": e.key, "kind": e.kind, "recipient_id": e.recipient, "amount_minor": e.amount, "currency": e.currency,
	})
	e.occurredAt = s.clampTime(r, time.Time{})
	s.send(r, 201)
	s.accrue(e, e.getExpenseKey())
}

func (s *simulation) confirmEarning() {
	if e := chooseOne(s, filter(s.earnings, func(e *earning) bool { return e.isFromAPI && e.status == "accrued" })); e != nil {
		s.post(200, "/earnings/"+e.key+"/confirm", J{})
		s.markReceived(e)
	}
}

func (s *simulation) cancelEarning() {
	e := chooseOne(s, filter(s.earnings, func(e *earning) bool { return e.isFromAPI && e.status != "cancelled" }))
	if e == nil {
		return
	}
	r := newCommand("earning cancellation", "/earnings/"+e.key+"/cancel", nil)
	if e.isFrozen() || e.owed < e.amount {
		s.send(r, 409)
	} else if at, isAccepted := s.resolveTime(r, e.occurredAt); isAccepted {
		s.send(r, 200)
		s.reduceEarning(at, e, e.getExpenseKey(), e.owed)
	}
}

func (s *simulation) openComplaint() {
	e := chooseOne(s, filter(s.earnings, func(e *earning) bool { return e.order != nil && e.owed > 0 }))
	if e == nil {
		return
	}
	c := &complaint{id: s.generateID("complaint"), order: e.order, agent: chooseOne(s, []string{e.recipient, e.recipient, chooseOne(s, agents)}), isOpen: true}
	s.complaints = append(s.complaints, c)
	if s.hasChance(5) { // the events arrive out of order
		s.sendResolution(c)
	}
	s.post(201, "/events", apitest.BuildEvent("ComplaintOpened", J{"complaint_id": c.id, "order_id": c.order.id, "agent_id": c.agent}))
}

func (s *simulation) resolveComplaint() {
	if c := chooseOne(s, filter(s.complaints, func(c *complaint) bool { return c.isOpen })); c != nil {
		s.sendResolution(c)
	}
}

func (s *simulation) sendResolution(c *complaint) {
	s.post(201, "/events", apitest.BuildEvent("ComplaintResolved", J{"complaint_id": c.id, "order_id": c.order.id}))
	c.isOpen = false
}
