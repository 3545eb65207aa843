package dispatch

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

// Consumer handles the events named in Events. It sets either Write or Call. Its errors are visible with the ops scope,
// so they must not contain payout amounts.
type Consumer struct {
	Name   delivery.Consumer
	Events []events.Name // nil for every event

	// Write passes batch to at most one store method, which commits the effect and the acknowledgement in one
	// transaction. A failed batch is bisected until the failing event is isolated.
	Write func(ctx context.Context, batch *db.Delivery) error

	// Call calls Temporal or the network, and returns one result for each event, in order. The events have distinct
	// ordering keys. They are acknowledged afterwards, so delivery is at least once.
	Call func(ctx context.Context, tenantID uuid.UUID, batch []*delivery.Event) []error

	// isForwarder is set if the consumer forwards envelopes without decoding them, and resends them on replay.
	isForwarder bool
	// maxBatchSize limits the events in a batch. 0 means pageSize.
	maxBatchSize int
}

// RegisterConsumers stores consumers in the database, so that their backlogs are counted even if no dispatcher is running.
func RegisterConsumers(ctx context.Context, store *db.Store, consumers []Consumer, isComplete bool) error {
	registrations := make([]delivery.ConsumerRegistration, len(consumers))
	for i, c := range consumers {
		registrations[i] = delivery.ConsumerRegistration{Consumer: c.Name, EventNames: c.Events, Resends: c.isForwarder}
	}
	return store.DeclareConsumers(ctx, registrations, isComplete)
}
