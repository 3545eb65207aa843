package main

import (
	"context"
	"os"

	"golang.org/x/term"

	"github.com/reckon-ledger/reckon/internal/apiclient"
	"github.com/reckon-ledger/reckon/internal/importer"
	"github.com/reckon-ledger/reckon/internal/tableparse"
)

type importCommand struct {
	Settlements importSettlementsCommand `cmd:"" help:"Settle the orders in a CSV or XLSX file. It is safe to run again."`
}

type importSettlementsCommand struct {
	File   *os.File `arg:"" help:"The file, or - for standard input. Its columns are the fields of POST /v1/settlements."`
	DryRun bool     `help:"Check the file, and send nothing."`
	tableparse.Options
	apiclient.Client
	outputFlags
}

func (c *importSettlementsCommand) Run(ctx context.Context) error {
	defer c.File.Close()
	job := importer.Importer{Client: c.Client, Options: c.Options, DryRun: c.DryRun, Report: importer.NewTextReport(os.Stdout)}
	if c.JSON {
		job.Report = importer.NewJSONReport(os.Stdout)
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		job.Terminal = os.Stderr
	}
	return job.Run(ctx, c.File)
}
