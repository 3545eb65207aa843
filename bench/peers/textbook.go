package peers

import (
	"context"
	"strconv"
	"sync"
	"time"

	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/bench/load"
)

// Waits is how many commands a saga waits for after it has started.
type Waits int

// The waits of Reckon's own sagas.
const (
	NoWaits      Waits = 0
	GatewayWaits Waits = 1 // the result
	CashWaits    Waits = 2 // collection, remittance
	StepWaits    Waits = 4 // begun by assigning a lead: accept, invite a helper, accept, complete
)

const (
	textbookActivities = 3
	commandSignal      = "command"
)

// Textbook measures the whole life of a saga as Temporal's tutorials write it: three
// regular activities of one insert each. A command is a signal, recorded by the next
// activity, so only a saga with more than two waits has more than three.
func Textbook(clients int, waits Waits) Peer {
	return func(ctx context.Context, on *Scratch, duration time.Duration) (load.Figures, error) {
		saga := &textbook{scratch: on, waits: int(waits)}
		t, err := on.startTemporal(ctx, func(r worker.Registry) {
			r.RegisterWorkflow(saga.workflow)
			r.RegisterActivity(saga.record)
		})
		if err != nil {
			return load.Figures{}, err
		}
		defer t.stop()

		return load.Plan{Clients: clients, Duration: duration}.Run(ctx, func(ctx context.Context, _ int) error {
			return saga.live(ctx, t)
		})
	}
}

type textbook struct {
	scratch *Scratch
	waits   int
	// committed holds a channel for each open saga. Like Reckon's clients, the saga's
	// client sends a command only after the one before it has committed; here it
	// learns that for nothing.
	committed sync.Map
}

func (s *textbook) workflow(ctx workflow.Context, id string) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: activityTimeout})
	commands := workflow.GetSignalChannel(ctx, commandSignal)
	for step := range max(textbookActivities, s.waits+1) {
		if err := workflow.ExecuteActivity(ctx, s.record, id, step).Get(ctx, nil); err != nil {
			return err
		}
		if step < s.waits {
			commands.Receive(ctx, nil)
		}
	}
	return nil
}

func (s *textbook) record(ctx context.Context, id string, step int) error {
	if err := s.scratch.insert(ctx, id+"/"+strconv.Itoa(step)); err != nil {
		return err
	}
	value, _ := s.committed.Load(id)
	if committed, open := value.(chan struct{}); open {
		select {
		case committed <- struct{}{}:
		default:
		}
	}
	return nil
}

func (s *textbook) live(ctx context.Context, t *temporal) error {
	id := s.scratch.newID()
	committed := make(chan struct{}, 1)
	s.committed.Store(id, committed)
	defer s.committed.Delete(id)

	run, err := t.ExecuteWorkflow(ctx, t.startOptions(id), s.workflow, id)
	if err != nil {
		return err
	}
	for range s.waits {
		select {
		case <-committed:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := t.SignalWorkflow(ctx, id, run.GetRunID(), commandSignal, nil); err != nil {
			return err
		}
	}
	return run.Get(ctx, nil)
}
