package db

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

var (
	selectOpenSagaViews   = mustGetStatement("OpenSagaViews")
	selectUrgentOpenSagas = mustGetStatement("UrgentOpenSagas")
	selectOverdueCash     = mustGetStatement("OverdueCash")
	selectLatestAlerts    = mustGetStatement("LatestAlerts")
	selectCurrencies      = mustGetStatement("Currencies")
	selectSearchMatches   = mustGetStatement("Locate")
)

// OpenSagaView is an open entity and the condition that it waits for.
type OpenSagaView struct {
	saga.Ref
	// Name is the display name: the entity ID, or a payout order's number.
	Name       ident.ID
	Details    string
	Since, Due time.Time
	// Waking is true if a signal to start or notify its workflow execution is pending.
	Waking bool
	// Late is true if the expected progress time is more than overdueThreshold ago.
	Late bool `db:"-"`
}

// getExpectedProgressTime returns when the entity should next change, or zero if that needs a user action.
func (w *OpenSagaView) getExpectedProgressTime() time.Time {
	if w.Details == refund.GatewayRequestDescription {
		return w.Since
	}
	return w.Due
}

// ListOpenSagas returns the given entities that are open, overdue first and then oldest first.
func (s *Store) ListOpenSagas(ctx context.Context, tenantID uuid.UUID, of []saga.Ref) ([]OpenSagaView, error) {
	waits, err := queryRows[OpenSagaView](ctx, s, selectOpenSagaViews, tenantID,
		mapSlice(of, func(ref saga.Ref) string { return string(ref.Saga) }), mapSlice(of, func(ref saga.Ref) string { return string(ref.ID) }))
	for i := range waits {
		w := &waits[i]
		w.TenantID, w.Late = tenantID, !w.getExpectedProgressTime().IsZero() && s.Now().Sub(w.getExpectedProgressTime()) > overdueThreshold
	}
	slices.SortFunc(waits, func(a, b OpenSagaView) int {
		switch {
		case a.Late && b.Late:
			return cmp.Or(a.getExpectedProgressTime().Compare(b.getExpectedProgressTime()), cmp.Compare(a.ID, b.ID))
		case a.Late:
			return -1
		case b.Late:
			return 1
		default:
			return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID))
		}
	})
	return waits, err
}

// ListUrgentOpenSagas returns the first limit open entities of sagas, in the order of ListOpenSagas.
func (s *Store) ListUrgentOpenSagas(ctx context.Context, tenantID uuid.UUID, sagas []saga.Name, limit int) ([]OpenSagaView, error) {
	candidates, err := queryRows[saga.Ref](ctx, s, selectUrgentOpenSagas, customPlanMode, tenantID, toStrings(sagas), s.Now(), limit)
	if err != nil {
		return nil, err
	}
	waits, err := s.ListOpenSagas(ctx, tenantID, candidates)
	return waits[:min(limit, len(waits))], err
}

// ListOverdueCash returns a page of the orders whose cash is held past the remit window, the longest overdue first.
func (s *Store) ListOverdueCash(ctx context.Context, tenantID uuid.UUID, paging Paging) (Page[settlement.Settlement], error) {
	due, after, _ := strings.Cut(cmp.Or(paging.Cursor, "0_-"), "_")
	micros, err := strconv.ParseUint(due, 10, 55)
	if err != nil || ident.ID(after).Validate() != nil {
		return Page[settlement.Settlement]{}, errInvalidCursor
	}
	rows, err := queryRows[settlement.Settlement](ctx, s, selectOverdueCash, customPlanMode, tenantID, s.Now(), time.UnixMicro(int64(micros)), after, paging.getPageSize()+1)
	return newPage(rows, paging, func(last *settlement.Settlement) string {
		return fmt.Sprintf("%d_%s", last.DueAt.UnixMicro(), last.OrderID)
	}), err
}

// ListLatestAlerts returns a page of the alerts with a status, or of all alerts if status is empty, newest first.
func (s *Store) ListLatestAlerts(ctx context.Context, tenantID uuid.UUID, status books.AlertStatus, paging Paging) (Page[books.AlertState], error) {
	before, err := uuid.Parse(cmp.Or(paging.Cursor, uuid.Max.String()))
	if err != nil {
		return Page[books.AlertState]{}, errInvalidCursor
	}
	rows, err := queryRows[books.AlertState](ctx, s, selectLatestAlerts, tenantID, before, string(status), paging.getPageSize()+1)
	return newPage(rows, paging, func(last *books.AlertState) string { return string(last.Key()) }), err
}

// ListCurrencies returns the currencies in the tenant's ledger, most used first.
func (s *Store) ListCurrencies(ctx context.Context, tenantID uuid.UUID) ([]money.Currency, error) {
	rows, err := queryRows[Snapshot](ctx, s, selectCurrencies, customPlanMode, tenantID, toStrings(ledger.ListAccounts()))
	return mapSlice(rows, func(row Snapshot) money.Currency { return row.Currency }), err
}

// SearchMatch is one result of SearchByID.
type SearchMatch struct {
	Noun string
	ID   ident.ID
}

// SearchByID returns everything whose ID, or payout order number, is id.
func (s *Store) SearchByID(ctx context.Context, tenantID uuid.UUID, id ident.ID) ([]SearchMatch, error) {
	var asUUID *uuid.UUID
	if parsed, err := uuid.Parse(string(id)); err == nil {
		asUUID = &parsed
	}
	return queryRows[SearchMatch](ctx, s, selectSearchMatches, customPlanMode, tenantID, string(id), asUUID)
}
