package db

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// lagAlertInterval is the minimum interval between alerts for one lagging consumer.
const lagAlertInterval = time.Hour

var (
	deadLetters = newView[delivery.DeadLetter]("dead_letters", "dead_letter_id")

	selectBacklogs            = mustGetStatement("Backlogs")
	selectLaggingConsumers    = mustGetStatement("LaggingConsumers")
	selectEventName           = mustGetStatement("EventName")
	selectDeliveries          = mustGetStatement("Deliveries")
	selectDeadLetterOfEvent   = mustGetStatement("DeadLetterOfEvent")
	replayDeadLetters         = mustGetStatement("ReplayDeadLetters")
	resetBackoff              = mustGetStatement("ResetBackoff")
	resendEvent               = mustGetStatement("Resend")
	incrementDeliveryRevision = mustGetStatement("IncrementDeliveryRevision")
)

// DeadLetters reads dead letters, oldest first.
func (s *Store) DeadLetters() Reader[delivery.DeadLetter] {
	return Reader[delivery.DeadLetter]{s, deadLetters}
}

// ListBacklogs returns the backlog of each of the tenant's consumers.
func (s *Store) ListBacklogs(ctx context.Context, tenantID uuid.UUID) ([]delivery.Backlog, error) {
	return queryRows[delivery.Backlog](ctx, s, selectBacklogs, tenantID)
}

// ListDeliveries returns an event's delivery status for each consumer that subscribes to it.
func (s *Store) ListDeliveries(ctx context.Context, tenantID, eventID uuid.UUID) ([]delivery.EventDelivery, error) {
	if _, err := s.getEventName(ctx, tenantID, eventID); err != nil {
		return nil, err
	}
	return queryRows[delivery.EventDelivery](ctx, s, selectDeliveries, tenantID, eventID)
}

func (s *Store) getEventName(ctx context.Context, tenantID, eventID uuid.UUID) (events.Name, error) {
	event, err := queryRow[events.Envelope](ctx, s, problem.NotFound("event", eventID.String()), selectEventName, tenantID, eventID)
	if err != nil {
		return "", err
	}
	return event.EventName, nil
}

// ReplayDeadLetters resets the attempt count of the consumer's dead letters,
// and returns how many it replayed. A nil eventID selects all of them.
func (s *Store) ReplayDeadLetters(ctx context.Context, key *tenant.Key, consumer delivery.Consumer, eventID *uuid.UUID) (replayedCount int, err error) {
	err = s.runReplayTransaction(ctx, key, consumer, func(t *tx, _ *delivery.ConsumerRegistration) error {
		if eventID != nil {
			errNotFound := problem.NotFound(fmt.Sprintf("dead letter of %s for event", consumer), eventID.String())
			if _, err := queryRow[delivery.DeadLetter](ctx, t, errNotFound, selectDeadLetterOfEvent, t.tenantID, consumer, eventID); err != nil {
				return err
			}
		}
		return forEachRow(ctx, t, func(row *struct{ Replayed int }) error {
			replayedCount = row.Replayed
			return nil
		}, replayDeadLetters, t.tenantID, consumer, eventID, s.Now(), key.KeyID)
	})
	return replayedCount, err
}

// ReplayEvent delivers an event to consumer as soon as the earlier events with its ordering
// key are dispatched. An already dispatched event is resent only to a webhook or Kafka.
func (s *Store) ReplayEvent(ctx context.Context, key *tenant.Key, consumer delivery.Consumer, eventID uuid.UUID) (state delivery.EventDelivery, err error) {
	name, err := s.getEventName(ctx, key.TenantID, eventID)
	if err != nil {
		return state, err
	}
	if _, err := s.AssignEventSequences(ctx, key.TenantID); err != nil {
		return state, err
	}
	err = s.runReplayTransaction(ctx, key, consumer, func(t *tx, listing *delivery.ConsumerRegistration) error {
		if !listing.EventNames.Matches(name) {
			return problem.Invalid("consumer", "doesn't take %s", name)
		}
		t.queueStatement(replayDeadLetters, t.tenantID, consumer, eventID, s.Now(), key.KeyID)
		t.queueStatement(resetBackoff, t.tenantID, consumer, eventID)
		if listing.Resends {
			t.queueStatement(resendEvent, t.tenantID, consumer, eventID)
		}
		states, err := queryRows[delivery.EventDelivery](ctx, t, selectDeliveries, t.tenantID, eventID)
		if index := slices.IndexFunc(states, func(d delivery.EventDelivery) bool { return d.Consumer == consumer }); index >= 0 {
			state = states[index]
		}
		return err
	})
	return state, err
}

func (s *Store) runReplayTransaction(ctx context.Context, key *tenant.Key, consumer delivery.Consumer, work func(*tx, *delivery.ConsumerRegistration) error) error {
	return s.runTransaction(ctx, key.TenantID, func(t *tx) error {
		t.incrementDeliveryRevision()
		listing, err := queryRow[delivery.ConsumerRegistration](ctx, t, problem.NotFound("consumer", consumer).WithField("consumer"), selectCursor, t.tenantID, consumer)
		if err != nil {
			return err
		}
		return work(t, listing)
	})
}

// incrementDeliveryRevision makes the tenant's dispatcher reload its
// subscriptions and held events. Transactions that call it first are serialised.
func (t *tx) incrementDeliveryRevision() { t.queueStatement(incrementDeliveryRevision, t.tenantID) }

type laggingConsumer struct {
	TenantID uuid.UUID
	Consumer delivery.Consumer
	Pending  int64
}

// AlertOnLag raises an alert for each consumer with an event that has been pending for longer than limit.
func (s *Store) AlertOnLag(ctx context.Context, limit time.Duration) error {
	return s.runTransaction(ctx, uuid.Nil, func(t *tx) error {
		if err := t.lock(jobLock, "alert on lag"); err != nil {
			return err
		}
		lagging, err := queryRows[laggingConsumer](ctx, t, selectLaggingConsumers, limit, delivery.LagAlert, s.Now().Add(-lagAlertInterval))
		for _, l := range lagging {
			t.tenantID = l.TenantID
			if err := insertRows(ctx, t, alerts.name, []*books.Alert{{
				AlertID: newID(), Kind: delivery.LagAlert, Subject: ident.ID(l.Consumer), CreatedAt: s.Now(),
				Message: fmt.Sprintf("an event has waited over %s for %s, which has %d pending", limit, l.Consumer, l.Pending),
			}}); err != nil {
				return err
			}
		}
		return err
	})
}
