package activities

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/gateway"
	"github.com/reckon-ledger/reckon/internal/httpclient"
)

var errNoGatewayURL = errors.New("the policy no longer has a gateway_url: set it again, or report the refund's result")

// OpenRefunds posts the refunds that go to wallets, and reserves those that go through the gateway.
func (a *Activities) OpenRefunds(ctx context.Context, batch saga.Batch[refund.Request]) (saga.BatchResult, error) {
	return a.Store.OpenRefunds(ctx, batch)
}

// CreateRefund posts a refund, or reserves its amount if it goes through the gateway.
func (a *Activities) CreateRefund(ctx context.Context, request saga.CommandRequest[refund.Request]) (saga.CommandResult, error) {
	return createEntity(ctx, a.Store.OpenRefunds, request)
}

// GetRefundState returns a refund's state.
func (a *Activities) GetRefundState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.GetRefundState(ctx, ref)
}

// MarkGatewayRequested records that the gateway is about to be called, after which only its result can release the reservation.
func (a *Activities) MarkGatewayRequested(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.BeginGatewayRefund(ctx, ref)
}

// ApplyRefundResult posts or releases a refund, as the gateway says.
func (a *Activities) ApplyRefundResult(ctx context.Context, request saga.CommandRequest[refund.GatewayResult]) (saga.CommandResult, error) {
	return a.Store.ApplyRefundResult(ctx, request)
}

// ReleaseRefund releases a refund's reservation, unless the gateway has been called.
func (a *Activities) ReleaseRefund(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.ReleaseUnsentRefund(ctx, ref)
}

// RequestGatewayRefund calls the gateway, and fails unless the outcome is definite. It returns no outcome, and makes no call, once a result has
// been reported otherwise. Each attempt reads the URL and the secrets, so that a correction takes effect and no secret enters a history.
func (a *Activities) RequestGatewayRefund(ctx context.Context, ref saga.Ref) (settlement.Outcome, error) {
	r, err := a.Store.Refunds().Get(ctx, ref.TenantID, ref.ID)
	if err != nil || !r.IsGatewayRequestPending() {
		return "", err
	}
	owner, err := a.Store.GetTenant(ctx, ref.TenantID)
	if err != nil {
		return "", err
	}
	endpoint := gateway.Endpoint{URL: owner.Policy.GatewayURL}
	if endpoint.URL == "" {
		return "", errNoGatewayURL
	}
	secrets, err := a.Store.GetOrCreateGatewaySecrets(ctx, ref.TenantID, string(httpclient.NewSecret()))
	if err != nil {
		return "", err
	}
	for _, signing := range secrets {
		endpoint.Secrets = append(endpoint.Secrets, httpclient.Secret(signing.Secret))
	}
	outcome, err := a.Gateway.RequestRefund(ctx, endpoint, gateway.RefundRequest{
		RefundID: string(r.RefundID), GatewayRef: string(r.GatewayRef), AmountMinor: int64(r.AmountMinor), Currency: string(r.Currency),
	})
	if err != nil && activity.GetInfo(ctx).Attempt == 1 { // one lost response is routine, so it isn't logged as an error
		err = temporal.NewApplicationErrorWithOptions(err.Error(), "", temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	}
	return settlement.Outcome(outcome), err
}
