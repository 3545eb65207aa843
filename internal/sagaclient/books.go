package sagaclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/workflows"
)

// startPollInterval is the interval between checks for a workflow that the signal relay has yet to start.
const startPollInterval = 50 * time.Millisecond

// ClosePeriod starts the workflow that closes a month, or joins it, and returns its rejection if it has one.
func (c *Client) ClosePeriod(ctx context.Context, request period.Request) error {
	ref := saga.Ref{Saga: period.Saga, TenantID: request.TenantID, ID: ident.ID(request.Period)}
	options := c.Temporal.BuildOptions(ref.WorkflowID()+"/close", fmt.Sprintf("close `%s`", ref.ID), ref, "")
	var rejection *problem.Problem
	err := c.withTimeout(ctx, func(ctx context.Context) error {
		execution, err := c.Temporal.ExecuteWorkflow(ctx, options, workflows.ClosePeriod, request)
		if err != nil {
			return err
		}
		return execution.Get(ctx, &rejection)
	})
	if err == nil && rejection != nil {
		return rejection
	}
	return err
}

// WaitForWorkflow returns when an open entity's workflow completes, or when ctx ends. The entity's status says which.
func (c *Client) WaitForWorkflow(ctx context.Context, ref saga.Ref) {
	for ctx.Err() == nil {
		err := c.Temporal.GetWorkflow(ctx, ref.WorkflowID(), "").Get(ctx, nil)
		if _, isMissing := errors.AsType[*serviceerror.NotFound](err); !isMissing {
			return
		}
		time.Sleep(startPollInterval)
	}
}
