package api

import (
	"context"
	"io"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/exporter"
	"github.com/reckon-ledger/reckon/internal/tablewriter"
)

type exportQuery struct {
	Currency money.Currency      `json:"currency,omitzero"`
	From     calendar.DateOrTime `json:"from,omitzero" doc:"The first day or instant."`
	To       calendar.DateOrTime `json:"to,omitzero" doc:"The last day, or the first instant that is left out."`
}

func (a *API) registerExportRoutes() {
	const group routeGroup = "Ledger"
	journal := func(ctx context.Context, c requestContext[exportQuery]) exporter.Journal {
		return a.Store.StreamJournal(ctx, c.tenantID(), db.JournalFilter{Currency: c.Input.Currency, From: c.Input.From, To: c.Input.To})
	}

	formats := newSheetFormats("journal", func(ctx context.Context, c requestContext[exportQuery], w *tablewriter.Writer) error {
		return exporter.WriteRows(w, journal(ctx, c))
	})
	formats = append(formats, responseFormat[exportQuery]{
		name: "hledger", mediaType: "text/plain", fileName: "reckon.journal",
		write: func(ctx context.Context, c requestContext[exportQuery], w io.Writer) error {
			return exporter.WriteHledger(w, journal(ctx, c))
		},
	})
	registerDownload(a, group.get("/exports/journal", "exportJournal", "Download the journal, for a spreadsheet or for hledger"), withSnapshot(formats)...)
}
