// Package load owns how anything here is timed. Reckon and its peers go through
// the same closed loop, so that their figures can be divided by one another.
package load

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A loop ends at whichever comes first: its duration or one of these counts.
	maxOperations = 5_000_000
	maxFailures   = 100

	// operationTimeout is how long after the duration the last operations may end.
	operationTimeout = time.Minute
	maxWarmUp        = time.Second
)

// Operation is one piece of work, done by the client with the given number.
type Operation func(ctx context.Context, client int) error

// Plan is a closed loop: each client starts its next operation when its last has ended.
type Plan struct {
	Clients  int
	Duration time.Duration
	// Items is how many things one operation stands for in a rate. Zero means one.
	Items int
	// CatchUp, if set, returns once the work that the operations left behind is done.
	CatchUp func(context.Context) error
}

// Run warms up, then measures. Failed operations, those of the warm-up too, are
// counted in the figures and add nothing to a rate or a latency.
func (p Plan) Run(ctx context.Context, operation Operation) (Figures, error) {
	warmUp, err := p.loop(ctx, min(p.Duration/8, maxWarmUp), operation)
	if err != nil {
		return Figures{}, err
	}
	measured, err := p.loop(ctx, p.Duration, operation)
	measured.Failed += warmUp.Failed
	measured.FirstFailure = cmp.Or(warmUp.FirstFailure, measured.FirstFailure)
	return measured, err
}

func (p Plan) loop(ctx context.Context, duration time.Duration, operation Operation) (Figures, error) {
	bounded, cancel := context.WithTimeout(ctx, duration+operationTimeout)
	defer cancel()

	var (
		tally   tally
		started atomic.Int64
		clients sync.WaitGroup
	)
	start := time.Now()
	for client := range p.Clients {
		clients.Go(func() {
			for bounded.Err() == nil && started.Add(1) <= maxOperations {
				began := time.Now()
				err := operation(bounded, client)
				if failed := tally.add(time.Since(began), err); failed >= maxFailures || time.Since(start) >= duration {
					return
				}
			}
		})
	}
	clients.Wait()
	acknowledged := time.Since(start)
	if err := ctx.Err(); err != nil {
		return Figures{}, err
	}

	figures := summarize(tally.latencies, max(p.Items, 1), acknowledged)
	figures.Clients, figures.Failed, figures.FirstFailure = p.Clients, tally.failed, tally.firstFailure
	if p.CatchUp != nil {
		if err := p.CatchUp(ctx); err != nil {
			return figures, fmt.Errorf("catch up: %w", err)
		}
		figures.AcknowledgedRate, figures.Rate = figures.Rate, Rate(figures.Count, time.Since(start))
	}
	return figures, nil
}

type tally struct {
	mu           sync.Mutex
	latencies    []time.Duration
	failed       int
	firstFailure string
}

// add records one operation and returns how many have failed so far.
func (t *tally) add(latency time.Duration, err error) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.failed++
		t.firstFailure = cmp.Or(t.firstFailure, err.Error())
	} else {
		t.latencies = append(t.latencies, latency)
	}
	return t.failed
}
