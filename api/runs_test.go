package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/testenv"
	"github.com/reckon-ledger/reckon/workflows"
)

// interventions are what Ops may do to a run.
var interventions = map[string]func(t *testing.T, temporal client.Client, workflowID string){
	"cancel": func(t *testing.T, temporal client.Client, workflowID string) {
		require.NoError(t, temporal.CancelWorkflow(t.Context(), workflowID, ""))
	},
	"terminate": func(t *testing.T, temporal client.Client, workflowID string) {
		require.NoError(t, temporal.TerminateWorkflow(t.Context(), workflowID, "", "test"))
	},
	"reset": resetWorkflow,
}

// resetWorkflow resets a workflow to its first task, once it has finished one.
func resetWorkflow(t *testing.T, temporal client.Client, workflowID string) {
	t.Helper()
	_, err := temporal.ResetWorkflowExecution(t.Context(), &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: workflowID},
		WorkflowTaskFinishEventId: awaitFirstTask(t, temporal, workflowID), Reason: "test", RequestId: uuid.NewString(),
	})
	require.NoError(t, err)
}

// awaitFirstTask returns the id of the event that ends it.
func awaitFirstTask(t *testing.T, temporal client.Client, workflowID string) int64 {
	t.Helper()
	history := temporal.GetWorkflowHistory(t.Context(), workflowID, "", true, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for history.HasNext() {
		event, err := history.Next()
		require.NoError(t, err)
		if event.GetEventType() == enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			return event.GetEventId()
		}
	}
	require.Fail(t, "the run finished no task")
	return 0
}

func TestCashOrderFinishesWhateverHappensToItsRun(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	temporal := server.Temporal()
	for name, intervene := range interventions {
		t.Run(name, func(t *testing.T) {
			c := server.Tenant().For(t)
			run := fmt.Sprintf("settlement/%s/o1", c.TenantID)

			c.Post("/settlements", order("o1", "cod", 99_999)).Is(201)
			intervene(t, temporal, run)
			c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 1}).IsRejected(409, "wrong_state")
			c.Post("/settlements/o1/cod-collection", nil).Is(200)
			intervene(t, temporal, run) // a reset applies the refused remittance again, which would now fit
			c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 99_999}).Is(200).Has(J{"status": "settled"})

			c.HasBooks(Books{"cash_bank": 99_999, "vat_payable": 7_407, "revenue_commission": 13_889, "agent_payable": 78_703})
			c.HasEvents("o1", "SettlementCreated", "PaymentConfirmed", "CODCollected", "CODRemitted", "SettlementSettled")
		})
	}
}

func TestCommandSurvivesAnInterventionAfterItsRunHasAcceptedIt(t *testing.T) {
	t.Parallel()
	for name, intervene := range interventions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := apitest.Start(t)
			c, temporal, sql := server.Tenant(), server.Temporal(), testenv.Connect(t, server.Config.DatabaseURL)
			run := fmt.Sprintf("settlement/%s/o1", c.TenantID)
			c.Post("/settlements", order("o1", "cod", 99_999)).Is(201)

			_, err := sql.Exec(t.Context(), "ALTER TABLE verdicts RENAME TO away") // only a command's step fails, and is retried
			require.NoError(t, err)
			answer := make(chan apitest.Response)
			go func() { answer <- c.WithoutRetries().Post("/settlements/o1/cod-collection", nil) }()
			require.Eventually(t, func() bool {
				now, err := temporal.DescribeWorkflowExecution(t.Context(), run, "")
				return err == nil && len(now.GetPendingActivities()) > 0
			}, apitest.WaitTimeout, apitest.PollInterval)
			intervene(t, temporal, run)
			_, err = sql.Exec(t.Context(), "ALTER TABLE away RENAME TO verdicts")
			require.NoError(t, err)

			(<-answer).Is(200).Has(J{"status": "cod_collected"})
			c.HasEvents("o1", "SettlementCreated", "PaymentConfirmed", "CODCollected")
		})
	}
}

func TestResetOfACreationRepeatsItsAnswersAndPostsNothing(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, temporal := server.Tenant(), server.Temporal()
	c.SetPolicy(J{"vat_rates": []J{{"from": "2026-01-01", "bps": 800}}})
	tooEarly := order("early", "gateway", 5, J{"gateway_ref": "r0", "occurred_at": "2025-06-01T00:00:00Z"})
	run := c.Post("/settlement-batches", J{"items": []J{order("o1", "gateway", 99_999, J{"gateway_ref": "r1"}), tooEarly}}).
		Has(J{"results.#.status_code": []int{201, 422}}).Get("results.0.settlement.workflow_id").String()
	c.SetPolicy(J{"vat_rates": []J{{"from": "2020-01-01", "bps": 800}}})

	resetWorkflow(t, temporal, run)
	var outcomes []saga.ItemResult
	require.NoError(t, temporal.GetWorkflow(t.Context(), run, "").Get(t.Context(), &outcomes))

	assert.Equal(t, saga.ItemResult{}, outcomes[0])
	assert.EqualValues(t, "no_vat_rate", outcomes[1].Problem.Code)
	c.Get("/journal").Has(J{"items.#": 1})
}

func TestSweepRestartsAnOpenRecordThatLostItsRun(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, temporal := server.Tenant(), server.Temporal()
	c.Post("/settlements", order("o1", "gateway", 5)).Is(201)
	interventions["terminate"](t, temporal, fmt.Sprintf("settlement/%s/o1", c.TenantID))
	server.AdvanceClock(apitest.Day)

	require.Eventually(t, func() bool {
		sweep, err := temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: server.Config.TemporalTaskQueue}, workflows.RestartLostRuns)
		return err == nil && sweep.Get(t.Context(), nil) == nil && c.Get("/settlements/o1").Get("failure_reason").Str == "gateway_timeout"
	}, apitest.WaitTimeout, apitest.PollInterval)
}

func TestUpdateFromTemporalFailsWithItsReasonOrReturnsTheState(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, temporal := server.Tenant(), server.Temporal()
	workflowID := c.Post("/settlements", order("o1", "cod", 100)).Is(201).Get("workflow_id").Str
	sendUpdate := func(name string, args ...any) (result saga.CommandResult, err error) {
		update, err := temporal.UpdateWorkflow(t.Context(), client.UpdateWorkflowOptions{
			WorkflowID: workflowID, UpdateName: name, Args: args, WaitForStage: client.WorkflowUpdateStageCompleted,
		})
		if err == nil {
			err = update.Get(t.Context(), &result)
		}
		return result, err
	}
	requireFailure := func(reason, name string, args ...any) {
		_, err := sendUpdate(name, args...)
		require.ErrorContains(t, err, reason)
	}

	requireFailure("wrong_state", "cod-remittance", J{"amount_minor": 100})
	requireFailure("unknown update", "cod-colection")
	collected, err := sendUpdate("cod-collection")
	require.NoError(t, err)
	assert.Equal(t, "waiting for agent a1 to remit cash", collected.State.Description)
	requireFailure("amount_minor", "cod-remittance", J{"amount_minor": -1})
	requireFailure("amount", "cod-remittance", J{"amount": 100})

	var state saga.State
	queried, err := temporal.QueryWorkflow(t.Context(), workflowID, "", "state")
	require.NoError(t, err)
	require.NoError(t, queried.Get(&state))
	assert.Equal(t, collected.State, state)

	remitted, err := sendUpdate("cod-remittance", J{"amount_minor": 100})
	require.NoError(t, err)
	assert.Equal(t, saga.State{Status: "settled", Description: "settled"}, remitted.State)
}

func TestOneHistoryShowsAnOrdersWholeLife(t *testing.T) {
	t.Parallel()
	const clientCount, amount = 64, 123_457
	server := apitest.Start(t)
	c, temporal := server.Tenant(), server.Temporal()
	apitest.RunConcurrently(clientCount, func(i int) apitest.Response {
		orderID := fmt.Sprint("o", i)
		if request := order(orderID, "cod", amount); i%2 == 0 {
			c.Post("/settlements", request).Is(201)
		} else {
			c.Post("/settlement-batches", J{"items": []J{request}}).Is(200)
		}
		c.Post("/settlements/"+orderID+"/cod-collection", nil).Is(200)
		return c.Post("/settlements/"+orderID+"/cod-remittance", J{"amount_minor": amount}).Is(200)
	})

	for i := range clientCount {
		var history strings.Builder
		workflowID := fmt.Sprintf("settlement/%s/o%d", c.TenantID, i)
		for events := temporal.GetWorkflowHistory(t.Context(), workflowID, "", true, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(t, err)
			history.WriteString(event.String())
		}
		assert.Regexp(t, `create.*123457.*cod-remittance`, history.String(), workflowID)
		assert.Contains(t, history.String(), "cod-collection", workflowID)
	}
}

func TestRequestsThatQueueUpLeaveTogether(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	quiet := c.Settle("alone", 5)
	assert.Contains(t, quiet.Get("workflow_id").String(), fmt.Sprintf("settlement/%s/alone/", c.TenantID))

	runs := map[string]bool{}
	for _, answer := range apitest.RunConcurrently(200, func(i int) apitest.Response { return c.Post("/settlements", order(fmt.Sprint("o", i), "wallet", 5)) }) {
		runs[answer.Is(201).Get("run_id").String()] = true
	}
	assert.Less(t, len(runs), 200)
}
