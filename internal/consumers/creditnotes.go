package consumers

import (
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/dispatch"
)

// The credit-notes consumer issues a numbered credit note for each refund.
func init() {
	registerConsumer(func(s Services) dispatch.Consumer {
		return dispatch.Consumer{Name: "credit-notes", Events: []events.Name{events.NameRefundSettled}, Write: s.Store.IssueCreditNotes}
	})
}
