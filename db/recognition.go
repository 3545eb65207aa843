package db

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var (
	recognitionRuns = newTable[warranty.RecognitionRun]("recognition_runs", "period")

	disableBitmapScan       = mustGetStatement("DisableBitmapScan")
	selectDeferralsDue      = mustGetStatement("DeferralsDue")
	saveDeferrals           = mustGetStatement("SaveDeferrals")
	selectWarrantiesToSweep = mustGetStatement("WarrantiesToSweep")
)

// RecognitionRuns reads recognition runs by period.
func (s *Store) RecognitionRuns() Reader[warranty.RecognitionRun] {
	return Reader[warranty.RecognitionRun]{s, recognitionRuns}
}

// RequestRecognition posts the first page of each period, which is often all of it, and leaves the rest to the period's own workflow.
func (s *Store) RequestRecognition(ctx context.Context, batch saga.Batch[warranty.RecognitionRequest]) (result saga.BatchResult, err error) {
	for _, batchRequest := range batch.Requests {
		for item, request := range batchRequest.Items {
			var itemResult saga.ItemResult
			err := s.runUnitOfWork(ctx, batch.TenantID, func(t *tx) (err error) {
				t.Origin, t.commandName = batchRequest.Origin, saga.CreateCommand
				itemResult, err = t.beginRecognition(ctx, item, request)
				return err
			})
			if err != nil {
				return saga.BatchResult{}, err
			}
			result.Items = append(result.Items, itemResult)
		}
	}
	return result, nil
}

// beginRecognition posts a period's first page. It stores a rejection, so that a reset workflow gets it again.
func (t *tx) beginRecognition(ctx context.Context, index int, request warranty.RecognitionRequest) (saga.ItemResult, error) {
	stored := t.queueLoadResults(t.Origin.RequestID)
	if err := t.flush(ctx); err != nil {
		return saga.ItemResult{}, err
	}
	if storedResult, found := stored[commandResultKey{t.Origin.RequestID, index}]; found {
		return saga.ItemResult{Problem: storedResult.Problem}, nil
	}
	run, _, err := t.recognizePage(ctx, request.Period, "")
	if err == nil {
		return saga.ItemResult{Duplicate: run.RequestID != t.Origin.RequestID}, nil
	}
	rejection, err := splitRejection(err)
	if err == nil && t.Origin.RequestID != uuid.Nil {
		err = t.saveResults(ctx, &commandResult{RequestID: t.Origin.RequestID, Item: index, KeyID: t.Origin.KeyID, Saga: request.Saga(), Problem: rejection})
	}
	return saga.ItemResult{Problem: rejection}, err
}

// RecognizeRevenue posts every month that ended in or before a period, one page per transaction.
// Each warranty stores its next month, so a retry or a concurrent call posts only the remainder.
func (s *Store) RecognizeRevenue(ctx context.Context, ref saga.Ref) (*warranty.RecognitionRun, error) {
	return s.recognizeAll(ctx, ref, books.Origin{})
}

// GetRecognitionState returns the state of a period's recognition.
func (s *Store) GetRecognitionState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	found, err := s.RecognitionRuns().Find(ctx, ref.TenantID, ref.ID)
	return saga.CommandResult{State: getEntityState(found[ref.ID])}, err
}

// RecognizeBeforeClosing is RecognizeRevenue under the key that closes.
func (s *Store) RecognizeBeforeClosing(ctx context.Context, request period.Request) (*warranty.RecognitionRun, error) {
	return s.recognizeAll(ctx, warranty.NewRecognitionRef(request.TenantID, request.Period), request.Origin)
}

func (s *Store) recognizeAll(ctx context.Context, ref saga.Ref, origin books.Origin) (run *warranty.RecognitionRun, err error) {
	var lastID ident.ID
	for hasMore := true; hasMore; hasMore = err == nil && run.GetState().IsOpen {
		afterID := lastID
		err = s.runUnitOfWork(ctx, ref.TenantID, func(t *tx) (err error) {
			t.Origin, t.ownEntity = origin, ref
			run, lastID, err = t.recognizePage(ctx, calendar.Month(ref.ID), afterID)
			return err
		})
	}
	return run, err
}

func (t *tx) recognizePage(ctx context.Context, month calendar.Month, afterID ident.ID) (run *warranty.RecognitionRun, lastID ident.ID, err error) {
	if run, err = t.lockRecognitionRun(ctx, month); err != nil {
		return nil, "", err
	}
	due, err := lockWarrantyPage[warranty.Deferral](ctx, t, selectDeferralsDue, afterID, run.Period.LastDay())
	if err != nil {
		return nil, "", err
	}
	if recognized := run.Recognize(t.UnitOfWork, due); len(recognized) > 0 {
		t.saveDeferrals(recognized)
		lastID = recognized[len(recognized)-1].CustomerWarrantyID
	}
	t.Update(run)
	return run, lastID, nil
}

func (t *tx) lockRecognitionRun(ctx context.Context, month calendar.Month) (*warranty.RecognitionRun, error) {
	request := warranty.RecognitionRequest{Period: month}
	if err := t.lock(entityLock, request.Key()); err != nil {
		return nil, err
	}
	found, err := recognitionRuns.load(ctx, t, request.Key())
	if err != nil {
		return nil, err
	}
	return warranty.ResumeRecognition(t.UnitOfWork, request, found[request.Key()])
}

// lockWarrantyPage locks all of the tenant's warranties, but no orders, and reads the next page after afterID that is due on day.
func lockWarrantyPage[T any](ctx context.Context, t *tx, sql statement, afterID ident.ID, day calendar.Date) ([]T, error) {
	if err := t.lockAll(warrantyLock); err != nil {
		return nil, err
	}
	t.queueStatement(disableBitmapScan)
	return queryRows[T](ctx, t, sql, t.tenantID, string(afterID), string(day), warranty.PageSize)
}

func (t *tx) saveDeferrals(changed []warranty.Deferral) {
	t.queueStatement(saveDeferrals, t.tenantID, t.Now, (*uuidAdapter)(&t.Origin.KeyID), t.Run.WorkflowID, t.Run.RunID,
		mapSlice(changed, func(d warranty.Deferral) string { return string(d.CustomerWarrantyID) }),
		mapSlice(changed, func(d warranty.Deferral) int { return d.RecognizedMonths }),
		mapSlice(changed, func(d warranty.Deferral) int64 { return int64(d.RecognizedMinor) }),
		mapSlice(changed, func(d warranty.Deferral) int64 { return int64(d.DeferredMinor) }),
		mapSlice(changed, func(d warranty.Deferral) string { return string(d.MonthEndsOn) }))
}

// SweepWarranties expires warranties and publishes maintenance events, one page per transaction, and returns the number changed.
func (s *Store) SweepWarranties(ctx context.Context, tenantID uuid.UUID) (changedCount int, err error) {
	for afterID := ident.ID(""); ; {
		var changed []warranty.Warranty
		err := s.runUnitOfWork(ctx, tenantID, func(t *tx) error {
			due, err := lockWarrantyPage[warranty.Warranty](ctx, t, selectWarrantiesToSweep, afterID, t.Tenant.ToDate(t.Now))
			changed = warranty.Sweep(t.UnitOfWork, due)
			return err
		})
		if err != nil || len(changed) == 0 {
			return changedCount, err
		}
		changedCount, afterID = changedCount+len(changed), changed[len(changed)-1].CustomerWarrantyID
	}
}
