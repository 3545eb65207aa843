package events

import "time"

// AccrualStatus is what has just happened to an earning.
type AccrualStatus string

// The changes to an earning. A referral's word for MoneyReceived is Approved.
const (
	AccrualMoneyReceived        AccrualStatus = "MoneyReceived"
	AccrualApproved             AccrualStatus = "Approved"
	AccrualReduced              AccrualStatus = "Reduced"
	AccrualCancelled            AccrualStatus = "Cancelled"
	AccrualRecoveredAgainstDebt AccrualStatus = "RecoveredAgainstDebt"
	AccrualPaid                 AccrualStatus = "Paid"
)

// AccrualChange is a change to an earning of either kind.
type AccrualChange struct {
	EarningID   string        `json:"earning_id"`
	RecipientID string        `json:"recipient_id"`
	OrderID     *string       `json:"order_id"`
	Status      AccrualStatus `json:"status"`
	// What is still owed on it after the change.
	AmountMinor int64 `json:"amount_minor"`
	// What the recipient's wallet view adds: negative for a correction, 0 for Paid.
	DeltaMinor int64     `json:"delta_minor"`
	Currency   string    `json:"currency"`
	ChangedAt  time.Time `json:"changed_at"`
}

// CommissionAccrualStatusChanged says that a commission's money arrived, or that it shrank, was
// cancelled, went against debt or was paid.
type CommissionAccrualStatusChanged AccrualChange

func (CommissionAccrualStatusChanged) EventName() Name       { return NameCommissionAccrualStatusChanged }
func (e CommissionAccrualStatusChanged) OrderingKey() string { return e.EarningID }
func (e CommissionAccrualStatusChanged) AggregateID() string { return e.EarningID }

// ReferralAccrualStatusChanged says that a referral reward was approved, cancelled or paid.
type ReferralAccrualStatusChanged AccrualChange

func (ReferralAccrualStatusChanged) EventName() Name       { return NameReferralAccrualStatusChanged }
func (e ReferralAccrualStatusChanged) OrderingKey() string { return e.EarningID }
func (e ReferralAccrualStatusChanged) AggregateID() string { return e.EarningID }
