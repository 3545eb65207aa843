package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reckon-ledger/reckon/bench/load"
	"github.com/reckon-ledger/reckon/bench/peers"
	"github.com/reckon-ledger/reckon/bench/product"
)

// row is one measurement, of Reckon or of a peer.
type row struct {
	name, about string
	measure     measure
	targets     []target
	// after names rows that must have run, besides those that the targets name.
	after []string
	// onRequest keeps the row out of a run that doesn't name it.
	onRequest bool
}

type measure func(ctx context.Context, on *stack, duration time.Duration) (load.Figures, error)

func peer(p peers.Peer) measure {
	return func(ctx context.Context, on *stack, duration time.Duration) (load.Figures, error) {
		return on.servers.Measure(ctx, p, duration)
	}
}

func reckon(workload product.Workload) measure {
	return func(ctx context.Context, on *stack, duration time.Duration) (load.Figures, error) {
		return on.reckon.Measure(ctx, workload, duration)
	}
}

// withDatabase is for a workload that also watches or holds back the dispatcher, which no route does.
func withDatabase(workload func(databaseURL string) product.Workload) measure {
	return func(ctx context.Context, on *stack, duration time.Duration) (load.Figures, error) {
		return on.reckon.Measure(ctx, workload(on.servers.DatabaseURL), duration)
	}
}

func (r row) needs() []string {
	names := slices.Clone(r.after)
	for _, t := range r.targets {
		if t.baseRow != "" && t.baseRow != r.name {
			names = append(names, t.baseRow)
		}
	}
	return names
}

func allRows() []row { return slices.Concat(productRows, baselines) }

func defaultRows() []row {
	return slices.DeleteFunc(allRows(), func(r row) bool { return r.onRequest })
}

func rowNames(rows []row) []string {
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = r.name
	}
	return names
}

// schedule returns the named rows, each once and after the rows that it needs.
func schedule(names []string) ([]row, error) {
	rows := allRows()
	var scheduled []row
	var add func(names []string) error
	add = func(names []string) error {
		for _, name := range names {
			i := slices.Index(rowNames(rows), name)
			if i < 0 {
				return fmt.Errorf("no row is named %q; the rows are %s", name, strings.Join(rowNames(rows), ", "))
			}
			if slices.Contains(rowNames(scheduled), name) {
				continue
			}
			if err := add(rows[i].needs()); err != nil {
				return err
			}
			scheduled = append(scheduled, rows[i])
		}
		return nil
	}
	err := add(names)
	return scheduled, err
}
