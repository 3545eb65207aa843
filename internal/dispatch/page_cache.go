package dispatch

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

const (
	// pageSize is the maximum number of sequence numbers in a page, and of events in a batch.
	pageSize = 4096
	// A page is also loaded for the readers that are at most maxSharedReaderLag sequence numbers behind it.
	maxSharedReaderLag = 2 * pageSize
	// maxPages limits the pages cached for one tenant's slow readers, and maxPageBytes the cache size of all tenants.
	maxPages     = 16
	maxPageBytes = 32 << 20
)

// pageCache loads a tenant's events once for all readers at nearby positions. A lagging reader loads its own pages, and
// so blocks no other.
type pageCache struct {
	store       *db.Store
	tenantID    uuid.UUID
	memoryQuota *semaphore.Weighted
	// head is the last assigned sequence number.
	head atomic.Int64

	mu      sync.Mutex
	readers []*pageReader
	cached  []*page
}

// pageReader is a position in the event sequence. Only its worker advances it.
type pageReader struct {
	filter   delivery.EventFilter
	position int64
}

type page struct {
	after   int64
	readers []*pageReader
	// loaded is closed once the fields below are set.
	loaded chan struct{}
	db.EventRange
	err error
	// reservedBytes is the amount acquired from memoryQuota for the page.
	reservedBytes int64
}

// setPosition registers r and sets the last sequence number that it has read.
func (p *pageCache) setPosition(r *pageReader, position int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.position = position; !slices.Contains(p.readers, r) {
		p.readers = append(p.readers, r)
	}
	p.evictPages()
}

func (p *pageCache) removeReader(r *pageReader) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.readers = slices.DeleteFunc(p.readers, func(other *pageReader) bool { return other == r })
	p.evictPages()
}

// evictPages removes the pages that no reader needs, and the oldest pages in excess of maxPages.
func (p *pageCache) evictPages() {
	excessCount := len(p.cached) - maxPages
	p.cached = slices.DeleteFunc(p.cached, func(pg *page) bool {
		isNeeded := slices.ContainsFunc(pg.readers, func(r *pageReader) bool { return r.position < pg.ThroughSequence && slices.Contains(p.readers, r) })
		if excessCount--; isNeeded && excessCount < 0 {
			return false
		}
		p.memoryQuota.Release(pg.reservedBytes)
		return true
	})
}

// readBatch returns up to limit events that match r's filter, and the sequence number through which the batch is complete.
func (p *pageCache) readBatch(ctx context.Context, r *pageReader, limit int) (batch []*delivery.Event, throughSequence int64, err error) {
	size := 0
	for throughSequence = r.position; throughSequence < min(p.head.Load(), r.position+pageSize); {
		pg, err := p.getPageAfter(ctx, r, throughSequence)
		if err != nil {
			return nil, 0, err
		}
		first, _ := slices.BinarySearchFunc(pg.Events, throughSequence+1, func(e *delivery.Event, sequence int64) int { return cmp.Compare(e.Sequence, sequence) })
		for _, event := range pg.Events[first:] {
			if !r.filter.Matches(event.EventName) {
				continue
			}
			if len(batch) == limit || size >= db.MaxEventBatchBytes {
				return batch, event.Sequence - 1, nil
			}
			batch, size = append(batch, event), size+event.EstimateSize()
		}
		throughSequence = max(throughSequence, pg.ThroughSequence)
	}
	return batch, throughSequence, nil
}

// getPageAfter returns the page with r's events following the sequence number after. It loads a new page unless one is
// cached or being loaded.
func (p *pageCache) getPageAfter(ctx context.Context, r *pageReader, after int64) (*page, error) {
	p.mu.Lock()
	index := slices.IndexFunc(p.cached, func(pg *page) bool {
		return pg.after <= after && after < pg.ThroughSequence && slices.Contains(pg.readers, r)
	})
	if index >= 0 {
		pg := p.cached[index]
		p.mu.Unlock()
		<-pg.loaded
		return pg, pg.err
	}
	throughSequence := min(p.head.Load(), after+pageSize)
	pg, filter := &page{after: after, loaded: make(chan struct{}), EventRange: db.EventRange{ThroughSequence: throughSequence}}, r.filter
	for _, other := range p.readers {
		if after-maxSharedReaderLag <= other.position && other.position < throughSequence {
			pg.readers, filter = append(pg.readers, other), filter.Union(other.filter)
		}
	}
	p.cached = append(p.cached, pg)
	p.mu.Unlock()

	eventRange, err := p.store.ReadEventRange(ctx, p.tenantID, filter, after, throughSequence)

	p.mu.Lock()
	defer p.mu.Unlock()
	pg.EventRange, pg.err = eventRange, err
	close(pg.loaded)
	if err == nil && slices.Contains(p.cached, pg) && p.memoryQuota.TryAcquire(int64(eventRange.ByteCount)) {
		pg.reservedBytes = int64(eventRange.ByteCount)
	} else {
		pg.readers = nil
	}
	p.evictPages()
	return pg, err
}
