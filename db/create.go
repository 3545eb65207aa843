package db

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// createFunc creates one entity in the transaction's unit of work, or rejects the request with a problem.
type createFunc[R saga.Request, T any] func(R) (*T, error)

// prepareFunc locks and loads, for a whole set of requests at once, what their decisions need.
type prepareFunc[R saga.Request, T any] func(t *tx, requests []R) (createFunc[R, T], error)

// mergeFunc applies a request whose id exists with other content to that entity, and reports whether it could.
type mergeFunc[R saga.Request, T any] func(R, *T) (isMerged bool, err error)

// itemHandlers is what a transaction does with each of its requests. Merge is nil for a kind that takes none.
type itemHandlers[R saga.Request, T any] struct {
	create createFunc[R, T]
	merge  mergeFunc[R, T]
}

// prepareMergeFunc is preparation for a kind that takes merges. Repeated are the requests whose ids exist, or come earlier in the batch.
type prepareMergeFunc[R saga.Request, T any] func(t *tx, fresh, repeated []R) (itemHandlers[R, T], error)

// batchItem is one item of a batch.
type batchItem[R saga.Request] struct {
	books.Origin
	index         int
	request       *R
	validationErr *problem.Problem
	hash          []byte
}

// createBatch creates a batch's entities in one transaction, each at most once however often it is called.
func createBatch[R saga.Request, T any](ctx context.Context, s *Store, k entityKind[T], group saga.Batch[R], prepare prepareFunc[R, T]) (saga.BatchResult, error) {
	return createOrMergeBatch(ctx, s, k, group, func(t *tx, fresh, repeated []R) (itemHandlers[R, T], error) {
		decide, err := prepare(t, append(fresh, repeated...)) // a repeated id is created if its first request is rejected
		return itemHandlers[R, T]{create: decide}, err
	})
}

// createOrMergeBatch is create for a kind whose repeated requests may bring something new, such as a capture.
func createOrMergeBatch[R saga.Request, T any](ctx context.Context, s *Store, k entityKind[T], group saga.Batch[R], prepare prepareMergeFunc[R, T]) (saga.BatchResult, error) {
	var members []batchItem[R]
	now := s.Now()
	for _, submission := range group.Requests {
		for item := range submission.Items { // validated and hashed before any lock is taken
			m := batchItem[R]{Origin: submission.Origin, index: item, request: &submission.Items[item]}
			if m.validationErr = validate.Request(m.request, now); m.validationErr == nil {
				m.hash, m.validationErr = hashRequest(m.request)
			}
			members = append(members, m)
		}
	}
	return batchCreator[R, T]{store: s, kind: k, tenantID: group.TenantID, prepare: prepare}.commitOrBisect(ctx, members)
}

type batchCreator[R saga.Request, T any] struct {
	store    *Store
	kind     entityKind[T]
	tenantID uuid.UUID
	prepare  prepareMergeFunc[R, T]
}

// commitOrBisect bisects a batch that fails permanently, until the item that causes the failure fails alone.
func (c batchCreator[R, T]) commitOrBisect(ctx context.Context, members []batchItem[R]) (saga.BatchResult, error) {
	report, err := c.commit(ctx, members)
	if !IsPermanent(err) {
		return report, err
	}
	if len(members) <= 1 {
		return saga.BatchResult{Items: []saga.ItemResult{{InternalError: err.Error()}}}, nil
	}
	report = saga.BatchResult{}
	for half := range slices.Chunk(members, (len(members)+1)/2) {
		part, err := c.commitOrBisect(ctx, half)
		if err != nil {
			return saga.BatchResult{}, err
		}
		report.Items = append(report.Items, part.Items...)
	}
	return report, nil
}

func (c batchCreator[R, T]) commit(ctx context.Context, members []batchItem[R]) (report saga.BatchResult, err error) {
	ids := mapSlice(members, func(m batchItem[R]) ident.ID { return (*m.request).Key() })
	var existing map[ident.ID]*T
	var verdicts map[commandResultKey]commandResult
	err = c.store.runUnitOfWorkWithPrefetch(ctx, c.tenantID, func(t *tx) error {
		err := c.kind.lockNewIDs(t, ids)
		existing = c.kind.queueLoad(t, ids...)
		verdicts = t.queueLoadResults(slices.Compact(mapSlice(members, func(m batchItem[R]) uuid.UUID { return m.RequestID }))...)
		return err
	}, func(t *tx) error {
		outcomes, fresh, seen := make([]saga.ItemResult, len(members)), make([]R, 0, len(members)), make(map[ident.ID]bool, len(members))
		var repeated []R
		for i, m := range members {
			outcomes[i].Problem = verdicts[commandResultKey{m.RequestID, m.index}].Problem
			switch record := existing[ids[i]]; {
			case outcomes[i].Problem != nil || m.validationErr != nil:
			case record == nil && !seen[ids[i]]:
				fresh, seen[ids[i]] = append(fresh, *m.request), true
			case record == nil || !bytes.Equal(asEntity(record).GetAuditFields().RequestHash, m.hash):
				repeated = append(repeated, *m.request)
			}
			t.allowBackdating(m.EventTime)
		}
		decide, err := c.prepare(t, fresh, repeated)
		if err != nil {
			return err
		}
		report, t.commandName = saga.BatchResult{Items: outcomes}, saga.CreateCommand
		t.Preallocate(len(fresh))
		if err := c.processItems(ctx, t, members, outcomes, existing, decide); err != nil || len(members) != 1 {
			return err
		}
		// Undelivered signals stay in the outbox, because a repeated creation may not hold the entity's lock.
		if ref := (saga.Ref{Saga: (*members[0].request).Saga(), TenantID: c.tenantID, ID: ids[0]}); ref.WorkflowID() == t.Run.WorkflowID {
			t.ownEntity, report.EntityState = ref, getEntityState(existing[ref.ID])
		}
		return nil
	})
	return report, err
}

// processItems fills in the outcomes that are still open, in order, so that each member sees the effects of those before it.
// It stores each rejection, so that a reset workflow gets it again.
func (c batchCreator[R, T]) processItems(ctx context.Context, t *tx, members []batchItem[R], outcomes []saga.ItemResult, existing map[ident.ID]*T, decide itemHandlers[R, T]) error {
	var rejections []*commandResult
	answered := make(map[ident.ID]bool, len(members))
	for i, m := range members {
		if outcomes[i].Problem != nil {
			continue
		}
		t.Origin = m.Origin
		id := (*m.request).Key()
		rejection, err := splitRejection(c.processItem(t, m, existing, decide))
		if err != nil {
			return err
		}
		if rejection == nil {
			stamp := asEntity(existing[id]).GetAuditFields()
			outcomes[i].Duplicate = stamp.RequestID != m.RequestID || answered[id] || !bytes.Equal(stamp.RequestHash, m.hash)
			answered[id] = answered[id] || !outcomes[i].Duplicate
			continue
		}
		outcomes[i].Problem = rejection
		alertUnbookedCapture(t, *m.request, rejection)
		if m.RequestID != uuid.Nil && id.Validate() == nil { // a workflow that Ops start may have neither
			rejections = append(rejections, &commandResult{RequestID: m.RequestID, Item: m.index, KeyID: m.KeyID, Saga: (*m.request).Saga(), ID: id, Problem: rejection})
		}
	}
	return t.saveResults(ctx, rejections...)
}

// processItem creates an item's entity, finds the item to be a duplicate, merges it, or rejects it.
func (c batchCreator[R, T]) processItem(t *tx, m batchItem[R], existing map[ident.ID]*T, decide itemHandlers[R, T]) error {
	id := (*m.request).Key()
	switch record := existing[id]; {
	case m.validationErr != nil:
		return m.validationErr
	case record == nil:
		err := t.RunDecision(func() (err error) { record, err = decide.create(*m.request); return err })
		if err == nil {
			existing[id], asEntity(record).GetAuditFields().RequestHash = record, m.hash
		}
		return err
	case bytes.Equal(asEntity(record).GetAuditFields().RequestHash, m.hash):
		return nil
	case decide.merge != nil:
		var isMerged bool
		if err := t.RunDecision(func() (err error) { isMerged, err = decide.merge(*m.request, record); return err }); isMerged || err != nil {
			return err
		}
	}
	return problem.Conflict(problem.CodeIDConflict, "%s %q exists with other content", c.kind.getEntityName(), id).WithField(c.kind.keyColumn)
}

// hashRequest returns the request hash. It covers the decoded request, so whitespace and key order don't count,
// and it omits absent optional fields, so new ones can be added.
func hashRequest[R any](request *R) ([]byte, *problem.Problem) {
	canonical, err := json.Marshal(request, json.Deterministic(true))
	if err != nil {
		return nil, problem.Invalid("", "must be JSON in UTF-8")
	}
	sum := sha256.Sum256(canonical)
	return sum[:16], nil
}
