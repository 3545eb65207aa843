package load

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
	"github.com/reckon-ledger/reckon/torture/record"
)

const (
	batchSize = 250
	// partner has one wallet, which every batch of its tenant draws on.
	partner = "partner-1"
)

func (s *story) order(method string) record.Body {
	return record.Body{
		OrderID: s.id("order"), Method: method, Amount: s.amount(), Currency: s.tenant.Currency,
		CustomerID: fmt.Sprintf("customer-%d", s.IntN(200)), AgentID: s.agent(),
	}
}

func (s *story) capturedOrder() record.Body {
	order := s.order("gateway")
	order.GatewayRef, order.Fee = s.id("pay"), s.Int64N(order.Amount/20)
	return order
}

func (s *story) capture(order record.Body) *record.Call {
	return s.call(record.GatewayResult, order.OrderID, record.Body{GatewayRef: s.id("pay"), Outcome: "succeeded", Amount: order.Amount, Fee: int64(s.ids)})
}

// batch settles many orders at once. Some are named twice, with the same content or another.
func (s *story) batch() {
	if !s.oneIn(4) {
		s.tenant = &s.Tenants[0]
	}
	var items []record.Body
	for len(items) < batchSize {
		order := s.capturedOrder()
		if s.oneIn(5) {
			order = s.order("partner_wallet")
			order.PartnerID = partner
		}
		if !s.oneIn(20) { // paying them all out would double the events
			order.AgentID = fmt.Sprintf("unpaid-%d", s.IntN(200))
		}
		if len(items) > 0 && s.oneIn(10) {
			order = pick(s, items...)
			order.Amount += s.Int64N(2)
		}
		items = append(items, order)
	}
	sentAt := time.Now()
	got := s.insist(s.ctx, s.tenant, http.MethodPost, "/settlement-batches", "", encode(map[string][]record.Body{"items": items}))
	var answer struct {
		Results []struct {
			StatusCode int `json:"status_code"`
			Settlement json.RawMessage
		}
	}
	_ = json.Unmarshal(got.body, &answer) // without results, each item's outcome is unknown
	for i, item := range items {
		call, result := s.call(record.Settle, item.OrderID, item), reply{doubt: true}
		if i < len(answer.Results) && !saysTryAgain(answer.Results[i].StatusCode) {
			result = reply{status: answer.Results[i].StatusCode, body: answer.Results[i].Settlement, doubt: got.doubt}
		}
		call.Batched, call.SentAt = true, sentAt
		call.Sure = !slices.ContainsFunc(items, func(other record.Body) bool { return other.OrderID == item.OrderID && other.Amount != item.Amount })
		s.note(call, result)
	}
}

// conflict sends one id with two amounts at once, and abandons another order.
func (s *story) conflict() {
	order := s.capturedOrder()
	other := order
	other.Amount++
	s.race(s.call(record.Settle, order.OrderID, order), s.call(record.Settle, order.OrderID, other))
	order = s.capturedOrder()
	s.abandon(s.call(record.Settle, order.OrderID, order))
}

// wallet makes three payments at once from a wallet that covers two, and pays for the third by card.
func (s *story) wallet() {
	order := s.order("wallet")
	order.CustomerID = s.id("customer")
	if _, ok := s.topUp("customer", order.CustomerID, 2*order.Amount); !ok {
		return
	}
	var payments []*record.Call
	for range 3 {
		order.OrderID = s.id("order")
		payments = append(payments, s.call(record.Settle, order.OrderID, order))
	}
	s.race(payments...)
	for _, payment := range payments {
		if payment.Answer.Status == "failed" {
			s.must(record.Attempt, payment.ID, record.Body{AttemptID: s.id("attempt"), Method: "gateway", GatewayRef: s.id("pay"), Fee: 1})
		}
	}
}

func (s *story) topUp(ownerType, owner string, amount int64) (id string, ok bool) {
	id = s.id("topup")
	return id, s.must(record.Topup, id, record.Body{TopupID: id, OwnerType: ownerType, OwnerID: owner, Amount: amount, Currency: s.tenant.Currency})
}

// reverseTopup races the reversal of a top-up with a payment that spends it. The wallet covers only one of them.
func (s *story) reverseTopup() {
	order := s.order("wallet")
	order.CustomerID = s.id("customer")
	topupID, ok := s.topUp("customer", order.CustomerID, order.Amount)
	if !ok {
		return
	}
	payment := s.call(record.Settle, order.OrderID, order)
	payment.Sure = true
	s.race(payment, s.call(record.ReverseTopup, topupID, record.Body{Reason: "The amount was mistyped."}))
	if payment.Answer.Status == "failed" {
		s.must(record.Void, order.OrderID, record.Body{})
	}
}

// returnSecondCapture has an order captured twice, and the unapplied payment refunded to its source.
func (s *story) returnSecondCapture() {
	order := s.capturedOrder()
	if !s.must(record.Settle, order.OrderID, order) || !s.requireAcknowledgement(s.capture(order)) {
		return
	}
	refund := s.refundOf(order, order.Amount, "source")
	refund.Body.Fault, refund.Body.BorneBy = "duplicate", ""
	s.Gateway.SetBehavior(refund.ID, pick(s, sandbox.Succeed, sandbox.Succeed, sandbox.Decline))
	if s.requireAcknowledgement(refund) {
		s.awaitCalm()
		refund.Ending = s.ending("/refunds/"+refund.ID, "pending")
	}
}

// gateway has a capture race a decline, a void or a second capture.
func (s *story) gateway() {
	order := s.order("gateway")
	if !s.must(record.Settle, order.OrderID, order) {
		return
	}
	s.linger()
	s.race(s.capture(order), pick(s,
		s.call(record.GatewayResult, order.OrderID, record.Body{GatewayRef: s.id("pay"), Outcome: "failed"}),
		s.call(record.Void, order.OrderID, record.Body{}),
		s.capture(order)))
}

// cash is collected, perhaps as the customer pays by card, and two remittances race.
func (s *story) cash() {
	order := s.order("cod")
	if !s.must(record.Settle, order.OrderID, order) {
		return
	}
	collection := []*record.Call{s.call(record.Collect, order.OrderID, record.Body{}), s.capture(order)}
	s.race(collection[:pick(s, 1, 1, 2)]...)
	s.linger()
	s.race(s.call(record.Remit, order.OrderID, record.Body{Amount: order.Amount}),
		s.call(record.Remit, order.OrderID, record.Body{Amount: 1 + s.Int64N(order.Amount-1)}))
}

// announce has a consumer start the settlement that an event carries.
func (s *story) announce() {
	order, id := s.capturedOrder(), s.uuid()
	s.must(record.Publish, id, record.Body{EventID: id, EventName: "OrderCompleted", Payload: &record.Body{OrderID: order.OrderID, Settlement: &order}})
}

func (s *story) refundOf(order record.Body, amount int64, destination string) *record.Call {
	id := s.id("refund")
	return s.call(record.Refund, id, record.Body{
		RefundID: id, OrderID: order.OrderID, Amount: amount, Destination: destination,
		Fault: pick(s, "damage", "goodwill", "cancelled"), BorneBy: pick(s, "", "", "agent", "platform"),
	})
}

// refunds races three refunds that don't all fit. The gateway makes, declines or sits on those that reach it.
func (s *story) refunds() {
	order := s.capturedOrder()
	if !s.must(record.Settle, order.OrderID, order) {
		return
	}
	s.linger()
	var refunds []*record.Call
	for range 3 {
		refund := s.refundOf(order, order.Amount/3+1+s.Int64N(order.Amount/4), pick(s, "wallet", "source"))
		s.Gateway.SetBehavior(refund.ID, pick(s, sandbox.Succeed, sandbox.Succeed, sandbox.Succeed, sandbox.Decline, sandbox.Stall))
		refunds = append(refunds, refund)
	}
	s.race(refunds...)
	s.leave()
	time.Sleep(time.Duration(s.IntN(3000)) * time.Millisecond)
	for _, refund := range refunds {
		if !refund.Acknowledged() || refund.Answer.Status == "pending" {
			s.Gateway.SetBehavior(refund.ID, sandbox.Succeed)
		}
	}
	s.awaitCalm()
	for _, refund := range refunds {
		if refund.Answer.Status == "pending" {
			refund.Ending = s.ending("/refunds/"+refund.ID, "pending")
		}
	}
}
