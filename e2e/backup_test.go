package e2e_test

import (
	"net/http/httptest"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
)

// It follows docs/backup.md.
func TestBooksRestoredIntoANewClusterFinishTheirSagas(t *testing.T) {
	t.Parallel()
	provider, settings := sandbox.New(), map[string]string{"RECKON_OUTBOUND_ALLOW": "127.0.0.1/32"}
	gateway := httptest.NewServer(provider)
	t.Cleanup(gateway.Close)
	refund := func(id string) J {
		return J{"refund_id": id, "order_id": "o1", "amount_minor": 500, "fault": "goodwill", "destination": "source"}
	}
	lost := up(t, "up", t.TempDir(), settings)
	c := lost.client()
	c.SendAll(apitest.OpeningRequests...)
	c.SetPolicy(J{"gateway_url": gateway.URL})
	c.Settle("o1", 1_000)
	provider.SetBehavior("before", sandbox.Stall)
	c.Post("/refunds", refund("before")).Is(201)

	backup := filepath.Join(t.TempDir(), "reckon.dump")
	postgresTool(t, "pg_dump", "--format=custom", "--file", backup, lost.env["RECKON_DATABASE_URL"])
	provider.SetBehavior("before", sandbox.Succeed)
	c.Post("/refunds", refund("after")).Is(201)
	require.Eventually(t, func() bool { return len(provider.ListRefunds()) == 2 }, apitest.WaitTimeout, apitest.PollInterval)
	lost.end(syscall.SIGKILL)

	dir := t.TempDir()
	inCluster(t, dir, []string{"reckon"}, func(_, url string) {
		postgresTool(t, "pg_restore", "--no-owner", "--single-transaction", "--dbname", url, backup)
	})
	restored := up(t, "up", dir, settings)
	c = apitest.Connect(t, restored.env["RECKON_URL"], c.APIKey)
	c.Get("/refunds/after").Is(404)
	sweep := restored.temporal().ScheduleClient().GetHandle(t.Context(), "reckon-restart-lost-runs") // rather than wait up to a minute
	require.Eventually(t, func() bool { return sweep.Trigger(t.Context(), client.ScheduleTriggerOptions{}) == nil }, apitest.WaitTimeout, apitest.PollInterval)
	c.WaitUntil("/refunds/before", J{"status": "settled"})
	c.Post("/refunds", refund("after")).Is(201)
	c.WaitUntil("/refunds/after", J{"status": "settled"})
	assert.Len(t, provider.ListRefunds(), 2)

	c.CloseMarketplace()
	output, err := reckon(t, restored.env, "verify").CombinedOutput()
	require.NoError(t, err, string(output))
}
