package peers

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	wsql "github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	eventsPerPublish = 1000
	// The backlog grows with the duration, to about what a drain of that length takes.
	publishesPerSecond = 5
	maxPublishes       = 200

	watermillPoll    = 10 * time.Millisecond
	watermillTimeout = 3 * time.Minute
)

// settledEvent has the size and shape of an event of Reckon's.
const settledEvent = `{"event_name":"SettlementSettled","event_version":"1.0","aggregate_type":"settlement",
"aggregate_id":"order-1","ordering_key":"order-1","occurred_at":"2027-01-02T03:04:05Z","producer":"finance-svc",
"payload":{"order_id":"order-1","method":"wallet","amount_minor":99999,"currency":"VND","agent_id":"agent-1",
"customer_id":"customer-1","settled_at":"2027-01-02T03:04:05Z","refund_window_until":"2027-01-09T03:04:05Z"}}`

// Watermill measures Watermill SQL draining a backlog into a handler that inserts one
// row an event, at the better of its default batch size and one ten times as large.
func Watermill(ctx context.Context, on *Scratch, duration time.Duration) (load.Figures, error) {
	ctx, cancel := context.WithTimeout(ctx, watermillTimeout)
	defer cancel()

	publishes := min(max(int(duration.Seconds()*publishesPerSecond), 1), maxPublishes)
	return load.Fastest([]int{100, 1000}, func(batchSize int) (load.Figures, error) {
		topic := watermillTopic{
			scratch: on,
			name:    "events_" + strconv.Itoa(batchSize),
			schema:  wsql.DefaultPostgreSQLSchema{SubscribeBatchSize: batchSize},
		}
		if err := topic.fill(ctx, publishes); err != nil {
			return load.Figures{}, fmt.Errorf("publish: %w", err)
		}
		return topic.drain(ctx, publishes*eventsPerPublish)
	})
}

type watermillTopic struct {
	scratch *Scratch
	name    string
	schema  wsql.DefaultPostgreSQLSchema
}

func (t watermillTopic) fill(ctx context.Context, publishes int) error {
	publisher, err := wsql.NewPublisher(wsql.BeginnerFromPgx(t.scratch.pool),
		wsql.PublisherConfig{SchemaAdapter: t.schema, AutoInitializeSchema: true}, nil)
	if err != nil {
		return err
	}
	events := make([]*message.Message, eventsPerPublish)
	for range publishes {
		for i := range events {
			events[i] = message.NewMessage(t.scratch.newID(), []byte(settledEvent))
		}
		if err := errors.Join(publisher.Publish(t.name, events...), ctx.Err()); err != nil {
			return err
		}
	}
	// Fresh statistics give its query the plan that it would have in service.
	_, err = t.scratch.pool.Exec(ctx, "TRUNCATE postings; ANALYZE "+t.schema.MessagesTable(t.name))
	return errors.Join(err, publisher.Close())
}

func (t watermillTopic) drain(ctx context.Context, backlog int) (_ load.Figures, err error) {
	subscriber, err := wsql.NewSubscriber(wsql.BeginnerFromPgx(t.scratch.pool), wsql.SubscriberConfig{
		SchemaAdapter:    t.schema,
		OffsetsAdapter:   wsql.DefaultPostgreSQLOffsetsAdapter{},
		InitializeSchema: true,
		PollInterval:     watermillPoll,
	}, nil)
	if err != nil {
		return load.Figures{}, err
	}
	defer func() { err = errors.Join(err, subscriber.Close()) }()
	events, err := subscriber.Subscribe(ctx, t.name)
	if err != nil {
		return load.Figures{}, err
	}

	start := time.Now()
	for handled := range backlog {
		event, open := <-events
		if !open {
			return load.Figures{}, fmt.Errorf("drained %d of %d events: %w", handled, backlog, ctx.Err())
		}
		if err := handleOnce(event); err != nil {
			return load.Figures{}, err
		}
	}
	// The last batch commits after its last event has been handled.
	for committed := 0; committed < backlog; {
		if err := t.scratch.pool.QueryRow(ctx, "SELECT count(*) FROM postings").Scan(&committed); err != nil {
			return load.Figures{}, err
		}
	}
	return load.Figures{Count: backlog, Rate: load.Rate(backlog, time.Since(start))}, nil
}

// handleOnce writes in the subscriber's transaction, which is both Watermill's way
// to handle an event exactly once and its fastest: one commit a batch.
func handleOnce(event *message.Message) error {
	tx, ok := wsql.TxFromContext(event.Context())
	if !ok {
		return errors.New("the event came without its transaction")
	}
	if _, err := tx.ExecContext(event.Context(), insertPosting, event.UUID); err != nil {
		return err
	}
	event.Ack()
	return nil
}
