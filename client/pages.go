package client

import (
	"context"
	"iter"
	"strconv"
	"time"
)

const feedPollInterval = 500 * time.Millisecond

type page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor"`
}

func all[T any](ctx context.Context, c *Client, firstRequest request) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for r := firstRequest; ; {
			result, err := call[page[T]](ctx, c, r)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range result.Items {
				if !yield(item, nil) {
					return
				}
			}
			if r.cursor = result.NextCursor; r.cursor == "" {
				return
			}
		}
	}
}

// FollowEvents yields the events whose Sequence exceeds after, oldest first, and then polls for new ones. To resume,
// pass the Sequence of the last handled event; 0 starts at the beginning. filter.Cursor is ignored. Iteration stops
// after an error, including ctx.Err().
func (c *Client) FollowEvents(ctx context.Context, after int64, filter ListEventsParams) iter.Seq2[Envelope, error] {
	return func(yield func(Envelope, error) bool) {
		for lastSequence, params := after, filter; ; {
			params.Cursor = strconv.FormatInt(lastSequence, 10)
			result, err := c.ListEvents(ctx, params)
			if err != nil {
				yield(Envelope{}, err)
				return
			}
			for _, event := range result.Items {
				if lastSequence = event.Sequence; !yield(event, nil) {
					return
				}
			}
			if result.NextCursor == nil {
				lastSequence = max(lastSequence, result.LastSequence) // skip the events that filter excludes
				select {
				case <-ctx.Done():
				case <-time.After(feedPollInterval):
				}
			}
		}
	}
}
