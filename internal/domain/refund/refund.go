// Package refund returns money to an order's payer, and determines who bears the cost.
package refund

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const (
	// Saga is the saga name of refunds.
	Saga saga.Name = "refund"
	// Entry is the kind of entry that a refund posts.
	Entry ledger.Kind = "refund"
	// GatewayRequestDescription is the state description of a refund that only the gateway's result can close.
	GatewayRequestDescription = "asking the gateway"
)

// Status is the lifecycle status of a refund.
type Status string

// The statuses.
const (
	Pending Status = "pending"
	Settled Status = "settled"
	Failed  Status = "failed"
)

// Values lists the statuses.
func (Status) Values() []string { return validate.ToStrings(Pending, Settled, Failed) }

// Type indicates whether one refund returns the whole price.
type Type string

// The types.
const (
	Full    Type = "full"
	Partial Type = "partial"
)

// Values lists the types.
func (Type) Values() []string { return validate.ToStrings(Full, Partial) }

// Destination is where the money goes.
type Destination string

// The destinations.
const (
	ToWallet Destination = "wallet"
	ToSource Destination = "source"
)

// Values lists the destinations.
func (Destination) Values() []string { return validate.ToStrings(ToWallet, ToSource) }

// Bearer is who pays for the agent's part of a refund.
type Bearer string

// The bearers.
const (
	BorneByAgent    Bearer = "agent"
	BorneByPlatform Bearer = "platform"
)

// Values lists the bearers.
func (Bearer) Values() []string { return validate.ToStrings(BorneByAgent, BorneByPlatform) }

// Failure is why a reservation was released.
type Failure string

// The failures.
const (
	Declined  Failure = "declined"
	Cancelled Failure = "cancelled"
)

// Values lists the failures.
func (Failure) Values() []string { return validate.ToStrings(Declined, Cancelled) }

// Refund returns part or all of one order's price, or of one of its unapplied payments.
type Refund struct {
	RefundID      ident.ID       `json:"refund_id"`
	OrderID       ident.ID       `json:"order_id"`
	Status        Status         `json:"status"`
	FailureReason Failure        `json:"failure_reason,omitzero" doc:"It stays if a success comes later."`
	Type          Type           `json:"type"`
	Fault         tenant.Fault   `json:"fault"`
	Destination   Destination    `json:"destination"`
	BorneBy       Bearer         `json:"borne_by,omitzero" doc:"Who pays for the agent's part. It is fixed when the refund is accepted."`
	OrderStepID   ident.ID       `json:"order_step_id,omitzero" doc:"The only step that the refund touches."`
	TopupID       ident.ID       `json:"topup_id,omitzero" doc:"The unapplied payment that it returns, which leaves the sale as it is."`
	AmountMinor   money.Minor    `json:"amount_minor"`
	Currency      money.Currency `json:"currency"`
	// Split is what the refund reversed. It is decided when the refund is posted.
	settlement.Split
	CrewMinor      money.Minor `json:"crew_minor,omitzero" doc:"The part of commission_minor that was the crews' earnings, and so was not revenue."`
	AgentDebtMinor money.Minor `json:"agent_debt_minor" doc:"How much became agents' debt."`
	AfterPayout    bool        `json:"after_payout" doc:"Some of an agent's part was already paid, approved or used against debt."`
	Excess         bool        `json:"excess,omitzero" doc:"The gateway made it after it had failed, when it no longer fitted the price. The platform bears it."`

	CustomerID       ident.ID `json:"customer_id"`
	AgentID          ident.ID `json:"agent_id,omitzero"`
	GatewayRef       ident.ID `json:"gateway_ref,omitzero" doc:"The payment that the gateway is to refund."`
	GatewayRefundRef ident.ID `json:"gateway_refund_ref,omitzero" doc:"The provider's id of a refund that was made outside Reckon."`
	// AsksGateway is fixed when the amount is reserved, so that a gateway_url configured later doesn't duplicate a refund
	// that may be in progress manually.
	AsksGateway    bool          `json:"-"`
	GatewayAskedAt time.Time     `json:"gateway_asked_at,omitzero" doc:"From then on only the gateway's answer releases the amount."`
	OccurredAt     time.Time     `json:"occurred_at"`
	SettledAt      time.Time     `json:"settled_at,omitzero"`
	BookedOn       calendar.Date `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	JournalEntryID uuid.UUID     `json:"journal_entry_id,omitzero"`
	// chargedAgentIDs are the agents who bear the refund. It is not stored: posting fills it for RefundSettled.
	chargedAgentIDs []string
	// ResultReportedAt is the occurred_at of the last applied gateway result before it was clamped, for the duplicate check.
	ResultReportedAt time.Time `json:"-"`
	books.AuditFields
}

// Key returns the refund's ID.
func (r *Refund) Key() ident.ID { return r.RefundID }

// Order returns the order's ID.
func (r *Refund) Order() ident.ID { return r.OrderID }

// Saga returns the refund's saga name.
func (*Refund) Saga() saga.Name { return Saga }

// GetState is open while the refund is pending.
func (r *Refund) GetState() saga.State {
	state := saga.State{Status: saga.Status(r.Status), Description: string(r.Status)}
	switch {
	case r.Status == Failed:
		state.Description = "failed: " + string(r.FailureReason)
	case r.Status == Settled:
	case r.IsGatewayRequestPending():
		state = saga.State{Status: saga.Status(PhaseRequestingGateway), IsOpen: true, HasPendingWork: true, Description: GatewayRequestDescription}
	case r.AsksGateway:
		state = saga.State{Status: saga.Status(PhaseReserved), IsOpen: true, HasPendingWork: true, Description: "waiting for the gateway's result"}
	default:
		state = saga.State{Status: saga.Status(PhaseAwaitingReport), IsOpen: true, Description: "waiting for the gateway's result"}
	}
	return state
}

// GetAmount returns the amount refunded.
func (r *Refund) GetAmount() (money.Minor, money.Currency) { return r.AmountMinor, r.Currency }

func (r *Refund) newEntry(kind ledger.Kind, at time.Time) ledger.Entry {
	return ledger.Entry{Kind: kind, RecordID: r.RefundID, OrderID: r.OrderID, Currency: r.Currency, EffectiveAt: at}
}

func (r *Refund) markSettled(uow *books.UnitOfWork, at time.Time, entryID uuid.UUID) {
	r.Status, r.SettledAt, r.BookedOn, r.JournalEntryID = Settled, at, uow.GetBookingDate(at), entryID
}
