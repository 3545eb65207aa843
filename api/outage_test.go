package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func TestPostgresOutageUnderASaga(t *testing.T) {
	t.Parallel()
	postgres, err := daemon.StartPostgres(t.Context(), t.TempDir(), zap.NewNop())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, postgres.Stop()) })
	testenv.Migrate(t, postgres.URL())
	server := apitest.Start(t, func(config *app.Config) { config.DatabaseURL = postgres.URL() })
	c, temporal := server.Tenant(), server.Temporal()
	c.SetPolicy(J{"gateway_timeout": "1h"})
	c.Post("/settlements", order("waiting", "gateway", 5)).Is(201)
	run := fmt.Sprintf("settlement/%s/waiting", c.TenantID)
	paid := order("o1", "gateway", 99_999, J{"gateway_ref": "r1"})

	require.NoError(t, postgres.Stop())
	refused := c.WithoutRetries().Post("/settlements", paid).IsRejected(503, "try_again")
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))
	assert.NotContains(t, string(refused.Body), "127.0.0.1")

	server.AdvanceClock(apitest.Day)
	require.NoError(t, temporal.SignalWorkflow(t.Context(), run, "", "changed", nil))
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		described, err := temporal.DescribeWorkflowExecution(t.Context(), run, "")
		require.NoError(collect, err)
		require.Len(collect, described.GetPendingActivities(), 1)
		pending := described.GetPendingActivities()[0]
		assert.Equal(collect, "GetSettlementState", pending.GetActivityType().GetName())
		assert.Contains(collect, pending.GetLastFailure().GetMessage(), "reach the database")
	}, apitest.WaitTimeout, apitest.PollInterval)

	require.NoError(t, postgres.Start(t.Context()))
	c.Post("/settlements", paid).Has(J{"status": "settled"})
	c.Get("/journal").Has(J{"items.#": 1})
	var ending string
	require.NoError(t, temporal.GetWorkflow(t.Context(), run, "").Get(t.Context(), &ending))
	assert.Equal(t, "failed", ending)
}

func TestTemporalOutage(t *testing.T) {
	t.Parallel()
	link := testenv.NewTCPProxy(t, testenv.GetTemporalAddress(t))
	c := apitest.Start(t, func(config *app.Config) { config.TemporalAddress = link.Address() }).Tenant()
	c.Post("/settlements", order("cash", "cod", 5)).Is(201)
	paid := order("o1", "gateway", 99_999, J{"gateway_ref": "r1"})

	link.Disconnect()
	c.WithoutRetries().Post("/settlements", paid).IsRejected(503, "try_again").Has(J{"detail": "Temporal is unavailable; send the same request again"})
	c.WithoutRetries().Post("/settlements/cash/cod-collection", nil).IsRejected(503, "try_again")
	c.WithoutRetries().Get("/settlements/cash").Is(200)
	assert.Error(t, c.Server.CheckReady())

	link.Reconnect()
	c.Post("/settlements", paid).Is(201)
	c.Post("/settlements/cash/cod-collection", nil).Is(200)
	c.Get("/journal").Has(J{"items.#": 2})
}

func TestEverythingFinishesWithOneConnection(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, func(config *app.Config) { config.DatabaseURL = testenv.CreateDatabase(t) + "&pool_max_conns=1" }).Tenant()

	for _, answer := range apitest.RunConcurrently(20, func(i int) apitest.Response {
		id := fmt.Sprint("o", i)
		c.Post("/settlements", order(id, "cod", 1_000))
		c.Post("/settlements/"+id+"/cod-collection", nil)
		return c.Post("/settlements/"+id+"/cod-remittance", J{"amount_minor": 1_000})
	}) {
		answer.Is(200).Has(J{"status": "settled"})
	}
	assert.EqualValues(t, 20_000, c.Balance("cash_bank", ""))
}
