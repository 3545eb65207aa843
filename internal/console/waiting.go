package console

import (
	"slices"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// waitingKinds are those that can wait, and that the key may know of.
func (v *visit) waitingKinds() []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return k.Saga == "" || !v.may(k.operation) })
}

// urgentWaits reads one saga's, or every saga's if it is given none.
func (v *visit) urgentWaits(only saga.Name, limit int) ([]db.OpenSagaView, error) {
	var sagas []saga.Name
	for _, k := range v.waitingKinds() {
		if only == "" || only == k.Saga {
			sagas = append(sagas, k.Saga)
		}
	}
	return v.store.ListUrgentOpenSagas(v.ctx, v.key.TenantID, sagas, limit)
}

type waitingView struct {
	Kinds []kind
	Saga  saga.Name
	Waits []db.OpenSagaView
	Cut   bool
}

func waiting(v *visit) error {
	if err := v.caller.Check("listSettlements"); err != nil {
		return err
	}
	only := saga.Name(v.r.FormValue("saga"))
	waits, err := v.urgentWaits(only, maxWaits+1)
	if err != nil {
		return err
	}
	return v.show("waiting", "Waiting", waitingView{Kinds: v.waitingKinds(), Saga: only, Waits: waits[:min(maxWaits, len(waits))], Cut: len(waits) > maxWaits})
}
