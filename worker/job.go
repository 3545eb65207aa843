package worker

import (
	"context"
	"time"

	"go.uber.org/zap"
)

// Job does some background work, and reports whether more is waiting.
type Job func(context.Context) (hasMore bool, err error)

// Repeat runs a job until ctx ends. It sleeps for pollInterval whenever the job fails or runs out of work.
func Repeat(ctx context.Context, log *zap.Logger, pollInterval time.Duration, job Job) {
	isFailing := false
	for ctx.Err() == nil {
		hasMore, err := job(ctx)
		if err != nil && !isFailing && ctx.Err() == nil {
			log.Warn("a background job is failing, and will be retried", zap.Error(err))
		}
		if isFailing = err != nil; isFailing || !hasMore {
			sleep(ctx, pollInterval)
		}
	}
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
