package earning

import (
	"maps"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// DebtRecoveryEntry is the kind of entry that offsets earnings against debt.
const DebtRecoveryEntry ledger.Kind = "debt_recovery"

// RecoverDebt offsets unfrozen earnings of one currency, in the order given, against their agents' locked debts. It
// posts one entry under recordID, and returns the changed earnings for the caller to save.
func RecoverDebt(uow *books.UnitOfWork, recordID ident.ID, earnings []*Earning) (changed []*Earning) {
	recovered := map[ident.ID]money.Minor{}
	for _, e := range earnings {
		if e.Kind != AgencyCommission || e.Frozen {
			continue
		}
		if offset := e.OffsetDebt(uow, uow.GetAvailable(e.DebtKey(), uow.Now)-recovered[e.RecipientID]); offset > 0 {
			recovered[e.RecipientID] += offset
			changed = append(changed, e)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	var lines ledger.Lines
	for _, agent := range slices.Sorted(maps.Keys(recovered)) {
		lines = append(lines, ledger.AgentPayable.Debit(recovered[agent]).WithOwner(agent), ledger.AgentDebt.Credit(recovered[agent]).WithOwner(agent))
	}
	uow.Post(ledger.Entry{Kind: DebtRecoveryEntry, RecordID: recordID, Currency: changed[0].Currency}, lines...)
	return changed
}
