package e2e_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http/httptest"
	"net/url"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	temporalworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
	"github.com/reckon-ledger/reckon/internal/testenv"
	"github.com/reckon-ledger/reckon/worker"
)

const historiesFile = "histories.jsonl"

// workflowNameRecorder notes the names of the workflows registered with it.
type workflowNameRecorder struct {
	temporalworker.WorkflowRegistry
	names []string
}

func (r *workflowNameRecorder) RegisterWorkflow(run any) {
	r.names = append(r.names, path.Ext(runtime.FuncForPC(reflect.ValueOf(run).Pointer()).Name())[1:])
}

func (r *workflowNameRecorder) RegisterWorkflowWithOptions(_ any, options workflow.RegisterOptions) {
	r.names = append(r.names, options.Name)
}

// listMissingPatterns lists the workflows, and the ways that a run can go, that no history shows.
func listMissingPatterns(histories []byte) []string {
	var registered workflowNameRecorder
	worker.RegisterWorkflows(&registered)
	expected := []string{"TIMER_FIRED", "UPDATE_COMPLETED", "EXECUTION_SIGNALED", "CONTINUED_AS_NEW", `"activityType":{"name":"GetSettlementState"`}
	for _, name := range registered.names {
		expected = append(expected, `"workflowType":{"name":"`+name+`"`)
	}
	compact := bytes.ReplaceAll(histories, []byte(" "), nil)
	return slices.DeleteFunc(expected, func(mark string) bool { return bytes.Contains(compact, []byte(mark)) })
}

func TestFixtureHistoriesReplay(t *testing.T) {
	t.Parallel()
	eachFixture(t, func(t *testing.T, directory string) {
		var registered workflowNameRecorder
		worker.RegisterWorkflows(&registered)
		replayer := temporalworker.NewWorkflowReplayer()
		worker.RegisterWorkflows(replayer)
		for line := range bytes.Lines(readFixture(t, directory, historiesFile)) {
			history, err := client.HistoryFromJSON(bytes.NewReader(line), client.HistoryJSONOptions{})
			require.NoError(t, err)
			started := history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()
			if workflowType := started.GetWorkflowType().GetName(); !slices.Contains(registered.names, workflowType) {
				assert.Contains(t, temporalutil.Format1WorkflowTypes, strconv.Quote(workflowType), "the upgrade must terminate a type that is no longer registered")
				continue
			}
			assert.NoError(t, replayer.ReplayWorkflowHistory(nil, history), started.GetWorkflowId())
		}
	})
	assert.Empty(t, listMissingPatterns(readFixture(t, "testdata/current", historiesFile)), "have TestRecordHistories run these, then run `make fixtures`")
}

func TestRecordHistories(t *testing.T) {
	t.Parallel()
	database, err := url.Parse(testenv.CreateDatabase(t))
	require.NoError(t, err)
	link := testenv.NewTCPProxy(t, database.Host)
	database.Host = link.Address()
	server := apitest.Start(t, apitest.AllowLoopback, func(config *app.Config) { config.DatabaseURL = database.String() })
	c, temporal, queue := server.Tenant(), server.Temporal(), server.Config.TemporalTaskQueue
	sendSignal := func(order, padding string) {
		require.NoError(t, temporal.SignalWorkflow(t.Context(), fmt.Sprintf("settlement/%s/%s", c.TenantID, order), "", temporalutil.ChangedSignal, padding))
	}
	c.SendAll(apitest.OpeningRequests...)
	for range 10 { // Temporal suggests a new run at 4 MiB of history
		sendSignal("m-cash", strings.Repeat("x", 450<<10))
	}

	link.Disconnect() // so that a local step fails, and goes on as a regular activity
	sendSignal("m-awaited", "")
	require.Eventually(t, func() bool {
		described, err := temporal.DescribeWorkflowExecution(t.Context(), fmt.Sprintf("settlement/%s/m-awaited", c.TenantID), "")
		return err == nil && len(described.GetPendingActivities()) > 0
	}, apitest.WaitTimeout, apitest.PollInterval)
	link.Reconnect()
	c.CloseMarketplace()
	c.SendAll( // not in apitest.ClosingRequests, whose totals the released fixtures must also reach
		newPost("/topups", J{"topup_id": "mistyped", "owner_type": "customer", "owner_id": "c1", "amount_minor": 5, "currency": "VND"}),
		newPost("/topups/mistyped/reverse", J{"reason": "The amount was mistyped"}),
		newPost("/warranty-claims/m-claim/reverse", J{"reason": "The cost was mistyped"}),
		newPost("/warranty-claims/m-claim/complete", J{"agent_id": "m-agent", "cost_minor": 1_500}),
	)

	gateway := httptest.NewServer(sandbox.New())
	defer gateway.Close()
	c.SetPolicy(J{"gateway_url": gateway.URL, "gateway_timeout": "2s"})
	c.Post("/settlements", apitest.BuildOrder("abandoned", "gateway", 5)).Is(201)
	c.Post("/refunds", J{"refund_id": "asked", "order_id": "m-awaited", "amount_minor": 5, "fault": "goodwill", "destination": "source"}).Is(201)
	for name, args := range map[string][]any{
		"ApplyDeadlines":  nil,
		"RestartLostRuns": nil, "ConfirmLoyalty": nil, "RecognizeLastMonth": {c.TenantID}, "SweepWarranties": {c.TenantID},
		"ReconcileOnSchedule": {c.TenantID}, warranty.RecognitionSaga.GetWorkflowType(): {warranty.NewRecognitionRef(c.TenantID, "2025-04")},
	} {
		run, err := temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: queue}, name, args...)
		require.NoError(t, err)
		require.NoError(t, run.Get(t.Context(), nil), name)
	}
	c.WaitUntil("/refunds/asked", J{"status": "settled"})
	c.WaitUntil("/settlements/abandoned", J{"status": "failed"})

	var histories []byte
	require.EventuallyWithT(t, func(collect *assert.CollectT) { // the list of runs lags
		histories = historiesOn(t, temporal, queue)
		assert.Empty(collect, listMissingPatterns(histories), "give each a move in apitest.OpeningRequests, or start it in this test")
	}, apitest.WaitTimeout, 50*apitest.PollInterval)
	writeFixture(t, getRecordingDirectory(t), historiesFile, anonymous(t, histories))
}

// historiesOn gives a line to each run of a task queue, but for those that went just as another did.
func historiesOn(t *testing.T, temporal client.Client, queue string) (lines []byte) {
	listed, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("TaskQueue = %q", queue), PageSize: 1000})
	require.NoError(t, err)
	byCourse := map[string][]byte{}
	for _, run := range listed.GetExecutions() {
		history, course := &historypb.History{}, run.GetType().GetName()
		events := temporal.GetWorkflowHistory(t.Context(), run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId(), false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events.HasNext() {
			event, err := events.Next()
			require.NoError(t, err)
			history.Events = append(history.Events, event)
			course += " " + event.GetEventType().String() + event.GetWorkflowExecutionUpdateAcceptedEventAttributes().GetAcceptedRequest().GetInput().GetName()
		}
		byCourse[course], err = temporalproto.CustomJSONMarshalOptions{}.Marshal(history)
		require.NoError(t, err)
	}
	for _, course := range slices.Sorted(maps.Keys(byCourse)) {
		lines = append(append(lines, byCourse[course]...), '\n')
	}
	return lines
}
