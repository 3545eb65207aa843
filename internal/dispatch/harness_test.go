package dispatch_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
)

type J = apitest.J

var (
	settledEvents    = []string{"SettlementCreated", "PaymentConfirmed", "SettlementSettled"}
	withShortRetries = apitest.WithRetries(time.Millisecond, time.Millisecond)
)

func withoutDispatcher(config *app.Config)  { config.Roles = []app.Role{app.RoleAPI, app.RoleWorker} }
func withDispatcherOnly(config *app.Config) { config.Roles = []app.Role{app.RoleDispatcher} }

// sink records the events that a test consumer has received.
type sink struct {
	mu         sync.Mutex
	received   []events.Envelope
	checkEvent func(events.Envelope) error
}

// setFailure makes the sink fail each event for which checkEvent returns an error. nil accepts all events.
func (s *sink) setFailure(checkEvent func(events.Envelope) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checkEvent = checkEvent
}

// receiveEvents accepts either all of batch or none of it.
func (s *sink) receiveEvents(batch ...events.Envelope) error {
	s.mu.Lock()
	checkEvent := s.checkEvent
	s.mu.Unlock()
	for _, event := range batch {
		if checkEvent == nil {
			break
		}
		if err := checkEvent(event); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, batch...)
	return nil
}

func (s *sink) listEvents() []events.Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

func (s *sink) listEventNames(key string) []string {
	var names []string
	for _, event := range s.listEvents() {
		if event.OrderingKey == key {
			names = append(names, string(event.EventName))
		}
	}
	return names
}

// waitForEvents waits until the events received for key are exactly names.
func (s *sink) waitForEvents(t *testing.T, key string, names ...string) {
	t.Helper()
	waitUntil(t, func(t *assert.CollectT) { assert.Equal(t, names, s.listEventNames(key)) })
}

// asWriteConsumer adds the sink to a server as a Write consumer of every event.
func (s *sink) asWriteConsumer(name delivery.Consumer) apitest.Option {
	return func(config *app.Config) {
		config.Consumers = append(config.Consumers, dispatch.Consumer{Name: name, Write: func(_ context.Context, batch *db.Delivery) error {
			var envelopes []events.Envelope
			for _, event := range batch.Events {
				envelopes = append(envelopes, event.Envelope)
			}
			return s.receiveEvents(envelopes...)
		}})
	}
}

// webhookReceiver is a sink behind an HTTP server. It responds with 500 to events that the sink fails.
type webhookReceiver struct {
	sink
	url string
	// messages holds each request's headers and body, by event ID.
	messages sync.Map
}

type receivedRequest struct {
	header http.Header
	body   []byte
}

func newWebhookReceiver(t *testing.T) *webhookReceiver {
	r := &webhookReceiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil { // the sender was killed
			return
		}
		var event events.Envelope
		assert.NoError(t, json.Unmarshal(body, &event))
		r.messages.Store(event.EventID.String(), receivedRequest{request.Header, body})
		if r.receiveEvents(event) != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func createSubscription(t *testing.T, c *apitest.Client, id string, names ...string) *webhookReceiver {
	t.Helper()
	r := newWebhookReceiver(t)
	request := J{"subscription_id": id, "url": r.url}
	if names != nil {
		request["event_names"] = names
	}
	c.Post("/subscriptions", request).Is(http.StatusCreated)
	return r
}

func failOnEvent(key string, name events.Name, err error) func(events.Envelope) error {
	return func(event events.Envelope) error {
		if event.OrderingKey == key && event.EventName == name {
			return err
		}
		return nil
	}
}

// settleOrders settles n orders of 100,000, each of which earns agent a1 78,704.
func settleOrders(c *apitest.Client, prefix string, n int) {
	items := make([]J, n)
	for i := range items {
		id := fmt.Sprint(prefix, i)
		items[i] = apitest.BuildOrder(id, "gateway", 100_000, J{"gateway_ref": "ref-" + id})
	}
	c.Post("/settlement-batches", J{"items": items}).Is(http.StatusOK)
}

func getEventID(c *apitest.Client, key string, name events.Name) string {
	return c.Get(fmt.Sprintf("/events?ordering_key=%s&event_name=%s", key, name)).Has(J{"items.#": 1}).Get("items.0.event_id").String()
}

// matchItem prefixes each path in expected with a selector for the list item whose field equals name.
func matchItem(field, name string, expected J) J {
	paths := J{}
	for path, value := range expected {
		paths[fmt.Sprintf("items.#(%s==%q).%s", field, name, path)] = value
	}
	return paths
}

func waitUntil(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, apitest.WaitTimeout, apitest.PollInterval)
}
