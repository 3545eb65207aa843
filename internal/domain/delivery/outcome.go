package delivery

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
)

// The alerts of delivery.
const (
	DeadLetterAlert books.AlertKind = "dead_letter"
	LagAlert        books.AlertKind = "delivery_lag"
)

const (
	// PostponeDelay is the retry delay after an error marked by Postpone.
	PostponeDelay  = time.Second
	maxErrorLength = 1000
)

// Status is a consumer's state for an event.
type Status string

// The states. A failed event is a dead letter.
const (
	StatusPending    Status = "pending"
	StatusDispatched Status = "dispatched"
	StatusFailed     Status = "failed"
)

// Message is an event with its delivery state for one consumer.
type Message struct {
	*Event
	// IsBehindCursor is true if the consumer's cursor has advanced past the event without delivering it.
	IsBehindCursor bool
	Attempts       int
	// Resend is true if redelivery of the event was requested.
	Resend bool
}

// Outcome is a message's state after the dispatcher has processed it.
type Outcome struct {
	*Event
	Status   Status
	Attempts int
	Error    string
	// RetryIn is nil unless a retry is scheduled.
	RetryIn *time.Duration
}

// NewBlockedOutcome returns the outcome of a message that is blocked by an earlier event with the same ordering key.
func (m Message) NewBlockedOutcome() Outcome {
	return Outcome{Event: m.Event, Status: StatusPending, Attempts: m.Attempts}
}

// RetrySchedule lists the delay before each retry of an event.
type RetrySchedule []time.Duration

// Validate rejects a delay that is zero or negative.
func (s RetrySchedule) Validate() error {
	for _, delay := range s {
		if delay <= 0 {
			return fmt.Errorf("retry delay %s must be above zero", delay)
		}
	}
	return nil
}

// ClassifyResult returns a message's outcome after a delivery attempt. result is nil on success.
func (s RetrySchedule) ClassifyResult(m Message, result error) Outcome {
	outcome := Outcome{Event: m.Event, Status: StatusPending, Attempts: m.Attempts + 1, Error: formatStoredError(result)}
	switch {
	case result == nil:
		outcome.Status = StatusDispatched
	case IsPostponed(result):
		outcome.Attempts, outcome.RetryIn = m.Attempts, new(PostponeDelay)
	case IsFatal(result) || m.Attempts >= len(s):
		outcome.Status = StatusFailed
	default:
		outcome.RetryIn = new(s[m.Attempts])
	}
	return outcome
}

// formatStoredError returns err's message as valid UTF-8 with no NUL and at most maxErrorLength bytes. For an error
// from Redact, it returns the summary.
func formatStoredError(err error) string {
	if err == nil {
		return ""
	}
	if redacted, ok := errors.AsType[redactedError](err); ok {
		return redacted.summary + "; the log has the cause"
	}
	text := strings.ReplaceAll(err.Error(), "\x00", "")
	return strings.ToValidUTF8(text[:min(len(text), maxErrorLength)], "")
}
