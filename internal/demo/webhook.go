package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

const webhookTimeout = time.Minute

// receiver is another team's service. It is away for a moment, to show what becomes of its events.
type receiver struct {
	verifier atomic.Pointer[standardwebhooks.Webhook]
	away     atomic.Bool
	heard    chan string
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var event events.Envelope
	message, err := io.ReadAll(request.Body)
	if verifier := r.verifier.Load(); err != nil || verifier == nil || verifier.Verify(message, request.Header) != nil || json.Unmarshal(message, &event) != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	answer := "taken"
	if event.EventName == events.NamePaymentConfirmed && r.away.Swap(false) {
		w.WriteHeader(http.StatusServiceUnavailable)
		answer = "answered 503, so it comes again and the order's next event waits"
	}
	select {
	case r.heard <- fmt.Sprintf("%-9s %-18s signature verified, %s", event.OrderingKey, event.EventName, answer):
	default: // the scene is over
	}
}

func deliverToWebhook(d *day) {
	names := []events.Name{events.NameSettlementCreated, events.NamePaymentConfirmed, events.NameSettlementSettled}
	r := &receiver{heard: make(chan string, len(names)+1)}
	r.away.Store(true)
	url, stop := d.listen(r)
	defer stop()

	d.heading("Events arrive at a webhook, " + url)
	subscription := post[struct {
		Secret string `json:"secret"`
	}](d, "/subscriptions", body{"subscription_id": "crm", "url": url, "event_names": names})
	verifier, err := standardwebhooks.NewWebhook(subscription.Secret)
	d.fail(err)
	r.verifier.Store(verifier)

	d.order("order-hook", 250_000, body{"method": "gateway", "gateway_ref": "pay-hook"})
	for i := 0; i < cap(r.heard) && d.err == nil; i++ {
		select {
		case line := <-r.heard:
			d.say("%s", line)
		case <-d.ctx.Done():
			d.fail(d.ctx.Err())
		case <-time.After(webhookTimeout):
			d.fail(errors.New("an event didn't reach the demo's webhook"))
		}
	}
	call[delivery.Subscription](d, http.MethodDelete, "/subscriptions/crm", nil)
}

// listen serves on a free port of loopback.
func (d *day) listen(handler http.Handler) (url string, stop func()) {
	listener, err := new(net.ListenConfig).Listen(d.ctx, "tcp", "127.0.0.1:0")
	if d.fail(err); err != nil {
		return "", func() {}
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: webhookTimeout}
	go func() { _ = server.Serve(listener) }() // it ends with Shutdown
	return "http://" + listener.Addr().String(), func() { _ = server.Shutdown(context.WithoutCancel(d.ctx)) }
}

// fail ends the performance, if err is a failure and the first.
func (d *day) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}
