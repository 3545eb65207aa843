package workflows

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

const (
	// minTimerDuration keeps a workflow from spinning when Temporal's clock is ahead of the worker's.
	minTimerDuration = 100 * time.Millisecond
	// A timer fires up to a hundredth of its duration late, and at most maxTimerJitter, so that equal deadlines don't fire together.
	maxTimerJitter = time.Minute
)

// entityWorkflow is what the workflows of all entities share: the cached state, and the mutex that runs their activities
// one at a time. The first error is kept in err and ends the loop over isActive, as with bufio.Scanner.
type entityWorkflow struct {
	input     saga.WorkflowInput
	loadState activity[saga.Ref, saga.CommandResult] // nil for an entity that never waits
	// usesRegularActivities is for an entity whose transactions can outlast localActivityTimeout.
	usesRegularActivities bool

	mutex   workflow.Mutex
	signals workflow.ReceiveChannel
	state   saga.State
	isStale bool
	// create runs the input's creation request. While it is set, the workflow holds the mutex for it.
	create func(workflow.Context) error
	err    error
}

// newEntityWorkflow registers the state query. Register the update handlers next, before any blocking call.
func newEntityWorkflow(ctx workflow.Context, input saga.WorkflowInput, loadState activity[saga.Ref, saga.CommandResult]) *entityWorkflow {
	w := &entityWorkflow{input: input, loadState: loadState, mutex: workflow.NewMutex(ctx), signals: workflow.GetSignalChannel(ctx, temporalutil.ChangedSignal), isStale: true}
	w.err = workflow.SetQueryHandler(ctx, temporalutil.StateQuery, func() (saga.State, error) { return w.state, nil })
	return w
}

// isActive brings the state up to date, and reports whether the entity still has a transition to wait for in this execution.
func (w *entityWorkflow) isActive(ctx workflow.Context) bool {
	if create := w.create; create != nil {
		w.create, w.err = nil, cmp.Or(w.err, create(ctx))
	}
	for w.err == nil {
		mustContinueAsNew := workflow.GetInfo(ctx).GetContinueAsNewSuggested()
		switch {
		case w.state.IsOpen && ctx.Err() != nil:
			w.err = ctx.Err()
		case (w.isStale || !w.state.IsOpen || mustContinueAsNew) && !workflow.AllHandlersFinished(ctx):
			w.waitForHandlers(ctx) // an update returns the state, and may reopen a closed entity
		case w.isStale || w.signals.Len() > 0:
			w.reload(ctx)
		default:
			return w.state.IsOpen && !mustContinueAsNew
		}
	}
	return false
}

// complete waits for the accepted updates, and returns how the entity ended. An entity that is still open continues as new.
func (w *entityWorkflow) complete(ctx workflow.Context) (string, error) {
	w.waitForHandlers(ctx)
	switch {
	case w.err != nil:
		return "", w.err
	case w.state.IsOpen:
		return "", workflow.NewContinueAsNewError(ctx, w.input.Saga.GetWorkflowType(), saga.WorkflowInput{Ref: w.input.Ref})
	default:
		return w.state.Description, nil
	}
}

// runUpdatesOnly is the whole state machine of an entity that never waits: it completes once its updates have.
func (w *entityWorkflow) runUpdatesOnly(ctx workflow.Context) (string, error) {
	w.isActive(ctx)
	return w.complete(ctx)
}

// failOnUnknownStatus is for an open status that the workflow has no case for. The repair pass starts a new execution.
func (w *entityWorkflow) failOnUnknownStatus() {
	w.err = fmt.Errorf("workflow %s has no transition from the open status %q", w.input.WorkflowID(), w.state.Status)
}

// waitForChange blocks until an update changes the entity's status or deadline, or a signal arrives.
func (w *entityWorkflow) waitForChange(ctx workflow.Context) {
	w.err = workflow.Await(ctx, w.watchForChange(ctx))
}

// waitForChangeOrDeadline is waitForChange, but runs onDeadline if the state has a deadline and that comes first.
func (w *entityWorkflow) waitForChangeOrDeadline(ctx workflow.Context, summary string, onDeadline activity[saga.Ref, saga.CommandResult]) {
	if w.state.Deadline.IsZero() {
		w.waitForChange(ctx)
		return
	}
	timeout := max(w.state.Deadline.Sub(workflow.Now(ctx)), minTimerDuration)
	jitter := min(timeout/100, maxTimerJitter) / 256 * time.Duration(crc32.ChecksumIEEE([]byte(w.input.ID))%256)
	options := workflow.AwaitOptions{Timeout: timeout + jitter, TimerOptions: workflow.TimerOptions{Summary: summary}}
	var hasChanged bool
	if hasChanged, w.err = workflow.AwaitWithOptions(ctx, options, w.watchForChange(ctx)); w.err == nil && !hasChanged {
		w.execute(ctx, summary, onDeadline)
	}
}

func (w *entityWorkflow) watchForChange(ctx workflow.Context) (hasChanged func() bool) {
	before := w.state
	return func() bool {
		return w.state.Status != before.Status || w.state.IsOpen != before.IsOpen || !w.state.Deadline.Equal(before.Deadline) ||
			w.signals.Len() > 0 || workflow.GetInfo(ctx).GetContinueAsNewSuggested()
	}
}

func (w *entityWorkflow) waitForHandlers(ctx workflow.Context) {
	disconnected, _ := workflow.NewDisconnectedContext(ctx)
	_ = workflow.Await(disconnected, func() bool { return workflow.AllHandlersFinished(ctx) }) // only a cancellation fails it
}

// reload discards the pending signals, whose payloads are only for the history, and reads the state.
func (w *entityWorkflow) reload(ctx workflow.Context) {
	for w.signals.ReceiveAsync(nil) {
	}
	if w.isStale = false; w.loadState != nil {
		w.execute(ctx, "load state", w.loadState)
	}
}

// execute runs an activity that needs only the entity's ID.
func (w *entityWorkflow) execute(ctx workflow.Context, summary string, run activity[saga.Ref, saga.CommandResult]) {
	_, w.err = executeLocked(ctx, w, summary, run, w.input.Ref)
}

// executeLocked runs an activity under the entity's mutex, and caches the state that it returns.
func executeLocked[In any](ctx workflow.Context, w *entityWorkflow, summary string, run activity[In, saga.CommandResult], in In) (saga.CommandResult, error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	if err := w.mutex.Lock(ctx); err != nil {
		return saga.CommandResult{}, err
	}
	defer w.mutex.Unlock()
	return executeAndCache(ctx, w, summary, run, in)
}

// executeAndCache is executeLocked for a caller that holds the mutex.
func executeAndCache[In any](ctx workflow.Context, w *entityWorkflow, summary string, run activity[In, saga.CommandResult], in In) (result saga.CommandResult, err error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	if w.usesRegularActivities {
		result, err = executeActivity(ctx, summary, run, in)
	} else {
		result, err = executeLocalActivity(ctx, summary, run, in)
	}
	if err == nil {
		w.state, w.isStale = result.State, false
		workflow.SetCurrentDetails(ctx, w.state.Description)
	}
	return result, err
}
