package payout

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

var (
	publishedKinds = map[earning.Kind]events.PayoutKind{
		earning.AgencyCommission: events.PayoutAgencyCommission,
		earning.ReferralReward:   events.PayoutReferralReward,
	}
	publishedStatuses = map[Status]events.PayoutStatus{
		Draft:          events.PayoutStatusDraft,
		PendingPayment: events.PayoutStatusPendingPayment,
		Paid:           events.PayoutStatusPaid,
		Rejected:       events.PayoutStatusRejected,
	}
)

func (o *Order) newStatusChangedEvent(tenantID uuid.UUID, from Status) events.PayoutOrderStatusChanged {
	number, snapshot := o.Currency.Number(), events.CurrencySnapshot{
		Code: string(o.Currency), Name: o.Currency.Name(), Symbol: o.Currency.Symbol(), Decimals: o.Currency.Decimals(),
	}
	published := func(amount money.Minor) events.Money { return events.NewMoney(int64(amount), number, snapshot) }
	changed := events.PayoutOrderStatusChanged{
		ID: o.PayoutOrderID, TenantID: tenantID, Kind: publishedKinds[o.Kind], Number: string(o.Number), Version: o.Version,
		FromStatus: publishedStatuses[from], ToStatus: publishedStatuses[o.Status],
		TotalAmount: published(o.TotalMinor), ItemsCount: o.ItemsCount, PaidAt: toTimePointer(o.PaidAt),
	}
	if o.Status == Rejected {
		changed.RejectReason = new(string(o.RejectReason))
	}
	for _, item := range o.Items {
		changed.Items = append(changed.Items, events.PayoutItem{
			PayoutOrderItemID: item.PayoutOrderItemID, RecipientID: string(item.RecipientID),
			RecipientUserID: events.RecipientUserID(string(item.RecipientID)),
			Amount:          published(item.AmountMinor), PaidAt: toTimePointer(item.PaidAt),
		})
	}
	return changed
}

func (o *Order) newItemPaidEvent(item Item) events.PayoutPaid {
	return events.PayoutPaid{
		PayoutOrderID: o.PayoutOrderID, PayoutOrderItemID: item.PayoutOrderItemID, Number: string(o.Number), Kind: publishedKinds[o.Kind],
		AgentID: string(item.RecipientID), AmountMinor: int64(item.AmountMinor), Currency: string(o.Currency),
		PaidAt: item.PaidAt, JournalEntryID: o.JournalEntryID,
	}
}

func (o *Order) newItemReturnedEvent(item Item, entryID uuid.UUID) events.PayoutItemReturned {
	return events.PayoutItemReturned{
		PayoutOrderID: o.PayoutOrderID, PayoutOrderItemID: item.PayoutOrderItemID, Number: string(o.Number), Kind: publishedKinds[o.Kind],
		AgentID: string(item.RecipientID), AmountMinor: int64(item.AmountMinor), Currency: string(o.Currency),
		ReturnedAt: item.ReturnedAt, JournalEntryID: entryID,
	}
}

func toTimePointer(instant time.Time) *time.Time {
	if instant.IsZero() {
		return nil
	}
	return &instant
}
