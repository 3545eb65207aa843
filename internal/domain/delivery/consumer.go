package delivery

import (
	"errors"
	"slices"
	"strings"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

const webhookPrefix = "webhook:"

// Consumer is a consumer's name.
type Consumer string

// NewWebhookConsumer returns the consumer name of a subscription.
func NewWebhookConsumer(subscriptionID ident.ID) Consumer {
	return Consumer(webhookPrefix + subscriptionID)
}

// Validate checks the name's syntax.
func (c Consumer) Validate() error {
	if ident.ID(strings.TrimPrefix(string(c), webhookPrefix)).Validate() != nil {
		return errors.New("must be a name from GET /v1/consumers")
	}
	return nil
}

// EventFilter lists the event names that a consumer receives. A nil filter matches every event.
type EventFilter []events.Name

// Matches reports whether the filter includes name.
func (f EventFilter) Matches(name events.Name) bool { return f == nil || slices.Contains(f, name) }

// Union returns a filter that matches the events of either filter.
func (f EventFilter) Union(other EventFilter) EventFilter {
	if f == nil || other == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(f, other))))
}

// ConsumerRegistration is the stored configuration of a consumer that every tenant has.
type ConsumerRegistration struct {
	Consumer   Consumer
	EventNames EventFilter
	// Resends is true if a replay redelivers an event that was already delivered.
	Resends bool
}

// IsRestricted reports whether reading an event's payload requires the payouts.manage scope.
func IsRestricted(name events.Name) bool {
	definition, _ := events.Lookup(name)
	return definition.Restricted
}

// RedactPayload returns JSON null if the event is restricted and managesPayouts is false, and otherwise payload.
func RedactPayload(name events.Name, payload []byte, managesPayouts bool) []byte {
	if IsRestricted(name) && !managesPayouts {
		return []byte("null")
	}
	return payload
}
