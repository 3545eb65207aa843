// Package e2e_test runs the built binary as a user would. `make test` builds it first.
package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

type J = apitest.J

// reckon prepares a command that has these settings and none of the test run's own.
func reckon(t *testing.T, settings map[string]string, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := filepath.Abs("../bin/reckon")
	require.NoError(t, err)
	require.FileExists(t, binary, "run make build")
	command := exec.CommandContext(t.Context(), binary, args...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "RECKON_") })
	for name, value := range settings {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// process is a reckon that serves until it is stopped.
type process struct {
	*exec.Cmd
	t      *testing.T
	log    string
	exited chan struct{}
	env    map[string]string
}

// launch starts a command, and returns once it has printed a sign of being ready.
func launch(t *testing.T, command *exec.Cmd, ready string) *process {
	t.Helper()
	log, err := os.CreateTemp(t.TempDir(), "log")
	require.NoError(t, err)
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	require.NoError(t, command.Start())
	p := &process{Cmd: command, t: t, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // its state says how it ended
		close(p.exited)
	}()
	t.Cleanup(func() { <-p.exited })
	require.Eventually(t, func() bool { return p.hasExited() || strings.Contains(p.output(), ready) }, 3*apitest.WaitTimeout, apitest.PollInterval)
	require.Contains(t, p.output(), ready)
	return p
}

// up runs `reckon up`, or `reckon demo`, on a directory.
func up(t *testing.T, verb, dir string, settings map[string]string) *process {
	t.Helper()
	p := launch(t, reckon(t, settings, verb, "--dir", dir, "--free-ports"), "Reckon is up")
	p.env = parseEnvironment(string(readFile(t, dir, "env")))
	return p
}

// parseEnvironment parses the NAME=value lines of an env file.
func parseEnvironment(text string) map[string]string {
	variables := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		variables[name] = value
	}
	return variables
}

func (p *process) client() *apitest.Client {
	return apitest.Connect(p.t, p.env["RECKON_URL"], p.env["RECKON_API_KEY"])
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) end(signal syscall.Signal) {
	require.NoError(p.t, p.Process.Signal(signal))
	<-p.exited
}
