package payout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// errItemLimitRace is not a rejection, so the activity is retried.
var errItemLimitRace = errors.New("the draft exceeds MaxItems: a recipient's earnings rose above their debt after recipients were selected")

// Request creates a draft payout order from the earnings that are payable now.
type Request struct {
	PayoutOrderID uuid.UUID      `json:"payout_order_id" example:"0b6f4c1e-6d0a-4a53-9a55-3f1f3c1d7e21" doc:"Unique across tenants."`
	Kind          earning.Kind   `json:"kind"`
	Currency      money.Currency `json:"currency"`
	RecipientIDs  []ident.ID     `json:"recipient_ids,omitzero" minItems:"1" maxItems:"1000" doc:"Whom to pay. By default, everyone."`
}

// Validate rejects an empty list of recipients, which must not be taken to mean everyone.
func (r Request) Validate() error {
	if r.RecipientIDs != nil && (len(r.RecipientIDs) == 0 || len(r.RecipientIDs) > MaxItems) {
		return problem.Invalid("recipient_ids", "must have 1 to 1,000 ids, or be left out to pay everyone")
	}
	return nil
}

// Saga returns the request's saga name.
func (Request) Saga() saga.Name { return Saga }

// Key returns the order's ID.
func (r Request) Key() ident.ID { return ident.ID(r.PayoutOrderID.String()) }

// AmountDue is the sum of some of one recipient's earnings.
type AmountDue struct {
	RecipientID ident.ID
	AmountMinor money.Minor
}

// NewDraft returns a draft that has no items yet.
func NewDraft(r Request) *Order {
	return &Order{Summary: Summary{PayoutOrderID: r.PayoutOrderID, Kind: r.Kind, Currency: r.Currency, Status: Draft}}
}

// ListDebtKeys returns the agent_debt key of each recipient in dues, or nil if the recipients are not agents.
func (o *Order) ListDebtKeys(dues []AmountDue) []ledger.BalanceKey {
	if o.Kind != earning.AgencyCommission {
		return nil
	}
	debts := make([]ledger.BalanceKey, len(dues))
	for i, due := range dues {
		debts[i] = ledger.AgentDebt.BalanceKey(due.RecipientID, o.Currency)
	}
	return debts
}

// getDebtOffset returns the part of due that is offset against the recipient's debt.
func (o *Order) getDebtOffset(uow *books.UnitOfWork, due AmountDue) money.Minor {
	if o.Kind != earning.AgencyCommission {
		return 0
	}
	return min(due.AmountMinor, max(uow.GetAvailable(ledger.AgentDebt.BalanceKey(due.RecipientID, o.Currency), uow.Now), 0))
}

// SelectRecipients selects recipients from queue, in order, up to MaxItems, and counts the rest in RecipientsWaiting.
// A recipient whose whole amount is offset against debt gets no item, and so doesn't count towards MaxItems.
func (o *Order) SelectRecipients(uow *books.UnitOfWork, queue []AmountDue) (selected []ident.ID) {
	remainingCapacity := MaxItems
	for _, due := range queue {
		switch {
		case o.getDebtOffset(uow, due) == due.AmountMinor:
		case remainingCapacity > 0:
			remainingCapacity--
		default:
			o.RecipientsWaiting++
			continue
		}
		selected = append(selected, due.RecipientID)
	}
	return selected
}

// DeductDebt splits dues into the amounts to pay and the amounts to offset against debt. It posts nothing.
func (o *Order) DeductDebt(uow *books.UnitOfWork, dues []AmountDue) (payable, recoverable []AmountDue) {
	for _, due := range dues {
		deducted := o.getDebtOffset(uow, due)
		if deducted > 0 {
			recoverable = append(recoverable, AmountDue{due.RecipientID, deducted})
		}
		if deducted < due.AmountMinor {
			payable = append(payable, AmountDue{due.RecipientID, due.AmountMinor - deducted})
		}
	}
	return payable, recoverable
}

// ListUnpaidRecipients returns the recipients of those dues who have no item.
func (o *Order) ListUnpaidRecipients(dues []AmountDue) (recipients []ident.ID) {
	for _, due := range dues {
		if !slices.ContainsFunc(o.Items, func(item Item) bool { return item.RecipientID == due.RecipientID }) {
			recipients = append(recipients, due.RecipientID)
		}
	}
	return recipients
}

// ListDues returns the items' amounts.
func (o *Order) ListDues() []AmountDue {
	dues := make([]AmountDue, len(o.Items))
	for i, item := range o.Items {
		dues[i] = AmountDue{item.RecipientID, item.AmountMinor}
	}
	return dues
}

// SetItems replaces the draft's items with one per element of dues. It fails if dues is empty or longer than MaxItems.
func (o *Order) SetItems(dues []AmountDue) error {
	if len(dues) == 0 {
		return problem.New(422, CodeNothingPayable,
			"nothing can be paid out: any earnings are within the payout delay, held, in another order, refunded or no more than the agent's debt")
	}
	if len(dues) > MaxItems {
		return errItemLimitRace
	}
	items, total := make([]Item, len(dues)), money.Minor(0)
	for i, due := range dues {
		// The item ID is deterministic, so it is stable across SetItems calls.
		items[i] = Item{PayoutOrderItemID: uuid.NewSHA1(o.PayoutOrderID, []byte(due.RecipientID)), RecipientID: due.RecipientID, AmountMinor: due.AmountMinor}
		total += due.AmountMinor
	}
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(a.RecipientID, b.RecipientID) })
	if !slices.Equal(items, o.Items) {
		o.Items, o.ItemsCount, o.TotalMinor = items, len(items), total
		o.Version++
	}
	return nil
}

// GetNumberingYear returns the current year in the tenant's time zone, within which payout orders are numbered.
func GetNumberingYear(uow *books.UnitOfWork) int {
	return uow.Tenant.ToDate(uow.Now).ToUTCMidnight().Year()
}

// CreateDraft numbers a draft that has its items with serial, and creates it.
func (o *Order) CreateDraft(uow *books.UnitOfWork, serial int) {
	o.Number = ident.ID(fmt.Sprintf("PO-%d-%04d", GetNumberingYear(uow), serial))
	uow.Create(o)
}

// MayWait is true, because a draft waits for approval.
func (Request) MayWait() bool { return true }
