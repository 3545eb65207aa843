// Package settlement implements an order's payment, and the split of its price between VAT, the platform and the agent.
package settlement

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Saga is the saga name of settlements.
const Saga saga.Name = "settlement"

// The kinds of entry that a settlement posts.
const (
	SettlementEntry    ledger.Kind = "settlement"
	CODCollectionEntry ledger.Kind = "cod_collection"
	CODRemittanceEntry ledger.Kind = "cod_remittance"
	GatewayFeeEntry    ledger.Kind = "gateway_fee"
	// StepReleaseEntry moves a cancelled step's commission from step_clearing to revenue.
	StepReleaseEntry ledger.Kind = "step_release"
)

// Method is how the customer pays.
type Method string

// The methods. COD is cash on delivery.
const (
	Gateway       Method = "gateway"
	Wallet        Method = "wallet"
	PartnerWallet Method = "partner_wallet"
	COD           Method = "cod"
)

// Values lists the methods.
func (Method) Values() []string { return validate.ToStrings(Gateway, Wallet, PartnerWallet, COD) }

// Status is the lifecycle status of a settlement.
type Status string

// The statuses.
const (
	AwaitingGateway Status = "awaiting_gateway"
	CODPending      Status = "cod_pending"
	CODCollected    Status = "cod_collected"
	Settled         Status = "settled"
	Failed          Status = "failed"
	Voided          Status = "voided"
)

// Values lists the statuses.
func (Status) Values() []string {
	return validate.ToStrings(AwaitingGateway, CODPending, CODCollected, Settled, Failed, Voided)
}

// IsUnpaid reports whether the order can still accept a payment.
func (s Status) IsUnpaid() bool { return s == AwaitingGateway || s == CODPending || s == Failed }

// Failure is why an attempt failed.
type Failure string

// The failures.
const (
	InsufficientFunds Failure = "insufficient_funds"
	Declined          Failure = "declined"
	GatewayTimeout    Failure = "gateway_timeout"
)

// Values lists the failures.
func (Failure) Values() []string {
	return validate.ToStrings(InsufficientFunds, Declined, GatewayTimeout)
}

// Settlement is the payment of one order.
type Settlement struct {
	SettlementID  uuid.UUID      `json:"settlement_id"`
	OrderID       ident.ID       `json:"order_id"`
	Status        Status         `json:"status"`
	FailureReason Failure        `json:"failure_reason,omitzero"`
	Method        Method         `json:"method"`
	AmountMinor   money.Minor    `json:"amount_minor"`
	Currency      money.Currency `json:"currency"`
	Split
	VATBPS          money.BPS     `json:"vat_bps"`
	CommissionBPS   money.BPS     `json:"commission_bps"`
	LoyaltyBPS      money.BPS     `json:"loyalty_bps,omitzero" doc:"The rate in force when it settled."`
	RefundedMinor   money.Minor   `json:"refunded_minor"`
	CustomerID      ident.ID      `json:"customer_id"`
	AgentID         ident.ID      `json:"agent_id,omitzero"`
	PartnerID       ident.ID      `json:"partner_id,omitzero"`
	GatewayRef      ident.ID      `json:"gateway_ref,omitzero"`
	GatewayFeeMinor money.Minor   `json:"gateway_fee_minor"`
	OccurredAt      time.Time     `json:"occurred_at"`
	DueAt           time.Time     `json:"due_at,omitzero" doc:"When the gateway times out, or when the collected cash is overdue."`
	SettledAt       time.Time     `json:"settled_at,omitzero"`
	BookedOn        calendar.Date `json:"booked_on,omitzero" doc:"The date of the entry that holds the VAT and the revenue, which a closed month moves."`
	JournalEntryID  uuid.UUID     `json:"journal_entry_id,omitzero" doc:"The entry that settled the order."`
	LateFeeAt       time.Time     `json:"late_fee_at,omitzero" doc:"When the gateway's fee was charged, if it was reported after the capture."`
	VoidedAt        time.Time     `json:"voided_at,omitzero"`

	Stepped            bool        `json:"stepped,omitzero" doc:"The order has a plan of steps, whose crews are paid instead of an agent's net."`
	CrewMinor          money.Minor `json:"crew_minor,omitzero" doc:"The part of commission_minor that goes to crews through step_clearing, and so is not revenue."`
	CustomerWarrantyID ident.ID    `json:"customer_warranty_id,omitzero" doc:"The warranty that the order buys. All but its VAT is deferred revenue."`

	CollectedAt time.Time `json:"collected_at,omitzero"`
	// RemittanceReportedAt is the remittance's occurred_at exactly as it was sent, for the duplicate check.
	RemittanceReportedAt time.Time   `json:"-"`
	CashOverdue          bool        `json:"cash_overdue,omitzero"`
	RemittedMinor        money.Minor `json:"remitted_minor,omitzero"`
	// CashExpected is true if any attempt used COD, so the agent may still collect cash.
	CashExpected bool `json:"-"`
	// DeclinedRefs are the gateway_refs of the failures already applied, so that a redelivered one can't fail a later attempt.
	DeclinedRefs []ident.ID  `json:"-"`
	Attempts     []Attempt   `json:"attempts,omitzero" doc:"The attempts after the first, which goes by the order's id."`
	Unapplied    []Unapplied `json:"unapplied_payments,omitzero" doc:"Money that came for this order but couldn't settle it, and was put in the customer's wallet."`
	books.AuditFields
}

// Key returns the order's ID, which is also the settlement's.
func (s *Settlement) Key() ident.ID { return s.OrderID }

// Order returns the order's ID.
func (s *Settlement) Order() ident.ID { return s.OrderID }

// Saga returns the settlement's saga name.
func (*Settlement) Saga() saga.Name { return Saga }

// GetState returns what the settlement waits for, and its deadline.
func (s *Settlement) GetState() saga.State {
	state := saga.State{Status: saga.Status(s.Status), IsOpen: true}
	switch {
	case s.Status == AwaitingGateway:
		state.Description, state.Deadline = "waiting for the gateway's result", s.DueAt
	case s.Status == CODPending:
		state.Description = fmt.Sprintf("waiting for agent %s to collect cash", s.AgentID)
	case s.Status == CODCollected && s.CashOverdue:
		state.Description = fmt.Sprintf("waiting for agent %s to remit cash, which is overdue", s.AgentID)
	case s.Status == CODCollected:
		state.Description, state.Deadline = fmt.Sprintf("waiting for agent %s to remit cash", s.AgentID), s.DueAt
	default:
		state.IsOpen, state.Description = false, string(s.Status)
	}
	return state
}

// GetAmount returns the order's price.
func (s *Settlement) GetAmount() (money.Minor, money.Currency) { return s.AmountMinor, s.Currency }

// ApplyDeadline applies whatever has fallen due.
func (s *Settlement) ApplyDeadline(uow *books.UnitOfWork) {
	if due := s.GetState().Deadline; due.IsZero() || uow.Now.Before(due) {
		return
	}
	if s.Status == AwaitingGateway {
		s.fail(uow, GatewayTimeout, uow.Now)
	} else {
		s.markOverdue(uow)
	}
}

// CustomerWalletKey returns the key of the wallet that receives unapplied payments.
func (s *Settlement) CustomerWalletKey() ledger.BalanceKey {
	return ledger.CustomerWallet.BalanceKey(s.CustomerID, s.Currency)
}

// AgentDebtKey returns the key of the balance that is debited with cash that the agent collected but didn't remit.
func (s *Settlement) AgentDebtKey() ledger.BalanceKey {
	return ledger.AgentDebt.BalanceKey(s.AgentID, s.Currency)
}

// getOrderCause returns the order as the cause of any payment or void.
func (s *Settlement) getOrderCause() books.Cause {
	return books.Cause{Name: "the order", OccurredAt: s.OccurredAt}
}

func (s *Settlement) newEntry(kind ledger.Kind, at time.Time) ledger.Entry {
	return ledger.Entry{Kind: kind, RecordID: s.OrderID, OrderID: s.OrderID, Currency: s.Currency, EffectiveAt: at}
}
