// Package loyalty computes the reward that a settled order earns its customer: a share of the price net of refunds,
// posted when the refund window ends.
package loyalty

import (
	"time"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// The kinds of entry that loyalty posts.
const (
	ConfirmationEntry ledger.Kind = "loyalty"
	ClawbackEntry     ledger.Kind = "loyalty_clawback"
)

// Status is the lifecycle status of a reward.
type Status string

// The statuses. A reward is cancelled when refunds reduce it to zero.
const (
	Pending   Status = "pending"
	Confirmed Status = "confirmed"
	Cancelled Status = "cancelled"
)

// Values lists the statuses.
func (Status) Values() []string { return validate.ToStrings(Pending, Confirmed, Cancelled) }

// Reward is what one order has earned.
type Reward struct {
	OrderID       ident.ID       `json:"order_id"`
	CustomerID    ident.ID       `json:"customer_id"`
	Status        Status         `json:"status"`
	AmountMinor   money.Minor    `json:"amount_minor"`
	Currency      money.Currency `json:"currency"`
	EligibleMinor money.Minor    `json:"eligible_minor" doc:"The price less refunds."`
	ForgoneMinor  money.Minor    `json:"forgone_minor,omitzero" doc:"What refunds could not take back, because the customer had redeemed it."`
	LoyaltyBPS    money.BPS      `json:"loyalty_bps" doc:"The rate when the order settled."`
	DueAt         time.Time      `json:"due_at" doc:"When the refund window ends."`
	ConfirmedAt   time.Time      `json:"confirmed_at,omitzero"`
}

// Key returns the order's ID.
func (r *Reward) Key() ident.ID { return r.OrderID }

// LiabilityKey returns the key of the balance that confirming the reward credits.
func (r *Reward) LiabilityKey() ledger.BalanceKey {
	return ledger.LoyaltyLiability.BalanceKey(r.CustomerID, r.Currency)
}

// Balance sums a customer's rewards in one currency.
type Balance struct {
	Currency       money.Currency `json:"currency"`
	PendingMinor   money.Minor    `json:"pending_minor"`
	ConfirmedMinor money.Minor    `json:"confirmed_minor" doc:"The customer's balance of loyalty_liability: confirmed rewards, less what adjustments have redeemed."`
}

// ApplyEvents applies a batch of events. rates has the loyalty rate of each settled order, and rewards the reward of
// each refunded order.
func ApplyEvents(uow *books.UnitOfWork, rates map[ident.ID]money.BPS, rewards map[ident.ID]*Reward, batch []*delivery.Event) {
	for _, event := range batch {
		id := ident.ID(event.OrderingKey)
		switch e := event.Body.(type) {
		case events.SettlementSettled:
			if reward := newReward(e, rates[id]); reward.AmountMinor > 0 {
				rewards[id] = reward
				uow.Create(reward)
			}
		case events.RefundSettled:
			if reward := rewards[id]; reward != nil {
				reward.clawBack(uow, money.Minor(e.AmountMinor))
			}
		}
	}
}

func newReward(e events.SettlementSettled, rate money.BPS) *Reward {
	r := &Reward{
		OrderID: ident.ID(e.OrderID), CustomerID: ident.ID(e.CustomerID), Status: Pending, Currency: money.Currency(e.Currency),
		LoyaltyBPS: rate, DueAt: e.RefundWindowUntil,
	}
	r.setEligibleAmount(money.Minor(e.AmountMinor))
	return r
}

// setEligibleAmount recomputes AmountMinor from the whole eligible amount, so that partial refunds accumulate no
// rounding error.
func (r *Reward) setEligibleAmount(eligible money.Minor) {
	r.EligibleMinor, r.AmountMinor = eligible, money.MulDivFloor(eligible, r.LoyaltyBPS, money.FullBPS)
}

func (r *Reward) clawBack(uow *books.UnitOfWork, refunded money.Minor) {
	before := r.AmountMinor
	r.setEligibleAmount(max(r.EligibleMinor-refunded, 0))
	if reduction := before - r.AmountMinor; r.Status == Confirmed {
		recovered := min(reduction, max(uow.GetAvailable(r.LiabilityKey(), uow.Now), 0))
		r.ForgoneMinor += reduction - recovered
		uow.PostAndPublish(r.newEntry(ClawbackEntry), ledger.LoyaltyLiability.Debit(recovered).WithOwner(r.CustomerID), ledger.MarketingExpense.Credit(recovered))
	}
	if r.AmountMinor == 0 {
		r.Status = Cancelled
	}
	uow.Update(r)
}

// Confirm posts a pending reward to loyalty_liability.
func (r *Reward) Confirm(uow *books.UnitOfWork) {
	r.Status, r.ConfirmedAt = Confirmed, uow.Now
	uow.PostAndPublish(r.newEntry(ConfirmationEntry), ledger.MarketingExpense.Debit(r.AmountMinor), ledger.LoyaltyLiability.Credit(r.AmountMinor).WithOwner(r.CustomerID))
}

func (r *Reward) newEntry(kind ledger.Kind) ledger.Entry {
	return ledger.Entry{Kind: kind, RecordID: r.OrderID, OrderID: r.OrderID, Currency: r.Currency}
}
