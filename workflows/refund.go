package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

// OpenRefunds is the batch workflow for refunds. Those to a wallet are settled when it completes.
func OpenRefunds(ctx workflow.Context, refunds saga.Batch[refund.Request]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.OpenRefunds, refunds)
}

// Refund reserves a refund's amount, has the gateway return it, and then posts it. The compensation is to release the reservation.
// That happens if the gateway declines, or if the workflow is cancelled before the gateway is called. It never happens on a
// timeout, because the money may have gone.
func Refund(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, a.GetRefundState)
	registerCreate(ctx, w, a.CreateRefund)
	registerUpdate(ctx, w, a.ApplyRefundResult) // gateway-result

	runRefund(ctx, w)
	if temporal.IsCanceledError(w.err) {
		ctx, _ = workflow.NewDisconnectedContext(ctx)
		w.execute(ctx, "release the reservation", a.ReleaseRefund)
		runRefund(ctx, w) // if the gateway was called, the refund is still pending
	}
	return w.complete(ctx)
}

func runRefund(ctx workflow.Context, w *entityWorkflow) {
	for w.isActive(ctx) {
		switch refund.Phase(w.state.Status) {
		case refund.PhaseReserved:
			w.execute(ctx, "record the gateway request", a.MarkGatewayRequested)
		case refund.PhaseRequestingGateway:
			// The gateway's outcome makes it settled or failed. The request is retried without limit.
			w.err = requestGatewayRefund(ctx, w)
		case refund.PhaseAwaitingReport:
			// gateway-result makes it settled or failed. There is no timeout.
			w.waitForChange(ctx)
		default: // settled and failed are closed
			w.failOnUnknownStatus()
		}
	}
}

// requestGatewayRefund calls the gateway and applies its outcome. It stops early only if an update settles the refund:
// after a reported failure, a request that is in flight can still succeed.
func requestGatewayRefund(ctx workflow.Context, w *entityWorkflow) error {
	ctx, cancel := workflow.NewDisconnectedContext(ctx)
	defer cancel()
	ref := w.input.Ref
	request := startActivity(ctx, "request the refund", a.RequestGatewayRefund, ref)
	isSettled := func() bool { return refund.Phase(w.state.Status) == refund.PhaseSettled }
	if err := workflow.Await(ctx, func() bool { return request.IsReady() || isSettled() }); err != nil || isSettled() {
		return err
	}
	var outcome settlement.Outcome
	if err := request.Get(ctx, &outcome); err != nil || outcome == "" { // empty if a result was reported meanwhile
		w.isStale = true
		return err
	}
	origin := books.Origin{RequestID: saga.DeriveRequestID(ref, "the gateway's answer: "+string(outcome))}
	result := saga.CommandRequest[refund.GatewayResult]{Ref: ref, Origin: origin, Command: refund.GatewayResult{Outcome: outcome}}
	applied, err := executeLocked(ctx, w, "apply the gateway's outcome", a.ApplyRefundResult, result)
	if applied.Problem != nil && w.state.IsOpen { // the rejection is stored, so a retry would loop
		return temporalutil.NewRejectionError(applied.Problem)
	}
	return err
}
