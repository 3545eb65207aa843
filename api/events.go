package api

import (
	"context"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

type alertFilter struct {
	Kind    books.AlertKind   `json:"kind,omitzero"`
	Subject ident.ID          `json:"subject,omitzero"`
	Status  books.AlertStatus `json:"status,omitzero"`
	db.Paging
}

func (a *API) registerEventRoutes() {
	const group routeGroup = "Events"

	registerRoute(a, group.get("/events", "listEvents", "Follow the tenant's events, oldest first"),
		func(ctx context.Context, c requestContext[db.FeedFilter]) (db.Feed, error) {
			page, err := a.Store.ListEvents(ctx, c.tenantID(), c.Input)
			for i, event := range page.Items {
				page.Items[i].Payload = redactPayload(c.Key, event.EventName, event.Payload)
			}
			return page, err
		})
	registerRoute(a, group.get("/events/{event_id}", "getEvent", "Read an event"),
		func(ctx context.Context, c requestContext[noInput]) (*events.Envelope, error) {
			eventID, err := parseEventID(c)
			if err != nil {
				return nil, err
			}
			event, err := a.Store.GetEvent(ctx, c.tenantID(), eventID)
			if err == nil {
				event.Payload = redactPayload(c.Key, event.EventName, event.Payload)
			}
			return event, err
		})
	registerList[alertFilter](a, group.get("/alerts", "listAlerts", "List alerts, oldest first"), a.Store.Alerts())
	registerGet(a, group.get("/alerts/{alert_id}", "getAlert", "Read an alert"), a.Store.Alerts())
	registerRoute(a, group.post("/alerts/{alert_id}/resolve", "resolveAlert", "Record that an alert needs no more attention").withScopes(tenant.ScopeAdmin),
		func(ctx context.Context, c requestContext[noInput]) (*books.AlertState, error) {
			return a.Store.ResolveAlert(ctx, c.Key, c.getPathID())
		})
}
