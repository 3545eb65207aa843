package events

import (
	"time"

	"github.com/google/uuid"
)

// PayoutOrderEventType is the name by which C# services know PayoutOrderStatusChanged.
const PayoutOrderEventType = "pin.rewards.payout-order-status-changed"

// PayoutKind is the kind of earnings that a payout order pays.
type PayoutKind string

// The kinds of payout order.
const (
	PayoutAgencyCommission PayoutKind = "AgencyCommission"
	PayoutReferralReward   PayoutKind = "ReferralReward"
)

// PayoutStatus is where a payout order stands.
type PayoutStatus string

// The statuses that are published. A draft's cancellation is not.
const (
	PayoutStatusDraft          PayoutStatus = "Draft"
	PayoutStatusPendingPayment PayoutStatus = "PendingPayment"
	PayoutStatusPaid           PayoutStatus = "Paid"
	PayoutStatusRejected       PayoutStatus = "Rejected"
)

// PayoutOrderStatusChanged says that a payout order was approved, paid or rejected. C# services
// read it, so its names are in their style.
type PayoutOrderStatusChanged struct {
	ID       uuid.UUID  `json:"Id"`
	TenantID uuid.UUID  `json:"TenantId"`
	Kind     PayoutKind `json:"Kind"`
	// Such as PO-2027-0012.
	Number      string       `json:"Number"`
	FromStatus  PayoutStatus `json:"FromStatus" enum:"Draft,PendingPayment"`
	ToStatus    PayoutStatus `json:"ToStatus" enum:"PendingPayment,Paid,Rejected"`
	TotalAmount Money        `json:"TotalAmount"`
	ItemsCount  int          `json:"ItemsCount"`
	// Set only for Paid.
	PaidAt *time.Time `json:"PaidAt"`
	// Set only for Rejected.
	RejectReason *string `json:"RejectReason"`
	// The order's version after the change.
	Version int64 `json:"Version"`
	// The same in each of an order's events, but for PaidAt.
	Items []PayoutItem `json:"Items"`
}

func (PayoutOrderStatusChanged) EventName() Name       { return NamePayoutOrderStatusChanged }
func (e PayoutOrderStatusChanged) OrderingKey() string { return e.ID.String() }
func (e PayoutOrderStatusChanged) AggregateID() string { return e.ID.String() }

// PayoutItem is what one recipient gets from a payout order.
type PayoutItem struct {
	PayoutOrderItemID uuid.UUID `json:"PayoutOrderItemId"`
	// The recipient's id if that is a UUID, otherwise a UUID derived from it.
	RecipientUserID uuid.UUID `json:"RecipientUserId"`
	// The recipient's id as it was given.
	RecipientID string     `json:"RecipientId"`
	Amount      Money      `json:"Amount"`
	PaidAt      *time.Time `json:"PaidAt"`
}

// PayoutPaid says that one item of a payout order was paid.
type PayoutPaid struct {
	PayoutOrderID     uuid.UUID  `json:"payout_order_id"`
	PayoutOrderItemID uuid.UUID  `json:"payout_order_item_id"`
	Number            string     `json:"number"`
	Kind              PayoutKind `json:"kind"`
	// The recipient: a partner, for a referral reward.
	AgentID        string    `json:"agent_id"`
	AmountMinor    int64     `json:"amount_minor"`
	Currency       string    `json:"currency"`
	PaidAt         time.Time `json:"paid_at"`
	JournalEntryID uuid.UUID `json:"journal_entry_id"`
}

func (PayoutPaid) EventName() Name       { return NamePayoutPaid }
func (e PayoutPaid) OrderingKey() string { return e.AgentID }
func (e PayoutPaid) AggregateID() string { return e.PayoutOrderItemID.String() }

// PayoutItemReturned says that the transfer of one paid item bounced, so its amount is owed again.
type PayoutItemReturned struct {
	PayoutOrderID     uuid.UUID  `json:"payout_order_id"`
	PayoutOrderItemID uuid.UUID  `json:"payout_order_item_id"`
	Number            string     `json:"number"`
	Kind              PayoutKind `json:"kind"`
	// The recipient: a partner, for a referral reward.
	AgentID        string    `json:"agent_id"`
	AmountMinor    int64     `json:"amount_minor"`
	Currency       string    `json:"currency"`
	ReturnedAt     time.Time `json:"returned_at"`
	JournalEntryID uuid.UUID `json:"journal_entry_id"`
}

func (PayoutItemReturned) EventName() Name       { return NamePayoutItemReturned }
func (e PayoutItemReturned) OrderingKey() string { return e.AgentID }
func (e PayoutItemReturned) AggregateID() string { return e.PayoutOrderItemID.String() }

// recipientNamespace must never change: other services keep the ids derived from it.
var recipientNamespace = uuid.MustParse("6f1c2b0e-8d57-4a3b-9c64-52e7a1d0b9f3")

// RecipientUserID is recipientID if that is a UUID in its usual spelling, and otherwise a UUID
// derived from it.
func RecipientUserID(recipientID string) uuid.UUID {
	if id, err := uuid.Parse(recipientID); err == nil && len(recipientID) == len(id.String()) {
		return id
	}
	return uuid.NewSHA1(recipientNamespace, []byte(recipientID))
}
