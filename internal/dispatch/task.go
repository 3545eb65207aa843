package dispatch

import (
	"context"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
)

const (
	// shutdownGracePeriod is how long work in progress has to finish, which limits duplicate deliveries after a restart.
	shutdownGracePeriod = 3 * time.Second
	// outageRetryInterval is the delay before retrying after a database error.
	outageRetryInterval = 500 * time.Millisecond
)

// task is a goroutine with graceful shutdown: it is cancelled shutdownGracePeriod after a stop request.
type task struct {
	// acceptCtx is done when the task must stop accepting new work.
	acceptCtx   context.Context
	requestStop context.CancelFunc
	forceStop   context.CancelFunc
	done        chan struct{}
}

func (t *task) start(ctx context.Context, run func(context.Context)) {
	ctx, t.forceStop = context.WithCancel(ctx)
	t.acceptCtx, t.requestStop = context.WithCancel(ctx)
	t.done = make(chan struct{})
	go func() {
		defer close(t.done)
		defer t.forceStop()
		run(ctx)
	}()
}

func (t *task) stop() {
	t.requestStop()
	defer time.AfterFunc(shutdownGracePeriod, t.forceStop).Stop()
	<-t.done
}

// notifier wakes a goroutine. Notifications sent while it is busy are coalesced.
type notifier chan struct{}

func newNotifier() notifier { return make(notifier, 1) }

func (n notifier) notify() {
	select {
	case n <- struct{}{}:
	default:
	}
}

// waitUntil returns on a notification, when ctx is done, or at deadline unless it is zero.
func (n notifier) waitUntil(ctx context.Context, deadline time.Time) {
	var due <-chan time.Time
	if !deadline.IsZero() {
		due = time.After(time.Until(deadline))
	}
	select {
	case <-n:
	case <-due:
	case <-ctx.Done():
	}
}

func sleep(ctx context.Context, delay time.Duration) {
	notifier(nil).waitUntil(ctx, time.Now().Add(delay))
}

// failureLogger logs the first of consecutive failures and the recovery, instead of each failure.
type failureLogger struct {
	log       *zap.Logger
	component string
	isFailing atomic.Bool
}

func (l *failureLogger) record(err error) {
	switch wasFailing := l.isFailing.Swap(err != nil); {
	case err != nil && !wasFailing:
		l.log.Warn(l.component+" failed; retrying", zap.Error(err))
	case err == nil && wasFailing:
		l.log.Info(l.component + " recovered")
	}
}
