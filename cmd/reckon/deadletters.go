package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/api"
	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/apiclient"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

type deadLettersCommand struct {
	List   deadLettersListCommand   `cmd:"" help:"List the events that consumers gave up on."`
	Replay deadLettersReplayCommand `cmd:"" help:"Try one dead letter again, or all of a consumer's."`
}

type deadLettersListCommand struct {
	Consumer string `help:"Only this consumer's."`
	All      bool   `help:"Those that have been replayed too."`
	apiclient.Client
	outputFlags
}

func (c *deadLettersListCommand) Run(ctx context.Context) error {
	query := url.Values{"consumer": {c.Consumer}}
	if !c.All {
		query.Set("status", string(delivery.Dead))
	}
	var letters []delivery.DeadLetter
	for cursor := new(""); cursor != nil; {
		query.Set("cursor", *cursor)
		page, err := apiclient.Call[db.Page[delivery.DeadLetter]](ctx, c.Client, http.MethodGet, "/dead-letters?"+query.Encode(), nil)
		if err != nil {
			return err
		}
		letters, cursor = append(letters, page.Items...), page.NextCursor
	}
	return c.printResult(letters, func(w io.Writer) {
		if len(letters) == 0 {
			fmt.Fprintln(w, "There are no dead letters.")
		}
		for _, l := range letters {
			fmt.Fprintf(w, "%s  %-8s  %s  %s  %s of %s  %q\n", l.CreatedAt.Format(time.RFC3339), l.Status, l.Consumer, l.EventID, l.EventName, l.OrderingKey, l.Error)
		}
	})
}

type deadLettersReplayCommand struct {
	Consumer delivery.Consumer `required:"" help:"The consumer, as list shows it."`
	EventID  *uuid.UUID        `help:"Only this event." placeholder:"UUID"`
	apiclient.Client
	outputFlags
}

func (c *deadLettersReplayCommand) Run(ctx context.Context) error {
	count, err := apiclient.Call[api.ReplayCount](ctx, c.Client, http.MethodPost, "/dead-letters/replay", api.DeadLetterReplay{Consumer: c.Consumer, EventID: c.EventID})
	if err != nil {
		return err
	}
	return c.printResult(count, func(w io.Writer) { fmt.Fprintf(w, "Dead letters replayed to %s: %d\n", c.Consumer, count.Replayed) })
}
