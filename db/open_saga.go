package db

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

var (
	saveOpenSaga    = mustGetStatement("SaveOpenSaga")
	deleteOpenSaga  = mustGetStatement("DeleteOpenSaga")
	selectOpenSagas = mustGetStatement("OpenSagas")
)

// OpenSaga is an entity that should have a running workflow.
type OpenSaga struct {
	saga.Ref
	OrderID ident.ID
	// HasPendingSignal is true if the signal relay is about to start or signal its workflow.
	HasPendingSignal bool
}

// ForEachOpenSaga calls visit for every tenant's open entities.
func (s *Store) ForEachOpenSaga(ctx context.Context, visit func(OpenSaga)) error {
	return forEachRow(ctx, s, func(open *OpenSaga) error {
		visit(*open)
		return nil
	}, selectOpenSagas)
}

// trackOpenSaga keeps a created or updated entity's row in open_sagas current, and signals its workflow unless that made the change.
func (t *tx) trackOpenSaga(record books.Entity, existed bool) {
	entity, ok := record.(saga.Stateful)
	if !ok {
		return
	}
	state := entity.GetState()
	if !state.IsOpen && !existed {
		return
	}
	ref := saga.Ref{Saga: entity.Saga(), TenantID: t.tenantID, ID: entity.Key()}
	if ref != t.ownEntity {
		t.addSignal(ref, entity, state)
	}
	if state.IsOpen {
		t.queueStatement(saveOpenSaga, t.tenantID, ref.Saga, ref.ID, saga.GetOrderID(entity), state.Description, t.Now, nullIfZero(state.Deadline))
	} else {
		t.queueStatement(deleteOpenSaga, t.tenantID, ref.Saga, ref.ID)
	}
}
