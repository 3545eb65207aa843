// Package payout implements payout orders: earnings are collected into a draft, approved, and marked paid once the
// bank transfers are made.
//
// Rejections, alerts and state descriptions reach logs and Temporal, so none of them contains an amount.
package payout

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const (
	// Saga is the saga name of payout orders.
	Saga saga.Name = "payout-order"
	// MaxItems is the maximum number of recipients in one order.
	MaxItems = 1000
)

// The kinds of entry that a payout order posts.
const (
	PayoutEntry ledger.Kind = "payout"
	ReturnEntry ledger.Kind = "payout_return"
)

// Rejection codes of payout orders.
const (
	CodeNothingPayable problem.Code = "nothing_payable"
	CodeTotalChanged   problem.Code = "total_changed"
)

// Status is the lifecycle status of a payout order.
type Status string

// The statuses.
const (
	Draft          Status = "draft"
	PendingPayment Status = "pending_payment"
	Paid           Status = "paid"
	Rejected       Status = "rejected"
	Cancelled      Status = "cancelled"
)

// Values lists the statuses.
func (Status) Values() []string {
	return validate.ToStrings(Draft, PendingPayment, Paid, Rejected, Cancelled)
}

// Summary is a payout order without its items.
type Summary struct {
	PayoutOrderID     uuid.UUID      `json:"payout_order_id"`
	Number            ident.ID       `json:"number" example:"PO-2027-0012"`
	Kind              earning.Kind   `json:"kind"`
	Currency          money.Currency `json:"currency"`
	Status            Status         `json:"status"`
	Version           int64          `json:"version" doc:"Starts at 1, and rises with every change."`
	TotalMinor        money.Minor    `json:"total_minor"`
	ItemsCount        int            `json:"items_count"`
	RecipientsWaiting int            `json:"recipients_waiting" doc:"How many more recipients could have been paid when it was drafted, had there been room."`
	ApprovedAt        time.Time      `json:"approved_at,omitzero"`
	ApprovedBy        uuid.UUID      `json:"approved_by,omitzero" doc:"The API key that approved it."`
	PaidAt            time.Time      `json:"paid_at,omitzero"`
	BookedOn          calendar.Date  `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	JournalEntryID    uuid.UUID      `json:"journal_entry_id,omitzero" doc:"The entry that records the payment."`
	RejectReason      ident.Text     `json:"reject_reason,omitzero" doc:"Shown only to a key with the scope payouts.manage."`
	books.AuditFields
}

// Key returns the order's ID.
func (s *Summary) Key() ident.ID { return ident.ID(s.PayoutOrderID.String()) }

// Order is one batch of transfers, of one kind and in one currency.
type Order struct {
	Summary
	Items []Item `json:"items"`
}

// Item is the transfer to one recipient.
type Item struct {
	PayoutOrderItemID uuid.UUID   `json:"payout_order_item_id"`
	RecipientID       ident.ID    `json:"recipient_id"`
	AmountMinor       money.Minor `json:"amount_minor"`
	PaidAt            time.Time   `json:"paid_at,omitzero"`
	ReturnedAt        time.Time   `json:"returned_at,omitzero"`
	ReturnReason      ident.Text  `json:"return_reason,omitzero"`
	ReturnEarningID   ident.ID    `json:"return_earning_id,omitzero" doc:"The first of the earnings that a returned transfer became: one for each earning that it paid."`
}

// Saga returns the order's saga name.
func (*Order) Saga() saga.Name { return Saga }

// GetState reports whether the order awaits approval or payment.
func (o *Order) GetState() saga.State {
	switch o.Status {
	case Draft:
		return saga.State{Status: saga.Status(o.Status), IsOpen: true, Description: fmt.Sprintf("%s is waiting for approval", o.Number)}
	case PendingPayment:
		return saga.State{Status: saga.Status(o.Status), IsOpen: true, Description: fmt.Sprintf("%s is waiting to be marked paid", o.Number)}
	default:
		return saga.State{Status: saga.Status(o.Status), Description: string(o.Status)}
	}
}

// ListRecipients returns the recipient ID of each item.
func ListRecipients(items []Item) []ident.ID {
	recipients := make([]ident.ID, len(items))
	for i, item := range items {
		recipients[i] = item.RecipientID
	}
	return recipients
}

// requireStatus returns a wrong_state problem unless the order's status is expected.
func (o *Order) requireStatus(expected Status, rule string) error {
	if o.Status != expected {
		return problem.WrongState("payout order", o.Status, rule)
	}
	return nil
}

// transitionTo sets the status, and emits PayoutOrderStatusChanged unless the new status is Cancelled.
func (o *Order) transitionTo(uow *books.UnitOfWork, status Status) {
	from := o.Status
	o.Status = status
	o.Version++
	if status != Cancelled {
		uow.Emit(o.newStatusChangedEvent(uow.Tenant.TenantID, from))
	}
}

func (o *Order) newEntry(kind ledger.Kind, at time.Time) ledger.Entry {
	return ledger.Entry{Kind: kind, RecordID: o.Key(), Currency: o.Currency, EffectiveAt: at}
}

// command is embedded in each of a payout order's commands.
type command struct{}

// Saga returns the name of the saga that handles the command.
func (command) Saga() saga.Name { return Saga }
