package api

import (
	"context"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/loyalty"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/notification"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/profile"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

type notificationFilter struct {
	RecipientID   ident.ID           `json:"recipient_id,omitzero" doc:"The staff's inboxes are owner and ops."`
	RecipientType notification.Party `json:"recipient_type,omitzero"`
	Kind          notification.Kind  `json:"kind,omitzero"`
	db.Paging
}

type creditNoteFilter struct {
	OrderID    ident.ID `json:"order_id,omitzero"`
	CustomerID ident.ID `json:"customer_id,omitzero"`
	db.Paging
}

type loyaltyFilter struct {
	Currency money.Currency `json:"currency,omitzero"`
}

type customerLoyalty struct {
	CustomerID ident.ID          `json:"customer_id"`
	Balances   []loyalty.Balance `json:"balances" doc:"One for each currency in which the customer has earned."`
}

func (a *API) registerViewRoutes() {
	const group routeGroup = "Views"

	registerRoute(a, group.get("/orders/{order_id}", "getOrder", "Read an order's whole timeline"),
		func(ctx context.Context, c requestContext[noInput]) (*db.Timeline, error) {
			return a.Store.GetTimeline(ctx, c.tenantID(), c.getPathID())
		})
	registerRoute(a, group.get("/notifications", "listNotifications", "Read inboxes, oldest first"), a.listNotifications)
	registerRoute(a, group.get("/customers/{customer_id}/loyalty", "getLoyalty", "Read a customer's loyalty"), a.getLoyalty)
	registerRoute(a, group.get("/agents/{agent_id}/profile", "getAgentProfile", "Read an agent's profile"), a.getProfile)
	registerList[creditNoteFilter](a, group.get("/credit-notes", "listCreditNotes", "List credit notes"), a.Store.CreditNotes())
	registerGet(a, group.get("/credit-notes/{refund_id}", "getCreditNote", "Read a refund's credit note"), a.Store.CreditNotes())
}

func (a *API) listNotifications(ctx context.Context, c requestContext[notificationFilter]) (rendered db.Page[notification.Notification], err error) {
	tenantRow, err := a.Store.GetTenant(ctx, c.tenantID())
	if err != nil {
		return rendered, err
	}
	page, err := a.Store.Notifications().List(ctx, c.tenantID(), c.Input)
	for _, n := range page.Items {
		rendered.Items = append(rendered.Items, n.Render(tenantRow, c.Key))
	}
	rendered.NextCursor = page.NextCursor
	return rendered, err
}

func (a *API) getLoyalty(ctx context.Context, c requestContext[loyaltyFilter]) (*customerLoyalty, error) {
	if c.getPathID().Validate() != nil {
		return nil, problem.NotFound("customer", c.getPathID())
	}
	balances, err := a.Store.ListLoyaltyBalances(ctx, c.tenantID(), c.getPathID(), c.Input.Currency)
	return &customerLoyalty{CustomerID: c.getPathID(), Balances: balances}, err
}

func (a *API) getProfile(ctx context.Context, c requestContext[noInput]) (*profile.Profile, error) {
	if c.getPathID().Validate() != nil {
		return nil, problem.NotFound("agent", c.getPathID())
	}
	agentProfile, err := a.Store.GetProfile(ctx, c.tenantID(), c.getPathID())
	if err == nil && !c.Key.HasScope(tenant.ScopePayoutsManage) {
		agentProfile.RedactPayouts()
	}
	return agentProfile, err
}
