package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reckon-ledger/reckon/bench/peers"
	"github.com/reckon-ledger/reckon/bench/product"
)

// commandLimit is how long a timed command may take before the run goes on without its figure.
const commandLimit = 3 * time.Minute

// stack is a running `reckon up`: the product, and the servers that it shares with its peers.
type stack struct {
	reckon   *product.Reckon
	servers  peers.Servers
	settings map[string]string
	binary   string
	// pace is the steady load's settlements a second.
	pace int

	// These are set only if it was started here.
	up  *process
	dir string
}

func join(envFile string) (*stack, error) {
	on := &stack{}
	return on, on.read(envFile)
}

// read takes in the env file that `reckon up` writes once it is ready.
func (s *stack) read(envFile string) error {
	text, err := os.ReadFile(envFile)
	if err != nil {
		return err
	}
	env := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), "="); value != "" {
			env[name] = value
		}
	}
	for _, name := range []string{"RECKON_URL", "RECKON_API_KEY", "RECKON_DATABASE_URL", "RECKON_TEMPORAL_ADDRESS"} {
		if env[name] == "" {
			return fmt.Errorf("%s has no %s", envFile, name)
		}
	}
	s.settings, s.servers = env, peers.Servers{
		DatabaseURL:       env["RECKON_DATABASE_URL"],
		TemporalAddress:   env["RECKON_TEMPORAL_ADDRESS"],
		TemporalNamespace: cmp.Or(env["RECKON_TEMPORAL_NAMESPACE"], "default"),
	}
	if s.reckon == nil { // a restart keeps the address and the key
		s.reckon, err = product.New(env["RECKON_URL"], env["RECKON_API_KEY"])
	}
	return err
}

// withUp starts `reckon up` in a temporary folder, calls use, and leaves nothing behind.
func withUp(ctx context.Context, binary string, use func(*stack) error) (err error) {
	dir, err := os.MkdirTemp("", "reckon-bench-")
	if err != nil {
		return err
	}
	on := &stack{binary: binary, dir: dir}
	if err = on.start(ctx); err == nil {
		err = use(on)
	}
	if on.up != nil {
		on.up.stop()
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%w\n\n%s", err, on.up.lastWords())
		}
	}
	return errors.Join(err, os.RemoveAll(dir))
}

func (s *stack) start(ctx context.Context) (err error) {
	envFile, began := filepath.Join(s.dir, "env"), time.Now()
	if s.up, err = launch(ctx, s.binary, nil, nil, "up", "--dir", s.dir, "--free-ports"); err != nil {
		return err
	}
	return s.up.awaitReady(ctx, func(context.Context) error {
		if file, err := os.Stat(envFile); err == nil && file.ModTime().Before(began) {
			return fmt.Errorf("%s is still that of the last start", envFile)
		}
		return s.read(envFile)
	})
}

// timeRestart returns the seconds from stopping `up` until it is ready again, or zero if it was joined.
func (s *stack) timeRestart(ctx context.Context) (float64, error) {
	if s.up == nil {
		return 0, nil
	}
	began := time.Now()
	s.up.stop()
	err := s.start(ctx)
	return time.Since(began).Seconds(), err
}

// run runs a command to its end, as the holder of a key.
func (s *stack) run(ctx context.Context, key string, stdout io.Writer, args ...string) error {
	settings := maps.Clone(s.settings)
	settings["RECKON_API_KEY"] = key
	command, err := launch(ctx, s.binary, settings, stdout, args...)
	if err != nil {
		return err
	}
	return command.finish(ctx)
}

// timeCommand returns the seconds that a command took, or zero if it had to be stopped.
func (s *stack) timeCommand(ctx context.Context, key string, stdout io.Writer, args ...string) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	began := time.Now()
	switch err := s.run(ctx, key, stdout, args...); {
	case errors.Is(err, context.DeadlineExceeded):
		log.Printf("`reckon %s` was stopped after %s", args[0], commandLimit)
		return 0, nil
	case err != nil:
		return 0, err
	}
	return time.Since(began).Seconds(), nil
}

func (s *stack) timeVerify(ctx context.Context, tenant *product.Reckon) (float64, error) {
	id, err := tenant.TenantID(ctx)
	if err != nil {
		return 0, err
	}
	return s.timeCommand(ctx, "", nil, "verify", "--dry-run", "--tenant", id)
}
