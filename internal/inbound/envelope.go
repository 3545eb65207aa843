// Package inbound validates the events that other services post. Every accepted event can be stored, decoded and
// delivered, so that it can't fail in a consumer later.
package inbound

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// maxEventBytes is well below a Kafka broker's default message size limit.
const maxEventBytes = 256 << 10

var (
	versionPattern = regexp.MustCompile(`^\d{1,4}\.\d{1,4}$`)

	errVersion  = errors.New("must be a major and a minor number, such as 1.0")
	errTooLarge = problem.New(http.StatusRequestEntityTooLarge, "event_too_large", "an event must be at most 256 KiB").WithField("payload")
)

// Envelope is an event as another service posts it.
type Envelope struct {
	EventID       uuid.UUID                 `json:"event_id" doc:"The idempotency key."`
	EventName     Name                      `json:"event_name" example:"OrderCompleted"`
	EventVersion  Version                   `json:"event_version,omitzero" example:"1.0" doc:"Any minor version of the catalogue's major one."`
	AggregateType ident.ID                  `json:"aggregate_type,omitzero" doc:"By default the catalogue's."`
	AggregateID   ident.ID                  `json:"aggregate_id,omitzero" doc:"By default taken from the payload."`
	OrderingKey   ident.ID                  `json:"ordering_key,omitzero" doc:"Taken from the payload, with which it must agree."`
	OccurredAt    *Instant                  `json:"occurred_at,omitzero" format:"date-time" doc:"By default now."`
	Producer      ident.ID                  `json:"producer,omitzero" doc:"By default the catalogue's."`
	TraceID       ident.ID                  `json:"trace_id,omitzero" doc:"By default the request's."`
	TenantID      uuid.UUID                 `json:"tenant_id,omitzero" doc:"The key's tenant."`
	Sequence      int64                     `json:"sequence,omitzero" doc:"Ignored: Reckon numbers events itself."`
	Payload       jsontext.Value            `json:"payload" doc:"As the event catalogue gives it. Fields that it doesn't name are kept."`
	Members       map[string]jsontext.Value `json:",embed" hidden:"true"`
}

// CheckSize rejects an oversized body before it is decoded. The limit is twice maxEventBytes, to allow for whitespace.
func (Envelope) CheckSize(bytes int) error {
	if bytes > 2*maxEventBytes {
		return errTooLarge
	}
	return nil
}

// Name is the name of an event that other services produce.
type Name events.Name

// Values lists the inbound events.
func (Name) Values() (names []string) {
	for _, definition := range events.Registry() {
		if definition.Inbound {
			names = append(names, string(definition.Name))
		}
	}
	return names
}

// Version is a payload's version.
type Version string

// Validate checks that v has the form major.minor.
func (v Version) Validate() error {
	if !versionPattern.MatchString(string(v)) {
		return errVersion
	}
	return nil
}

func (v Version) major() string {
	major, _, _ := strings.Cut(string(v), ".")
	return major
}

// Instant is a timestamp from another service's clock, which may be ahead of Reckon's.
type Instant calendar.Timestamp

// UnmarshalText parses RFC 3339 with any offset.
func (i *Instant) UnmarshalText(text []byte) error {
	return (*calendar.Timestamp)(i).UnmarshalText(text)
}

// ToEvent validates the payload, and fills in defaults from it and from the registry. OccurredAt and TraceID stay empty
// if they were omitted.
func (e Envelope) ToEvent(tenantID uuid.UUID, now time.Time) (events.Envelope, error) {
	definition, _ := events.Lookup(events.Name(e.EventName)) // EventName has been validated
	event := events.Envelope{
		EventID: e.EventID, EventName: definition.Name, EventVersion: cmp.Or(string(e.EventVersion), definition.Version),
		AggregateType: cmp.Or(string(e.AggregateType), definition.AggregateType), Producer: cmp.Or(events.Producer(e.Producer), definition.Producer),
		TraceID: string(e.TraceID), TenantID: tenantID,
	}
	if known := Version(definition.Version).major(); Version(event.EventVersion).major() != known {
		return event, problem.Invalid("event_version", "must be a minor version of %s, such as %s", known, definition.Version)
	}
	if e.TenantID != uuid.Nil && e.TenantID != tenantID {
		return event, problem.Invalid("tenant_id", "is not the key's tenant")
	}
	if e.OccurredAt != nil {
		event.OccurredAt = time.Time(*e.OccurredAt)
	}
	if err := e.copyRawFields(&event); err != nil {
		return event, err
	}
	payload, invalid := parsePayload(event, now)
	if invalid != nil {
		return event, invalid.WithParentField("payload")
	}
	event.OrderingKey, event.AggregateID = payload.OrderingKey(), cmp.Or(string(e.AggregateID), payload.AggregateID())
	if e.OrderingKey != "" && string(e.OrderingKey) != event.OrderingKey {
		return event, problem.Invalid("ordering_key", "must be the payload's %s", definition.Key)
	}
	return event, nil
}

// copyRawFields copies the payload and the envelope's unknown fields, which Reckon forwards without interpreting them.
func (e Envelope) copyRawFields(event *events.Envelope) (err error) {
	if event.Payload, err = json.Marshal(e.Payload); err != nil {
		return err
	}
	if len(e.Members) > 0 {
		if event.Extensions, err = json.Marshal(e.Members, json.Deterministic(true)); err != nil {
			return err
		}
	}
	if len(event.Payload)+len(event.Extensions) > maxEventBytes {
		return errTooLarge
	}
	if invalid := checkStorable(event.Extensions); invalid != nil {
		return invalid
	}
	return nil
}
