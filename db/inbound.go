package db

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/complaint"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/order"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

var (
	complaints = newTable[complaint.Complaint]("complaints", "complaint_id")

	selectAcceptedEvent = mustGetStatement("AcceptedEvent")
	insertPoster        = mustGetStatement("InsertPoster")
	selectPosters       = mustGetStatement("Posters")

	// lockClassByKeyKind gives the lock class under which sagas publish events with each kind of ordering key.
	lockClassByKeyKind = map[events.KeyKind]lockClass{events.KeyOrder: orderLock, events.KeyAgent: recipientLock, events.KeyCustomer: walletLock}
)

// Complaints reads complaints.
func (s *Store) Complaints() Reader[complaint.Complaint] {
	return Reader[complaint.Complaint]{s, complaints}
}

// AcceptEvent idempotently appends another service's event to the outbox, and returns the stored event.
func (s *Store) AcceptEvent(ctx context.Context, origin books.Origin, event events.Envelope) (accepted *events.Envelope, isDuplicate bool, err error) {
	payload, err := event.Decode()
	if err != nil {
		return nil, false, err
	}
	err = s.runUnitOfWork(ctx, event.TenantID, func(t *tx) error {
		t.Origin = origin
		if err := t.lockInbound(event, payload); err != nil {
			return err
		}
		stored, err := queryRows[events.Envelope](ctx, t, selectAcceptedEvent, event.EventID)
		if isDuplicate = len(stored) > 0; err != nil {
			return err
		}
		if isDuplicate {
			return checkDuplicateEvent(stored[0], event)
		}
		if err := t.checkEmbeddedSettlement(ctx, payload); err != nil {
			return err
		}
		occurredAt := cmp.Or(event.OccurredAt, t.Now)
		if err := t.recordComplaint(ctx, payload, occurredAt); err != nil {
			return err
		}
		t.queueStatement(insertPoster, event.EventID, origin.KeyID)
		return t.appendToOutbox(ctx, []*outboxRow{{
			EventID: event.EventID, EventName: event.EventName, EventVersion: event.EventVersion, Producer: event.Producer,
			AggregateType: event.AggregateType, AggregateID: event.AggregateID, OrderingKey: event.OrderingKey,
			OccurredAt: occurredAt, TraceID: cmp.Or(event.TraceID, origin.TraceID), Payload: event.Payload, Extensions: event.Extensions,
		}})
	})
	if err != nil {
		return nil, false, err
	}
	accepted, err = s.GetEvent(ctx, event.TenantID, event.EventID)
	return accepted, isDuplicate, err
}

// GetPosterKeyIDs returns the ID of the API key that posted each event in batch, by event ID.
func (s *Store) GetPosterKeyIDs(ctx context.Context, batch []*delivery.Event) (map[uuid.UUID]uuid.UUID, error) {
	keys := make(map[uuid.UUID]uuid.UUID, len(batch))
	return keys, forEachRow(ctx, s, func(row *struct{ EventID, KeyID uuid.UUID }) error {
		keys[row.EventID] = row.KeyID
		return nil
	}, selectPosters, toPgUUIDs(mapSlice(batch, func(e *delivery.Event) uuid.UUID { return e.EventID })))
}

// lockInbound locks the event's ID, its aggregate (such as a complaint) and its ordering key.
func (t *tx) lockInbound(event events.Envelope, payload events.Payload) error {
	if err := t.lock(entityLock, ident.ID(event.EventID.String()), ident.ID(payload.AggregateID())); err != nil {
		return err
	}
	definition, _ := events.Lookup(event.EventName)
	return t.lock(lockClassByKeyKind[definition.Key], ident.ID(event.OrderingKey))
}

// checkEmbeddedSettlement applies the only validation rule that needs
// stored state: agent_id is required unless the order has a plan.
func (t *tx) checkEmbeddedSettlement(ctx context.Context, payload events.Payload) error {
	if embedded := order.GetEmbeddedSettlement(payload); embedded == nil || embedded.AgentID != nil {
		return nil
	}
	planned, err := plans.load(ctx, t, ident.ID(payload.OrderingKey()))
	if err == nil && len(planned) == 0 {
		return settlement.ErrAgentRequired.WithParentField("payload.settlement")
	}
	return err
}

// checkDuplicateEvent rejects received if it reuses the ID of stored
// with different content. TraceID is ignored: a retry may have its own.
func checkDuplicateEvent(stored, received events.Envelope) error {
	isEqual := stored.TenantID == received.TenantID && stored.EventName == received.EventName && stored.EventVersion == received.EventVersion &&
		stored.AggregateType == received.AggregateType && stored.AggregateID == received.AggregateID && stored.Producer == received.Producer &&
		(received.OccurredAt.IsZero() || stored.OccurredAt.Equal(received.OccurredAt)) &&
		bytes.Equal(canonicalizeJSON(stored.Payload), canonicalizeJSON(received.Payload)) && bytes.Equal(canonicalizeJSON(stored.Extensions), canonicalizeJSON(received.Extensions))
	if !isEqual {
		return problem.Conflict(problem.CodeIDConflict, "event %q exists with other content", received.EventID).WithField("event_id")
	}
	return nil
}

func canonicalizeJSON(document []byte) []byte {
	value := jsontext.Value(document).Clone()
	_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false)) // fails only on an empty document, which stays empty
	return value
}

// recordComplaint applies or releases a complaint's hold before the response to the event is sent.
func (t *tx) recordComplaint(ctx context.Context, payload events.Payload, occurredAt time.Time) error {
	switch e := payload.(type) {
	case events.ComplaintOpened:
		existing, earned, err := t.lockComplaint(ctx, e)
		if err != nil {
			return err
		}
		return complaint.Open(t.UnitOfWork, existing, earned, e, occurredAt)
	case events.ComplaintResolved:
		existing, _, err := t.lockComplaint(ctx, e)
		if err != nil {
			return err
		}
		return complaint.Resolve(t.UnitOfWork, existing, e, occurredAt)
	default:
		return nil
	}
}

// lockComplaint locks the recipients of the order's earnings, which excludes concurrent payout decisions for them.
func (t *tx) lockComplaint(ctx context.Context, e events.Payload) (*complaint.Complaint, []*earning.Earning, error) {
	earned, err := t.lockOrderEarnings(ctx, ident.ID(e.OrderingKey()))
	if err != nil {
		return nil, nil, err
	}
	found, err := complaints.load(ctx, t, ident.ID(e.AggregateID()))
	return found[ident.ID(e.AggregateID())], earned, err
}
