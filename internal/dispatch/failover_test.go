package dispatch_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
)

const dispatcherModeArgument = "as-dispatcher"

// TestMain lets the test binary act as `reckon serve`, so that a test has a real process to kill.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != dispatcherModeArgument {
		os.Exit(m.Run())
	}
	var config app.Config
	if _, err := kong.Must(&config).Parse(os.Args[2:]); err != nil {
		log.Fatal(err)
	}
	if _, err := app.Start(context.Background(), config, zap.NewNop()); err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // returns when the parent test process exits
}

func startDispatcher(t *testing.T, server *apitest.Server) *os.Process {
	config := server.Config
	child := exec.CommandContext(t.Context(), os.Args[0], dispatcherModeArgument, "--roles=dispatcher", "--listen=127.0.0.1:0", "--outbound-allow=127.0.0.1/32",
		"--plain-payloads", "--database-url="+config.DatabaseURL, "--redis-url="+config.RedisURL, "--temporal-address="+config.TemporalAddress)
	child.Stderr = t.Output()
	_, err := child.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	t.Cleanup(func() { _ = child.Wait() }) // killed
	return child.Process
}

// requireAppliedOnce requires that the built-in consumers have applied n orders from settleOrders, each exactly once.
func requireAppliedOnce(t *testing.T, c *apitest.Client, n int) {
	t.Helper()
	c.AwaitConsumers()
	wallet, err := c.Server.Store.GetWallet(t.Context(), c.TenantID, "a1", "VND")
	require.NoError(t, err)
	var notificationCount int
	for cursor, more := "", true; more; {
		page := c.Get("/notifications?limit=1000&cursor=" + cursor).Is(200)
		notificationCount, cursor = notificationCount+len(page.Get("items").Array()), page.Get("next_cursor").Str
		more = cursor != ""
	}
	require.Equal(t, n, notificationCount)
	require.EqualValues(t, 78_704*n, wallet.BalanceMinor)
	c.Get("/dead-letters").Has(J{"items.#": 0})
}

func TestDispatcherFailover(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			server := apitest.Start(t, withoutDispatcher, apitest.AllowLoopback)
			first := startDispatcher(t, server)
			c := server.Tenant()
			hook := createSubscription(t, c, "crm", settledEvents...)
			var received atomic.Int32
			var isSignalled atomic.Bool
			hook.setFailure(func(events.Envelope) error {
				if received.Add(1) == 200 {
					assert.NoError(t, first.Signal(signal))
					isSignalled.Store(true)
				}
				return nil
			})
			settleOrders(c, "a", 150)
			require.Eventually(t, isSignalled.Load, apitest.WaitTimeout, apitest.PollInterval)
			settleOrders(c, "b", 150)

			server.Replica(withDispatcherOnly)
			requireAppliedOnce(t, c, 300)
			for i := range 150 {
				for _, prefix := range []string{"a", "b"} {
					require.Equal(t, settledEvents, slices.Compact(hook.listEventNames(fmt.Sprint(prefix, i))))
				}
			}
			if signal == syscall.SIGSTOP {
				require.NoError(t, first.Signal(syscall.SIGCONT))
			}
			settleOrders(c, "c", 50)
			requireAppliedOnce(t, c, 350)
		})
	}
}

func TestDispatchersRebalanceTenantsAfterKill(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	other := startDispatcher(t, server)
	sql := connectDatabase(t, server)
	waitUntil(t, func(collect *assert.CollectT) {
		var shares []int32
		assert.NoError(collect, sql.QueryRow(t.Context(), `SELECT array_agg(held) FROM (
			SELECT count(*) AS held FROM pg_locks JOIN pg_database d ON d.oid = database
			WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND datname = current_database() GROUP BY pid) shares`).Scan(&shares))
		assert.Equal(collect, []int32{32, 32}, shares)
	})
	clients := make([]*apitest.Client, 8)
	for i := range clients {
		clients[i] = server.Tenant()
	}
	for i, c := range slices.Concat(clients, clients) {
		if settleOrders(c, fmt.Sprintf("o%d-", i), 20); i == len(clients) {
			require.NoError(t, other.Kill())
		}
	}
	for _, c := range clients {
		requireAppliedOnce(t, c, 40)
	}
}

func TestBacklogIsDeliveredWhenDispatcherStarts(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, withoutDispatcher, func(config *app.Config) { config.Dispatch.LagAlert = time.Second })
	c := server.Tenant()
	settleOrders(c, "o", 10)
	c.Get("/consumers").Has(matchItem("name", "wallet", J{"pending": 10, "dead": 0}))
	c.WaitUntil("/alerts?kind=delivery_lag&subject=wallet", J{"items.#": 1})

	server.Config.Roles = append(server.Config.Roles, app.RoleDispatcher)
	server.Restart()
	requireAppliedOnce(t, c, 10)
}

func TestStaleCursorRollsBackWrite(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, withoutDispatcher)
	c, store := server.Tenant(), server.Store
	settleOrders(c, "o", 5)
	head, err := store.AssignEventSequences(t.Context(), c.TenantID)
	require.NoError(t, err)
	stale, err := store.GetCursor(t.Context(), c.TenantID, "wallet")
	require.NoError(t, err)
	read, err := store.ReadEventRange(t.Context(), c.TenantID, nil, 0, head)
	require.NoError(t, err)
	for _, event := range read.Events {
		event.Body, err = event.Decode()
		require.NoError(t, err)
	}

	server.Replica(withDispatcherOnly)
	requireAppliedOnce(t, c, 5)
	require.True(t, db.IsStaleCursor(store.ApplyWalletEvents(t.Context(), stale.NewDelivery(read.Events, head, nil))))
	requireAppliedOnce(t, c, 5)
}
