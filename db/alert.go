package db

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

var (
	alerts      = newTable[books.Alert]("alerts", "alert_id")
	alertStates = newView[books.AlertState]("alert_states", "alert_id")

	insertAlertOnce            = mustGetStatement("InsertAlertOnce")
	insertUnbookedCaptureAlert = mustGetStatement("InsertUnbookedCaptureAlert")
	resolveAlert               = mustGetStatement("ResolveAlert")
)

// Alerts reads alerts, oldest first.
func (s *Store) Alerts() Reader[books.AlertState] { return Reader[books.AlertState]{s, alertStates} }

// ResolveAlert marks an alert as resolved by key. An already resolved alert is unchanged.
func (s *Store) ResolveAlert(ctx context.Context, key *tenant.Key, id ident.ID) (*books.AlertState, error) {
	alert, err := s.Alerts().Get(ctx, key.TenantID, id)
	if err != nil {
		return nil, err
	}
	if _, err := s.pool.Exec(ctx, string(resolveAlert), key.TenantID, alert.AlertID, s.Now(), key.KeyID); err != nil {
		return nil, fmt.Errorf("resolve alert %s: %w", id, err)
	}
	return s.Alerts().Get(ctx, key.TenantID, id)
}

// AlertUnbookedCaptures raises alerts for requests that were rejected before a workflow started. rejections is keyed by gateway_ref.
func (s *Store) AlertUnbookedCaptures(ctx context.Context, tenantID uuid.UUID, rejections map[ident.ID]*problem.Problem) error {
	if len(rejections) == 0 {
		return nil
	}
	return s.runTransaction(ctx, tenantID, func(t *tx) error {
		for _, ref := range slices.Sorted(maps.Keys(rejections)) {
			t.queueUnbookedCaptureAlert(ref, rejections[ref], s.Now())
		}
		return nil
	})
}

// alertUnbookedCapture raises an alert if a request that claims a capture has been rejected.
func alertUnbookedCapture[R any](t *tx, request R, rejection *problem.Problem) {
	if rejection == nil {
		return
	}
	if claim, ok := any(request).(funds.CaptureClaim); ok {
		t.queueUnbookedCaptureAlert(claim.GetCapturedRef(), rejection, t.Now)
	}
}

// queueUnbookedCaptureAlert inserts nothing if ref is booked or already has an open unbooked_capture alert.
func (t *tx) queueUnbookedCaptureAlert(ref ident.ID, rejection *problem.Problem, now time.Time) {
	if ref.Validate() == nil {
		alert := funds.NewUnbookedCaptureAlert(ref, rejection)
		t.queueStatement(insertUnbookedCaptureAlert, t.tenantID, newID(), alert.Subject, alert.Message, now)
	}
}

func (t *tx) alertOnce(alert books.Alert, now time.Time) {
	t.queueStatement(insertAlertOnce, t.tenantID, newID(), alert.Kind, alert.Subject, alert.Message, now)
}
