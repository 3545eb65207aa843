package db

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// entityKind describes an entity type with client-chosen IDs: its table and its lock.
type entityKind[T any] struct {
	*table[T]
	lockClass lockClass
	// getParentID, if set, returns the ID to lock instead of the entity's own, such as its order ID. That ID is immutable.
	getParentID func(*T) ident.ID
	// afterAction, if set, runs after every action on an entity, to update dependent entities.
	afterAction func(ctx context.Context, t *tx, entity, before *T) error
}

// lockNewIDs locks the IDs of entities about to be created. The caller must lock their parents.
func (k entityKind[T]) lockNewIDs(t *tx, ids []ident.ID) error {
	if k.getParentID != nil {
		return t.lock(entityLock, ids...)
	}
	return t.lock(k.lockClass, ids...)
}

// lockedEntity holds two copies of a locked entity: current to modify,
// and original to compare with. Both are nil if it doesn't exist.
type lockedEntity[T any] struct{ current, original *T }

// lockEntity locks an entity and queues its load. The result is filled by the transaction's next read.
func (k entityKind[T]) lockEntity(ctx context.Context, t *tx, id ident.ID) (*lockedEntity[T], error) {
	locked, lockID := &lockedEntity[T]{}, id
	if k.getParentID != nil {
		found, err := k.load(ctx, t, id)
		if err != nil || found[id] == nil {
			return locked, err
		}
		lockID = k.getParentID(found[id])
	}
	if err := t.lock(k.lockClass, lockID); err != nil {
		return nil, err
	}
	queueQuery(t, func(row *T) error {
		locked.current, locked.original = new(*row), locked.current
		return nil
	}, k.selectByKeys, t.tenantID, []ident.ID{id, id})
	return locked, nil
}

func asEntity[T any](row *T) books.Audited {
	entity, _ := any(row).(books.Audited) // every entity struct embeds books.AuditFields
	return entity
}

func getEntityState[T any](row *T) saga.State {
	if stateful, ok := any(row).(saga.Stateful); ok && row != nil {
		return stateful.GetState()
	}
	return saga.State{}
}
