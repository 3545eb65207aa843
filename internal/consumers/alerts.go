package consumers

import (
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/dispatch"
)

// The alerts consumer raises an alert for each SOS event.
func init() {
	registerConsumer(func(s Services) dispatch.Consumer {
		return dispatch.Consumer{Name: "alerts", Events: []events.Name{events.NameSosTriggered}, Write: s.Store.RaiseSOS}
	})
}
