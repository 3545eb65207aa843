package consumers

import (
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/dispatch"
)

// The loyalty consumer grants a reward when an order settles, and reduces it when the order is refunded.
func init() {
	registerConsumer(func(s Services) dispatch.Consumer {
		return dispatch.Consumer{Name: "loyalty", Events: []events.Name{events.NameSettlementSettled, events.NameRefundSettled}, Write: s.Store.ApplyLoyaltyEvents}
	})
}
