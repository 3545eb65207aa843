package dispatch

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

const (
	markerTTL     = 604800 * time.Second
	markerTimeout = time.Second
	// markerCooldown is how long Redis is skipped after a failure, so that an outage adds little delivery latency.
	markerCooldown = 2 * time.Second
)

// markerStore records in Redis which events were sent to an external system, in case their acknowledgement is lost.
// Without a marker they are resent, which receivers must tolerate anyway.
type markerStore struct {
	redis         *redis.Client
	failureLogger failureLogger
	failedAt      atomic.Pointer[time.Time]
}

func formatMarkerKey(consumer delivery.Consumer, event *delivery.Event) string {
	return "processed:" + string(consumer) + ":" + event.EventID.String()
}

// checkProcessed reports for each event in batch whether it has a marker.
func (m *markerStore) checkProcessed(ctx context.Context, consumer delivery.Consumer, batch []*delivery.Event) []bool {
	responses := make([]*redis.IntCmd, len(batch))
	m.executePipeline(ctx, batch, func(pipe redis.Pipeliner, i int) {
		responses[i] = pipe.Exists(ctx, formatMarkerKey(consumer, batch[i]))
	})
	marked := make([]bool, len(batch))
	for i, response := range responses {
		marked[i] = response != nil && response.Val() > 0
	}
	return marked
}

func (m *markerStore) markProcessed(ctx context.Context, consumer delivery.Consumer, batch []*delivery.Event) {
	m.executePipeline(ctx, batch, func(pipe redis.Pipeliner, i int) { pipe.Set(ctx, formatMarkerKey(consumer, batch[i]), 1, markerTTL) })
}

func (m *markerStore) executePipeline(ctx context.Context, batch []*delivery.Event, queue func(redis.Pipeliner, int)) {
	if failedAt := m.failedAt.Load(); m.redis == nil || len(batch) == 0 || failedAt != nil && time.Since(*failedAt) < markerCooldown {
		return
	}
	pipe := m.redis.Pipeline()
	for i := range batch {
		queue(pipe, i)
	}
	timeoutCtx, cancel := context.WithTimeout(ctx, markerTimeout)
	defer cancel()
	if _, err := pipe.Exec(timeoutCtx); ctx.Err() == nil {
		if m.failureLogger.record(err); err != nil {
			m.failedAt.Store(new(time.Now()))
		}
	}
}
