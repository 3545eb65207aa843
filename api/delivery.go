package api

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

type deadLetterFilter struct {
	Consumer delivery.Consumer         `json:"consumer,omitzero"`
	EventID  uuid.UUID                 `json:"event_id,omitzero"`
	Status   delivery.DeadLetterStatus `json:"status,omitzero"`
	db.Paging
}

// EventReplay requests the redelivery of an event to a consumer.
type EventReplay struct {
	Consumer delivery.Consumer `json:"consumer" example:"webhook:crm"`
}

// DeadLetterReplay requests a retry of a consumer's dead letters.
type DeadLetterReplay struct {
	Consumer delivery.Consumer `json:"consumer" example:"webhook:crm"`
	EventID  *uuid.UUID        `json:"event_id,omitzero" doc:"Without it, all of the consumer's dead letters."`
}

// ReplayCount is the response to a DeadLetterReplay.
type ReplayCount struct {
	Replayed int `json:"replayed" doc:"Those that had already been replayed don't count."`
}

func (a *API) registerDeliveryRoutes() {
	const group routeGroup = "Delivery"

	registerRoute(a, group.get("/consumers", "listConsumers", "List the consumers, and what each has yet to take"),
		func(ctx context.Context, c requestContext[db.Paging]) (db.Page[delivery.Backlog], error) {
			backlogs, err := a.Store.ListBacklogs(ctx, c.tenantID())
			return db.PaginateSlice(backlogs, c.Input, func(b *delivery.Backlog) string { return string(b.Name) }), err
		})
	registerRoute(a, group.get("/events/{event_id}/deliveries", "listEventDeliveries", "See where an event stands with each consumer"),
		func(ctx context.Context, c requestContext[db.Paging]) (db.Page[delivery.EventDelivery], error) {
			eventID, err := parseEventID(c)
			if err != nil {
				return db.Page[delivery.EventDelivery]{}, err
			}
			states, err := a.Store.ListDeliveries(ctx, c.tenantID(), eventID)
			return db.PaginateSlice(states, c.Input, func(d *delivery.EventDelivery) string { return string(d.Consumer) }), err
		})
	registerRoute(a, group.post("/events/{event_id}/replay", "replayEvent", "Offer an event to a consumer again").withScopes(tenant.ScopeOps),
		func(ctx context.Context, c requestContext[EventReplay]) (delivery.EventDelivery, error) {
			eventID, err := parseEventID(c)
			if err != nil {
				return delivery.EventDelivery{}, err
			}
			return a.Store.ReplayEvent(ctx, c.Key, c.Input.Consumer, eventID)
		})
	registerRoute(a, group.get("/dead-letters", "listDeadLetters", "List dead letters, oldest first"),
		func(ctx context.Context, c requestContext[deadLetterFilter]) (db.Page[delivery.DeadLetter], error) {
			page, err := a.Store.DeadLetters().List(ctx, c.tenantID(), c.Input)
			for i, letter := range page.Items {
				page.Items[i].Payload = redactPayload(c.Key, letter.EventName, letter.Payload)
			}
			return page, err
		})
	registerRoute(a, group.post("/dead-letters/replay", "replayDeadLetters", "Try one dead letter again, or all of a consumer's").withScopes(tenant.ScopeOps),
		func(ctx context.Context, c requestContext[DeadLetterReplay]) (ReplayCount, error) {
			replayed, err := a.Store.ReplayDeadLetters(ctx, c.Key, c.Input.Consumer, c.Input.EventID)
			return ReplayCount{Replayed: replayed}, err
		})
}

func parseEventID[In any](c requestContext[In]) (uuid.UUID, error) {
	eventID, err := uuid.Parse(string(c.getPathID()))
	if err != nil {
		return uuid.Nil, problem.NotFound("event", c.getPathID())
	}
	return eventID, nil
}

// redactPayload omits a payout event's payload unless key has tenant.ScopePayoutsManage.
func redactPayload(key *tenant.Key, name events.Name, payload []byte) []byte {
	return delivery.RedactPayload(name, payload, key.HasScope(tenant.ScopePayoutsManage))
}
