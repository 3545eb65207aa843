package order

import (
	"cmp"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// Parties are an order's customer and agent. Either may be unknown.
type Parties struct{ CustomerID, AgentID ident.ID }

// SettlementIndex maps order IDs to settlements, for the orders that inbound events refer to.
type SettlementIndex map[ident.ID]*settlement.Settlement

// EventsWithOptionalParties lists the events that need a SettlementIndex to resolve their parties.
var EventsWithOptionalParties = []events.Name{events.NameOrderStageChanged, events.NameOrderCompleted, events.NameSosTriggered}

// ResolveParties returns an order's parties. The precedence is customer and agent, then the stored settlement, then embedded.
func (index SettlementIndex) ResolveParties(orderID string, customer, agent *string, embedded *events.SettlementRequest) Parties {
	parties := Parties{ident.FromPointer(customer), ident.FromPointer(agent)}
	if recorded := index[ident.ID(orderID)]; recorded != nil {
		parties = parties.withDefaults(recorded.CustomerID, recorded.AgentID)
	}
	if embedded != nil {
		parties = parties.withDefaults(ident.ID(embedded.CustomerID), ident.FromPointer(embedded.AgentID))
	}
	return parties
}

func (p Parties) withDefaults(customer, agent ident.ID) Parties {
	return Parties{cmp.Or(p.CustomerID, customer), cmp.Or(p.AgentID, agent)}
}

// GetEmbeddedSettlement returns the settlement request in payload, or nil.
func GetEmbeddedSettlement(payload events.Payload) *events.SettlementRequest {
	switch e := payload.(type) {
	case events.OrderCompleted:
		return e.Settlement
	case events.OrderStageChanged:
		return e.Settlement
	default:
		return nil
	}
}
