package db

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// reconciliationsLockID serialises a tenant's reconciliations, because each compares its findings with the previous one's.
const reconciliationsLockID ident.ID = "reconciliations"

var (
	reconciliations = entityKind[audit.Reconciliation]{
		table:     newTable[audit.Reconciliation]("reconciliations", "reconciliation_id"),
		lockClass: entityLock, getParentID: func(*audit.Reconciliation) ident.ID { return reconciliationsLockID },
	}

	countRunningReconciliations = mustGetStatement("RunningReconciliations")
	selectLatestFindings        = mustGetStatement("LatestFindings")
	selectLatestCleanFindings   = mustGetStatement("LatestCleanFindings")
	selectChainLinks            = mustGetStatement("ChainLinks")
	selectInconsistentEntries   = mustGetStatement("InconsistentEntries")
	replaceMismatchHolds        = mustGetStatement("ReplaceMismatchHolds")
)

// Reconciliations reads reconciliations by ID.
func (s *Store) Reconciliations() Reader[audit.Reconciliation] {
	return Reader[audit.Reconciliation]{s, reconciliations.table}
}

// BeginReconciliations creates reconciliations in status running.
func (s *Store) BeginReconciliations(ctx context.Context, batch saga.Batch[audit.Request]) (saga.BatchResult, error) {
	return createBatch(ctx, s, reconciliations, batch, func(t *tx, _ []audit.Request) (createFunc[audit.Request, audit.Reconciliation], error) {
		count, err := queryRowOrZero[struct{ Running int }](ctx, t, countRunningReconciliations, t.tenantID)
		return func(r audit.Request) (*audit.Reconciliation, error) {
			count.Running++
			return audit.StartReconciliation(t.UnitOfWork, r, count.Running-1)
		}, err
	})
}

// FinishReconciliation audits the ledger and stores the findings, if the reconciliation is still running.
func (s *Store) FinishReconciliation(ctx context.Context, ref saga.Ref) (saga.State, error) {
	existing, err := s.Reconciliations().Find(ctx, ref.TenantID, ref.ID)
	if state := getEntityState(existing[ref.ID]); err != nil || !state.IsOpen {
		return state, err
	}
	findings, err := s.Audit(ctx, ref.TenantID)
	if err != nil {
		return saga.State{}, err
	}
	result, err := advanceEntity(ctx, s, reconciliations, ref, func(t *tx, r *audit.Reconciliation) error {
		if r.Status != audit.Running {
			return nil
		}
		return t.completeReconciliation(ctx, r, findings)
	})
	return result.State, err
}

// Reconcile audits the ledger and stores the findings, without Temporal.
func (s *Store) Reconcile(ctx context.Context, tenantID uuid.UUID) (*audit.Reconciliation, error) {
	findings, err := s.Audit(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	r := &audit.Reconciliation{ReconciliationID: ident.ID(newID().String())}
	return r, s.runUnitOfWork(ctx, tenantID, func(t *tx) error {
		if err := t.lock(entityLock, reconciliationsLockID); err != nil {
			return err
		}
		t.Create(r)
		return t.completeReconciliation(ctx, r, findings)
	})
}

// completeReconciliation stores findings on r, and applies the resulting alerts and holds.
func (t *tx) completeReconciliation(ctx context.Context, r *audit.Reconciliation, findings audit.Findings) error {
	latest, err := queryRowOrZero[audit.Findings](ctx, t, selectLatestFindings, t.tenantID)
	if err != nil || !r.Complete(t.UnitOfWork, findings, latest) {
		return err
	}
	var recipients, orders []ident.ID
	for _, m := range findings.Mismatches {
		recipients, orders = append(recipients, m.RecipientIDs...), append(orders, m.OrderID)
	}
	type hold struct{ RecipientID ident.ID }
	newHolds, err := queryRows[hold](ctx, t, replaceMismatchHolds, t.tenantID, toStrings(recipients), toStrings(orders), findings.IsTruncated())
	if err != nil {
		return err
	}
	return t.holdRecipients(ctx, earning.Mismatch, r.ReconciliationID, mapSlice(newHolds, func(h hold) ident.ID { return h.RecipientID })...)
}

// Audit checks one snapshot of a tenant's ledger. It is read-only.
func (s *Store) Audit(ctx context.Context, tenantID uuid.UUID) (findings audit.Findings, err error) {
	if err := s.auditSemaphore.Acquire(ctx, 1); err != nil {
		return findings, fmt.Errorf("wait for another reconciliation: %w", err)
	}
	defer s.auditSemaphore.Release(1)
	err = s.runSnapshot(ctx, tenantID, func(t *tx) error {
		findings = audit.Findings{AsOf: s.Now()}
		t.queueStatement("SET LOCAL enable_seqscan = on")                 // it reads whole tables
		t.queueStatement("SET LOCAL max_parallel_workers_per_gather = 0") // and leaves the other cores to payments
		if err := t.checkChain(ctx, &findings); err != nil {
			return fmt.Errorf("check the hash chain: %w", err)
		}
		for _, c := range ledgerChecks {
			if err := c.run(ctx, t, &findings); err != nil {
				return fmt.Errorf("check each %s: %w", c.entityType, err)
			}
		}
		if err := t.checkDates(ctx, &findings); err != nil {
			return fmt.Errorf("check the entries' dates: %w", err)
		}
		return nil
	})
	return findings, err
}

type chainLinkRow struct {
	Seal   int64
	Hash   []byte
	Digest []byte
	entryLookup
}

type inconsistentEntryRow struct {
	Fault string
	entryLookup
}

func (t *tx) checkChain(ctx context.Context, findings *audit.Findings) error {
	trusted, err := queryRowOrZero[audit.Findings](ctx, t, selectLatestCleanFindings, t.tenantID)
	if err != nil {
		return err
	}
	verifier := audit.ChainVerifier{TenantID: t.tenantID, ExpectedHead: trusted.Chain, Findings: findings}
	err = forEachRow(ctx, t, func(row *chainLinkRow) error {
		verifier.VerifyEntry(audit.SealedEntry{Seal: row.Seal, Hash: row.Hash, EntryID: row.EntryID, Digest: row.Digest, Entry: row.getEntry()})
		return nil
	}, selectChainLinks, t.tenantID)
	if err != nil {
		return err
	}
	verifier.Finish()
	return forEachRow(ctx, t, func(row *inconsistentEntryRow) error {
		findings.AddMismatch(audit.NewEntryMismatch(row.EntryID, row.getEntry(), row.Fault))
		return nil
	}, selectInconsistentEntries, t.tenantID, toStrings(listPostedKinds()))
}
