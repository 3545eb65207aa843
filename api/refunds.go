package api

import (
	"context"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/httpclient"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/workflows"
)

type refundFilter struct {
	OrderID     ident.ID           `json:"order_id,omitzero"`
	Status      refund.Status      `json:"status,omitzero"`
	Fault       tenant.Fault       `json:"fault,omitzero"`
	Destination refund.Destination `json:"destination,omitzero"`
	CustomerID  ident.ID           `json:"customer_id,omitzero"`
	AgentID     ident.ID           `json:"agent_id,omitzero"`
	Currency    money.Currency     `json:"currency,omitzero"`
	db.Paging
}

func (a *API) registerRefundRoutes() {
	const group routeGroup = "Refunds"
	reader := a.Store.Refunds()

	registerCreate(a, group.post("/refunds", "createRefund", "Refund part or all of an order"), sagaclient.NewCreator(a.Starter, workflows.OpenRefunds, reader.Find))
	registerList[refundFilter](a, group.get("/refunds", "listRefunds", "List refunds"), reader)
	registerGet(a, group.get("/refunds/{refund_id}", "getRefund", "Read a refund"), reader)
	registerCommand[refund.GatewayResult](a, group.post("/refunds/{refund_id}/gateway-results", "reportRefundResult", "Report the gateway's result"), reader)

	registerRoute(a, group.get("/gateway-secret", "getGatewaySecret", "Read the secret that signs requests to the gateway").withScopes(tenant.ScopeAdmin), a.getGatewaySecret)
	registerRoute(a, group.post("/gateway-secret/rotate", "rotateGatewaySecret", "Replace that secret; the old one signs too for a day").withScopes(tenant.ScopeAdmin).withIdempotencyKey(),
		func(ctx context.Context, c requestContext[noInput]) (db.GatewaySecret, error) {
			if err := a.Store.RotateGatewaySecret(ctx, c.tenantID(), c.newOrigin(), string(httpclient.NewSecret())); err != nil {
				return db.GatewaySecret{}, err
			}
			return a.getGatewaySecret(ctx, c)
		})
}

func (a *API) getGatewaySecret(ctx context.Context, c requestContext[noInput]) (db.GatewaySecret, error) {
	secrets, err := a.Store.GetOrCreateGatewaySecrets(ctx, c.tenantID(), string(httpclient.NewSecret()))
	if err != nil {
		return db.GatewaySecret{}, err
	}
	return secrets[0], nil
}
