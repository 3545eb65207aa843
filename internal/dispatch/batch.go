package dispatch

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

var (
	errPanicked = errors.New("the consumer panicked; the log has the cause")
	errStopping = delivery.Postpone(errors.New("the dispatcher was stopped"))
)

// batchDelivery is the state of one batch's delivery.
type batchDelivery struct {
	*consumerWorker
	// blockedKeys holds the ordering keys that have an earlier undelivered event.
	blockedKeys map[string]bool
	// isPostponed is set if a dependency is unavailable and the worker should back off.
	isPostponed bool
}

// writeBatch commits the effect of messages together with their acknowledgement. A failed batch is bisected, so that a
// failing event blocks only its own key.
func (b *batchDelivery) writeBatch(ctx context.Context, messages []delivery.Message, throughSequence int64) error {
	var ready []delivery.Message
	var outcomes, successes []delivery.Outcome
	for _, msg := range messages {
		if b.blockedKeys[msg.OrderingKey] {
			outcomes = appendBlockedOutcome(outcomes, msg)
		} else {
			ready, successes = append(ready, msg), b.appendOutcome(successes, msg, nil)
		}
	}
	batch := b.cursor.NewDelivery(extractEvents(ready), throughSequence, append(successes, outcomes...))
	err := b.invokeWrite(ctx, batch)
	switch {
	case err == nil:
		return b.acknowledgeBatch(ctx, batch)
	case batch.IsAcknowledged() || db.IsOutage(err) || db.IsStaleCursor(err) || ctx.Err() != nil:
		return err
	case len(messages) == 1:
		return b.acknowledgeBatch(ctx, b.cursor.NewDelivery(nil, throughSequence, b.appendOutcome(nil, messages[0], err)))
	}
	first, second := messages[:len(messages)/2], messages[len(messages)/2:]
	splitSequence := throughSequence
	if !second[0].IsBehindCursor {
		splitSequence = second[0].Sequence - 1
	}
	if err := b.writeBatch(ctx, first, splitSequence); err != nil {
		return err
	}
	return b.writeBatch(ctx, second, throughSequence)
}

func (b *batchDelivery) invokeWrite(ctx context.Context, batch *db.Delivery) error {
	if len(batch.Events) == 0 {
		return nil
	}
	for _, event := range batch.Events {
		if err := decodeEvent(event); err != nil {
			return err
		}
	}
	return b.callWithRecover(func() error { return b.Write(ctx, batch) })
}

// callBatch sends messages in rounds, each with the next event of every key, and then acknowledges them.
func (b *batchDelivery) callBatch(ctx context.Context, messages []delivery.Message, throughSequence int64) error {
	var outcomes []delivery.Outcome
	for _, round := range splitIntoRounds(messages) {
		var ready []delivery.Message
		for _, msg := range round {
			if b.blockedKeys[msg.OrderingKey] {
				outcomes = appendBlockedOutcome(outcomes, msg)
			} else {
				ready = append(ready, msg)
			}
		}
		for i, result := range b.sendRound(ctx, ready) {
			outcomes = b.appendOutcome(outcomes, ready[i], result)
		}
	}
	return b.acknowledgeBatch(ctx, b.cursor.NewDelivery(nil, throughSequence, outcomes))
}

func splitIntoRounds(messages []delivery.Message) [][]delivery.Message {
	var rounds [][]delivery.Message
	depth := make(map[string]int, len(messages))
	for _, msg := range messages {
		roundIndex := depth[msg.OrderingKey]
		if depth[msg.OrderingKey]++; roundIndex == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[roundIndex] = append(rounds[roundIndex], msg)
	}
	return rounds
}

// sendRound returns a result for each message in round. Messages with a marker in Redis are not resent.
func (b *batchDelivery) sendRound(ctx context.Context, round []delivery.Message) []error {
	results, marked := make([]error, len(round)), make([]bool, len(round))
	if b.isForwarder { // markers can't prove an effect on the ledger: a restored database may have lost it
		marked = b.relay.markers.checkProcessed(ctx, b.Name, extractEvents(round))
	}
	var batch []*delivery.Event
	var indexes []int
	for i, msg := range round {
		switch {
		case marked[i] && !msg.Resend:
			continue
		case b.acceptCtx.Err() != nil:
			results[i] = errStopping
		case !b.isForwarder:
			results[i] = decodeEvent(msg.Event)
		}
		if results[i] == nil {
			batch, indexes = append(batch, msg.Event), append(indexes, i)
		}
	}
	if len(batch) == 0 {
		return results
	}
	var responses []error
	callErr := b.callWithRecover(func() error {
		if responses = b.Call(ctx, b.relay.tenantID, batch); len(responses) != len(batch) {
			return fmt.Errorf("the consumer returned %d results for %d events", len(responses), len(batch))
		}
		return nil
	})
	var succeeded []*delivery.Event
	for i, index := range indexes {
		if results[index] = callErr; callErr == nil {
			results[index] = responses[i]
		}
		if results[index] == nil {
			succeeded = append(succeeded, batch[i])
		}
	}
	b.relay.markers.markProcessed(ctx, b.Name, succeeded)
	return results
}

// appendOutcome appends the outcome of message, except for a successful new event, which the cursor alone records.
func (b *batchDelivery) appendOutcome(outcomes []delivery.Outcome, msg delivery.Message, result error) []delivery.Outcome {
	if result == nil && !msg.IsBehindCursor {
		return outcomes
	}
	outcome := b.relay.retrySchedule.ClassifyResult(msg, db.Redact(result))
	if result != nil {
		b.blockedKeys[msg.OrderingKey] = true
	}
	if result != nil && !errors.Is(result, errInFlight) {
		b.isPostponed = b.isPostponed || delivery.IsPostponed(result)
		level := zap.InfoLevel
		if outcome.Status == delivery.StatusFailed {
			level = zap.ErrorLevel
		} else if b.isForwarder { // the delivery state or the consumer's log has the cause
			level = zap.DebugLevel
		}
		b.log.Log(level, "an event was not delivered", zap.Stringer("event_id", msg.EventID), zap.String("trace_id", msg.TraceID),
			zap.String("status", string(outcome.Status)), zap.Int("attempts", outcome.Attempts), zap.Error(result))
	}
	return append(outcomes, outcome)
}

// appendBlockedOutcome appends the outcome of a message whose key is blocked. An already held message is unchanged.
func appendBlockedOutcome(outcomes []delivery.Outcome, msg delivery.Message) []delivery.Outcome {
	if msg.IsBehindCursor {
		return outcomes
	}
	return append(outcomes, msg.NewBlockedOutcome())
}

// callWithRecover converts a panic in fn to errPanicked, so that it fails only that consumer's events.
func (w *consumerWorker) callWithRecover(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.log.Error("a consumer panicked", zap.String("cause", fmt.Sprint(cause)), zap.Stack("stack"))
			err = errPanicked
		}
	}()
	return fn()
}

func (w *consumerWorker) logUnknownVersion(messages []delivery.Message) {
	for _, msg := range messages {
		if definition, _ := events.Lookup(msg.EventName); msg.EventVersion != definition.Version {
			w.log.Warn("an event has an unknown version, and is read as the known one",
				zap.Stringer("event_id", msg.EventID), zap.String("event_name", string(msg.EventName)), zap.String("event_version", msg.EventVersion))
			return // one warning per batch
		}
	}
}

func decodeEvent(event *delivery.Event) error {
	if err := event.DecodeBody(func(data []byte, target any) error { return json.Unmarshal(data, target) }); err != nil {
		return delivery.Fatal(err)
	}
	return nil
}

func extractEvents(messages []delivery.Message) []*delivery.Event {
	batch := make([]*delivery.Event, len(messages))
	for i, msg := range messages {
		batch[i] = msg.Event
	}
	return batch
}
