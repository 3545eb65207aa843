package api

import (
	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/workflows"
)

type currencyFilter struct {
	Currency money.Currency `json:"currency,omitzero"`
	db.Paging
}

type topupFilter struct {
	OwnerType funds.OwnerType `json:"owner_type,omitzero"`
	OwnerID   ident.ID        `json:"owner_id,omitzero"`
	OrderID   ident.ID        `json:"order_id,omitzero"`
	Currency  money.Currency  `json:"currency,omitzero"`
	db.Paging
}

type repaymentFilter struct {
	AgentID  ident.ID       `json:"agent_id,omitzero"`
	Currency money.Currency `json:"currency,omitzero"`
	db.Paging
}

func (a *API) registerFundsRoutes() {
	const group routeGroup = "Funds"

	topups := a.Store.Topups()
	registerCreate(a, group.post("/topups", "createTopup", "Top up a wallet").withCaptureClaims(), sagaclient.NewCreator(a.Starter, workflows.TopUp, topups.Find))
	registerList[topupFilter](a, group.get("/topups", "listTopups", "List top-ups"), topups)
	registerGet(a, group.get("/topups/{topup_id}", "getTopup", "Read a top-up"), topups)
	registerCommand[funds.TopupReversal](a, group.post("/topups/{topup_id}/reverse", "reverseTopup", "Reverse a top-up or an unapplied payment that was reported by mistake").withScopes(tenant.ScopeAdmin), topups)

	transfers := a.Store.GatewayTransfers()
	registerCreate(a, group.post("/gateway-transfers", "createGatewayTransfer", "Record the provider paying the bank"),
		sagaclient.NewCreator(a.Starter, workflows.TransferFromGateway, transfers.Find))
	registerList[currencyFilter](a, group.get("/gateway-transfers", "listGatewayTransfers", "List gateway transfers"), transfers)
	registerGet(a, group.get("/gateway-transfers/{transfer_id}", "getGatewayTransfer", "Read a gateway transfer"), transfers)

	repayments := a.Store.DebtRepayments()
	registerCreate(a, group.post("/debt-repayments", "createDebtRepayment", "Record an agent repaying debt"),
		sagaclient.NewCreator(a.Starter, workflows.RepayDebt, repayments.Find))
	registerList[repaymentFilter](a, group.get("/debt-repayments", "listDebtRepayments", "List debt repayments"), repayments)
	registerGet(a, group.get("/debt-repayments/{repayment_id}", "getDebtRepayment", "Read a debt repayment"), repayments)

	adjustments := a.Store.Adjustments()
	registerCreate(a, group.post("/adjustments", "createAdjustment", "Post any balanced entry").withScopes(tenant.ScopeAdmin),
		sagaclient.NewCreator(a.Starter, workflows.Adjust, adjustments.Find))
	registerList[currencyFilter](a, group.get("/adjustments", "listAdjustments", "List adjustments"), adjustments)
	registerGet(a, group.get("/adjustments/{adjustment_id}", "getAdjustment", "Read an adjustment"), adjustments)
}
