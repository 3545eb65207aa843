package daemon_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
)

// TestMain lets the test binary act as a server's parent process, which a test can kill.
func TestMain(m *testing.M) {
	name, dir, isParent := strings.Cut(os.Getenv("DAEMON_TEST_PARENT"), ":")
	if !isParent {
		os.Exit(m.Run())
	}
	server, err := serverKinds[name].start(context.Background(), dir, zap.NewNop())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.PID(), server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func startParentProcess(t *testing.T, name, dir string) (output io.Reader, kill func()) {
	t.Helper()
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), "DAEMON_TEST_PARENT="+name+":"+dir)
	parent.Stderr = os.Stderr
	_, err := parent.StdinPipe()
	require.NoError(t, err)
	output, err = parent.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, parent.Start())
	return output, func() {
		require.NoError(t, parent.Process.Kill())
		require.Error(t, parent.Wait())
	}
}

// isRunning returns false for a zombie too, because this process can't reap an orphan.
func isRunning(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestServerExitsWhenParentIsKilled(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, name string, k serverKind) {
		dir := t.TempDir()
		output, kill := startParentProcess(t, name, dir)
		var pid int
		var address string
		_, err := fmt.Fscan(output, &pid, &address)
		require.NoError(t, err)

		password, err := os.ReadFile(filepath.Join(dir, "password"))
		require.NoError(t, err)
		arguments, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		require.NoError(t, err)
		assert.NotContains(t, string(arguments), string(password))

		kill()
		require.Eventually(t, func() bool { return !isRunning(pid) }, waitTimeout, waitInterval)
		assert.Equal(t, address, k.startServer(t, dir).URL())
	})
}

func TestInterruptedInitdbIsRepeated(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, kill := startParentProcess(t, "postgres", dir)
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(dir, "data.new", "global", "pg_control"))
		return err == nil
	}, waitTimeout, waitInterval)
	kill()

	assert.Equal(t, "reckon", mustQuery(t, serverKinds["postgres"].startServer(t, dir), "SELECT current_database()"))
}

// Systems without a parent-death signal leave such orphans.
func TestStartTerminatesOrphan(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	livenessLock, err := os.Create(filepath.Join(dir, "tenancy"))
	require.NoError(t, err)
	require.NoError(t, syscall.Flock(int(livenessLock.Fd()), syscall.LOCK_EX))
	orphan := exec.CommandContext(t.Context(), "sleep", "600")
	orphan.ExtraFiles = []*os.File{livenessLock}
	require.NoError(t, orphan.Start())
	require.NoError(t, livenessLock.Close())
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pid"), fmt.Append(nil, orphan.Process.Pid), 0o600))

	serverKinds["redis"].startServer(t, dir)
	assert.ErrorContains(t, orphan.Wait(), "terminated")
}
