package db

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// MaxEventBatchBytes limits the memory of one read for consumers. The event that exceeds it is the last one returned.
const MaxEventBatchBytes = 8 << 20

var (
	declareConsumer   = mustGetStatement("DeclareConsumer")
	retireConsumers   = mustGetStatement("RetireConsumers")
	selectCursor      = mustGetStatement("Cursor")
	selectHeldKeys    = mustGetStatement("HeldKeys")
	selectHeldSummary = mustGetStatement("Holds")
	selectDueEvents   = mustGetStatement("DueEvents")
)

// DeclareConsumers registers the consumers that every tenant has. If complete is true,
// it unregisters all others, but keeps their cursors in case they are registered again.
func (s *Store) DeclareConsumers(ctx context.Context, listings []delivery.ConsumerRegistration, complete bool) error {
	return s.runTransaction(ctx, uuid.Nil, func(t *tx) error {
		err := t.lock(jobLock, "declare consumers")
		for _, listing := range listings {
			t.queueStatement(declareConsumer, listing.Consumer, listing.EventNames, listing.Resends)
		}
		if complete {
			t.queueStatement(retireConsumers, mapSlice(listings, func(l delivery.ConsumerRegistration) string { return string(l.Consumer) }))
		}
		return err
	})
}

// GetCursor returns the consumer's position.
func (s *Store) GetCursor(ctx context.Context, tenantID uuid.UUID, consumer delivery.Consumer) (*Cursor, error) {
	return queryRow[Cursor](ctx, s, problem.NotFound("consumer", consumer), selectCursor, tenantID, consumer)
}

// EventRange holds the matching events in a range of sequences.
type EventRange struct {
	Events          []*delivery.Event
	ThroughSequence int64
	ByteCount       int
}

// ReadEventRange reads the events that match names in the sequence range (after, through], up to MaxEventBatchBytes.
func (s *Store) ReadEventRange(ctx context.Context, tenantID uuid.UUID, names delivery.EventFilter, after, through int64) (EventRange, error) {
	eventRange := EventRange{ThroughSequence: through}
	err := forEachRow(ctx, s, func(envelope *events.Envelope) error {
		if eventRange.ByteCount < MaxEventBatchBytes {
			event := &delivery.Event{Envelope: *envelope}
			eventRange.Events, eventRange.ByteCount = append(eventRange.Events, event), eventRange.ByteCount+event.EstimateSize()
		} else {
			eventRange.ThroughSequence = min(eventRange.ThroughSequence, envelope.Sequence-1)
		}
		return nil
	}, selectEventsBetween, tenantID, after, through, names)
	return eventRange, err
}

// FindHeldKeys returns the subset of keys that have held events not yet dispatched to the consumer.
func (s *Store) FindHeldKeys(ctx context.Context, c Cursor, keys []string) (map[string]bool, error) {
	held := map[string]bool{}
	return held, forEachRow(ctx, s, func(row *struct{ OrderingKey string }) error {
		held[row.OrderingKey] = true
		return nil
	}, selectHeldKeys, c.TenantID, c.Consumer, keys)
}

type heldSummary struct {
	AnyHeld   bool
	RetryInMs *int64
}

// GetHeldSummary reports whether the consumer has held events, and the time of the next retry, or zero if none is scheduled.
func (s *Store) GetHeldSummary(ctx context.Context, c Cursor) (anyHeld bool, nextRetryAt time.Time, err error) {
	err = forEachRow(ctx, s, func(row *heldSummary) error {
		if anyHeld = row.AnyHeld; row.RetryInMs != nil {
			nextRetryAt = time.Now().Add(time.Duration(*row.RetryInMs) * time.Millisecond)
		}
		return nil
	}, selectHeldSummary, c.TenantID, c.Consumer, c.ThroughSequence)
	return anyHeld, nextRetryAt, err
}

type dueEvent struct {
	events.Envelope
	Attempts int
	Resend   bool
}

// ListDueEvents returns up to limit held events that are due for dispatch, oldest first.
func (s *Store) ListDueEvents(ctx context.Context, c Cursor, limit int) ([]delivery.Message, error) {
	var due []delivery.Message
	var size int
	err := forEachRow(ctx, s, func(row *dueEvent) error {
		if size < MaxEventBatchBytes {
			event := &delivery.Event{Envelope: row.Envelope}
			due, size = append(due, delivery.Message{Event: event, IsBehindCursor: true, Attempts: row.Attempts, Resend: row.Resend}), size+event.EstimateSize()
		}
		return nil
	}, selectDueEvents, c.TenantID, c.Consumer, c.ThroughSequence, limit)
	return due, err
}
