package sagaclient

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

const (
	initialRetryInterval = 10 * time.Millisecond
	maxRetryInterval     = 500 * time.Millisecond
)

// update is a command or a creation request, as an update of an entity's workflow.
type update struct {
	ref     saga.Ref
	orderID ident.ID
	name    saga.CommandName
	origin  books.Origin
	body    json.RawMessage
}

// SendCommand sends a command to its entity's workflow, which it starts if necessary. It returns the rejection, if there is one.
func SendCommand[C saga.Command](ctx context.Context, c *Client, request saga.CommandRequest[C], orderID ident.ID) error {
	body, err := json.Marshal(request.Command)
	if err != nil {
		return fmt.Errorf("encode %s: %w", request.Command.CommandName(), err)
	}
	return c.withEntityLock(ctx, request.Ref, func(ctx context.Context) error {
		_, err := c.sendUpdate(ctx, update{ref: request.Ref, orderID: orderID, name: request.Command.CommandName(), origin: request.Origin, body: body})
		return err
	})
}

// sendUpdate retries while the workflow is busy, closing or terminated. The request ID makes that safe.
func (c *Client) sendUpdate(ctx context.Context, u update) (saga.CommandResult, error) {
	for interval := initialRetryInterval; ; interval = min(2*interval, maxRetryInterval) {
		result, err := c.tryUpdate(ctx, u)
		switch rejection := temporalutil.ParseRejectionError(err); {
		case rejection != nil && rejection.Code == decode.CodeUnknownField:
			// The API accepted the field, so the worker is an older version that a rolling upgrade will replace.
			err = fmt.Errorf("the worker doesn't know the field %q", rejection.Field)
		case rejection != nil:
			return result, rejection
		case err == nil || isNonRetryable(err):
			return result, err
		}
		select {
		case <-ctx.Done():
			return result, fmt.Errorf("send %s to workflow %s: %w", u.name, u.ref.WorkflowID(), err)
		case <-time.After(interval + rand.N(interval)):
		}
	}
}

func (c *Client) tryUpdate(ctx context.Context, u update) (result saga.CommandResult, err error) {
	startOptions := c.Temporal.BuildEntityOptions(u.ref, u.orderID)
	startOptions.WorkflowIDConflictPolicy = enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING
	startOptions.EnableEagerStart = false // it can't be combined with an update
	handle, err := c.Temporal.UpdateWithStartWorkflow(ctx, client.UpdateWithStartWorkflowOptions{
		StartWorkflowOperation: c.Temporal.NewWithStartWorkflowOperation(startOptions, u.ref.Saga.GetWorkflowType(), saga.WorkflowInput{Ref: u.ref}),
		UpdateOptions: client.UpdateWorkflowOptions{
			WorkflowID: startOptions.ID, // the SDK passes the workflow ID to the codec only if this is set
			UpdateID:   u.origin.RequestID.String(), UpdateName: string(u.name),
			Args: []any{u.body, u.origin}, WaitForStage: client.WorkflowUpdateStageCompleted,
		},
	})
	if err == nil {
		err = handle.Get(ctx, &result)
	}
	return result, err
}
