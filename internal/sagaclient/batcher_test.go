package sagaclient

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/limiter"
)

// submitInOrder submits requests 0 to count-1 of one weight to a batcher whose batches each take duration.
// It returns the batches in the order in which they started, and each request's error.
func submitInOrder(t *testing.T, count, weight int, duration time.Duration) (batches [][]int, errs []error) {
	var mu sync.Mutex
	b := batcher[int, int]{runBatch: func(_ context.Context, _ uuid.UUID, inputs []int) ([]int, error) {
		mu.Lock()
		batches = append(batches, inputs)
		mu.Unlock()
		time.Sleep(duration)
		return inputs, nil
	}}
	var callers sync.WaitGroup
	errs = make([]error, count)
	for i := range count {
		callers.Go(func() {
			var output int
			if output, errs[i] = b.submit(t.Context(), uuid.Nil, i, weight); errs[i] == nil {
				assert.Equal(t, i, output)
			}
		})
		time.Sleep(time.Millisecond)
	}
	callers.Wait()
	time.Sleep(duration)
	synctest.Wait()
	assert.Empty(t, b.queues)
	return batches, errs
}

func TestBatcherMergesQueuedRequestsUpToMaxBatchWeight(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		batches, errs := submitInOrder(t, 7, saga.MaxBatchWeight/3, time.Second)

		assert.Equal(t, [][]int{{0}, {1}, {2, 3, 4}, {5, 6}}, batches)
		assert.Equal(t, make([]error, 7), errs)
	})
}

func TestBatcherRejectsARequestWhenTheQueueIsFull(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const capacity = maxBatchesInFlight + maxQueueWeight/saga.MaxBatchWeight
		_, errs := submitInOrder(t, capacity+1, saga.MaxBatchWeight, time.Second)

		assert.Equal(t, append(make([]error, capacity), limiter.ErrTenantLimit), errs)
	})
}

func TestBatcherDropsARequestThatTimedOutInTheQueue(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		batches, errs := submitInOrder(t, 3, 1, 2*requestTimeout)

		assert.Equal(t, [][]int{{0}, {1}}, batches)
		assert.ErrorIs(t, errs[2], context.DeadlineExceeded)
	})
}
