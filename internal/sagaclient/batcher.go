package sagaclient

import (
	"context"
	"fmt"
	"sync"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/trace"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/limiter"
)

const (
	// maxBatchesInFlight lets one of a tenant's batches use the database while another waits for Temporal.
	maxBatchesInFlight = 2
	// maxQueueWeight is the total weight of the requests that may wait in one tenant's queue.
	maxQueueWeight = 16 * saga.MaxBatchWeight
)

// batcher is group commit for workflows. While a tenant has maxBatchesInFlight running, its requests queue, and then run together
// as the next batch, with no timer. No batch mixes tenants, because a key may read only its own tenant's histories.
type batcher[In, Out any] struct {
	// runBatch returns a result for each input, in order.
	runBatch func(ctx context.Context, tenantID uuid.UUID, inputs []In) ([]Out, error)

	mu     sync.Mutex
	queues map[uuid.UUID]*requestQueue[In, Out]
}

type requestQueue[In, Out any] struct {
	pending         []*pendingRequest[In, Out]
	weight          int
	batchesInFlight int
}

type pendingRequest[In, Out any] struct {
	input  In
	weight int
	// getContextErr is non-nil once the caller has stopped waiting.
	getContextErr func() error
	span          trace.Span

	done   chan struct{}
	output Out
	err    error
}

// submit queues a request, and returns its result.
func (b *batcher[In, Out]) submit(ctx context.Context, tenantID uuid.UUID, input In, weight int) (output Out, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request := &pendingRequest[In, Out]{input: input, weight: weight, getContextErr: ctx.Err, span: trace.SpanFromContext(ctx), done: make(chan struct{})}
	if err := b.enqueue(tenantID, request); err != nil {
		return output, err
	}
	select {
	case <-request.done:
		return request.output, request.err
	case <-ctx.Done():
		return output, fmt.Errorf("wait for a batch workflow: %w", ctx.Err())
	}
}

func (b *batcher[In, Out]) enqueue(tenantID uuid.UUID, request *pendingRequest[In, Out]) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.queues == nil {
		b.queues = map[uuid.UUID]*requestQueue[In, Out]{}
	}
	if b.queues[tenantID] == nil {
		b.queues[tenantID] = &requestQueue[In, Out]{}
	}
	queue := b.queues[tenantID]
	if queue.weight >= maxQueueWeight {
		return limiter.ErrTenantLimit
	}
	queue.pending, queue.weight = append(queue.pending, request), queue.weight+request.weight
	if queue.batchesInFlight < maxBatchesInFlight {
		queue.batchesInFlight++
		go b.drainQueue(tenantID, b.dequeueBatch(tenantID))
	}
	return nil
}

// drainQueue runs one batch after another until the tenant's queue is empty.
func (b *batcher[In, Out]) drainQueue(tenantID uuid.UUID, batch []*pendingRequest[In, Out]) {
	for len(batch) > 0 {
		b.completeBatch(tenantID, batch)
		b.mu.Lock()
		batch = b.dequeueBatch(tenantID)
		b.mu.Unlock()
	}
}

func (b *batcher[In, Out]) completeBatch(tenantID uuid.UUID, batch []*pendingRequest[In, Out]) {
	inputs := make([]In, len(batch))
	for i, request := range batch {
		if inputs[i] = request.input; i > 0 { // a workflow has one parent span, so the other requests link to the first
			request.span.AddLink(trace.Link{SpanContext: batch[0].span.SpanContext()})
		}
	}
	outputs, err := b.runBatch(trace.ContextWithSpan(context.Background(), batch[0].span), tenantID, inputs)
	for i, request := range batch {
		if request.err = err; err == nil {
			request.output = outputs[i]
		}
		close(request.done)
	}
}

// dequeueBatch takes the requests that fit one batch, or frees the batch's slot if there are none. The caller holds mu.
func (b *batcher[In, Out]) dequeueBatch(tenantID uuid.UUID) (batch []*pendingRequest[In, Out]) {
	queue, weight := b.queues[tenantID], 0
	for len(queue.pending) > 0 && (weight == 0 || weight+queue.pending[0].weight <= saga.MaxBatchWeight) {
		request := queue.pending[0]
		queue.pending[0] = nil
		queue.pending, queue.weight = queue.pending[1:], queue.weight-request.weight
		if request.getContextErr() == nil {
			batch, weight = append(batch, request), weight+request.weight
		}
	}
	if len(batch) == 0 {
		if queue.batchesInFlight--; queue.batchesInFlight == 0 {
			delete(b.queues, tenantID)
		}
	}
	return batch
}
