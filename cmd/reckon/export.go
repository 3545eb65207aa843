package main

import (
	"context"
	"net/url"
	"os"

	"github.com/reckon-ledger/reckon/internal/apiclient"
)

type exportCommand struct {
	Format   string `help:"One of csv, xlsx and hledger." enum:"csv,xlsx,hledger" default:"csv"`
	Currency string `help:"Only the entries in this currency."`
	From     string `help:"The first day or instant."`
	To       string `help:"The last day, or the first instant that is left out."`
	apiclient.Client
}

func (c *exportCommand) Run(ctx context.Context) error {
	query := url.Values{"format": {c.Format}, "currency": {c.Currency}, "from": {c.From}, "to": {c.To}}
	return c.Download(ctx, "/exports/journal?"+query.Encode(), os.Stdout)
}
