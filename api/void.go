package api

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
)

// VoidedOrder is an order that has been called off.
type VoidedOrder struct {
	OrderID    ident.ID               `json:"order_id"`
	Status     settlement.Status      `json:"status"`
	Settlement *settlement.Settlement `json:"settlement,omitzero" doc:"Left out if the order has only a plan of steps."`
}

// voidOrder serves orders that have a settlement, a plan of steps, or both.
func (a *API) voidOrder(ctx context.Context, c requestContext[settlement.Void]) (VoidedOrder, error) {
	voided := VoidedOrder{OrderID: c.getPathID(), Status: settlement.Voided}
	plans, err := a.Store.Plans().Find(ctx, c.tenantID(), c.getPathID())
	if err != nil {
		return voided, err
	}
	if len(plans) == 0 {
		voided.Settlement, err = sendCommand(ctx, a, c, c.Input, a.Store.Settlements())
		return voided, err
	}
	ref := saga.Ref{Saga: settlement.Saga, TenantID: c.tenantID(), ID: c.getPathID()}
	if err := sagaclient.SendCommand(ctx, a.Starter, saga.CommandRequest[settlement.Void]{Ref: ref, Origin: c.newOrigin(), Command: c.Input}, c.getPathID()); err != nil {
		return voided, err
	}
	settlements, err := a.Store.Settlements().Find(ctx, c.tenantID(), c.getPathID())
	voided.Settlement = settlements[c.getPathID()]
	return voided, err
}
