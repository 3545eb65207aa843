package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/reckon-ledger/reckon/bench/load"
	"github.com/reckon-ledger/reckon/bench/product"
)

// scale fills a tenant of its own with orders spread over a span, and then times the commands that go through much data.
// Unless it has joined one, it starts a `reckon up` of its own, so that the smaller size has small tables.
func scale(span time.Duration) measure {
	return func(ctx context.Context, on *stack, duration time.Duration) (figures load.Figures, err error) {
		measureOn := func(on *stack) error {
			figures, err = on.scale(ctx, span, duration)
			return err
		}
		if on.up == nil {
			err = measureOn(on)
		} else {
			err = withUp(ctx, on.binary, measureOn)
		}
		return figures, err
	}
}

func (s *stack) scale(ctx context.Context, span, duration time.Duration) (load.Figures, error) {
	var printed bytes.Buffer
	var issued struct {
		Key string `json:"api_key"`
	}
	err := s.run(ctx, "", &printed, "tenant", "create", "bench-"+rand.Text(), "--time-zone=UTC", "--vat-bps=800", "--commission-bps=1500", "--json")
	if err = cmp.Or(err, json.Unmarshal(printed.Bytes(), &issued)); err != nil {
		return load.Figures{}, err
	}
	tenant, err := product.New(s.settings["RECKON_URL"], issued.Key)
	if err != nil {
		return load.Figures{}, err
	}
	figures, err := tenant.Measure(ctx, product.Scale(s.servers.DatabaseURL, span), duration)
	if err != nil {
		return figures, err
	}
	rows := figures.Count / 10
	exported, noExport := s.timeCommand(ctx, issued.Key, io.Discard, "export")
	verified, noVerify := s.timeVerify(ctx, tenant)
	imported, noImport := s.timeImport(ctx, tenant, issued.Key, rows)
	restarted, noRestart := s.timeRestart(ctx)
	commands := load.Table{Columns: []string{fmt.Sprintf("AT %d ORDERS", figures.Count), "SECONDS"}}
	commands.Add("reckon export", exported)
	commands.Add("reckon verify", verified)
	commands.Add(fmt.Sprintf("reckon import, %d rows", rows), imported)
	commands.Add("reckon up, stopped and started", restarted)
	figures.Tables = append(figures.Tables, commands)
	return figures, errors.Join(noExport, noVerify, noImport, noRestart)
}

func (s *stack) timeImport(ctx context.Context, tenant *product.Reckon, key string, rows int) (float64, error) {
	file, err := os.CreateTemp("", "reckon-bench-*.csv")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(tenant.WriteOrders(file, rows), file.Close()); err != nil {
		return 0, err
	}
	return s.timeCommand(ctx, key, io.Discard, "import", "settlements", file.Name())
}
