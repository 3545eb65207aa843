package modeltest

import (
	"maps"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

const (
	maxAmount = 1_000_000
	partnerID = "p1"
)

func (s *simulation) addOrder(agent, currency string, price int64) *order {
	o := &order{id: s.generateID("o"), agent: agent, customer: chooseOne(s, customers), currency: currency, price: price}
	s.orders = append(s.orders, o)
	return o
}

func (s *simulation) addRandomOrder() *order {
	return s.addOrder(chooseOne(s, agents), chooseOne(s, currencies), s.chooseAmount(maxAmount))
}

func (s *simulation) chooseOrder(statuses ...string) *order {
	return chooseOne(s, filter(s.orders, func(o *order) bool { return slices.Contains(statuses, o.status) }))
}

func (o *order) buildSettlement(method string) J {
	return apitest.BuildOrder(o.id, method, o.price, J{"agent_id": o.agent, "customer_id": o.customer, "currency": o.currency})
}

func (o *order) getCustomerKey(account string) balanceKey {
	return balanceKey{o.currency, account, o.customer}
}

// getWalletKey returns the wallet that pays for the order or takes its refunds.
func (o *order) getWalletKey() balanceKey {
	if o.method == "partner_wallet" {
		return balanceKey{o.currency, "partner_wallet", partnerID}
	}
	return o.getCustomerKey("customer_wallet")
}

// recordOrder sends POST /settlements with extra fields, and sets o.occurredAt.
func (s *simulation) recordOrder(o *order, route, method string, fields J) apitest.Response {
	r := newCreation(route, "/settlements", "order_id", o.buildSettlement(method))
	maps.Copy(r.body, fields)
	o.method, o.occurredAt = method, s.clampTime(r, time.Time{})
	return s.send(r, 201)
}

func (m *model) payOrder(at time.Time, o *order, source balanceKey) {
	m.postSale(at, o, source)
	m.settle(at, o, source)
}

func (s *simulation) createSoloOrder() { s.startPayment(s.addRandomOrder()) }

func (s *simulation) startPayment(o *order) {
	switch chooseOne(s, []string{"captured", "captured", "captured", "awaiting", "cod", "cod", "wallet"}) {
	case "captured":
		s.payByGateway(o)
	case "awaiting":
		o.status = "awaiting_gateway"
		s.recordOrder(o, "order", "gateway", nil)
	case "cod":
		o.status = "cod_pending"
		s.recordOrder(o, "order", "cod", nil)
	default:
		s.payFromWallet(o, "wallet")
	}
}

func (s *simulation) payByGateway(o *order) {
	o.gatewayRef, o.acceptsLateFee = s.generateID("ref"), true
	s.recordOrder(o, "order", "gateway", J{"gateway_ref": o.gatewayRef})
	s.payOrder(o.occurredAt, o, o.getKey("cash_gateway"))
}

// createWalletOrder chooses a price that the wallet covers now, but maybe not on the order's date.
func (s *simulation) createWalletOrder() {
	wallet := s.chooseWallet()
	if balance := s.getBalance(wallet); balance > 0 {
		s.spendWallet(wallet, s.chooseAmount(balance))
	}
}

func (s *simulation) spendWallet(wallet balanceKey, price int64) {
	o, method := s.addOrder(chooseOne(s, agents), wallet.currency, price), "partner_wallet"
	if wallet.account == "customer_wallet" {
		o.customer, method = wallet.owner, "wallet"
	}
	s.payFromWallet(o, method)
}

func (s *simulation) payFromWallet(o *order, method string) {
	fields := J{}
	if method == "partner_wallet" {
		fields["partner_id"] = partnerID
	}
	response := s.recordOrder(o, "wallet order", method, fields)
	if s.ledger.getLowestBalance(o.getWalletKey(), o.occurredAt) >= o.price {
		response.Has(J{"status": "settled"})
		s.countCase("wallet order", "settled")
		s.payOrder(o.occurredAt, o, o.getWalletKey())
		return
	}
	o.status = "failed"
	response.Has(J{"status": "failed", "failure_reason": "insufficient_funds"})
	if s.getBalance(o.getWalletKey()) >= o.price {
		s.countCase("wallet order", "before its funds")
	}
}

func (s *simulation) collectCash() {
	o := s.chooseOrder("cod_pending")
	if o == nil {
		return
	}
	r := newCommand("collection", "/settlements/"+o.id+"/cod-collection", nil)
	at, receivable := s.clampTime(r, o.occurredAt), balanceKey{o.currency, "agent_cod_receivable", o.agent}
	s.send(r, 200)
	o.status = "cod_collected"
	s.ledger.post(at, receivable, o.getKey("cod_clearing"), s.postSale(at, o, receivable))
}

func (s *simulation) remitCash() {
	o := s.chooseOrder("cod_collected")
	if o == nil {
		return
	}
	remitted, receivable := s.chooseAmount(o.price), balanceKey{o.currency, "agent_cod_receivable", o.agent}
	r := newCommand("remittance", "/settlements/"+o.id+"/cod-remittance", J{"amount_minor": remitted})
	r.changes = J{"amount_minor": remitted - 1}
	if at, isAccepted := s.resolveTime(r, o.soldAt); isAccepted {
		s.send(r, 200)
		s.ledger.post(at, o.getKey("cash_bank"), receivable, remitted)
		s.ledger.post(at, balanceKey{o.currency, "agent_debt", o.agent}, receivable, o.price-remitted)
		s.settle(at, o, o.getKey("cod_clearing"))
	}
}

func (s *simulation) voidUnpaidOrder() {
	if o := s.chooseOrder("planned", "failed", "cod_pending", "awaiting_gateway"); o != nil {
		s.voidOrder(o)
	}
}

func (s *simulation) voidOrder(o *order) {
	r := newCommand("void", "/orders/"+o.id+"/void", nil)
	at, isAccepted := s.resolveTime(r, getLatest(o.occurredAt, s.getLastCompletion(o, nil)))
	if !isAccepted {
		return
	}
	s.send(r, 200)
	o.status = "voided"
	for _, open := range filter(o.steps, (*step).isOpen) {
		s.markStepCancelled(at, open)
	}
	for _, e := range s.listEarnings(o) {
		s.reduceEarning(at, e, o.getKey("step_clearing"), e.owed)
	}
}
