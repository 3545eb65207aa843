package dispatch

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/kafka"
)

// NewKafkaConsumer returns the consumer that publishes every event to Kafka.
func NewKafkaConsumer(producer *kafka.Producer, log *zap.Logger) Consumer {
	failures := &failureLogger{log: log, component: "Kafka"}
	return Consumer{Name: "kafka", isForwarder: true, Call: func(ctx context.Context, _ uuid.UUID, batch []*delivery.Event) []error {
		envelopes := make([]events.Envelope, len(batch))
		for i, event := range batch {
			envelopes[i] = event.Envelope
		}
		results := producer.Publish(ctx, envelopes)
		if ctx.Err() == nil {
			failures.record(cmp.Or(results...))
		}
		for i, err := range results {
			if err != nil {
				results[i] = delivery.Redact("Kafka did not take the event", err)
			}
		}
		return results
	}}
}
