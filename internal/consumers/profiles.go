package consumers

import (
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/domain/profile"
)

// The agent-profiles consumer aggregates each agent's statistics.
func init() {
	registerConsumer(func(s Services) dispatch.Consumer {
		return dispatch.Consumer{Name: "agent-profiles", Events: profile.Events, Write: s.Store.ApplyProfileEvents}
	})
}
