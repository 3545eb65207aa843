package embedded

import (
	"context"
	"fmt"
	"time"
)

const (
	readyTimeout  = time.Minute
	probeInterval = 20 * time.Millisecond
)

// waitUntilReady retries probe until it succeeds, for at most readyTimeout.
func waitUntilReady(ctx context.Context, probe func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		err := probe(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w; last probe error: %w", ctx.Err(), err)
		case <-time.After(probeInterval):
		}
	}
}
