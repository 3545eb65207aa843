package api

import (
	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/workflows"
)

type settlementFilter struct {
	Status     settlement.Status `json:"status,omitzero"`
	Method     settlement.Method `json:"method,omitzero"`
	CustomerID ident.ID          `json:"customer_id,omitzero"`
	AgentID    ident.ID          `json:"agent_id,omitzero"`
	PartnerID  ident.ID          `json:"partner_id,omitzero"`
	Currency   money.Currency    `json:"currency,omitzero"`
	db.Paging
}

func (a *API) registerSettlementRoutes() {
	const group routeGroup = "Settlements"
	reader := a.Store.Settlements()
	creator := sagaclient.NewCreator(a.Starter, workflows.Settle, reader.Find)

	registerCreate(a, group.post("/settlements", "createSettlement", "Settle an order").withCaptureClaims(), creator)
	registerRoute(a, group.post("/settlement-batches", "createSettlementBatch", "Settle up to 1,000 orders, each on its own merits").withCaptureClaims(), a.newSettlementBatchHandler(creator))
	registerList[settlementFilter](a, group.get("/settlements", "listSettlements", "List settlements"), reader)
	registerGet(a, group.get("/settlements/{order_id}", "getSettlement", "Read an order's settlement"), reader)

	registerCommand[settlement.GatewayResult](a, group.post("/settlements/{order_id}/gateway-results", "reportGatewayResult", "Report the gateway's result").withCaptureClaims(), reader)
	registerCommand[settlement.CODCollection](a, group.post("/settlements/{order_id}/cod-collection", "collectCash", "Report that the agent has collected cash"), reader)
	registerCommand[settlement.CODRemittance](a, group.post("/settlements/{order_id}/cod-remittance", "remitCash", "Report the cash that the agent has remitted"), reader)
	registerCommand[settlement.Attempt](a, group.post("/settlements/{order_id}/attempts", "retryPayment", "Try again, by any method").withCaptureClaims(), reader)
	registerRoute(a, group.post("/orders/{order_id}/void", "voidOrder", "Void an order whose money hasn't been taken").withIdempotencyKey(), a.voidOrder)
}
