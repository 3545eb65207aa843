package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/reckon-ledger/reckon/bench/load"
	"github.com/reckon-ledger/reckon/bench/product"
)

func steady(ctx context.Context, on *stack, duration time.Duration) (load.Figures, error) {
	return on.reckon.Measure(ctx, product.Steady(on.servers.DatabaseURL, on.pace, on.up.residentMB), duration)
}

// joinedServe sends single settlements and then batches to a `reckon serve`, each for half of the time.
// It has every role, but the tenant's events stay with the dispatcher that has them, which is that of `up`.
func joinedServe(ctx context.Context, on *stack, duration time.Duration) (figures load.Figures, err error) {
	address, err := freeAddress(ctx)
	if err != nil {
		return figures, err
	}
	serve, err := launch(ctx, on.binary, on.settings, nil, "serve", "--listen", address.String())
	if err != nil {
		return figures, err
	}
	defer func() {
		if serve.stop(); err != nil {
			err = fmt.Errorf("%w\n\n%s", err, serve.lastWords())
		}
	}()
	if err := serve.awaitReady(ctx, func(ctx context.Context) error { return askReady(ctx, address) }); err != nil {
		return figures, err
	}
	for _, workload := range []product.Workload{product.Settlements(256), product.Batches(4, 500)} {
		if part, err := on.reckon.Measure(ctx, product.Through(address, workload), duration/2); err != nil || part.Failed > 0 {
			return part, err
		}
	}
	return load.Figures{PeakMB: serve.peakMB()}, nil
}

func freeAddress(ctx context.Context) (netip.AddrPort, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return netip.AddrPort{}, err
	}
	address, err := netip.ParseAddrPort(listener.Addr().String())
	return address, errors.Join(err, listener.Close())
}

func askReady(ctx context.Context, address netip.AddrPort) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address.String()+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("/readyz answers %s", response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

// transitions counts what Temporal clusters are sized by. A run that several settlements share is divided among them.
func transitions(ctx context.Context, on *stack, _ time.Duration) (load.Figures, error) {
	counts := load.Table{Columns: []string{"SAGA", "RUNS EACH", "STATE TRANSITIONS EACH"}}
	for _, saga := range []struct {
		name     string
		workload product.Workload
	}{
		{"a settlement, one client", product.Settlements(1)},
		{"a settlement, 256 clients", product.Settlements(256)},
		{"one that waits for its gateway, one client", product.GatewayResult.Lived(1)(on.servers.DatabaseURL)},
		{"the same, 32 clients", product.GatewayResult.Lived(32)(on.servers.DatabaseURL)},
		{"one in cash, one client", product.Cash.Lived(1)(on.servers.DatabaseURL)},
		{"the same, 32 clients", product.Cash.Lived(32)(on.servers.DatabaseURL)},
	} {
		began := time.Now()
		made, err := on.reckon.Measure(ctx, product.Counted(saga.workload), minDuration)
		if err != nil || made.Failed > 0 {
			return made, err
		}
		runs, total, err := on.servers.StateTransitions(ctx, "WorkflowType IN ('Settle', 'settlement-saga')", began)
		if err != nil {
			return load.Figures{}, err
		}
		counts.Add(saga.name, float64(runs)/float64(made.Count), float64(total)/float64(made.Count))
	}
	return load.Figures{Tables: []load.Table{counts}}, nil
}
