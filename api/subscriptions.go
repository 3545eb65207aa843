package api

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/httpclient"
)

type subscriptionFilter struct {
	Status delivery.SubscriptionStatus `json:"status,omitzero"`
	db.Paging
}

type attemptFilter struct {
	SubscriptionID ident.ID                `json:"-"`
	EventID        uuid.UUID               `json:"event_id,omitzero"`
	Outcome        delivery.AttemptOutcome `json:"outcome,omitzero"`
	db.Paging
}

// SubscriptionWithSecret is the response to creating a subscription or rotating its secret.
type SubscriptionWithSecret struct {
	delivery.Subscription
	Secret string `json:"secret,omitzero" doc:"What the Standard Webhooks libraries verify with."`
}

func (a *API) registerSubscriptionRoutes() {
	const group routeGroup = "Webhooks"

	create := group.post("/subscriptions", "createSubscription", "Have events posted to a URL from now on")
	create.isCreate = true
	registerRoute(a, create, a.createSubscription)
	registerGet(a, group.get("/subscriptions/{subscription_id}", "getSubscription", "Read a subscription"), a.Store.Subscriptions())
	registerList[subscriptionFilter](a, group.get("/subscriptions", "listSubscriptions", "List subscriptions"), a.Store.Subscriptions())

	registerRoute(a, group.newRoute(tenant.ScopeWrite, "DELETE /subscriptions/{subscription_id}", "deleteSubscription", "Stop a subscription for good"),
		func(ctx context.Context, c requestContext[noInput]) (*delivery.Subscription, error) {
			return a.Store.UpdateSubscription(ctx, c.Key, c.getPathID(), func(s *delivery.Subscription) (bool, error) { return s.Delete(), nil })
		})
	registerRoute(a, group.post("/subscriptions/{subscription_id}/rotate-secret", "rotateSubscriptionSecret", "Give a subscription a new secret"),
		func(ctx context.Context, c requestContext[delivery.Rotation]) (*SubscriptionWithSecret, error) {
			return withSecret(a.Store.UpdateSubscription(ctx, c.Key, c.getPathID(), func(s *delivery.Subscription) (bool, error) {
				return s.RotateSecret(c.Input, string(httpclient.NewSecret()), a.Store.Now())
			}))
		})
	registerRoute(a, group.get("/subscriptions/{subscription_id}/attempts", "listWebhookAttempts", "List a subscription's attempts of the last 30 days, oldest first"),
		func(ctx context.Context, c requestContext[attemptFilter]) (db.Page[delivery.WebhookAttempt], error) {
			if _, err := a.Store.Subscriptions().Get(ctx, c.tenantID(), c.getPathID()); err != nil {
				return db.Page[delivery.WebhookAttempt]{}, err
			}
			c.Input.SubscriptionID = c.getPathID()
			return a.Store.WebhookAttempts().List(ctx, c.tenantID(), c.Input)
		})
}

func (a *API) createSubscription(ctx context.Context, c requestContext[delivery.SubscriptionRequest]) (*SubscriptionWithSecret, error) {
	if err := requireScope(c.Key, tenant.ScopeRead); err != nil { // a webhook gives read access to events
		return nil, err
	}
	if err := a.Outbound.CheckURL(c.Input.URL); err != nil {
		return nil, problem.Invalid("url", "%s", err)
	}
	subscription, created, err := a.Store.Subscribe(ctx, c.Key, c.Input, string(httpclient.NewSecret()))
	if created {
		c.setStatusCreated()
	}
	return withSecret(subscription, err)
}

func withSecret(subscription *delivery.Subscription, err error) (*SubscriptionWithSecret, error) {
	if err != nil {
		return nil, err
	}
	return &SubscriptionWithSecret{Subscription: *subscription, Secret: subscription.Secret}, nil
}
