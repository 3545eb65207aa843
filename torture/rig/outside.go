package rig

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
	"github.com/reckon-ledger/reckon/torture/audit"
)

// Outside is the parties that Reckon calls. They are the audit's witnesses and must forget
// nothing, so they live in the harness, and their outages are cuts at their gates.
type Outside struct {
	Gateway                             *sandbox.Gateway
	GatewayGate, WebhookGate, KafkaGate *Gate
	GatewayReplies, WebhookReplies      Trap

	kafka    *kfake.Cluster
	mu       sync.Mutex
	arrivals []audit.Arrival
}

func (r *Rig) startOutside(ctx context.Context) (err error) {
	r.Gateway, r.GatewayReplies, r.WebhookReplies = sandbox.New(), make(Trap), make(Trap)
	if r.GatewayGate, err = r.serve(ctx, r.Gateway.ServeHTTP, r.GatewayReplies); err != nil {
		return err
	}
	if r.WebhookGate, err = r.serve(ctx, r.receive, r.WebhookReplies); err != nil {
		return err
	}
	if r.KafkaGate, err = r.newGate(ctx); err != nil {
		return err
	}
	r.kafka, err = kfake.NewCluster(kfake.NumBrokers(1), kfake.ListenFn(func(string, string) (net.Listener, error) { return r.KafkaGate, nil }))
	if err == nil {
		r.onStop(r.kafka.Close)
	}
	return err
}

func (r *Rig) serve(ctx context.Context, handle http.HandlerFunc, replies Trap) (*Gate, error) {
	gate, err := r.newGate(ctx)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if replies.catches() {
			handle(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler) // how net/http is told to hang up
		}
		handle(w, request)
	})}
	go func() { _ = server.Serve(gate) }() // it ends when the gate is closed
	return gate, nil
}

// URL is where an HTTP server behind the gate is reached.
func (g *Gate) URL() string { return "http://" + g.Addr().String() }

func (o *Outside) receive(_ http.ResponseWriter, request *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.arrivals = append(o.arrivals, audit.Arrival{EventID: request.Header.Get("Webhook-Id")})
}

// Testify adds what the gateway, the receiver and the broker have on record.
func (o *Outside) Testify(ctx context.Context, evidence *audit.Evidence) (err error) {
	for _, made := range o.Gateway.ListRefunds() {
		evidence.Refunds = append(evidence.Refunds, audit.GatewayRefund(made))
	}
	o.mu.Lock()
	evidence.Webhook = slices.Clone(o.arrivals)
	o.mu.Unlock()
	evidence.Kafka, err = o.readKafka(ctx)
	return err
}

func (o *Outside) readKafka(ctx context.Context) (arrivals []audit.Arrival, err error) {
	reader, err := kgo.NewClient(kgo.SeedBrokers(o.kafka.ListenAddrs()...), kgo.FetchMaxWait(100*time.Millisecond))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, reader)
	if err != nil {
		return nil, fmt.Errorf("list Kafka's topics: %w", err)
	}
	var written int64
	for _, topic := range metadata.Topics {
		reader.AddConsumeTopics(*topic.Topic)
		for _, partition := range o.kafka.PartitionInfos(*topic.Topic) {
			written += partition.HighWatermark
		}
	}
	for int64(len(arrivals)) < written {
		fetches := reader.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, fmt.Errorf("read Kafka: %w", err)
		}
		fetches.EachRecord(func(r *kgo.Record) {
			arrival := audit.Arrival{Stream: r.Topic}
			for _, header := range r.Headers {
				if header.Key == "MessageId" {
					arrival.EventID = string(header.Value)
				}
			}
			arrivals = append(arrivals, arrival)
		})
	}
	return arrivals, nil
}
