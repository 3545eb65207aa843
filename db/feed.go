package db

import (
	"cmp"
	"context"
	"strconv"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

var (
	selectEventsBetween     = mustGetStatement("EventsBetween")
	selectEventsOfNameAfter = mustGetStatement("EventsOfNameAfter")
	selectEventsOfKeyAfter  = mustGetStatement("EventsOfKeyAfter")
)

// FeedFilter selects events.
type FeedFilter struct {
	OrderingKey ident.ID    `json:"ordering_key,omitzero"`
	EventName   events.Name `json:"event_name,omitzero"`
	Paging
}

// Validate checks that the event's name exists.
func (f FeedFilter) Validate() error {
	if _, known := events.Lookup(f.EventName); f.EventName != "" && !known {
		return problem.Invalid("event_name", "is not in the catalogue of events")
	}
	return nil
}

// Feed is a page of events.
type Feed struct {
	Page[events.Envelope]
	LastSequence int64 `json:"last_sequence" doc:"The tenant's newest sequence when the page was asked for. After the last page, follow from this or the last item's, whichever is greater."`
}

// GetEvent returns one of the tenant's events.
func (s *Store) GetEvent(ctx context.Context, tenantID, eventID uuid.UUID) (*events.Envelope, error) {
	if _, err := s.AssignEventSequences(ctx, tenantID); err != nil {
		return nil, err
	}
	errNotFound := problem.NotFound("event", eventID.String())
	event, err := queryRow[events.Envelope](ctx, s, errNotFound, selectAcceptedEvent, eventID)
	if err == nil && event.TenantID != tenantID {
		return nil, errNotFound
	}
	return event, err
}

// ListEvents returns a page of the tenant's events, oldest first. Its cursor is an event's sequence.
func (s *Store) ListEvents(ctx context.Context, tenantID uuid.UUID, f FeedFilter) (Feed, error) {
	after, err := strconv.ParseUint(cmp.Or(f.Cursor, "0"), 10, 62)
	if err != nil {
		return Feed{}, errInvalidCursor
	}
	lastSequence, err := s.AssignEventSequences(ctx, tenantID)
	if err != nil {
		return Feed{}, err
	}
	sql, args := selectEventsOfNameAfter, []any{tenantID, after, f.EventName, f.getPageSize() + 1}
	switch {
	case f.OrderingKey != "":
		sql, args = selectEventsOfKeyAfter, append(args, f.OrderingKey)
	case f.EventName == "": // sequences have no gaps
		sql, args = selectEventsBetween, []any{tenantID, after, int64(after) + int64(f.getPageSize()) + 1, nil}
	}
	rows, err := queryRows[events.Envelope](ctx, s, sql, args...)
	page := newPage(rows, f.Paging, func(last *events.Envelope) string { return strconv.FormatInt(last.Sequence, 10) })
	return Feed{Page: page, LastSequence: lastSequence}, err
}
