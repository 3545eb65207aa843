package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/apiclient"
)

const (
	tailPollInterval = 250 * time.Millisecond
	// tailEventCount is the number of past events that tail starts with.
	tailEventCount = 20
)

type eventsCommand struct {
	Tail tailCommand `cmd:"" help:"Print the key's tenant's latest events, and then each new one."`
}

type tailCommand struct {
	EventName   string `help:"Only events of this name."`
	OrderingKey string `help:"Only the events of this order or other key, from its first."`
	After       *int64 `help:"Start after this sequence; 0 is the beginning." placeholder:"SEQUENCE"`
	Follow      bool   `help:"Wait for new events." default:"true" negatable:""`
	apiclient.Client
	outputFlags
}

func (c *tailCommand) Run(ctx context.Context) error {
	after, err := c.getStartSequence(ctx)
	for err == nil {
		var page db.Feed
		if page, err = c.fetchPage(ctx, after, db.MaxPageSize); err != nil {
			break
		}
		for _, event := range page.Items {
			after = event.Sequence
			if err := c.printResult(event, func(w io.Writer) {
				fmt.Fprintf(w, "%6d  %s  %-30s  %s  %s\n", event.Sequence, event.OccurredAt.Format(time.RFC3339), event.EventName, event.EventID, event.OrderingKey)
			}); err != nil {
				return err
			}
		}
		if page.NextCursor == nil {
			if !c.Follow {
				return nil
			}
			after = max(after, page.LastSequence)
			time.Sleep(tailPollInterval)
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) { // Ctrl-C is the normal exit
		return nil
	}
	return err
}

func (c *tailCommand) getStartSequence(ctx context.Context) (int64, error) {
	switch {
	case c.After != nil:
		return *c.After, nil
	case c.OrderingKey != "":
		return 0, nil
	}
	page, err := c.fetchPage(ctx, 0, 1)
	return max(page.LastSequence-tailEventCount, 0), err
}

func (c *tailCommand) fetchPage(ctx context.Context, after int64, limit int) (db.Feed, error) {
	query := url.Values{
		"event_name": {c.EventName}, "ordering_key": {c.OrderingKey},
		"cursor": {strconv.FormatInt(after, 10)}, "limit": {strconv.Itoa(limit)},
	}
	return apiclient.Call[db.Feed](ctx, c.Client, http.MethodGet, "/events?"+query.Encode(), nil)
}
