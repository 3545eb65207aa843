package api

import (
	"context"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/inbound"
)

type complaintFilter struct {
	OrderID ident.ID `json:"order_id,omitzero"`
	AgentID ident.ID `json:"agent_id,omitzero"`
	db.Paging
}

func (a *API) registerInboundRoutes() {
	const group routeGroup = "Events"

	post := group.post("/events", "postEvent", "Post an event that another service has produced").withCaptureClaims()
	post.isCreate = true
	registerRoute(a, post, func(ctx context.Context, c requestContext[inbound.Envelope]) (*events.Envelope, error) {
		event, err := c.Input.ToEvent(c.tenantID(), a.Store.Now())
		if err != nil {
			return nil, err
		}
		accepted, isDuplicate, err := a.Store.AcceptEvent(ctx, c.newOrigin(), event)
		if !isDuplicate {
			c.setStatusCreated()
		}
		return accepted, err
	})
	registerList[complaintFilter](a, group.get("/complaints", "listComplaints", "List complaints"), a.Store.Complaints())
	registerGet(a, group.get("/complaints/{complaint_id}", "getComplaint", "Read a complaint"), a.Store.Complaints())
}
