package api_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func hasWorkflowStatus(c *apitest.Client, ref saga.Ref, status enumspb.WorkflowExecutionStatus) func() bool {
	ref.TenantID = c.TenantID
	temporal := c.Server.Temporal()
	return func() bool {
		run, err := temporal.DescribeWorkflowExecution(context.Background(), ref.WorkflowID(), "")
		return err == nil && run.GetWorkflowExecutionInfo().GetStatus() == status
	}
}

func isWorkflowRunning(c *apitest.Client, ref saga.Ref) func() bool {
	return hasWorkflowStatus(c, ref, enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING)
}

func orderRef(id ident.ID) saga.Ref { return saga.Ref{Saga: settlement.Saga, ID: id} }

func ordersBy(method string, count int) (items []J) {
	for i := range count {
		items = append(items, order(fmt.Sprint("o", i), method, 100))
	}
	return items
}

// collectAndRemit settles an order's cash as a group's run would, behind the back of the order's own.
func collectAndRemit(t *testing.T, server *apitest.Server, ref saga.Ref) {
	reply, err := server.Store.CollectCash(t.Context(), saga.CommandRequest[settlement.CODCollection]{Ref: ref, Origin: books.Origin{RequestID: uuid.New()}})
	require.NoError(t, err)
	require.Nil(t, reply.Problem)
	reply, err = server.Store.RemitCash(t.Context(), saga.CommandRequest[settlement.CODRemittance]{
		Ref: ref, Origin: books.Origin{RequestID: uuid.New()}, Command: settlement.CODRemittance{AmountMinor: new(money.Minor(100))},
	})
	require.NoError(t, err)
	require.Equal(t, saga.CommandResult{State: saga.State{Status: "settled", Description: "settled"}}, reply)
}

func TestEveryRecordThatABatchLeavesWaitingGetsARun(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()

	c.Post("/settlement-batches", J{"items": ordersBy("cod", 5)}).Is(200)

	for i := range 5 {
		require.Eventually(t, isWorkflowRunning(c, orderRef(ident.ID(fmt.Sprint("o", i)))), apitest.WaitTimeout, apitest.PollInterval)
	}
}

func TestRecordThatClosesWithNoWorkerNeedsNoRunButOneThatItHasIsTold(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.Post("/settlements", order("attended", "cod", 100)).Is(201)
	idle := server.Replica(func(config *app.Config) { config.Roles = []app.Role{app.RoleAPI} })
	server.Stop()
	_, err := idle.Store.Settle(t.Context(), saga.Batch[settlement.Request]{TenantID: c.TenantID, Requests: []saga.BatchRequest[settlement.Request]{{
		Items: []settlement.Request{cashOrder("brief"), cashOrder("open")},
	}}})
	require.NoError(t, err)

	for _, id := range []ident.ID{"attended", "brief"} {
		collectAndRemit(t, idle, saga.Ref{Saga: settlement.Saga, TenantID: c.TenantID, ID: id})
	}

	var queued string
	require.NoError(t, testenv.Connect(t, server.Config.DatabaseURL).
		QueryRow(t.Context(), "SELECT string_agg(id || ' ' || is_closed, ', ' ORDER BY id) FROM signal_outbox").Scan(&queued))
	assert.Equal(t, "attended true, open false", queued)
	server.Restart()
	require.Eventually(t, hasWorkflowStatus(c, orderRef("attended"), enumspb.WORKFLOW_EXECUTION_STATUS_COMPLETED), apitest.WaitTimeout, apitest.PollInterval)
	require.Eventually(t, isWorkflowRunning(c, orderRef("open")), apitest.WaitTimeout, apitest.PollInterval)
}

func cashOrder(id ident.ID) settlement.Request {
	return settlement.Request{OrderID: id, Payment: settlement.Payment{Method: settlement.COD}, AmountMinor: 100, Currency: "VND", CustomerID: "c1", AgentID: "a1"}
}

func TestRecordTimesOutThoughOlderOnesAreStillWaitingForRuns(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	_, err := testenv.Connect(t, server.Config.DatabaseURL).Exec(t.Context(), `
		INSERT INTO signal_outbox (tenant_id, saga, id, is_closed, may_have_workflow, queued_at)
		SELECT $1, 'settlement', 'older-' || n, true, true, '2020-01-01' FROM generate_series(1, 50000) n`, c.TenantID)
	require.NoError(t, err)
	c.Post("/settlement-batches", J{"items": ordersBy("gateway", 2)}).Is(200)

	server.AdvanceClock(apitest.Day)

	c.WaitUntil("/settlements/o1", J{"status": "failed", "failure_reason": "gateway_timeout"})
	vitals, err := server.Store.GetStats(t.Context())
	require.NoError(t, err)
	assert.Positive(t, vitals.QueuedSignals)
}

func TestConcurrentCommandsEachUpdateTheirOwnWorkflow(t *testing.T) {
	t.Parallel()
	const orders = 60
	server := apitest.Start(t)
	apart := server.Replica(func(config *app.Config) { config.Roles = []app.Role{app.RoleAPI} })
	for name, front := range map[string]*apitest.Server{"with a worker": server, "without": apart} {
		t.Run(name, func(t *testing.T) {
			c := front.Tenant().For(t)
			c.Post("/settlement-batches", J{"items": ordersBy("gateway", orders)}).Is(200)

			answers := apitest.RunConcurrently(orders, func(i int) apitest.Response {
				if i%3 == 0 {
					return c.Post(fmt.Sprintf("/settlements/o%d/cod-remittance", i), J{"amount_minor": 100})
				}
				return c.Post(fmt.Sprintf("/settlements/o%d/gateway-results", i), J{"outcome": "succeeded", "gateway_ref": fmt.Sprint("r", i), "amount_minor": 100})
			})

			for i, answer := range answers {
				if i%3 == 0 {
					answer.IsRejected(409, "wrong_state")
				} else {
					answer.Is(200).Has(J{"status": "settled", "gateway_ref": fmt.Sprint("r", i), "workflow_id": fmt.Sprintf("settlement/%s/o%d", c.TenantID, i)})
				}
			}
			c.HasBooks(Books{"cash_gateway": 4_000, "vat_payable": 280, "revenue_commission": 560, "agent_payable": 3_160})
		})
	}
}

// hold locks the settlements that match until it is released, and says how many connections are waiting.
func hold(t *testing.T, server *apitest.Server, condition string) (waiting func() int, release func()) {
	sql := testenv.Connect(t, server.Config.DatabaseURL)
	_, err := sql.Exec(t.Context(), "BEGIN; SELECT FROM settlements WHERE "+condition+" FOR UPDATE")
	require.NoError(t, err)
	watcher := testenv.Connect(t, server.Config.DatabaseURL)
	waiting = func() (count int) {
		const waiters = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
		assert.NoError(t, watcher.QueryRow(t.Context(), waiters).Scan(&count))
		return count
	}
	return waiting, func() {
		_, err := sql.Exec(t.Context(), "ROLLBACK")
		require.NoError(t, err)
	}
}

func TestCommandsThatAreHeldUpHoldUpNoOther(t *testing.T) {
	t.Parallel()
	const orders, held = 20, 4
	server := apitest.Start(t)
	c := server.Replica(func(config *app.Config) { config.Roles = []app.Role{app.RoleAPI} }).Tenant()
	c.Post("/settlement-batches", J{"items": ordersBy("cod", orders)}).Is(200)
	_, release := hold(t, server, "order_id IN ('o0', 'o5', 'o10', 'o15')")

	answers := make(chan apitest.Response)
	for i := range orders {
		go func() { answers <- c.WithoutRetries().Post(fmt.Sprintf("/orders/o%d/void", i), nil) }()
	}

	for answered := range orders {
		if answered == orders-held {
			release()
		}
		(<-answers).Is(200).Has(J{"status": "voided"})
	}
}

func TestCrowdForOneRecordTakesOneConnection(t *testing.T) {
	t.Parallel()
	const crowd = 40
	server := apitest.Start(t)
	c := server.Tenant()
	c.Post("/settlements", order("hot", "cod", 100)).Is(201)
	waiting, release := hold(t, server, "true")

	answers := make(chan apitest.Response)
	for range crowd {
		go func() { answers <- c.Post("/settlements/hot/cod-collection", nil) }()
	}

	require.Eventually(t, func() bool { return waiting() > 0 }, apitest.WaitTimeout, apitest.PollInterval)
	server.Tenant().Settle("elsewhere", 100)
	assert.Equal(t, 1, waiting())
	release()
	for range crowd {
		(<-answers).Is(200).Has(J{"status": "cod_collected"})
	}
}

func TestSweepAppliesADeadlineThatTheWorkflowHasNoTimerFor(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, temporal := server.Tenant(), server.Temporal()
	c.Post("/settlements", order("o1", "cod", 100)).Is(201)
	ref := saga.Ref{Saga: settlement.Saga, TenantID: c.TenantID, ID: "o1"}
	awaitFirstTask(t, temporal, ref.WorkflowID())
	// The run's step commits, and then its task is lost.
	_, err := server.Store.CollectCash(db.WithWorkflowExecution(t.Context(), books.Run{WorkflowID: ref.WorkflowID()}),
		saga.CommandRequest[settlement.CODCollection]{Ref: ref, Origin: books.Origin{RequestID: uuid.New()}})
	require.NoError(t, err)
	server.AdvanceClock(30 * apitest.Day)

	c.WaitUntil("/alerts?kind=cod_overdue", J{"items.#": 1})
}

func TestWorkflowThatOpsStartWithBadInputEndsWithTheReason(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, temporal := server.Tenant(), server.Temporal()
	execute := func(workflowType string, input J) error {
		execution, err := temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: server.Config.TemporalTaskQueue}, workflowType, input)
		require.NoError(t, err)
		return execution.Get(t.Context(), nil)
	}
	create := func(request J) error {
		return execute("settlement-saga", J{"saga": "settlement", "tenant_id": c.TenantID, "id": "o1", "create": J{"request": request}})
	}

	require.NoError(t, execute("Settle", J{"tenant_id": c.TenantID}))
	require.ErrorContains(t, create(order("o1", "cod", 100, J{"vat": 5})), "vat")
	require.ErrorContains(t, create(order("o2", "cod", 100)), `this is the workflow of "o1"`)
	c.Get("/settlements").Has(J{"items.#": 0})
}
