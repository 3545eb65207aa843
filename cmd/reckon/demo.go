package main

import (
	"context"
	"net/netip"
	"os"

	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/demo"
)

type demoCommand struct{ upCommand }

func (c *demoCommand) Run(ctx context.Context, log *zap.Logger) error {
	c.FreePorts = c.FreePorts || !arePortsFree(ctx, c.Listen, "127.0.0.1:7233", "127.0.0.1:8233")
	// The demo's webhook receivers listen on loopback.
	c.Outbound.Allow = append(c.Outbound.Allow, netip.MustParsePrefix("127.0.0.1/32"))
	return c.runStack(ctx, log, func(application *app.App, env environment) error {
		return demo.Play(ctx, demo.Stage{
			Store: application.Store, URL: application.URL, Out: os.Stdout,
			TemporalURL: env[envTemporalUIURL] + "/namespaces/" + c.TemporalNamespace,
		})
	})
}

func arePortsFree(ctx context.Context, addresses ...string) bool {
	for _, address := range addresses {
		if findFreeAddress(ctx, address) != address {
			return false
		}
	}
	return true
}
