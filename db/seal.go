package db

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// sealBatchSize is the approximate number of entries that one transaction seals.
const sealBatchSize = 10_000

var (
	selectTenantsWithUnsealed = mustGetStatement("TenantsWithUnsealedEntries")
	selectLastSeal            = mustGetStatement("LastSeal")
	dequeueUnsealedEntries    = mustGetStatement("DequeueUnsealedEntries")
	queueEntries              = mustGetStatement("QueueEntries")
	insertSeal                = mustGetStatement("InsertSeal")
	addToTotals               = mustGetStatement("AddToTotals")
	markFullCurrencies        = mustGetStatement("MarkFullCurrencies")
	insertDayPart             = mustGetStatement("InsertDayPart")
)

// entryLookup is the ID of an expected entry, and its row if it exists.
type entryLookup struct {
	EntryID uuid.UUID
	entryRow
}

func (s *entryLookup) getEntry() *ledger.Entry {
	if s.JournalEntryID == uuid.Nil {
		return nil
	}
	return new(s.toEntry())
}

// SealEntries adds each tenant's oldest unsealed entries to its hash chain and totals, and reports
// whether more may remain. Balances are exact without sealing; it only makes reading them faster.
func (s *Store) SealEntries(ctx context.Context) (hasMore bool, err error) {
	tenants, err := queryRows[tenant.Tenant](ctx, s, selectTenantsWithUnsealed)
	if err != nil {
		return false, err
	}
	for _, tenantRow := range tenants {
		tenantErr := s.runTransaction(ctx, tenantRow.TenantID, func(t *tx) error {
			sealedCount, err := t.sealEntries(ctx)
			hasMore = hasMore || sealedCount >= sealBatchSize
			return err
		})
		if tenantErr != nil { // one tenant's corrupt ledger must not block sealing for the others
			err = errors.Join(err, fmt.Errorf("seal the entries of tenant %s: %w", tenantRow.TenantID, tenantErr))
		}
	}
	return hasMore, err
}

func (t *tx) sealEntries(ctx context.Context) (int, error) {
	if err := t.lock(jobLock, "seal"); err != nil {
		return 0, err
	}
	lastSeal, err := queryRowOrZero[audit.Seal](ctx, t, selectLastSeal, t.tenantID)
	if err != nil {
		return 0, err
	}
	var aggregate ledger.Aggregate
	var missingIDs []uuid.UUID
	seal := lastSeal.NewNext()
	err = forEachRow(ctx, t, func(queued *entryLookup) error {
		if entry := queued.getEntry(); entry != nil {
			seal.AddEntry(entry)
			aggregate.AddEntry(entry)
		} else {
			missingIDs = append(missingIDs, queued.EntryID)
		}
		return nil
	}, dequeueUnsealedEntries, t.tenantID, sealBatchSize)
	if err != nil {
		return 0, err
	}
	if len(missingIDs) > 0 { // requeued, so that reconciliation reports them until they are restored
		t.queueStatement(queueEntries, t.tenantID, toPgUUIDs(missingIDs))
	}
	if len(seal.EntryIDs) > 0 {
		seal.ComputeHash(t.tenantID, lastSeal.Hash)
		t.queueStatement(insertSeal, t.tenantID, seal.Number, seal.Hash, toPgUUIDs(seal.EntryIDs), seal.Digests)
		t.addToTotals(aggregate.Totals)
		t.queueStatement(markFullCurrencies, t.tenantID, toStrings(ledger.ListAccounts()), books.MaxTurnover)
		for _, part := range aggregate.Parts {
			t.queueStatement(insertDayPart, append([]any{t.tenantID, part.Currency, string(part.EffectiveOn), part.FirstAt, part.LastAt, toPgUUIDs(part.EntryIDs)},
				buildTotalsArguments(part.Totals)...)...)
		}
	}
	return len(seal.EntryIDs), nil
}

func (t *tx) addToTotals(totals []ledger.Total) {
	t.queueStatement(addToTotals, append([]any{
		t.tenantID,
		mapSlice(totals, func(sum ledger.Total) string { return string(sum.Currency) }),
		mapSlice(totals, func(sum ledger.Total) string { return string(sum.EffectiveOn) }),
		mapSlice(totals, func(sum ledger.Total) int64 { return sum.Lines }),
	}, buildTotalsArguments(totals)...)...)
}

// buildTotalsArguments returns the accounts, owners, debits and credits of totals as statement arguments.
func buildTotalsArguments(totals []ledger.Total) []any {
	return []any{
		mapSlice(totals, func(sum ledger.Total) string { return string(sum.Account) }),
		mapSlice(totals, func(sum ledger.Total) string { return string(sum.OwnerID) }),
		mapSlice(totals, func(sum ledger.Total) int64 { return int64(sum.DebitMinor) }),
		mapSlice(totals, func(sum ledger.Total) int64 { return int64(sum.CreditMinor) }),
	}
}
