package api

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/tablewriter"
)

const (
	formatParameter = "format"
	xlsxMediaType   = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

// responseFormat is one representation of a route's response.
type responseFormat[In any] struct {
	name      string
	mediaType string
	fileName  string
	// write is nil for JSON. Its io.Writer never waits for the client.
	write func(context.Context, requestContext[In], io.Writer) error
	// holdsSnapshot is true if write keeps a database connection for as long as it runs.
	holdsSnapshot bool
}

// newSheetFormats returns the formats of a table: baseName.csv and baseName.xlsx.
func newSheetFormats[In any](baseName string, writeRows func(context.Context, requestContext[In], *tablewriter.Writer) error) []responseFormat[In] {
	newFormat := func(name, mediaType string, newWriter func(io.Writer) *tablewriter.Writer) responseFormat[In] {
		return responseFormat[In]{name: name, mediaType: mediaType, fileName: baseName + "." + name, write: func(ctx context.Context, c requestContext[In], out io.Writer) error {
			w := newWriter(out)
			defer w.Close()
			if err := writeRows(ctx, c, w); err != nil {
				return err
			}
			return w.Flush()
		}}
	}
	return []responseFormat[In]{newFormat("csv", "text/csv", tablewriter.NewCSVWriter), newFormat("xlsx", xlsxMediaType, tablewriter.NewXLSXWriter)}
}

// withSnapshot sets holdsSnapshot on formats, which subjects them to maxDownloadSnapshots.
func withSnapshot[In any](formats []responseFormat[In]) []responseFormat[In] {
	for i := range formats {
		formats[i].holdsSnapshot = true
	}
	return formats
}

// registerRouteWithSheets registers a route whose one response is offered as JSON and in the formats of newSheetFormats.
func registerRouteWithSheets[In, Out any](a *API, r route, baseName string, writeRows func(*tablewriter.Writer, Out), serve func(context.Context, requestContext[In]) (Out, error)) {
	registerRoute(a, r, serve, newSheetFormats(baseName, func(ctx context.Context, c requestContext[In], w *tablewriter.Writer) error {
		var out Out
		err := a.withReadLimit(ctx, http.MethodGet, c.tenantID(), func() (err error) {
			out, err = serve(ctx, c)
			return err
		})
		if err == nil {
			writeRows(w, out)
		}
		return err
	})...)
}

// registerDownload registers a route that has no JSON response. The first of files is the default.
func registerDownload[In any](a *API, r route, files ...responseFormat[In]) {
	registerRoute[In, noInput](a, r, nil, files...)
}

// chooseFormat selects by the format parameter, which it removes from the query, or else by the Accept header.
func chooseFormat[In any](g *gin.Context, formats []responseFormat[In]) (responseFormat[In], error) {
	if len(formats) == 1 && formats[0].write == nil {
		return formats[0], nil
	}
	g.Header("Vary", "Accept")
	var requested string
	if query, err := url.ParseQuery(g.Request.URL.RawQuery); err == nil && len(query[formatParameter]) == 1 {
		requested = query.Get(formatParameter)
		query.Del(formatParameter)
		g.Request.URL.RawQuery = query.Encode()
	}
	names, mediaTypes := make([]string, len(formats)), make([]string, len(formats))
	for i, f := range formats {
		names[i], mediaTypes[i] = f.name, f.mediaType
	}
	accepted := g.NegotiateFormat(mediaTypes...)
	for _, f := range formats {
		if strings.EqualFold(requested, f.name) || requested == "" && (accepted == f.mediaType || accepted == "") {
			return f, nil
		}
	}
	return responseFormat[In]{}, problem.Invalid(formatParameter, "must be one of %s", strings.Join(names, ", "))
}
