package dispatch_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

var errInjected = errors.New("injected failure")

func TestDeadLetterBlocksOnlyItsKeyUntilReplay(t *testing.T) {
	t.Parallel()
	var failing, healthy sink
	failing.setFailure(failOnEvent("o7", "SettlementSettled", errInjected))
	c := apitest.Start(t, withShortRetries, failing.asWriteConsumer("failing"), healthy.asWriteConsumer("healthy")).Tenant()

	settleOrders(c, "o", 50)
	settled := getEventID(c, "o7", "SettlementSettled")
	c.WaitUntil("/dead-letters", J{
		"items.#": 1, "items.0.event_id": settled, "items.0.consumer": "failing", "items.0.error": "injected failure",
		"items.0.attempts": 3, "items.0.payload.order_id": "o7", "items.0.replayed_at": nil,
	})
	c.Get("/alerts?kind=dead_letter").Has(J{"items.#.subject": []string{settled}})

	for _, order := range []string{"o7", "o8"} {
		c.Post("/refunds", J{"refund_id": "r-" + order, "order_id": order, "amount_minor": 1_000, "fault": "goodwill", "destination": "wallet"}).Is(201)
	}
	allEvents := []string{"SettlementCreated", "PaymentConfirmed", "SettlementSettled", "RefundSettled"}
	failing.waitForEvents(t, "o8", allEvents...)
	healthy.waitForEvents(t, "o7", allEvents...)
	c.WaitUntil("/consumers", matchItem("name", "failing", J{"pending": 1, "dead": 1}))
	c.Get("/events/" + settled + "/deliveries").Has(matchItem("consumer", "failing", J{"status": "failed", "attempts": 3, "next_retry_at": nil})).
		Has(matchItem("consumer", "healthy", J{"status": "dispatched", "attempts": 1}))

	// Replaying the later event must not reorder it.
	refunded := getEventID(c, "o7", "RefundSettled")
	c.Post("/events/"+refunded+"/replay", J{"consumer": "failing"}).Is(200).Has(J{"status": "pending", "attempts": 0})
	c.Settle("later", 100_000)
	failing.waitForEvents(t, "later", settledEvents...)
	assert.Equal(t, allEvents[:2], failing.listEventNames("o7"))

	failing.setFailure(nil)
	for _, replayed := range []int{1, 0} {
		c.Post("/dead-letters/replay", J{"consumer": "failing", "event_id": settled}).Is(200).Has(J{"replayed": replayed})
	}
	c.AwaitConsumers()
	c.Post("/events/"+settled+"/replay", J{"consumer": "failing"}).Is(200).Has(J{"status": "dispatched"})
	assert.Equal(t, allEvents, failing.listEventNames("o7"))
	assert.ElementsMatch(t, healthy.listEvents(), failing.listEvents())
	c.Get("/dead-letters?status=dead").Has(J{"items.#": 0})
	assert.NotEmpty(t, c.Get("/dead-letters?event_id="+settled).Get("items.0.replayed_at").String())
}

func TestBacklogIsReplayedInOrder(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, withShortRetries, apitest.AllowLoopback).Tenant()
	hook := createSubscription(t, c, "crm", settledEvents...)
	hook.setFailure(func(events.Envelope) error { return errInjected })
	settleOrders(c, "o", 150)
	c.WaitUntil("/consumers", matchItem("name", "webhook:crm", J{"pending": 300, "dead": 150}))

	hook.setFailure(nil)
	c.Post("/dead-letters/replay", J{"consumer": "webhook:crm"}).Is(200).Has(J{"replayed": 150})
	c.AwaitConsumers()
	for i := range 150 {
		require.Equal(t, settledEvents, hook.listEventNames(fmt.Sprint("o", i)))
	}
}

func TestReplaySkipsRetryBackoff(t *testing.T) {
	t.Parallel()
	var s sink
	s.setFailure(failOnEvent("o1", "PaymentConfirmed", errInjected))
	c := apitest.Start(t, apitest.WithRetries(time.Millisecond, time.Hour), s.asWriteConsumer("own")).Tenant()
	c.Settle("o1", 100_000)
	paid := getEventID(c, "o1", "PaymentConfirmed")

	state := c.WaitUntil("/events/"+paid+"/deliveries", matchItem("consumer", "own", J{"status": "pending", "attempts": 2, "error": "injected failure", "dispatched_at": nil}))
	assert.WithinDuration(t, time.Now().Add(time.Hour), state.Get(`items.#(consumer=="own").next_retry_at`).Time(), 2*apitest.WaitTimeout)

	s.setFailure(nil)
	c.Post("/events/"+paid+"/replay", J{"consumer": "own"}).Is(200)
	c.WaitUntil("/events/"+paid+"/deliveries", matchItem("consumer", "own", J{"status": "dispatched", "attempts": 3, "error": nil, "next_retry_at": nil}))
	s.waitForEvents(t, "o1", settledEvents...)
}

func TestAttemptCountsOfFatalAndPostponedErrors(t *testing.T) {
	t.Parallel()
	var s sink
	var outages atomic.Int32
	s.setFailure(func(event events.Envelope) error {
		switch {
		case event.EventName != "SettlementSettled":
			return nil
		case event.OrderingKey == "fatal":
			return delivery.Fatal(errInjected)
		case event.OrderingKey == "panic":
			panic("injected panic")
		case outages.Add(1) <= 5:
			return delivery.Postpone(errInjected)
		}
		return nil
	})
	c := apitest.Start(t, apitest.WithRetries(time.Millisecond), s.asWriteConsumer("own")).Tenant()
	for _, order := range []string{"fatal", "panic", "postponed"} {
		c.Settle(order, 100_000)
	}
	s.waitForEvents(t, "postponed", settledEvents...)
	c.WaitUntil("/dead-letters", J{"items.#.ordering_key": []string{"fatal", "panic"}, "items.#.attempts": []int{1, 2}})
}

func TestBlockedConsumerIsIsolatedAndAlertsOnce(t *testing.T) {
	t.Parallel()
	var slow, fast sink
	server := apitest.Start(t, slow.asWriteConsumer("slow"), fast.asWriteConsumer("fast"), func(config *app.Config) { config.Dispatch.LagAlert = time.Second })
	c, other, unblocked := server.Tenant(), server.Tenant(), make(chan struct{})
	slow.setFailure(func(event events.Envelope) error {
		if event.TenantID == c.TenantID {
			<-unblocked
		}
		return nil
	})

	// More events than the page cache keeps for a lagging reader.
	for _, prefix := range []string{"a", "b", "c", "d"} {
		settleOrders(c, prefix, 1000)
	}
	other.Settle("theirs", 100_000)
	fast.waitForEvents(t, "d999", settledEvents...)
	slow.waitForEvents(t, "theirs", settledEvents...)
	c.WaitUntil("/alerts?kind=delivery_lag&subject=slow", J{"items.#": 1})
	assert.Positive(t, c.Get("/consumers").Has(matchItem("name", "slow", J{"pending": 16_000})).Get(`items.#(name=="slow").oldest_age_seconds`).Int())
	require.NoError(t, server.Store.AlertOnLag(t.Context(), time.Second))
	c.Get("/alerts?kind=delivery_lag&subject=slow").Has(J{"items.#": 1})

	close(unblocked)
	c.AwaitConsumers()
	assert.Len(t, slow.listEvents(), 16_004)
	assert.Len(t, fast.listEvents(), 16_004)
}

func TestReplayRejectsInvalidTargets(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.Settle("o1", 100_000)
	created := getEventID(c, "o1", "SettlementCreated")

	c.Post("/events/"+created+"/replay", J{"consumer": "wallet"}).IsInvalidField("consumer")
	c.Post("/events/"+created+"/replay", J{"consumer": "a\x00b"}).IsInvalidField("consumer")
	c.Post("/events/"+created+"/replay", J{"consumer": "nobody"}).IsRejected(404, "not_found")
	c.Post("/events/"+uuid.NewString()+"/replay", J{"consumer": "wallet"}).IsRejected(404, "not_found")
	c.Post("/events/nonsense/replay", J{"consumer": "wallet"}).IsRejected(404, "not_found")
	c.Post("/dead-letters/replay", J{"consumer": "wallet", "event_id": created}).IsRejected(404, "not_found")
	c.Post("/dead-letters/replay", J{"consumer": "wallet", "event_id": uuid.Nil}).IsRejected(404, "not_found")
	c.Post("/dead-letters/replay", J{"consumer": "wallet"}).Is(200).Has(J{"replayed": 0})
	c.Get("/dead-letters?event_id=nonsense").IsInvalidField("event_id")
	c.WithScopes(tenant.ScopeRead, tenant.ScopeWrite).Post("/dead-letters/replay", J{"consumer": "wallet"}).IsRejected(403, "forbidden")
	server.Tenant().Get("/events/"+created+"/deliveries").IsRejected(404, "not_found")
	server.Tenant().Post("/events/"+created+"/replay", J{"consumer": "wallet"}).IsRejected(404, "not_found")
}

func TestConsumerAndDeliveryPagination(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Settle("o1", 100_000)

	for path, name := range map[string]string{"/consumers": "name", "/events/" + getEventID(c, "o1", "SettlementSettled") + "/deliveries": "consumer"} {
		var paged []any
		for cursor, more := "", true; more; more = cursor != "" {
			page := c.Get(path + "?limit=1&cursor=" + cursor).Is(200).Has(J{"items.#": 1})
			paged, cursor = append(paged, page.Get("items.0."+name).Str), page.Get("next_cursor").Str
		}
		assert.Greater(t, len(paged), 1)
		c.Get(path).Has(J{"items.#." + name: paged})
	}
}

func TestGetEventIsTenantScoped(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, withoutDispatcher)
	c := server.Tenant()
	posted := c.Publish("AgentFavorited", J{"customer_id": "c1", "agent_id": "a1"})
	path := "/events/" + posted.Get("event_id").Str

	assert.JSONEq(t, string(posted.Body), string(c.Get(path).Is(200).Body))
	server.Tenant().Get(path).IsRejected(404, "not_found")
	c.Get("/events/"+uuid.NewString()).IsRejected(404, "not_found")
	c.Get("/events/nonsense").IsRejected(404, "not_found")
}

func TestSettlementRecordsEventAPIKey(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	orders := c.WithScopes(tenant.ScopeWrite)
	key := orders.Settle("direct", 100_000).Get("created_by").Str
	require.NotEmpty(t, key)

	event := apitest.BuildEvent("OrderCompleted", J{"order_id": "o1", "settlement": apitest.BuildOrder("o1", "gateway", 100, J{"gateway_ref": "r1"})})
	orders.Post("/events", event).Is(201)
	c.Post("/events", event).Is(200)
	c.WaitUntil("/settlements/o1", J{"status": "settled"}).Has(J{"created_by": key})
	c.Get("/journal?order_id=o1").Has(J{"items.#.key_id": []string{key}})
}
