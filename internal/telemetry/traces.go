package telemetry

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"math/rand/v2"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"go.temporal.io/sdk/contrib/opentelemetry"
	"go.temporal.io/sdk/interceptor"
)

const flushTimeout = 3 * time.Second

// Tracer creates spans. The zero Tracer creates none, but still propagates callers' trace IDs.
type Tracer struct{ provider *sdktrace.TracerProvider }

// NewTracer exports spans to the OTLP gRPC endpoint, unless it is empty. The standard OTEL_ variables set sampling and headers.
func NewTracer(ctx context.Context, endpoint string) (Tracer, error) {
	if endpoint == "" {
		return Tracer{}, nil
	}
	exporter, err := otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(endpoint))
	if err != nil {
		return Tracer{}, fmt.Errorf("set up tracing: %w", err)
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "reckon")), resource.WithFromEnv())
	if err != nil {
		return Tracer{}, fmt.Errorf("set up tracing: %w", err)
	}
	return Tracer{sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service), sdktrace.WithIDGenerator(idGenerator{}))}, nil
}

// Close flushes the buffered spans.
func (t Tracer) Close() {
	if t.provider != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		_ = t.provider.Shutdown(ctx) // an export failure must not block shutdown
	}
}

func (t Tracer) getTracer() trace.Tracer {
	if t.provider == nil {
		return noop.Tracer{}
	}
	return t.provider.Tracer("reckon")
}

// StartRequestSpan starts the span of r, in the caller's trace if r's headers identify one.
func (t Tracer) StartRequestSpan(r *http.Request, route string) (ctx context.Context, end func(status int)) {
	ctx = propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
	ctx, span := t.getTracer().Start(ctx, route, trace.WithSpanKind(trace.SpanKindServer))
	return ctx, func(status int) {
		span.SetAttributes(attribute.Int("http.response.status_code", status))
		if status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, http.StatusText(status))
		}
		span.End()
	}
}

// NewTemporalInterceptors returns the interceptors that propagate traces to workflows and activities.
func (t Tracer) NewTemporalInterceptors() ([]interceptor.ClientInterceptor, error) {
	if t.provider == nil {
		return nil, nil
	}
	tracing, err := opentelemetry.NewTracingInterceptor(opentelemetry.TracerOptions{Tracer: t.getTracer(), DisableBaggage: true})
	return []interceptor.ClientInterceptor{tracing}, err
}

type traceIDContextKey struct{}

// StartDeliverySpans starts a span in each trace of traceIDs. Events store no span ID, so the spans have no parent; a
// sampler based on the trace ID makes the same decision as for the request.
func (t Tracer) StartDeliverySpans(ctx context.Context, consumer string, traceIDs iter.Seq[string]) (end func()) {
	if t.provider == nil {
		return func() {}
	}
	spans := map[trace.TraceID]trace.Span{}
	for text := range traceIDs {
		if id, err := trace.TraceIDFromHex(text); err == nil && spans[id] == nil {
			_, spans[id] = t.getTracer().Start(context.WithValue(ctx, traceIDContextKey{}, id), "deliver "+consumer,
				trace.WithNewRoot(), trace.WithSpanKind(trace.SpanKindConsumer))
		}
	}
	return func() {
		for _, span := range spans {
			span.End()
		}
	}
}

// idGenerator generates random IDs, except for the trace ID that StartDeliverySpans puts in the context.
type idGenerator struct{}

func (g idGenerator) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	id, isSet := ctx.Value(traceIDContextKey{}).(trace.TraceID)
	if !isSet {
		high, low := g.NewSpanID(ctx, id), g.NewSpanID(ctx, id)
		id = trace.TraceID(append(high[:], low[:]...))
	}
	return id, g.NewSpanID(ctx, id)
}

func (idGenerator) NewSpanID(context.Context, trace.TraceID) (id trace.SpanID) {
	binary.BigEndian.PutUint64(id[:], max(rand.Uint64(), 1))
	return id
}
