package consumers

import (
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/domain/order"
)

// The orders consumer maintains each order's flags, stage and own warranty.
func init() {
	registerConsumer(func(s Services) dispatch.Consumer {
		return dispatch.Consumer{Name: "orders", Events: order.Events, Write: s.Store.ApplyOrderEvents}
	})
}
