package api

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
	"go.opentelemetry.io/otel/trace"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/telemetry"
)

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// route is one operation under /v1.
type route struct {
	// pattern is a method and a path, as in "GET /settlements/{order_id}".
	pattern     string
	operationID string
	// scopes lists the accepted scopes. The API key needs any one of them.
	scopes  []tenant.Scope
	summary string
	tag     string
	// isCreate is true if the route responds with 201 for a new ID.
	isCreate bool
	// claimsCaptures is true if the body can report a gateway capture, so that a rejection raises an alert.
	claimsCaptures bool
	// storesResult is true if the route replays its first result for a repeated Idempotency-Key.
	storesResult bool
}

func (r route) splitPattern() (method, path string) {
	method, path, _ = strings.Cut(r.pattern, " ")
	return method, "/v1" + path
}

// requestContext is an authorized and validated request.
type requestContext[In any] struct {
	// Input is the query of a GET, and otherwise the body.
	Input         In
	Key           *tenant.Key
	ginContext    *gin.Context
	idempotencyID uuid.UUID
}

// noInput is the input type of a route with no query or body.
type noInput struct{}

// tenantID returns the tenant of the API key.
func (c requestContext[In]) tenantID() uuid.UUID { return c.Key.TenantID }

// getPathID returns the first path parameter.
func (c requestContext[In]) getPathID() ident.ID { return ident.ID(c.ginContext.Params[0].Value) }

// setStatusCreated sets the response status to 201.
func (c requestContext[In]) setStatusCreated() { c.ginContext.Status(http.StatusCreated) }

// newOrigin returns a books.Origin with a new request ID, and a new trace ID if the request has none.
func (c requestContext[In]) newOrigin() books.Origin {
	origin := books.Origin{RequestID: uuid.Must(uuid.NewV7()), KeyID: c.Key.KeyID, IdempotencyID: c.idempotencyID}
	if span := trace.SpanContextFromContext(c.ginContext.Request.Context()); span.HasTraceID() {
		origin.TraceID = span.TraceID().String()
	} else {
		origin.TraceID = books.DeriveTraceID(origin.RequestID)
	}
	return origin
}

// registerRoute registers and describes a route. Every route under /v1 uses it, so
// none can skip a check. files are the formats that the route offers besides JSON.
func registerRoute[In, Out any](a *API, r route, serve func(context.Context, requestContext[In]) (Out, error), files ...responseFormat[In]) {
	formats := files
	if serve != nil {
		formats = append([]responseFormat[In]{{name: "json", mediaType: "application/json"}}, files...)
	}
	describeRoute[In, Out](a.spec, r, formats)
	a.scopes[r.operationID] = r.scopes
	method, path := r.splitPattern()
	a.engine.Handle(method, pathParameter.ReplaceAllString(path, ":$1"), a.newTelemetryMiddleware(method+" "+path), func(g *gin.Context) {
		err := a.authorizeRequest(g, r.scopes, func(ctx context.Context, key *tenant.Key) error {
			body, err := readBody(g)
			if err != nil {
				return err
			}
			err = serveRequest(ctx, a, requestContext[In]{Key: key, ginContext: g}, body, serve, formats)
			if r.claimsCaptures {
				return a.alertUnbookedCapture(ctx, key.TenantID, body, err)
			}
			return err
		})
		if err != nil {
			a.writeError(g, err)
		}
	})
}

// serveRequest decodes an authorized request, and writes the response unless it returns an error.
func serveRequest[In, Out any](ctx context.Context, a *API, c requestContext[In], body []byte, serve func(context.Context, requestContext[In]) (Out, error), formats []responseFormat[In]) error {
	chosen, err := chooseFormat(c.ginContext, formats)
	if err != nil {
		return err
	}
	if c.idempotencyID, err = readIdempotencyID(c.ginContext.Request, c.tenantID()); err != nil {
		return err
	}
	if err := readInput(c.ginContext.Request, body, &c.Input, a.Store.Now()); err != nil {
		return err
	}
	if chosen.write != nil {
		return serveDownload(ctx, a, c, chosen)
	}
	var out Out
	err = a.withReadLimit(ctx, c.ginContext.Request.Method, c.tenantID(), func() (err error) {
		out, err = serve(ctx, c)
		return err
	})
	if err == nil {
		a.writeResponse(c.ginContext, chosen.mediaType, out)
	}
	return err
}

// newTelemetryMiddleware records a span and metrics for each request to route.
func (a *API) newTelemetryMiddleware(route string) gin.HandlerFunc {
	return func(g *gin.Context) {
		startedAt := time.Now()
		ctx, endSpan := a.Tracer.StartRequestSpan(g.Request, route)
		g.Request = g.Request.WithContext(ctx)
		defer func() {
			endSpan(g.Writer.Status())
			telemetry.ObserveRequest(route, g.Writer.Status(), startedAt)
		}()
		a.recoverPanic(g)
	}
}
