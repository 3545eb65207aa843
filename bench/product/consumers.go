package product

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	consumersPoll    = 25 * time.Millisecond
	consumersTimeout = 5 * time.Minute
)

type consumerList struct {
	Items []struct {
		Name    string `json:"name"`
		Pending int64  `json:"pending"`
		Dead    int64  `json:"dead"`
	} `json:"items"`
}

// backlog counts the deliveries that are pending. A dead letter is an error, since giving up on an event is not catching up.
func (r *Reckon) backlog(ctx context.Context) (pending int64, err error) {
	consumers, err := call[consumerList](ctx, r, http.MethodGet, "/consumers", nil)
	for _, consumer := range consumers.Items {
		if consumer.Dead > 0 {
			return 0, fmt.Errorf("consumer %s has %d dead letters", consumer.Name, consumer.Dead)
		}
		pending += consumer.Pending
	}
	return pending, err
}

// consumersCaughtUp returns once no consumer has an event pending.
func (r *Reckon) consumersCaughtUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, consumersTimeout)
	defer cancel()
	for {
		pending, err := r.backlog(ctx)
		if err != nil || pending == 0 {
			return err
		}
		if err := pause(ctx, consumersPoll); err != nil {
			return fmt.Errorf("%d deliveries are still pending: %w", pending, err)
		}
	}
}
