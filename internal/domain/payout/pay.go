package payout

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// Payment reports that the transfers have been made.
type Payment struct {
	command
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (Payment) CommandName() saga.CommandName { return "mark-paid" }

// FindApplied returns the payment of a paid order.
func (Payment) FindApplied(o *Order) saga.Command {
	if o.Status != Paid {
		return nil
	}
	return Payment{OccurredAt: calendar.Timestamp(o.PaidAt)}
}

// MarkPaid posts one entry that debits each item's payable and credits cash_bank. The entry can't precede
// lastEarnedAt, the time of the order's latest earning.
func (o *Order) MarkPaid(uow *books.UnitOfWork, payment Payment, lastEarnedAt time.Time) error {
	if err := o.requireStatus(PendingPayment, "only an order that is pending_payment can be marked paid"); err != nil {
		return err
	}
	at, err := uow.ResolveTime(payment.OccurredAt, books.Cause{Name: "the latest earning in the payout order", OccurredAt: lastEarnedAt})
	if err != nil {
		return err
	}
	o.PaidAt, o.BookedOn = at, uow.GetBookingDate(at)
	var lines ledger.Lines
	for i, item := range o.Items {
		o.Items[i].PaidAt = o.PaidAt
		lines = append(lines, o.Kind.PayableAccount().Debit(item.AmountMinor).WithOwner(item.RecipientID))
	}
	o.JournalEntryID = uow.Post(o.newEntry(PayoutEntry, o.PaidAt), append(lines, ledger.CashBank.Credit(o.TotalMinor))...)
	o.transitionTo(uow, Paid)
	for _, item := range o.Items {
		uow.Emit(o.newItemPaidEvent(item))
	}
	return nil
}

// CheckPaid requires that the earnings marked paid add up to each recipient's item.
func CheckPaid(items []Item, paid map[ident.ID]money.Minor) error {
	for _, item := range items {
		if paid[item.RecipientID] != item.AmountMinor {
			return fmt.Errorf("%w: payout item %s is not the sum of its earnings", books.ErrInvariantViolation, item.PayoutOrderItemID)
		}
	}
	return nil
}

// ReturnDetails is the reason and time of a returned transfer.
type ReturnDetails struct {
	Reason     ident.Text         `json:"reason" example:"The account is closed."`
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Return reports that the bank returned one item's transfer.
type Return struct {
	command
	PayoutOrderItemID uuid.UUID `json:"payout_order_item_id"`
	ReturnDetails
}

// CommandName returns the Temporal update name.
func (Return) CommandName() saga.CommandName { return "return-item" }

// FindApplied returns the item's return, if it has had one.
func (r Return) FindApplied(o *Order) saga.Command {
	item := o.FindItem(r.PayoutOrderItemID)
	if item == nil || item.ReturnedAt.IsZero() {
		return nil
	}
	r.ReturnDetails = ReturnDetails{Reason: item.ReturnReason, OccurredAt: calendar.Timestamp(item.ReturnedAt)}
	return r
}

// ReturnItem makes a returned transfer payable again. Each earning in paid, oldest first, is reissued with its order
// ID and no payout delay, and is offset against the agent's debt.
func (o *Order) ReturnItem(uow *books.UnitOfWork, r Return, item *Item, paid []earning.Earning) error {
	if err := o.requireStatus(Paid, "only an item of a paid order can be returned"); err != nil {
		return err
	}
	at, err := uow.ResolveTime(r.OccurredAt, books.Cause{Name: "the payment", OccurredAt: o.PaidAt})
	if err != nil {
		return err
	}
	item.ReturnedAt, item.ReturnReason, item.ReturnEarningID = at, r.Reason, ident.ID(uow.NewID().String())
	entryID := uow.Post(o.newEntry(ReturnEntry, at),
		ledger.CashBank.Debit(item.AmountMinor),
		o.Kind.PayableAccount().Credit(item.AmountMinor).WithOwner(item.RecipientID))
	reissued, total := make([]*earning.Earning, len(paid)), money.Minor(0)
	for i := range paid {
		id := item.ReturnEarningID
		if i > 0 { // reconciliation finds an item's earnings by this prefix
			id += ident.ID("." + strconv.Itoa(i+1))
		}
		reissued[i] = earning.Accrue(uow, paid[i].Reissue(id, at))
		reissued[i].MarkPayableAt(uow, uow.Now)
		total += paid[i].PaidMinor
	}
	uow.Emit(o.newItemReturnedEvent(*item, entryID))
	earning.RecoverDebt(uow, o.Key(), reissued)
	o.Version++
	return CheckPaid([]Item{*item}, map[ident.ID]money.Minor{item.RecipientID: total})
}

// FindItem returns the item with an ID, or nil.
func (o *Order) FindItem(id uuid.UUID) *Item {
	if index := slices.IndexFunc(o.Items, func(item Item) bool { return item.PayoutOrderItemID == id }); index >= 0 {
		return &o.Items[index]
	}
	return nil
}
