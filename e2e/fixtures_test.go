package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// directoryDatabases are all that is durable in an `up` directory, besides its env file.
var directoryDatabases = []string{"reckon", "reckon_temporal", "reckon_visibility"}

// inCluster runs a directory's PostgreSQL alone, and visits each database.
func inCluster(t *testing.T, dir string, databases []string, visit func(name, url string)) {
	postgres, err := daemon.StartPostgres(t.Context(), filepath.Join(dir, "postgres"), zap.NewNop())
	require.NoError(t, err)
	defer func() { require.NoError(t, postgres.Stop()) }()
	for _, name := range databases {
		require.NoError(t, daemon.EnsureDatabase(t.Context(), postgres.URL(), name))
		visit(name, strings.Replace(postgres.URL(), "/reckon?", "/"+name+"?", 1))
	}
}

func TestRecordDirectory(t *testing.T) {
	t.Parallel()
	dir, directory := t.TempDir(), getRecordingDirectory(t)
	running := up(t, "up", dir, nil)
	running.client().SendAll(apitest.OpeningRequests...)
	running.end(syscall.SIGTERM)
	writeFixture(t, directory, "env", []byte("RECKON_API_KEY="+running.env["RECKON_API_KEY"]+"\n"))
	inCluster(t, dir, directoryDatabases, func(name, url string) { writeFixture(t, directory, name+".sql", portableDump(t, url)) })
}

// upFrom starts `reckon up` on a directory rebuilt from a fixture.
func upFrom(t *testing.T, directory string, databases ...string) *process {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "env"), readFixture(t, directory, "env"), 0o600))
	restoreDatabases(t, dir, directory, databases)
	return up(t, "up", dir, nil)
}

// restoreDatabases loads the SQL dumps of fixture into the cluster of the `up` directory dir.
func restoreDatabases(t *testing.T, dir, fixture string, databases []string) {
	inCluster(t, dir, databases, func(name, url string) {
		_, err := testenv.Connect(t, url).Exec(t.Context(), string(readFixture(t, fixture, name+".sql")))
		require.NoError(t, err)
	})
}

func (p *process) temporal() client.Client {
	temporal, err := client.DialContext(p.t.Context(), client.Options{HostPort: p.env["RECKON_TEMPORAL_ADDRESS"]})
	require.NoError(p.t, err)
	p.t.Cleanup(temporal.Close)
	return temporal
}

// getOpenWorkflow waits until an entity has a running workflow of the current type, which an upgrade starts in the background.
func (p *process) getOpenWorkflow(t *testing.T, sagaName saga.Name, id ident.ID) client.WorkflowRun {
	t.Helper()
	ref, temporal := saga.Ref{Saga: sagaName, TenantID: uuid.MustParse(p.client().Get("/tenant").Get("tenant_id").Str), ID: id}, p.temporal()
	var runID string
	require.Eventually(t, func() bool {
		described, err := temporal.DescribeWorkflowExecution(t.Context(), ref.WorkflowID(), "")
		info := described.GetWorkflowExecutionInfo()
		runID = info.GetExecution().GetRunId()
		return err == nil && info.GetType().GetName() == sagaName.GetWorkflowType() && info.GetCloseTime() == nil
	}, apitest.WaitTimeout, apitest.PollInterval, "workflow %s is not running", ref.WorkflowID())
	return temporal.GetWorkflow(t.Context(), ref.WorkflowID(), runID)
}

// requireCompletion waits until execution completes without an error.
func requireCompletion(t *testing.T, execution client.WorkflowRun) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), apitest.WaitTimeout)
	defer cancel()
	require.NoError(t, execution.Get(ctx, nil), execution.GetID())
}

func TestFixtureDirectoryOpensAndItsRunsFinish(t *testing.T) {
	t.Parallel()
	eachFixture(t, func(t *testing.T, directory string) {
		running := upFrom(t, directory, directoryDatabases...)
		waiting := running.getOpenWorkflow(t, "settlement", "m-cash")
		running.client().CloseMarketplace()
		requireCompletion(t, waiting)
	})
}

func TestFixtureDatabaseOpensWithoutTemporalsState(t *testing.T) {
	t.Parallel()
	eachFixture(t, func(t *testing.T, directory string) { upFrom(t, directory, "reckon").client().CloseMarketplace() })
}
