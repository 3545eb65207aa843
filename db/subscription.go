package db

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// attemptRetention is how long a webhook's attempts stay in its log.
const attemptRetention = 30 * 24 * time.Hour

var (
	subscriptions   = newTable[delivery.Subscription]("subscriptions", "subscription_id")
	webhookAttempts = newView[delivery.WebhookAttempt]("webhook_attempts", "attempt_id")

	selectActiveSubscriptions = mustGetStatement("ActiveSubscriptions")
	deleteOldWebhookAttempts  = mustGetStatement("DeleteOldWebhookAttempts")
)

// Subscriptions reads subscriptions.
func (s *Store) Subscriptions() Reader[delivery.Subscription] {
	return Reader[delivery.Subscription]{s, subscriptions}
}

// ListActiveSubscriptions returns the subscriptions that receive events.
func (s *Store) ListActiveSubscriptions(ctx context.Context, tenantID uuid.UUID) ([]delivery.Subscription, error) {
	return queryRows[delivery.Subscription](ctx, s, selectActiveSubscriptions, tenantID)
}

// WebhookAttempts reads attempts, oldest first.
func (s *Store) WebhookAttempts() Reader[delivery.WebhookAttempt] {
	return Reader[delivery.WebhookAttempt]{s, webhookAttempts}
}

// Subscribe creates a subscription to the events that commit from now on. For a duplicate request it returns the existing one.
func (s *Store) Subscribe(ctx context.Context, key *tenant.Key, r delivery.SubscriptionRequest, secret string) (subscription *delivery.Subscription, created bool, err error) {
	startSequence, err := s.AssignEventSequences(ctx, key.TenantID)
	if err != nil {
		return nil, false, err
	}
	err = s.withSubscription(ctx, key, r.SubscriptionID, func(t *tx, found *delivery.Subscription) error {
		if subscription, created = found, found == nil; !created {
			return found.CheckDuplicate(r)
		}
		active, err := queryRows[delivery.Subscription](ctx, t, selectActiveSubscriptions, t.tenantID)
		if err != nil {
			return err
		}
		if subscription, err = delivery.Subscribe(r, key, secret, len(active)); err != nil {
			return err
		}
		subscription.StartSequence = startSequence
		t.Create(subscription)
		return nil
	})
	return subscription, created, err
}

// UpdateSubscription calls update on a subscription, and saves it if update reports a change.
func (s *Store) UpdateSubscription(
	ctx context.Context, key *tenant.Key, id ident.ID, update func(*delivery.Subscription) (bool, error),
) (updated *delivery.Subscription, err error) {
	err = s.withSubscription(ctx, key, id, func(t *tx, found *delivery.Subscription) error {
		if updated = found; found == nil {
			return problem.NotFound(subscriptions.getEntityName(), id)
		}
		changed, err := update(found)
		if changed {
			t.Update(found)
		}
		return err
	})
	return updated, err
}

func (s *Store) withSubscription(ctx context.Context, key *tenant.Key, id ident.ID, decide func(*tx, *delivery.Subscription) error) error {
	return s.runUnitOfWork(ctx, key.TenantID, func(t *tx) error {
		t.Origin.KeyID = key.KeyID
		t.incrementDeliveryRevision()
		found, err := subscriptions.load(ctx, t, id)
		if err != nil {
			return err
		}
		return decide(t, found[id])
	})
}

// LogWebhookAttempts appends attempts to a subscription's log, and deletes those older than attemptRetention.
func (s *Store) LogWebhookAttempts(ctx context.Context, tenantID uuid.UUID, subscriptionID ident.ID, attempts []*delivery.WebhookAttempt) error {
	if len(attempts) == 0 {
		return nil
	}
	for _, attempt := range attempts {
		attempt.AttemptID, attempt.SubscriptionID = newID(), subscriptionID
	}
	var cutoffID uuid.UUID // a UUIDv7 starts with a 48-bit timestamp in milliseconds
	binary.BigEndian.PutUint64(cutoffID[:], uint64(time.Now().Add(-attemptRetention).UnixMilli())<<16)
	return s.runTransaction(ctx, tenantID, func(t *tx) error {
		t.queueStatement(deleteOldWebhookAttempts, tenantID, subscriptionID, cutoffID)
		return insertRows(ctx, t, webhookAttempts.name, attempts)
	})
}
