package db

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

// lockClass is a category of advisory lock. To prevent deadlocks, a transaction
// acquires the classes in this order, each at most once and with sorted keys.
type lockClass int32

const (
	// jobLock restricts a tenant's background job, such as sealing, to one process at a time.
	jobLock lockClass = iota + 0x52454300 // the offset avoids other programs' advisory locks
	// periodLock is shared to post, and exclusive to close a month.
	periodLock
	// entityLock guards the ID of an entity that no other class covers.
	entityLock
	payoutOrderLock
	// orderLock guards everything that belongs to an order.
	orderLock
	// warrantyLock guards a warranty that has been paid for, and its claims.
	warrantyLock
	gatewayRefLock
	// recipientLock guards a recipient's earnings, holds and debt.
	recipientLock
	walletLock
)

// stripeCount is the number of locks that a tenant's IDs in one class are hashed
// to. PostgreSQL's lock table is small, and a batch may contain thousands of IDs.
const stripeCount = 128

var (
	lockKeys       = mustGetStatement("Lock")
	lockKeysShared = mustGetStatement("LockShared")
)

type heldLocks struct {
	lastClass lockClass
	keys      map[lockClass][]int32
}

// lock queues the locks for ids in class, whether or not their rows exist. Empty IDs are skipped.
func (t *tx) lock(class lockClass, ids ...ident.ID) error {
	keys := make([]int32, 0, len(ids))
	for _, id := range ids {
		if id != "" {
			keys = append(keys, t.getLockKey(class, id))
		}
	}
	return t.lockStripes(class, keys)
}

// lockAll queues the locks for all of the tenant's stripes in class.
func (t *tx) lockAll(class lockClass) error {
	keys := make([]int32, stripeCount)
	for stripe := range uint32(stripeCount) {
		keys[stripe] = t.getStripeKey(stripe)
	}
	return t.lockStripes(class, keys)
}

func (t *tx) lockStripes(class lockClass, keys []int32) error {
	slices.Sort(keys)
	keys = slices.DeleteFunc(slices.Compact(keys), func(key int32) bool { return slices.Contains(t.locks.keys[class], key) })
	if len(keys) == 0 {
		return nil
	}
	if class <= t.locks.lastClass {
		return fmt.Errorf("%w: lock class %d acquired after class %d", books.ErrInvariantViolation, class-jobLock, t.locks.lastClass-jobLock)
	}
	if t.locks.keys == nil {
		t.locks.keys = map[lockClass][]int32{}
	}
	t.locks.lastClass, t.locks.keys[class] = class, keys
	t.queueStatement(lockKeys, class, keys)
	return nil
}

func (t *tx) getLockKey(class lockClass, id ident.ID) int32 {
	key := crc32.ChecksumIEEE([]byte(id))
	if class != jobLock { // job locks are not striped: they are few, and must not block each other
		key %= stripeCount
	}
	return t.getStripeKey(key)
}

func (t *tx) getStripeKey(stripe uint32) int32 {
	return int32((crc32.ChecksumIEEE(t.tenantID[:]) ^ stripe) & math.MaxInt32)
}

// periodsLockID is the only ID in periodLock.
const periodsLockID ident.ID = "periods"

// lockPeriodsShared blocks the closing of any month until the transaction ends.
func (t *tx) lockPeriodsShared() {
	t.locks.lastClass = periodLock
	t.queueStatement(lockKeysShared, periodLock, []int32{t.getLockKey(periodLock, periodsLockID)})
}
