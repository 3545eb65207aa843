package db

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/complaint"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/loyalty"
	"github.com/reckon-ledger/reckon/internal/domain/order"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var (
	selectEventsOfOrder      = mustGetStatement("EventsOfOrder")
	selectDeliveriesOfEvents = mustGetStatement("DeliveriesOfEvents")
)

// Timeline is everything stored about one order.
type Timeline struct {
	order.View
	Settlement    *settlement.Settlement `json:"settlement,omitzero"`
	Loyalty       *loyalty.Reward        `json:"loyalty,omitzero"`
	WarrantyClaim *warranty.Claim        `json:"warranty_claim,omitzero" doc:"The claim whose free order this is."`
	Steps         []step.Step            `json:"steps"`
	Refunds       []refund.Refund        `json:"refunds"`
	Complaints    []complaint.Complaint  `json:"complaints"`
	Entries       []ledger.Entry         `json:"entries"`
	Events        []TimelineEvent        `json:"events" doc:"The order's and its steps', oldest first."`
	Truncated     bool                   `json:"truncated" doc:"A list has been cut at 1,000 items. Its own route has the rest."`
}

// TimelineEvent is an event and its delivery status for each consumer.
type TimelineEvent struct {
	events.Envelope
	Deliveries []delivery.EventDelivery `json:"deliveries"`
}

type orderFilter struct {
	OrderID ident.ID
	Paging
}

// GetTimeline reads an order's entities, or fails with not_found if there are none.
func (s *Store) GetTimeline(ctx context.Context, tenantID uuid.UUID, id ident.ID) (*Timeline, error) {
	if id.Validate() != nil {
		return nil, problem.NotFound("order", id)
	}
	timeline, filter := &Timeline{View: order.View{OrderID: id}}, orderFilter{id, Paging{Limit: new(MaxPageSize)}}
	views, viewErr := orderViews.find(ctx, s, tenantID, id)
	settlementsByID, settlementErr := settlements.find(ctx, s, tenantID, id)
	rewardsByID, rewardErr := rewards.find(ctx, s, tenantID, id)
	stepPage, stepsErr := s.Steps().List(ctx, tenantID, filter)
	refundPage, refundsErr := s.Refunds().List(ctx, tenantID, filter)
	complaintPage, complaintsErr := s.Complaints().List(ctx, tenantID, filter)
	claimPage, claimErr := s.Claims().List(ctx, tenantID, filter)
	entryPage, entriesErr := s.ListJournalEntries(ctx, tenantID, JournalFilter{OrderID: id, Paging: filter.Paging})
	eventPage, eventsErr := s.listOrderEvents(ctx, tenantID, filter, stepPage.Items)
	if err := errors.Join(viewErr, settlementErr, rewardErr, stepsErr, refundsErr, complaintsErr, claimErr, entriesErr, eventsErr); err != nil {
		return nil, err
	}
	if len(eventPage.Items)+len(stepPage.Items)+len(entryPage.Items)+len(settlementsByID)+len(claimPage.Items) == 0 {
		return nil, problem.NotFound("order", id)
	}
	if len(claimPage.Items) > 0 {
		timeline.WarrantyClaim = &claimPage.Items[0]
	}
	if views[id] != nil {
		timeline.View = *views[id]
	}
	timeline.Settlement, timeline.Loyalty, timeline.Steps, timeline.Refunds = settlementsByID[id], rewardsByID[id], stepPage.Items, refundPage.Items
	timeline.Complaints, timeline.Entries, timeline.Events = complaintPage.Items, entryPage.Items, eventPage.Items
	timeline.Truncated = cmp.Or(refundPage.NextCursor, complaintPage.NextCursor, entryPage.NextCursor, eventPage.NextCursor) != nil
	return timeline, nil
}

func (s *Store) listOrderEvents(ctx context.Context, tenantID uuid.UUID, filter orderFilter, orderSteps []step.Step) (Page[TimelineEvent], error) {
	if _, err := s.AssignEventSequences(ctx, tenantID); err != nil {
		return Page[TimelineEvent]{}, err
	}
	stepIDs := mapSlice(orderSteps, func(orderStep step.Step) string { return string(orderStep.OrderStepID) })
	rows, err := queryRows[TimelineEvent](ctx, s, selectEventsOfOrder, tenantID,
		filter.OrderID, listEventNamesByKeyKind(events.KeyOrder), stepIDs, listEventNamesByKeyKind(events.KeyOrderStep), filter.getPageSize()+1)
	if err != nil {
		return Page[TimelineEvent]{}, err
	}
	type deliveryRow struct {
		Position int
		delivery.EventDelivery
	}
	err = forEachRow(ctx, s, func(d *deliveryRow) error {
		rows[d.Position].Deliveries = append(rows[d.Position].Deliveries, d.EventDelivery)
		return nil
	}, selectDeliveriesOfEvents, toPgUUIDs(mapSlice(rows, func(e TimelineEvent) uuid.UUID { return e.EventID })))
	return newPage(rows, filter.Paging, func(last *TimelineEvent) string { return last.EventID.String() }), err
}

// listEventNamesByKeyKind is used to distinguish an order's events from those of a customer or an agent with the same ID.
func listEventNamesByKeyKind(key events.KeyKind) (names []string) {
	for _, definition := range events.Registry() {
		if definition.Key == key {
			names = append(names, string(definition.Name))
		}
	}
	return names
}
