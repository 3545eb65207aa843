// Package earning tracks what the platform owes each recipient, from accrual to payout.
package earning

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Kind determines the type of recipient and the payable account.
type Kind string

// The kinds.
const (
	AgencyCommission Kind = "agency_commission"
	ReferralReward   Kind = "referral_reward"
)

// Values lists the kinds.
func (Kind) Values() []string { return validate.ToStrings(AgencyCommission, ReferralReward) }

// PayableAccount returns the liability account for earnings of this kind.
func (k Kind) PayableAccount() ledger.Account {
	if k == ReferralReward {
		return ledger.ReferralPayable
	}
	return ledger.AgentPayable
}

// Source is the origin of an earning.
type Source string

// The sources.
const (
	FromOrder          Source = "order"
	FromStep           Source = "step"
	FromWarrantyJob    Source = "warranty_job"
	FromAPI            Source = "api"
	FromReturnedPayout Source = "returned_payout"
)

// Values lists the sources.
func (Source) Values() []string {
	return validate.ToStrings(FromOrder, FromStep, FromWarrantyJob, FromAPI, FromReturnedPayout)
}

// Status is the lifecycle status of an earning.
type Status string

// The statuses.
const (
	Accrued       Status = "accrued"
	MoneyReceived Status = "money_received"
	Paid          Status = "paid"
	Cancelled     Status = "cancelled"
)

// Values lists the statuses.
func (Status) Values() []string { return validate.ToStrings(Accrued, MoneyReceived, Paid, Cancelled) }

// Role is an agent's part in a step's crew.
type Role string

// The roles.
const (
	Lead       Role = "lead"
	Helper     Role = "helper"
	Specialist Role = "specialist"
)

// Values lists the roles.
func (Role) Values() []string { return validate.ToStrings(Lead, Helper, Specialist) }

// Hold is a reason why an earning can't be paid out.
type Hold string

// The holds. The database function holds_on says when each is in force.
const (
	OpenComplaint Hold = "open_complaint"
	PendingRefund Hold = "pending_refund"
	OverdueCash   Hold = "overdue_cash"
	Mismatch      Hold = "mismatch"
)

// Values lists the holds.
func (Hold) Values() []string {
	return validate.ToStrings(OpenComplaint, PendingRefund, OverdueCash, Mismatch)
}

// Earning is one amount owed to one recipient. What is owed, reversed,
// recovered and paid always adds up to that amount.
type Earning struct {
	EarningID   ident.ID       `json:"earning_id"`
	Kind        Kind           `json:"kind"`
	Source      Source         `json:"source"`
	RecipientID ident.ID       `json:"recipient_id"`
	OrderID     ident.ID       `json:"order_id,omitzero"`
	OrderStepID ident.ID       `json:"order_step_id,omitzero"`
	Role        Role           `json:"role,omitzero"`
	Status      Status         `json:"status"`
	Currency    money.Currency `json:"currency"`

	AmountMinor        money.Minor `json:"amount_minor" doc:"What was first earned."`
	OwedMinor          money.Minor `json:"owed_minor" doc:"What is left to pay."`
	ReversedMinor      money.Minor `json:"reversed_minor" doc:"Taken back before payout, by refunds or by cancelling."`
	RecoveredMinor     money.Minor `json:"recovered_minor" doc:"Used against the agent's debt."`
	PaidMinor          money.Minor `json:"paid_minor"`
	ClawedBackMinor    money.Minor `json:"clawed_back_minor" doc:"Refunded after payout, as the agent's debt. It doesn't shrink the earning."`
	PlatformBorneMinor money.Minor `json:"platform_borne_minor" doc:"Refunded at the platform's cost. It doesn't shrink the earning."`

	OriginalEarningID ident.ID      `json:"original_earning_id,omitzero" doc:"For a returned payout, the earning that was first paid."`
	OccurredAt        time.Time     `json:"occurred_at" doc:"When it was earned."`
	BookedOn          calendar.Date `json:"booked_on,omitzero" doc:"For an earning recorded through the API, the date of its entry."`
	CancelledAt       time.Time     `json:"cancelled_at,omitzero" doc:"When it was cancelled through the API."`

	PayableAt     time.Time `json:"payable_at,omitzero" doc:"When the payout delay ends."`
	PayoutOrderID uuid.UUID `json:"payout_order_id,omitzero" doc:"The live payout order that it is in, or the one that paid it."`
	// Frozen and Holds are derived from other tables, so that neither an approval nor a hold updates earning rows.
	Frozen bool   `json:"frozen" db:"-" doc:"Its payout order is approved and awaits payment."`
	Holds  []Hold `json:"holds" db:"-" doc:"What keeps it from being paid out."`
	books.AuditFields
}

// Key returns the earning's ID.
func (e *Earning) Key() ident.ID { return e.EarningID }

// Order returns the order that the earning is for, if any.
func (e *Earning) Order() ident.ID { return e.OrderID }

// AsCause returns the earning as the cause of an entry that lowers or pays it.
func (e *Earning) AsCause() books.Cause {
	return books.Cause{Name: "earning " + string(e.EarningID), OccurredAt: e.OccurredAt}
}

// DebitPayable returns a line that debits the recipient's payable account.
func (e *Earning) DebitPayable(amount money.Minor) ledger.Line {
	return e.Kind.PayableAccount().Debit(amount).WithOwner(e.RecipientID)
}

// DebtKey returns the key of the agent_debt balance that a clawback of the earning increases.
func (e *Earning) DebtKey() ledger.BalanceKey {
	return ledger.AgentDebt.BalanceKey(e.RecipientID, e.Currency)
}
