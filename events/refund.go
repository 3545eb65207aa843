package events

import "github.com/google/uuid"

// RefundType says whether a refund returns the whole price.
type RefundType string

// The types of refund.
const (
	RefundFull    RefundType = "full"
	RefundPartial RefundType = "partial"
)

// Fault is why an order is refunded.
type Fault string

// The faults.
const (
	FaultServiceQuality Fault = "service_quality"
	FaultNoShow         Fault = "no_show"
	FaultOvercharge     Fault = "overcharge"
	FaultDamage         Fault = "damage"
	FaultDuplicate      Fault = "duplicate"
	FaultFraud          Fault = "fraud"
	FaultGoodwill       Fault = "goodwill"
)

// Destination is where a refund goes.
type Destination string

// The destinations of a refund.
const (
	DestinationWallet Destination = "wallet"
	DestinationSource Destination = "source"
)

// RefundSettled says that a refund of a sale was posted. A cancelled warranty's is one too, as goodwill.
type RefundSettled struct {
	RefundID    string     `json:"refund_id"`
	OrderID     string     `json:"order_id"`
	CustomerID  string     `json:"customer_id"`
	AgentID     *string    `json:"agent_id"`
	Type        RefundType `json:"type"`
	AmountMinor int64      `json:"amount_minor"`
	Currency    string     `json:"currency"`
	Fault       Fault      `json:"fault"`
	// Whether some of the agent's part was already paid, approved or used against debt.
	AfterPayout    bool        `json:"after_payout"`
	Destination    Destination `json:"destination"`
	JournalEntryID uuid.UUID   `json:"journal_entry_id"`
	// Who bears the agent's part: agent or platform. Events of format 1 lack it, and the next three fields.
	BorneBy string `json:"borne_by,omitzero"`
	// How much of the refund became agents' debt.
	AgentDebtMinor *int64 `json:"agent_debt_minor,omitzero"`
	// The agents from whose earnings or debt it was taken. Absent if there are none.
	ChargedAgentIDs []string `json:"charged_agent_ids,omitzero"`
	// The refund's own fault. It differs from fault only for cancelled, which fault gives as no_show.
	Cause string `json:"cause,omitzero"`
}

func (RefundSettled) EventName() Name       { return NameRefundSettled }
func (e RefundSettled) OrderingKey() string { return e.OrderID }
func (e RefundSettled) AggregateID() string { return e.RefundID }
