package api

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/wallet"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
)

type payoutFilter struct {
	Status   payout.Status  `json:"status,omitzero"`
	Kind     earning.Kind   `json:"kind,omitzero"`
	Currency money.Currency `json:"currency,omitzero"`
	Number   ident.ID       `json:"number,omitzero"`
	db.Paging
}

type walletQuery struct {
	Currency money.Currency `json:"currency"`
}

func (a *API) registerPayoutRoutes() {
	const (
		group   routeGroup = "Payouts"
		manage             = tenant.ScopePayoutsManage
		approve            = tenant.ScopePayoutsApprove
		order              = "/payout-orders/{payout_order_id}"
	)
	reader := a.Store.PayoutOrders()

	registerCreatePayoutOrder(a, group.post("/payout-orders", "createPayoutOrder", "Draft an order of what can be paid out").withScopes(manage),
		sagaclient.NewCreator[payout.Request](a.Starter, nil, reader.Find))
	registerRoute(a, group.get("/payout-orders", "listPayoutOrders", "List payout orders, without their items").withScopes(manage, approve), a.listPayoutOrders)
	registerRouteWithSheets(a, group.get(order, "getPayoutOrder", "Read a payout order, or download it for the bank").withScopes(manage, approve), "payout-order", writeBankRows,
		func(ctx context.Context, c requestContext[noInput]) (*payout.Order, error) {
			return newPayoutRedactor(c.Key)(reader.Get(ctx, c.tenantID(), c.getPathID()))
		})

	registerRoute(a, group.post(order+"/approve", "approvePayoutOrder", "Check a draft again, and freeze its items").withScopes(approve).withIdempotencyKey(),
		func(ctx context.Context, c requestContext[payout.Approval]) (*payout.Order, error) {
			return newPayoutRedactor(c.Key)(sendCommand(ctx, a, c, c.Input, reader))
		})
	registerCommand[payout.Payment](a, group.post(order+"/mark-paid", "markPayoutOrderPaid", "Record that the transfers have been made").withScopes(manage), reader)
	registerCommand[payout.Rejection](a, group.post(order+"/reject", "rejectPayoutOrder", "Reject an approved order, and free its earnings").withScopes(manage), reader)
	registerCommand[payout.Cancellation](a, group.post(order+"/cancel", "cancelPayoutOrder", "Cancel a draft, and free its earnings").withScopes(manage), reader)
	registerRoute(a, group.post(order+"/items/{item_id}/return", "returnPayoutItem", "Record that a transfer bounced").withScopes(manage).withIdempotencyKey(),
		func(ctx context.Context, c requestContext[payout.ReturnDetails]) (*payout.Order, error) {
			itemID, err := uuid.Parse(c.ginContext.Param("item_id"))
			if err != nil || itemID == uuid.Nil {
				return nil, problem.NotFound("payout order item", c.ginContext.Param("item_id"))
			}
			return sendCommand(ctx, a, c, payout.Return{PayoutOrderItemID: itemID, ReturnDetails: c.Input}, reader)
		})

	registerRoute(a, group.get("/recipients/{recipient_id}/wallet", "getWallet", "Read a recipient's wallet view"),
		func(ctx context.Context, c requestContext[walletQuery]) (wallet.View, error) {
			if c.getPathID().Validate() != nil {
				return wallet.View{}, problem.NotFound("recipient", c.getPathID())
			}
			return a.Store.GetWallet(ctx, c.tenantID(), c.getPathID(), c.Input.Currency)
		})
}

func (a *API) listPayoutOrders(ctx context.Context, c requestContext[payoutFilter]) (db.Page[payout.Summary], error) {
	page, err := a.Store.PayoutOrderSummaries().List(ctx, c.tenantID(), c.Input)
	for i := range page.Items {
		redactRejectReason(&page.Items[i], c.Key)
	}
	return page, err
}

// newPayoutRedactor returns a function that removes the fields of an order that key may not read.
func newPayoutRedactor(key *tenant.Key) func(*payout.Order, error) (*payout.Order, error) {
	return func(order *payout.Order, err error) (*payout.Order, error) {
		if err == nil {
			redactRejectReason(&order.Summary, key)
		}
		return order, err
	}
}

func redactRejectReason(order *payout.Summary, key *tenant.Key) {
	if !key.HasScope(tenant.ScopePayoutsManage) {
		order.RejectReason = ""
	}
}
