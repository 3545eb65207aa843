package sagaclient

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/telemetry"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

const (
	// batchPollDelay is how long a process with a worker waits for its own activity before it also polls Temporal.
	batchPollDelay = 50 * time.Millisecond
	// creationNotifyTimeout is how long it waits for an entity workflow's creation before it sends the request again as an update.
	creationNotifyTimeout = time.Second
)

// BatchWorkflow creates a batch's entities.
type BatchWorkflow[R saga.Request] func(workflow.Context, saga.Batch[R]) ([]saga.ItemResult, error)

// Finder reads entities by ID.
type Finder[T any] func(ctx context.Context, tenantID uuid.UUID, ids ...ident.ID) (map[ident.ID]*T, error)

// Result is the result of one item: its entity as it now is, or an error.
type Result[T any] struct {
	Entity    *T
	Duplicate bool
	Err       error
}

// Creator creates one kind of entity.
type Creator[R saga.Request, T any] struct {
	client   *Client
	workflow BatchWorkflow[R]
	find     Finder[T]
	batcher  batcher[saga.BatchRequest[R], []Result[T]]
}

// NewCreator returns a creator. batchWorkflow is nil for a kind whose every request may wait.
func NewCreator[R saga.Request, T any](client *Client, batchWorkflow BatchWorkflow[R], find Finder[T]) *Creator[R, T] {
	c := &Creator[R, T]{client: client, workflow: batchWorkflow, find: find}
	c.batcher.runBatch = c.runBatch
	return c
}

// Create creates one entity: in its own workflow if the request may wait, and otherwise in a batch workflow.
func (c *Creator[R, T]) Create(ctx context.Context, tenantID uuid.UUID, origin books.Origin, request R) Result[T] {
	var results []Result[T]
	var err error
	if waitable, ok := any(request).(saga.Waitable); ok && waitable.MayWait() {
		results, err = c.createInEntityWorkflow(ctx, tenantID, origin, request)
	} else {
		results, err = c.CreateBatch(ctx, tenantID, saga.BatchRequest[R]{Origin: origin, Items: []R{request}})
	}
	if err != nil {
		return Result[T]{Err: err}
	}
	return results[0]
}

// CreateBatch creates up to saga.MaxBatchWeight entities in a batch workflow, and returns their results in order.
func (c *Creator[R, T]) CreateBatch(ctx context.Context, tenantID uuid.UUID, request saga.BatchRequest[R]) ([]Result[T], error) {
	if len(request.Items) == 0 {
		return nil, nil
	}
	weight := 0
	for i := range request.Items {
		if weighted, ok := any(&request.Items[i]).(saga.Weighted); ok {
			weight += weighted.Weight()
		} else {
			weight++
		}
	}
	return c.batcher.submit(ctx, tenantID, request, weight)
}

func (c *Creator[R, T]) runBatch(ctx context.Context, tenantID uuid.UUID, requests []saga.BatchRequest[R]) ([][]Result[T], error) {
	var ids []ident.ID
	for _, request := range requests {
		for _, item := range request.Items {
			ids = append(ids, item.Key())
		}
	}
	telemetry.ObserveBatchSize(string(requests[0].Items[0].Saga()), len(ids))
	var results []Result[T]
	err := c.client.withTimeout(ctx, func(ctx context.Context) error {
		items, err := c.executeBatchWorkflow(ctx, saga.Batch[R]{TenantID: tenantID, Requests: requests})
		if err == nil {
			results, err = c.loadResults(ctx, tenantID, ids, items)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	byRequest := make([][]Result[T], len(requests))
	for i, request := range requests {
		byRequest[i], results = results[:len(request.Items)], results[len(request.Items):]
	}
	return byRequest, nil
}

// executeBatchWorkflow returns when the workflow's activity commits in this process, or else when the workflow completes.
func (c *Creator[R, T]) executeBatchWorkflow(ctx context.Context, batch saga.Batch[R]) ([]saga.ItemResult, error) {
	var committed <-chan []saga.ItemResult
	var pollDelay time.Duration
	if notifier := c.client.Notifier; notifier != nil {
		var unsubscribe func()
		committed, unsubscribe = notifier.Subscribe(batch.GetRequestID())
		defer unsubscribe()
		pollDelay = batchPollDelay
	}
	execution, err := c.client.Temporal.ExecuteWorkflow(ctx, temporalutil.BuildBatchOptions(c.client.Temporal, batch), c.workflow, batch)
	if err != nil {
		return nil, fmt.Errorf("start a batch workflow: %w", err)
	}
	ctx, stopPolling := context.WithCancel(ctx)
	defer stopPolling()
	var polled []saga.ItemResult
	completed := make(chan error, 1)
	defer time.AfterFunc(pollDelay, func() { completed <- execution.Get(ctx, &polled) }).Stop()
	select {
	case items := <-committed:
		return items, nil
	case err := <-completed:
		if err != nil {
			return nil, fmt.Errorf("wait for workflow %s: %w", execution.GetID(), err)
		}
		return polled, nil
	}
}

func (c *Creator[R, T]) createInEntityWorkflow(ctx context.Context, tenantID uuid.UUID, origin books.Origin, request R) (results []Result[T], err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, fmt.Errorf("encode the request for %s %s: %w", request.Saga(), request.Key(), err)
	}
	ref := saga.Ref{Saga: request.Saga(), TenantID: tenantID, ID: request.Key()}
	err = c.client.withEntityLock(ctx, ref, func(ctx context.Context) error {
		item, err := c.client.startEntityWorkflow(ctx, update{ref: ref, orderID: saga.GetOrderID(request), name: saga.CreateCommand, origin: origin, body: body})
		if err == nil {
			results, err = c.loadResults(ctx, tenantID, []ident.ID{ref.ID}, []saga.ItemResult{item})
		}
		return err
	})
	return results, err
}

// startEntityWorkflow starts an entity's workflow eagerly with its creation request, and waits for the activity in this process. With no
// local worker, if the workflow is already running, or after creationNotifyTimeout, it sends the same request as an update instead.
// Only the activity decides between created, duplicate and conflict, so sending both is safe.
func (c *Client) startEntityWorkflow(ctx context.Context, creation update) (saga.ItemResult, error) {
	if c.Notifier != nil {
		committed, unsubscribe := c.Notifier.Subscribe(creation.origin.RequestID)
		defer unsubscribe()
		input := saga.WorkflowInput{Ref: creation.ref, Create: &saga.Creation{Origin: creation.origin, Request: creation.body}}
		_, err := c.Temporal.ExecuteWorkflow(ctx, c.Temporal.BuildEntityOptions(creation.ref, creation.orderID), creation.ref.Saga.GetWorkflowType(), input)
		if err == nil {
			select {
			case items := <-committed:
				return items[0], nil
			case <-time.After(creationNotifyTimeout):
			case <-ctx.Done():
			}
		}
	}
	result, err := c.sendUpdate(ctx, creation)
	return saga.ItemResult{Duplicate: result.Duplicate}, err
}

// loadResults pairs each item's result with its entity.
func (c *Creator[R, T]) loadResults(ctx context.Context, tenantID uuid.UUID, ids []ident.ID, items []saga.ItemResult) ([]Result[T], error) {
	entities, err := c.find(ctx, tenantID, ids...)
	if err != nil {
		return nil, err
	}
	results := make([]Result[T], len(ids))
	for i, item := range items {
		switch entity := entities[ids[i]]; {
		case item.Problem != nil:
			results[i].Err = item.Problem
		case item.InternalError != "" || entity == nil:
			results[i].Err = fmt.Errorf("%w: create %s: %s", ErrActivityFailed, ids[i], item.InternalError)
		default:
			results[i] = Result[T]{Entity: entity, Duplicate: item.Duplicate}
		}
	}
	return results, nil
}
