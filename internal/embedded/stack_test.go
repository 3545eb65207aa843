package embedded_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/embedded"
	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

const namespace = "books"

func startStack(t *testing.T, o embedded.Options) (*embedded.Stack, client.Client) {
	t.Helper()
	o.FreePorts, o.TemporalNamespace = true, namespace
	stack, err := embedded.Start(t.Context(), o)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, stack.Stop()) })
	temporalClient, err := client.DialContext(t.Context(), client.Options{HostPort: stack.TemporalAddress, Namespace: namespace})
	require.NoError(t, err)
	t.Cleanup(temporalClient.Close)
	return stack, temporalClient
}

func fetchBody(ctx context.Context, url string) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err.Error()
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestWorkflowExecutionSurvivesRestart(t *testing.T) {
	t.Parallel()
	o := embedded.Options{Dir: t.TempDir()}
	first, temporalClient := startStack(t, o)

	orderID := temporal.NewSearchAttributeKeyKeyword("OrderId")
	_, err := temporalClient.OperatorService().AddSearchAttributes(t.Context(), &operatorservice.AddSearchAttributesRequest{
		Namespace:        namespace,
		SearchAttributes: map[string]enums.IndexedValueType{orderID.GetName(): enums.INDEXED_VALUE_TYPE_KEYWORD},
	})
	require.NoError(t, err)
	execution, err := temporalClient.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{
		TaskQueue:             "unattended",
		TypedSearchAttributes: temporal.NewSearchAttributes(orderID.ValueSet("order-1")),
	}, "Waiting")
	require.NoError(t, err, "a new search attribute must be usable immediately")

	_, err = embedded.Start(t.Context(), o)
	require.ErrorIs(t, err, daemon.ErrInUse)
	require.NoError(t, first.Stop())

	second, _ := startStack(t, o)
	assert.Equal(t,
		[]string{first.DatabaseURL, first.RedisURL, first.TemporalAddress, first.TemporalUIURL},
		[]string{second.DatabaseURL, second.RedisURL, second.TemporalAddress, second.TemporalUIURL})
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		found := fetchBody(t.Context(), second.TemporalUIURL+"/api/v1/namespaces/books/workflows?query=OrderId%3D'order-1'")
		assert.Contains(c, found, execution.GetRunID())
	}, time.Minute, 50*time.Millisecond)
	assert.Contains(t, fetchBody(t.Context(), second.TemporalUIURL+"/api/v1/settings"), `"DisableNewsFetch":true`)
}

func TestScheduledActivityCanBePausedAndReset(t *testing.T) {
	t.Parallel()
	_, temporalClient := startStack(t, embedded.Options{Dir: t.TempDir()})

	attempted := make(chan activity.Info, 1)
	fail := func(ctx context.Context) error {
		attempted <- activity.GetInfo(ctx)
		return errors.New("not yet")
	}
	w := worker.New(temporalClient, "sweeps", worker.Options{})
	w.RegisterActivityWithOptions(fail, activity.RegisterOptions{Name: "Fail"})
	w.RegisterWorkflowWithOptions(func(ctx workflow.Context) error {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			StartToCloseTimeout: time.Minute,
			RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Hour},
		}), "Fail").Get(ctx, nil)
	}, workflow.RegisterOptions{Name: "Sweep"})
	require.NoError(t, w.Start())
	defer w.Stop()

	_, err := temporalClient.ScheduleClient().Create(t.Context(), client.ScheduleOptions{
		ID:                 "sweep",
		Action:             &client.ScheduleWorkflowAction{Workflow: "Sweep", TaskQueue: "sweeps"},
		TriggerImmediately: true,
	})
	require.NoError(t, err)
	var info activity.Info
	select {
	case info = <-attempted:
	case <-time.After(time.Minute):
		require.FailNow(t, "the Schedule started no workflow execution")
	}

	execution := &common.WorkflowExecution{WorkflowId: info.WorkflowExecution.ID}
	_, err = temporalClient.WorkflowService().PauseActivity(t.Context(), &workflowservice.PauseActivityRequest{
		Namespace: namespace, Execution: execution, Activity: &workflowservice.PauseActivityRequest_Id{Id: info.ActivityID},
	})
	assert.NoError(t, err)
	_, err = temporalClient.WorkflowService().ResetActivity(t.Context(), &workflowservice.ResetActivityRequest{
		Namespace: namespace, Execution: execution, Activity: &workflowservice.ResetActivityRequest_Id{Id: info.ActivityID},
		KeepPaused: true,
	})
	assert.NoError(t, err)
}

func TestExternalServersAreUsedAndCanRestart(t *testing.T) {
	t.Parallel()
	postgres, err := daemon.StartPostgres(t.Context(), t.TempDir(), zap.NewNop())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, postgres.Stop()) })
	redis, err := daemon.StartRedis(t.Context(), t.TempDir(), zap.NewNop())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, redis.Stop()) })

	o := embedded.Options{Dir: t.TempDir(), DatabaseURL: postgres.URL() + "&pool_max_conns=4", RedisURL: redis.URL()}
	stack, temporalClient := startStack(t, o)
	assert.Equal(t, o.DatabaseURL, stack.DatabaseURL)
	assert.NoDirExists(t, filepath.Join(o.Dir, "postgres"))
	assert.NoDirExists(t, filepath.Join(o.Dir, "redis"))

	require.NoError(t, postgres.Kill())
	require.NoError(t, postgres.Start(t.Context()))
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := temporalClient.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: "unattended"}, "Waiting")
		assert.NoError(c, err)
	}, time.Minute, 50*time.Millisecond)

	o.Dir, o.TemporalAddress = t.TempDir(), stack.TemporalAddress
	joined, _ := startStack(t, o)
	assert.Contains(t, fetchBody(t.Context(), joined.TemporalUIURL+"/api/v1/namespaces"), namespace)
}

func TestPortInUseErrorSuggestsFreePorts(t *testing.T) {
	t.Parallel()
	// If Listen fails, the port is already in use, which is what the test needs.
	if listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:7233"); err == nil {
		defer listener.Close()
	}
	_, err := embedded.Start(t.Context(), embedded.Options{Dir: t.TempDir()})
	assert.ErrorContains(t, err, "port 7233 for Temporal is taken: free it, or pass --free-ports")
}
