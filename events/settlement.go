package events

import (
	"time"

	"github.com/google/uuid"
)

// Method is how an order is paid.
type Method string

// The ways to pay.
const (
	MethodWallet        Method = "wallet"
	MethodPartnerWallet Method = "partner_wallet"
	MethodGateway       Method = "gateway"
	MethodCOD           Method = "cod"
)

// SettlementStatus is where a settlement stands.
type SettlementStatus string

// A settlement's statuses.
const (
	StatusAwaitingGateway SettlementStatus = "awaiting_gateway"
	StatusCODPending      SettlementStatus = "cod_pending"
	StatusCODCollected    SettlementStatus = "cod_collected"
	StatusSettled         SettlementStatus = "settled"
	StatusFailed          SettlementStatus = "failed"
	StatusVoided          SettlementStatus = "voided"
)

// FailureReason is why an attempt to pay failed.
type FailureReason string

// The reasons for a failure.
const (
	ReasonInsufficientFunds FailureReason = "insufficient_funds"
	ReasonDeclined          FailureReason = "declined"
	ReasonGatewayTimeout    FailureReason = "gateway_timeout"
)

// OwnerType is whose wallet it is.
type OwnerType string

// The owners of wallets.
const (
	OwnerCustomer OwnerType = "customer"
	OwnerPartner  OwnerType = "partner"
)

// SettlementCreated says that an order's settlement was recorded, whatever its status.
type SettlementCreated struct {
	SettlementID uuid.UUID        `json:"settlement_id"`
	OrderID      string           `json:"order_id"`
	Method       Method           `json:"method"`
	Status       SettlementStatus `json:"status"`
	AmountMinor  int64            `json:"amount_minor"`
	Currency     string           `json:"currency"`
	CustomerID   string           `json:"customer_id"`
	AgentID      *string          `json:"agent_id"`
}

func (SettlementCreated) EventName() Name       { return NameSettlementCreated }
func (e SettlementCreated) OrderingKey() string { return e.OrderID }
func (e SettlementCreated) AggregateID() string { return e.SettlementID.String() }

// PaymentConfirmed says that the customer has paid; for cash, on collection.
type PaymentConfirmed struct {
	SettlementID uuid.UUID `json:"settlement_id"`
	OrderID      string    `json:"order_id"`
	Method       Method    `json:"method"`
	AmountMinor  int64     `json:"amount_minor"`
	Currency     string    `json:"currency"`
	CustomerID   string    `json:"customer_id"`
	AgentID      *string   `json:"agent_id"`
	ConfirmedAt  time.Time `json:"confirmed_at"`
}

func (PaymentConfirmed) EventName() Name       { return NamePaymentConfirmed }
func (e PaymentConfirmed) OrderingKey() string { return e.OrderID }
func (e PaymentConfirmed) AggregateID() string { return e.SettlementID.String() }

// SettlementSettled says that an order's money has reached the platform and was split.
type SettlementSettled struct {
	SettlementID uuid.UUID `json:"settlement_id"`
	OrderID      string    `json:"order_id"`
	Method       Method    `json:"method"`
	AmountMinor  int64     `json:"amount_minor"`
	Currency     string    `json:"currency"`
	AgentID      *string   `json:"agent_id"`
	CustomerID   string    `json:"customer_id"`
	SettledAt    time.Time `json:"settled_at"`
	// When the order's loyalty is confirmed. It does not limit refunds.
	RefundWindowUntil time.Time `json:"refund_window_until"`
	JournalEntryID    uuid.UUID `json:"journal_entry_id"`
}

func (SettlementSettled) EventName() Name       { return NameSettlementSettled }
func (e SettlementSettled) OrderingKey() string { return e.OrderID }
func (e SettlementSettled) AggregateID() string { return e.SettlementID.String() }

// SettlementFailed says that an attempt to pay failed. The order takes another.
type SettlementFailed struct {
	SettlementID uuid.UUID     `json:"settlement_id"`
	OrderID      string        `json:"order_id"`
	Method       Method        `json:"method"`
	AmountMinor  int64         `json:"amount_minor"`
	Currency     string        `json:"currency"`
	CustomerID   string        `json:"customer_id"`
	Reason       FailureReason `json:"reason"`
	FailedAt     time.Time     `json:"failed_at"`
}

func (SettlementFailed) EventName() Name       { return NameSettlementFailed }
func (e SettlementFailed) OrderingKey() string { return e.OrderID }
func (e SettlementFailed) AggregateID() string { return e.SettlementID.String() }

// CODCollected says that the agent took the customer's cash.
type CODCollected struct {
	SettlementID uuid.UUID `json:"settlement_id"`
	OrderID      string    `json:"order_id"`
	AgentID      string    `json:"agent_id"`
	AmountMinor  int64     `json:"amount_minor"`
	Currency     string    `json:"currency"`
	// What the agent now owes on top, in minor units.
	AgentCODReceivableDelta int64     `json:"agent_cod_receivable_delta"`
	CollectedAt             time.Time `json:"collected_at"`
}

func (CODCollected) EventName() Name       { return NameCODCollected }
func (e CODCollected) OrderingKey() string { return e.OrderID }
func (e CODCollected) AggregateID() string { return e.SettlementID.String() }

// CODRemitted says that the agent handed an order's cash over.
type CODRemitted struct {
	SettlementID uuid.UUID `json:"settlement_id"`
	OrderID      string    `json:"order_id"`
	AgentID      string    `json:"agent_id"`
	// What arrived.
	AmountMinor int64 `json:"amount_minor"`
	// What did not, and is now the agent's debt.
	ShortfallMinor int64     `json:"shortfall_minor"`
	Currency       string    `json:"currency"`
	RemittedAt     time.Time `json:"remitted_at"`
	JournalEntryID uuid.UUID `json:"journal_entry_id"`
}

func (CODRemitted) EventName() Name       { return NameCODRemitted }
func (e CODRemitted) OrderingKey() string { return e.OrderID }
func (e CODRemitted) AggregateID() string { return e.SettlementID.String() }

// WalletToppedUp says that a customer's or a partner's wallet was credited.
type WalletToppedUp struct {
	TopupID     string    `json:"topup_id"`
	OwnerType   OwnerType `json:"owner_type"`
	OwnerID     string    `json:"owner_id"`
	AmountMinor int64     `json:"amount_minor"`
	Currency    string    `json:"currency"`
	// Set when this is money that could not settle that order.
	OrderID        *string   `json:"order_id"`
	JournalEntryID uuid.UUID `json:"journal_entry_id"`
}

func (WalletToppedUp) EventName() Name       { return NameWalletToppedUp }
func (e WalletToppedUp) OrderingKey() string { return e.OwnerID }
func (e WalletToppedUp) AggregateID() string { return e.TopupID }
