package db

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

var (
	insertReceipt    = mustGetStatement("InsertReceipt")
	saveOutcomes     = mustGetStatement("SaveOutcomes")
	unparkKeys       = mustGetStatement("UnparkKeys")
	insertDeadLetter = mustGetStatement("InsertDeadLetter")
)

// Cursor is a consumer's position in one tenant's events.
type Cursor struct {
	TenantID        uuid.UUID
	Consumer        delivery.Consumer
	ThroughSequence int64
	// Turn counts acknowledgements. An acknowledgement with a stale Turn is rejected.
	Turn int64
}

// Delivery is a batch of one tenant's events for one consumer, oldest first.
type Delivery struct {
	TenantID uuid.UUID
	Events   []*delivery.Event

	cursor          Cursor
	throughSequence int64
	outcomes        []delivery.Outcome
	acknowledged    bool
}

// NewDelivery returns a Delivery of batch. Acknowledging it advances the cursor to the
// sequence through, and saves outcomes for the events whose status the cursor doesn't imply.
func (c Cursor) NewDelivery(batch []*delivery.Event, through int64, outcomes []delivery.Outcome) *Delivery {
	return &Delivery{TenantID: c.TenantID, Events: batch, cursor: c, throughSequence: through, outcomes: outcomes}
}

// IsAcknowledged reports whether the acknowledgement has committed.
func (d *Delivery) IsAcknowledged() bool { return d.acknowledged }

// Acknowledge commits the acknowledgement of d, unless it committed with an effect, and returns the new cursor.
func (s *Store) Acknowledge(ctx context.Context, d *Delivery) (Cursor, error) {
	if !d.acknowledged {
		if err := s.consume(ctx, d, noop); err != nil {
			return d.cursor, err
		}
	}
	next := d.cursor
	next.ThroughSequence, next.Turn = d.throughSequence, d.cursor.Turn+1
	return next, nil
}

// consume commits a consumer's effect together with the acknowledgement of its events.
func (s *Store) consume(ctx context.Context, d *Delivery, effect func(*tx) error) error {
	return s.commitDelivery(ctx, s.runTransaction, d, effect)
}

// consumeWithUnitOfWork is consume for an effect that needs a books.UnitOfWork.
func (s *Store) consumeWithUnitOfWork(ctx context.Context, d *Delivery, effect func(*tx) error) error {
	return s.commitDelivery(ctx, s.runUnitOfWork, d, effect)
}

func (s *Store) commitDelivery(
	ctx context.Context, commit func(context.Context, uuid.UUID, func(*tx) error) error, d *Delivery, effect func(*tx) error,
) error {
	if d.acknowledged {
		return fmt.Errorf("%w: consumer %s committed twice for one delivery", books.ErrInvariantViolation, d.cursor.Consumer)
	}
	err := commit(ctx, d.TenantID, func(t *tx) error {
		t.queueStatement(insertReceipt, t.tenantID, d.cursor.Consumer, d.cursor.ThroughSequence, d.throughSequence, d.cursor.Turn+1, LeaseTimeout.String())
		if err := t.saveOutcomes(ctx, d.cursor.Consumer, d.outcomes, s.Now()); err != nil {
			return err
		}
		return effect(t)
	})
	d.acknowledged = err == nil
	return err
}

func (t *tx) saveOutcomes(ctx context.Context, consumer delivery.Consumer, outcomes []delivery.Outcome, now time.Time) error {
	if len(outcomes) == 0 {
		return nil
	}
	t.queueStatement(saveOutcomes, t.tenantID, consumer,
		mapSlice(outcomes, func(o delivery.Outcome) int64 { return o.Sequence }),
		toPgUUIDs(mapSlice(outcomes, func(o delivery.Outcome) uuid.UUID { return o.EventID })),
		mapSlice(outcomes, func(o delivery.Outcome) string { return string(o.Status) }),
		mapSlice(outcomes, func(o delivery.Outcome) int { return o.Attempts }),
		mapSlice(outcomes, func(o delivery.Outcome) string { return o.Error }),
		mapSlice(outcomes, func(o delivery.Outcome) *time.Duration { return o.RetryIn }))
	t.queueStatement(unparkKeys, t.tenantID, consumer, mapSlice(outcomes, func(o delivery.Outcome) string { return o.OrderingKey }))

	var newAlerts []*books.Alert
	for _, o := range outcomes {
		if o.Status == delivery.StatusFailed {
			t.queueStatement(insertDeadLetter, t.tenantID, consumer, newID(), o.EventID, o.Attempts, o.Error, now)
			newAlerts = append(newAlerts, &books.Alert{
				AlertID: newID(), Kind: delivery.DeadLetterAlert, Subject: ident.ID(o.EventID.String()), CreatedAt: now,
				Message: fmt.Sprintf("%s gave up on %s of %s; that key's later events wait until it is replayed", consumer, o.EventName, o.OrderingKey),
			})
		}
	}
	return insertRows(ctx, t, alerts.name, newAlerts)
}

// IsStaleCursor reports whether an acknowledgement was rejected because another one advanced the cursor first.
func IsStaleCursor(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.ConstraintName == "one_dispatcher"
}

// Redact returns a version of a consumer's error that is safe to expose. PostgreSQL errors contain table names and values.
func Redact(err error) error {
	if state := getSQLState(err); state != "" && !delivery.IsFatal(err) && !delivery.IsPostponed(err) {
		return fmt.Errorf("the database refused the consumer's write (SQLSTATE %s); the log has the cause", state)
	}
	return err
}
