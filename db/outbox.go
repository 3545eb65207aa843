package db

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
)

// maxSpanSize is the maximum event count of a span, as fixed by the outbox_spans table.
const maxSpanSize = 1000

var (
	openSpan           = mustGetStatement("OpenSpan")
	numberSpans        = mustGetStatement("NumberSpans")
	selectLastSequence = mustGetStatement("LastSequence")
)

// outboxRow is an envelope before it has a sequence.
type outboxRow struct {
	ID            int64
	EventID       uuid.UUID
	EventName     events.Name
	EventVersion  string
	AggregateType string
	AggregateID   string
	OrderingKey   string
	OccurredAt    time.Time
	Producer      events.Producer
	TraceID       string
	Payload       []byte
	Extensions    []byte
}

// encodeOutboxRows encodes Reckon's own events.
func encodeOutboxRows(emitted []books.Event) ([]*outboxRow, error) {
	rows := make([]*outboxRow, len(emitted))
	defaultTraceID := books.DeriveTraceID(newID()) // for events that no request caused
	for i, event := range emitted {
		payload, err := json.Marshal(event.Payload)
		if err != nil {
			return nil, fmt.Errorf("%w: encode %s: %w", books.ErrInvariantViolation, event.Payload.EventName(), err)
		}
		definition, _ := events.Lookup(event.Payload.EventName()) // every payload is in the registry
		rows[i] = &outboxRow{
			EventID: event.EventID, EventName: definition.Name, EventVersion: definition.Version, Producer: definition.Producer,
			AggregateType: definition.AggregateType, AggregateID: event.Payload.AggregateID(), OrderingKey: event.Payload.OrderingKey(),
			OccurredAt: event.OccurredAt, TraceID: cmp.Or(event.TraceID, defaultTraceID), Payload: payload,
		}
	}
	return rows, nil
}

// appendToOutbox must be called with the events' ordering keys locked, so that each key's IDs increase in commit order.
func (t *tx) appendToOutbox(ctx context.Context, rows []*outboxRow) error {
	if len(rows) == 0 {
		return nil
	}
	t.hasPublishedEvents = true
	for span := range slices.Chunk(rows, maxSpanSize) {
		var names []events.Name
		for _, row := range span {
			if !slices.Contains(names, row.EventName) {
				names = append(names, row.EventName)
			}
		}
		queueQuery(t, func(opened *struct{ FirstID int64 }) error {
			for i, row := range span {
				row.ID = opened.FirstID + int64(i)
			}
			return nil
		}, openSpan, t.tenantID, len(span), toStrings(names))
	}
	if err := t.flush(ctx); err != nil {
		return fmt.Errorf("open a span: %w", err)
	}
	return insertRows(ctx, t, "outbox", rows)
}

// AssignEventSequences assigns sequences to the tenant's committed events, and returns the highest. An
// event that commits later gets a higher sequence, so a reader that follows the sequence misses none.
func (s *Store) AssignEventSequences(ctx context.Context, tenantID uuid.UUID) (lastSequence int64, err error) {
	err = s.runTransaction(ctx, tenantID, func(t *tx) error {
		err := t.lock(jobLock, "number events")
		t.queueStatement(numberSpans, tenantID)
		t.pendingBatch.Queue(string(selectLastSequence), tenantID).QueryRow(func(row pgx.Row) error { return row.Scan(&lastSequence) })
		return err
	})
	return lastSequence, err
}

// OnEvents registers notify to be called after each commit that publishes events. notify must not block.
func (s *Store) OnEvents(notify func(tenantID uuid.UUID)) { s.onEvents.Store(&notify) }
