package delivery

import (
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const (
	// MaxSubscriptions is the maximum number of active subscriptions per tenant.
	MaxSubscriptions = 100
	// SecretOverlap is how long messages are also signed with the previous secret after a rotation.
	SecretOverlap = 24 * time.Hour

	// CodeTooManySubscriptions rejects a subscription that would exceed MaxSubscriptions.
	CodeTooManySubscriptions problem.Code = "too_many_subscriptions"
)

// SubscriptionStatus indicates whether a subscription receives events.
type SubscriptionStatus string

// The states of a subscription. A deleted one keeps its ID.
const (
	SubscriptionActive  SubscriptionStatus = "active"
	SubscriptionDeleted SubscriptionStatus = "deleted"
)

// Values lists the states.
func (SubscriptionStatus) Values() []string {
	return validate.ToStrings(SubscriptionActive, SubscriptionDeleted)
}

// SubscriptionRequest subscribes a URL to events.
type SubscriptionRequest struct {
	SubscriptionID ident.ID      `json:"subscription_id" example:"crm"`
	URL            string        `json:"url" example:"https://crm.example.com/reckon"`
	EventNames     []events.Name `json:"event_names,omitzero" doc:"Without it, every event."`
}

// Validate checks that the events exist.
func (r SubscriptionRequest) Validate() error {
	if r.EventNames != nil && len(r.EventNames) == 0 {
		return problem.Invalid("event_names", "must name at least one event; leave it out for every event")
	}
	for _, name := range r.EventNames {
		if _, known := events.Lookup(name); !known {
			return problem.Invalid("event_names", "has %.64q, which is not in the catalogue of events", name)
		}
	}
	return nil
}

func (r SubscriptionRequest) getEventFilter() EventFilter {
	return EventFilter(r.EventNames).Union(EventFilter{})
}

// Subscription is a webhook.
type Subscription struct {
	SubscriptionID ident.ID           `json:"subscription_id"`
	URL            string             `json:"url"`
	EventNames     EventFilter        `json:"event_names,omitzero" doc:"Absent if it takes every event."`
	Status         SubscriptionStatus `json:"status"`
	PayoutPayloads bool               `json:"payout_payloads" doc:"Whether payout events come with their payloads: only if the key that made it has payouts.manage."`
	StartSequence  int64              `json:"start_sequence" doc:"It receives the events after this one."`

	Secret              string     `json:"-"`
	PreviousSecret      string     `json:"-"`
	PreviousSecretUntil time.Time  `json:"previous_secret_until,omitzero" doc:"Until then, messages are also signed with the secret before the last rotation."`
	RotationIDs         []ident.ID `json:"-"`
	books.AuditFields
}

// Key returns the subscription's ID.
func (s *Subscription) Key() ident.ID { return s.SubscriptionID }

// Subscribe returns a new subscription. activeCount is the tenant's number of active subscriptions.
func Subscribe(r SubscriptionRequest, key *tenant.Key, secret string, activeCount int) (*Subscription, error) {
	managesPayouts := key.HasScope(tenant.ScopePayoutsManage)
	if index := slices.IndexFunc(r.EventNames, IsRestricted); index >= 0 && !managesPayouts {
		return nil, problem.New(http.StatusForbidden, "forbidden", "subscribing to %s needs a key with the scope %s", r.EventNames[index], tenant.ScopePayoutsManage).WithField("event_names")
	}
	if activeCount >= MaxSubscriptions {
		return nil, problem.Conflict(CodeTooManySubscriptions, "a tenant may have %d subscriptions; delete one first", MaxSubscriptions)
	}
	return &Subscription{
		SubscriptionID: r.SubscriptionID, URL: r.URL, EventNames: r.getEventFilter(),
		Status: SubscriptionActive, PayoutPayloads: managesPayouts, Secret: secret,
	}, nil
}

// CheckDuplicate returns an ID conflict unless r has the subscription's URL and event names.
func (s *Subscription) CheckDuplicate(r SubscriptionRequest) error {
	if s.URL != r.URL || !slices.Equal(s.EventNames, r.getEventFilter()) {
		return problem.Conflict(problem.CodeIDConflict, "subscription %q already exists, with other content", s.SubscriptionID).WithField("subscription_id")
	}
	return nil
}

// Rotation is a request to rotate a subscription's secret.
type Rotation struct {
	RotationID   ident.ID `json:"rotation_id" example:"2027-01" doc:"Sending the same one again changes nothing."`
	DropPrevious bool     `json:"drop_previous,omitzero" doc:"Stop signing with the old secret now, rather than in 24 hours."`
}

// RotateSecret replaces the secret. It returns false if the rotation ID was already applied.
func (s *Subscription) RotateSecret(r Rotation, secret string, now time.Time) (bool, error) {
	if slices.Contains(s.RotationIDs, r.RotationID) {
		return false, nil
	}
	if s.Status != SubscriptionActive {
		return false, problem.WrongState("subscription", s.Status, "only an active one has a secret")
	}
	s.PreviousSecret, s.PreviousSecretUntil = s.Secret, now.Add(SecretOverlap)
	if r.DropPrevious {
		s.PreviousSecret, s.PreviousSecretUntil = "", time.Time{}
	}
	s.Secret, s.RotationIDs = secret, append(s.RotationIDs, r.RotationID)
	return true, nil
}

// Delete marks the subscription deleted and clears its secrets. It returns false if it was already deleted.
func (s *Subscription) Delete() bool {
	previousStatus := s.Status
	s.Status, s.Secret, s.PreviousSecret, s.PreviousSecretUntil = SubscriptionDeleted, "", "", time.Time{}
	return previousStatus != SubscriptionDeleted
}

// GetSigningSecrets returns the current secret and, until PreviousSecretUntil, the previous one.
func (s *Subscription) GetSigningSecrets(now time.Time) []string {
	if now.Before(s.PreviousSecretUntil) {
		return []string{s.Secret, s.PreviousSecret}
	}
	return []string{s.Secret}
}

// RedactEnvelope returns envelope with a null payload if the subscription may not read it.
func (s *Subscription) RedactEnvelope(envelope events.Envelope) events.Envelope {
	envelope.Payload = RedactPayload(envelope.EventName, envelope.Payload, s.PayoutPayloads)
	return envelope
}

// AttemptOutcome indicates whether the receiver accepted a webhook request.
type AttemptOutcome string

// The outcomes of an attempt.
const (
	AttemptSucceeded AttemptOutcome = "succeeded"
	AttemptFailed    AttemptOutcome = "failed"
)

// Values lists the outcomes.
func (AttemptOutcome) Values() []string { return validate.ToStrings(AttemptSucceeded, AttemptFailed) }

// WebhookAttempt is one request to a subscription's URL. The response body is not stored.
type WebhookAttempt struct {
	AttemptID      uuid.UUID      `json:"attempt_id"`
	SubscriptionID ident.ID       `json:"subscription_id"`
	EventID        uuid.UUID      `json:"event_id"`
	EventName      events.Name    `json:"event_name"`
	Outcome        AttemptOutcome `json:"outcome"`
	StatusCode     int            `json:"status_code,omitzero" doc:"Absent if there was no answer."`
	Error          string         `json:"error,omitzero"`
	DurationMs     int64          `json:"duration_ms"`
	CreatedAt      time.Time      `json:"created_at"`
}

// Key returns the attempt's ID.
func (a *WebhookAttempt) Key() ident.ID { return ident.ID(a.AttemptID.String()) }
