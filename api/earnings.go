package api

import (
	"context"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/workflows"
)

type earningFilter struct {
	RecipientID ident.ID       `json:"recipient_id,omitzero"`
	OrderID     ident.ID       `json:"order_id,omitzero"`
	Kind        earning.Kind   `json:"kind,omitzero"`
	Source      earning.Source `json:"source,omitzero"`
	Status      earning.Status `json:"status,omitzero"`
	Currency    money.Currency `json:"currency,omitzero"`
	db.Paging
}

func (a *API) registerEarningRoutes() {
	const group routeGroup = "Earnings"
	reader := a.Store.Earnings()

	registerCreate(a, group.post("/earnings", "createEarning", "Record a commission or a referral reward"), sagaclient.NewCreator(a.Starter, workflows.RecordEarnings, reader.Find))
	registerList[earningFilter](a, group.get("/earnings", "listEarnings", "List earnings"), reader)
	registerGet(a, group.get("/earnings/{earning_id}", "getEarning", "Read an earning"), reader)
	registerCommand[earning.Confirmation](a, group.post("/earnings/{earning_id}/confirm", "confirmEarning", "Confirm that a recorded earning's money is in"), reader)
	registerCommand[earning.Cancellation](a, group.post("/earnings/{earning_id}/cancel", "cancelEarning", "Cancel a recorded earning"), reader)

	registerRoute(a, group.get("/recipients/{recipient_id}/earnings", "getEarningsSummary", "Read where a recipient's money stands"),
		func(ctx context.Context, c requestContext[db.SummaryQuery]) (earning.Summary, error) {
			if c.getPathID().Validate() != nil {
				return earning.Summary{}, problem.NotFound("recipient", c.getPathID())
			}
			return a.Store.SummarizeEarnings(ctx, c.tenantID(), c.getPathID(), c.Input)
		})
}
