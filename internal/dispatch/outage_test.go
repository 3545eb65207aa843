package dispatch_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func connectDatabase(t *testing.T, server *apitest.Server) *pgx.Conn {
	return testenv.Connect(t, server.Config.DatabaseURL)
}

func execSQL(t *testing.T, conn *pgx.Conn, sql string, args ...any) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql, args...)
	require.NoError(t, err)
}

func newRedisClient(t *testing.T, url string) *redis.Client {
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestLateCommitIsDelivered(t *testing.T) {
	t.Parallel()
	var s sink
	server := apitest.Start(t, s.asWriteConsumer("own"))
	c, late := server.Tenant(), connectDatabase(t, server)
	execSQL(t, late, "BEGIN")
	execSQL(t, late, `WITH span AS (INSERT INTO outbox_spans (tenant_id, size, event_names) VALUES ($1, 1, '{AgentFavorited}') RETURNING first_id)
		INSERT INTO outbox (id, occurred_at, tenant_id, event_id, event_name, event_version, aggregate_type, aggregate_id, ordering_key, producer, trace_id, payload)
		SELECT first_id, now(), $1, $2, 'AgentFavorited', '1.0', 'agent', 'a1', 'late', 'agent-svc', 't', '{}' FROM span`, c.TenantID, uuid.New())

	c.Settle("o1", 100_000)
	s.waitForEvents(t, "o1", settledEvents...)
	cursor := c.Get("/events").Has(J{"items.#": 4, "last_sequence": 4}).Get("items.3.sequence").String()

	execSQL(t, late, "COMMIT")
	s.waitForEvents(t, "late", "AgentFavorited")
	c.Get("/events?cursor=" + cursor).Has(J{"items.#.ordering_key": []string{"late"}})
}

func TestFeedPaginationWithFilters(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, withoutDispatcher).Tenant()
	settleOrders(c, "a", 1000)
	c.TopUp("customer", "c1", 1)
	settleOrders(c, "b", 100)
	c.TopUp("customer", "c1", 1)

	for filter, expected := range map[string]int{
		"limit=700": 4402, "limit=333&event_name=PaymentConfirmed": 1100, "limit=1&event_name=WalletToppedUp": 2,
		"event_name=SosTriggered": 0, "limit=2&ordering_key=b99": 3,
	} {
		var sequences []int64
		for cursor, more := "", true; more; more = cursor != "" {
			page := c.Get("/events?" + filter + "&cursor=" + cursor).Is(200)
			for _, sequence := range page.Get("items.#.sequence").Array() {
				sequences = append(sequences, sequence.Int())
			}
			cursor = page.Get("next_cursor").Str
		}
		assert.Equal(t, expected, len(sequences), filter) //nolint:testifylint // Len would print them all
		assert.IsIncreasing(t, sequences, filter)
	}
}

func TestMarkerPreventsRedeliveryAndRedisIsOptional(t *testing.T) {
	t.Parallel()
	cache, err := daemon.StartRedis(t.Context(), t.TempDir(), zap.NewNop())
	require.NoError(t, err)
	t.Cleanup(func() { _ = cache.Stop() })
	server := apitest.Start(t, apitest.AllowLoopback, func(config *app.Config) { config.RedisURL = cache.URL() })
	c, markers := server.Tenant(), newRedisClient(t, cache.URL())
	hook := createSubscription(t, c, "crm", settledEvents...)
	hook.setFailure(func(event events.Envelope) error {
		assert.Zero(t, markers.Exists(t.Context(), "processed:webhook:crm:"+event.EventID.String()).Val(), "marked before its success")
		return nil
	})
	settleOrders(c, "first", 1)
	c.AwaitConsumers()
	assert.InDelta(t, 604800, markers.TTL(t.Context(), "processed:webhook:crm:"+getEventID(c, "first0", "SettlementSettled")).Val().Seconds(), 300)

	// Simulate a dispatcher crash between sending and acknowledging.
	server.Stop()
	execSQL(t, connectDatabase(t, server), "DELETE FROM receipts WHERE consumer = 'webhook:crm'")
	server.Restart()
	c.AwaitConsumers()
	require.Len(t, hook.listEvents(), 3)

	var received atomic.Int32
	hook.setFailure(func(events.Envelope) error {
		switch received.Add(1) {
		case 50:
			assert.NoError(t, markers.FlushAll(t.Context()).Err())
		case 150:
			assert.NoError(t, cache.Kill())
		}
		return nil
	})
	settleOrders(c, "o", 100)
	requireAppliedOnce(t, c, 101)
	require.NoError(t, cache.Start(t.Context()))
	require.NoError(t, markers.FlushAll(t.Context()).Err())

	c.Post("/events/"+getEventID(c, "o1", "PaymentConfirmed")+"/replay", J{"consumer": "notifications"}).Is(200).Has(J{"status": "dispatched"})
	settleOrders(c, "last", 1)
	requireAppliedOnce(t, c, 102)
	assert.Len(t, hook.listEvents(), 3*102)
}

// After a database restore, Redis can have markers for effects that the database has lost.
func TestSettlementConsumerIgnoresMarkers(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, event := server.Tenant(), apitest.BuildEvent("OrderCompleted", J{"order_id": "o1", "settlement": apitest.BuildOrder("o1", "cod", 100)})
	marker := fmt.Sprint("processed:settlements:", event["event_id"])
	require.NoError(t, newRedisClient(t, server.Config.RedisURL).Set(t.Context(), marker, 1, time.Hour).Err())

	c.Post("/events", event).Is(201)
	c.AwaitConsumers()
	c.Get("/settlements/o1").Is(200)
}

func TestSettlementFailureRedactsSQL(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.WithRetries())
	c := server.Tenant()
	execSQL(t, connectDatabase(t, server), "ALTER TABLE settlements ADD CONSTRAINT private_name CHECK (false)")

	c.Publish("OrderCompleted", J{"order_id": "o1", "settlement": apitest.BuildOrder("o1", "cod", 100)})
	assert.NotContains(t, string(c.WaitUntil("/dead-letters", J{"items.#": 1}).Body), "private_name")
	assert.Contains(t, fmt.Sprint(server.Logs.FilterMessage("an event was not delivered").All()[0].ContextMap()), "private_name")
}

func TestKafkaFailureRedactsBrokerAddress(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	cluster.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return nil, errInjected, true
	})
	server := apitest.Start(t, apitest.WithRetries(), func(config *app.Config) {
		config.Kafka.Brokers, config.Kafka.Timeout = cluster.ListenAddrs(), time.Second
	})
	c := server.Tenant()

	c.TopUp("customer", "c1", 1)
	c.WaitUntil("/dead-letters", J{"items.#": 1}).Has(J{"items.0.error": "Kafka did not take the event; the log has the cause"})
	assert.Positive(t, server.Logs.FilterMessageSnippet("Kafka failed").Len())
}

func TestDeliveryWithSingleConnectionPool(t *testing.T) {
	t.Parallel()
	url := testenv.CreateDatabase(t) + "&pool_max_conns=1"
	c := apitest.Start(t, apitest.AllowLoopback, withShortRetries, func(config *app.Config) { config.DatabaseURL = url }).Tenant()
	hook := createSubscription(t, c, "crm", settledEvents...)
	hook.setFailure(failOnEvent("o3", "PaymentConfirmed", errInjected))
	settleOrders(c, "o", 50)
	c.WaitUntil("/dead-letters", J{"items.#": 1})
	hook.setFailure(nil)
	c.Post("/dead-letters/replay", J{"consumer": "webhook:crm"}).Is(200)
	c.AwaitConsumers()
	assert.Len(t, hook.listEvents(), 150)
}

func TestRejectedWriteBlocksOnlyItsKeyAndRedactsSQL(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, withShortRetries)
	c, sql := server.Tenant(), connectDatabase(t, server)
	execSQL(t, sql, "ALTER TABLE notifications ADD CONSTRAINT broken CHECK (recipient_id <> 'unlucky')")
	settleOrders(c, "a", 20)
	c.Settle("o1", 100_000, J{"customer_id": "unlucky"})
	settleOrders(c, "b", 20)
	c.WaitUntil("/dead-letters", J{
		"items.#.ordering_key": []string{"o1"}, "items.0.error": "the database refused the consumer's write (SQLSTATE 23514); the log has the cause",
	})
	c.WaitUntil("/notifications", J{"items.#": 40})

	execSQL(t, sql, "ALTER TABLE notifications DROP CONSTRAINT broken")
	for range 2 {
		c.Post("/dead-letters/replay", J{"consumer": "notifications"}).Is(200)
		c.AwaitConsumers()
		c.Get("/notifications").Has(J{"items.#": 41})
	}
}

func TestDeliveryResumesAfterDatabaseRestoreAndCrash(t *testing.T) {
	t.Parallel()
	cluster, err := daemon.StartPostgres(t.Context(), t.TempDir(), zap.NewNop())
	require.NoError(t, err)
	t.Cleanup(func() { _ = cluster.Stop() })

	// The dump is restored from the shared cluster to a new one, whose transaction IDs are much lower.
	old := apitest.Start(t, apitest.AllowLoopback)
	c := old.Tenant()
	hook := createSubscription(t, c, "crm", settledEvents...)
	settleOrders(c, "a", 20)
	requireAppliedOnce(t, c, 20)
	_, err = old.Store.SealEntries(t.Context())
	require.NoError(t, err)
	old.Config.Roles = []app.Role{app.RoleAPI, app.RoleWorker}
	old.Restart()
	settleOrders(c, "b", 20)
	sealed := c.Post("/reconciliations", nil).Has(J{"status": "clean"}).Get("chain.seal").Int()
	old.Stop()
	dump, err := exec.CommandContext(t.Context(), "pg_dump", "--no-owner", old.Config.DatabaseURL).Output()
	require.NoError(t, err)
	restore := exec.CommandContext(t.Context(), "psql", "--quiet", "--set=ON_ERROR_STOP=1", cluster.URL())
	restore.Stdin = bytes.NewReader(dump)
	output, err := restore.CombinedOutput()
	require.NoError(t, err, "%s", output)

	// With no retries, one counted failure would create a dead letter.
	server := apitest.Start(t, apitest.AllowLoopback, apitest.WithRetries(), func(config *app.Config) { config.DatabaseURL = cluster.URL() })
	c = c.Via(server)
	settleOrders(c, "c", 20)
	requireAppliedOnce(t, c, 60)
	assert.Len(t, hook.listEvents(), 3*60)
	require.Positive(t, sealed)
	assert.GreaterOrEqual(t, c.Post("/reconciliations", nil).Has(J{"status": "clean"}).Get("chain.seal").Int(), sealed)

	blocker, watcher := connectDatabase(t, server), connectDatabase(t, server)
	execSQL(t, blocker, "BEGIN; LOCK notifications")
	settleOrders(c, "d", 20)
	waitUntil(t, func(collect *assert.CollectT) {
		var waiting bool
		assert.NoError(collect, watcher.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND relation = 'notifications'::regclass)").Scan(&waiting))
		assert.True(collect, waiting)
	})
	require.NoError(t, cluster.Kill())
	require.NoError(t, cluster.Start(t.Context()))
	requireAppliedOnce(t, c, 80)
	c.RequireReconciled()
}

func TestKafkaDeliveryAndOutageIsolation(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	c := apitest.Start(t, apitest.WithRetries(time.Hour), func(config *app.Config) { config.Kafka.Brokers = cluster.ListenAddrs() }).Tenant()
	settleOrders(c, "o", 20)
	c.AwaitConsumers()
	c.Post("/events/"+getEventID(c, "o1", "SettlementSettled")+"/replay", J{"consumer": "kafka"}).Is(200)
	c.AwaitConsumers()

	read, err := exec.CommandContext(t.Context(), "kcat", "-C", "-b", cluster.ListenAddrs()[0], "-t", "reckon.order-events.v1", "-e", "-q").Output()
	require.NoError(t, err)
	var records sink
	for line := range bytes.Lines(read) {
		var event events.Envelope
		require.NoError(t, json.Unmarshal(line, &event))
		require.NoError(t, records.receiveEvents(event))
	}
	assert.Equal(t, append(settledEvents[:3:3], "SettlementSettled"), records.listEventNames("o1"))
	for i := 2; i < 20; i++ {
		assert.Equal(t, settledEvents, records.listEventNames(fmt.Sprint("o", i)))
	}

	cluster.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return nil, errInjected, true
	})
	settleOrders(c, "during", 5)
	c.WaitUntil("/notifications", J{"items.#": 25})
	c.Get("/consumers").Has(matchItem("name", "kafka", J{"pending": 20}))
}
