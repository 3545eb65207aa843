package dispatch_test

import (
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func (r *webhookReceiver) verifySignature(t *testing.T, eventID, secret string) error {
	t.Helper()
	found, _ := r.messages.Load(eventID)
	received, ok := found.(receivedRequest)
	require.True(t, ok, "event %s was not received", eventID)
	require.Equal(t, eventID, received.header.Get("webhook-id"))
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	return verifier.Verify(received.body, received.header)
}

func TestSubscriptionLifecycle(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.AllowLoopback)
	c, hook := server.Tenant(), newWebhookReceiver(t)
	c.Settle("before", 100_000)

	request := J{"subscription_id": "crm", "url": hook.url, "event_names": []string{"SettlementSettled", "RefundSettled"}}
	first := c.Post("/subscriptions", request).Is(201).Get("secret").String()
	request["event_names"] = []string{"RefundSettled", "SettlementSettled"}
	c.Post("/subscriptions", request).Is(200).Has(J{"secret": first})
	c.Post("/subscriptions", J{"subscription_id": "crm", "url": hook.url}).IsRejected(409, "id_conflict")
	assert.NotContains(t, string(c.Get("/subscriptions").Has(J{"items.#.status": []string{"active"}}).Body), "whsec_")
	server.Tenant().Get("/subscriptions/crm").IsRejected(404, "not_found")

	settle := func(order string) string {
		c.Settle(order, 100_000)
		hook.waitForEvents(t, order, "SettlementSettled")
		return getEventID(c, order, "SettlementSettled")
	}
	require.NoError(t, hook.verifySignature(t, settle("o1"), first))

	second := c.Post("/subscriptions/crm/rotate-secret", J{"rotation_id": "r1"}).Is(200).Get("secret").String()
	c.Post("/subscriptions/crm/rotate-secret", J{"rotation_id": "r1"}).Is(200).Has(J{"secret": second})
	during := settle("o2")
	require.NoError(t, errors.Join(hook.verifySignature(t, during, first), hook.verifySignature(t, during, second)))
	server.AdvanceClock(25 * time.Hour)
	after := settle("o3")
	require.Error(t, hook.verifySignature(t, after, first))
	require.NoError(t, hook.verifySignature(t, after, second))
	c.WaitUntil("/subscriptions/crm/attempts?outcome=succeeded", J{"items.#.status_code": []int{200, 200, 200}, "items.2.event_id": after})

	for range 2 {
		c.Do(http.MethodDelete, "/subscriptions/crm", nil).Is(200).Has(J{"status": "deleted"})
	}
	c.Post("/subscriptions/crm/rotate-secret", J{"rotation_id": "r2"}).IsRejected(409, "wrong_state")
	control := createSubscription(t, c, "witness", "SettlementSettled")
	c.Settle("o4", 100_000)
	control.waitForEvents(t, "o4", "SettlementSettled")
	c.Get("/consumers").Has(matchItem("name", "webhook:crm", J{"name": nil}))
	assert.Len(t, hook.listEvents(), 3)
}

func TestSubscriptionRejections(t *testing.T) {
	t.Parallel()
	c, hook := apitest.Start(t).Tenant(), newWebhookReceiver(t)
	for _, url := range []string{hook.url, "crm.example.com", "https://crm.example.com/\x00"} {
		c.Post("/subscriptions", J{"subscription_id": "crm", "url": url}).IsInvalidField("url")
	}
	for _, names := range [][]string{{}, {"Settled"}} {
		c.Post("/subscriptions", J{"subscription_id": "crm", "url": hook.url, "event_names": names}).IsInvalidField("event_names")
	}
	c.WithScopes(tenant.ScopeWrite).Post("/subscriptions", J{"subscription_id": "crm", "url": hook.url}).IsRejected(403, "forbidden")
	c.Get("/subscriptions/crm/attempts").IsRejected(404, "not_found")
}

func TestReplayReusesEventID(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.AllowLoopback).Tenant()
	c.Settle("before", 100_000)
	hook := createSubscription(t, c, "crm", "SettlementSettled")
	c.Settle("o1", 100_000)
	hook.waitForEvents(t, "o1", "SettlementSettled")

	for _, order := range []string{"o1", "o1", "before"} {
		c.Post("/events/"+getEventID(c, order, "SettlementSettled")+"/replay", J{"consumer": "webhook:crm"}).Is(200).Has(J{"status": "pending"})
		waitUntil(t, func(t *assert.CollectT) {
			assert.Equal(t, "dispatched", c.Get("/events/"+getEventID(c, order, "SettlementSettled")+"/deliveries").Get(`items.#(consumer=="webhook:crm").status`).Str)
		})
	}
	received := hook.listEvents()
	require.Len(t, received, 4)
	assert.Equal(t, []events.Envelope{received[0], received[0]}, received[1:3])
	assert.Equal(t, "before", received[3].OrderingKey)
}

func TestSlowWebhookBlocksOnlyItsKey(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.AllowLoopback, func(config *app.Config) { config.Outbound.Timeout = time.Hour }).Tenant()
	hook, unblocked := createSubscription(t, c, "crm", settledEvents...), make(chan struct{})
	var blockedCount atomic.Int32
	hook.setFailure(func(event events.Envelope) error {
		if event.OrderingKey == "o0" && event.EventName == "PaymentConfirmed" {
			blockedCount.Add(1)
			select {
			case <-unblocked:
			case <-t.Context().Done():
			}
		}
		return nil
	})
	settleOrders(c, "o", 3)
	hook.waitForEvents(t, "o2", settledEvents...)
	c.Settle("later", 100_000)
	hook.waitForEvents(t, "later", settledEvents...)
	assert.Equal(t, settledEvents[:1], hook.listEventNames("o0"))

	close(unblocked)
	hook.waitForEvents(t, "o0", settledEvents...)
	assert.EqualValues(t, 1, blockedCount.Load())
}

func TestTimeoutCountsAsFailedAttempt(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.AllowLoopback, withShortRetries, func(config *app.Config) { config.Outbound.Timeout = 100 * time.Millisecond }).Tenant()
	createSubscription(t, c, "crm", "SettlementSettled").setFailure(func(events.Envelope) error {
		<-t.Context().Done()
		return nil
	})
	c.Settle("o1", 100_000)
	c.WaitUntil("/dead-letters", J{"items.#.error": []string{"no answer in time"}})
	c.Get("/subscriptions/crm/attempts").Has(J{"items.#.outcome": []string{"failed", "failed", "failed"}, "items.0.status_code": nil})
}

func TestPayoutPayloadsRequirePayoutsManageScope(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.AllowLoopback, withShortRetries).Tenant()
	plain := c.WithScopes(tenant.ScopeRead, tenant.ScopeWrite, tenant.ScopeOps)
	trusted, untrusted := createSubscription(t, c, "trusted"), createSubscription(t, plain, "untrusted")
	plain.Post("/subscriptions", J{"subscription_id": "named", "url": trusted.url, "event_names": []string{"PayoutPaid"}}).IsRejected(403, "forbidden")
	createSubscription(t, c, "broken", "PayoutOrderStatusChanged").setFailure(func(events.Envelope) error { return errInjected })

	c.Settle("o1", 100_000)
	c.Server.AdvanceClock(25 * time.Hour)
	payout := uuid.NewString()
	c.Post("/payout-orders", J{"payout_order_id": payout, "kind": "agency_commission", "currency": "VND"}).Is(201)
	c.Post("/payout-orders/"+payout+"/approve", nil).Is(200)

	for hook, shown := range map[*webhookReceiver]bool{trusted: true, untrusted: false} {
		hook.waitForEvents(t, payout, "PayoutOrderStatusChanged")
		for _, event := range hook.listEvents() {
			assert.Equal(t, shown || event.OrderingKey != payout, string(event.Payload) != "null", event.EventName)
		}
	}
	c.WaitUntil("/dead-letters", J{"items.#": 1, "items.0.payload.ToStatus": "PendingPayment"})
	plain.Get("/dead-letters").Has(J{"items.#": 1, "items.0.payload": nil})
	approval := "/events/" + getEventID(c, payout, "PayoutOrderStatusChanged")
	c.Get(approval).Has(J{"payload.ToStatus": "PendingPayment"})
	plain.Get(approval).Is(200).Has(J{"payload": nil})
	plain.Get("/events?ordering_key=" + payout).Has(J{"items.#": 1, "items.0.payload": nil})
}
