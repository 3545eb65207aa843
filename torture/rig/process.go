package rig

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

const (
	glance       = 50 * time.Millisecond
	restartPause = 200 * time.Millisecond
)

// Victim is a server that the harness has started, and so may signal. It suffers one fault at a time.
type Victim interface {
	// Kill sends SIGKILL, and returns once the server is back.
	Kill(ctx context.Context) error
	// Pause sends SIGSTOP, and SIGCONT after a while.
	Pause(ctx context.Context, pause time.Duration) error
}

// Process is a reckon that is started again whenever it ends, as an orchestrator would.
type Process struct {
	URL   string
	turn  sync.Mutex
	child atomic.Pointer[child]
}

type child struct {
	*os.Process
	// serving is true from its first answer until it is killed on purpose. Before that it may exit for want of the database.
	serving atomic.Bool
	exited  chan struct{}
}

// command prepares a reckon that has none of the caller's settings, which could point at real data.
func (r *Rig) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, r.reckon, args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "RECKON_") })
	command.SysProcAttr = apart()
	return command
}

func (r *Rig) launch(ctx context.Context, name string, args ...string) (*Process, error) {
	port, err := daemon.ReservePort(ctx, filepath.Join(r.dir, name+".port"))
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(r.dir, name+".log"))
	if err != nil {
		return nil, err
	}
	p := &Process{URL: "http://" + port.Address()}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		for ; life.Err() == nil; sleep(life, restartPause) {
			command := r.command(life, append(args, "--listen", port.Address())...)
			command.Stdout, command.Stderr = log, log
			if err := command.Start(); err != nil {
				fmt.Fprintln(log, err)
				continue
			}
			c := &child{Process: command.Process, exited: make(chan struct{})}
			p.child.Store(c)
			if err := command.Wait(); c.serving.Load() && life.Err() == nil {
				r.noteCrash(fmt.Sprintf("%s ended at %s (%v): see %s", name, time.Now().Format(time.TimeOnly), err, log.Name()))
			}
			close(c.exited)
		}
	})
	r.onStop(func() {
		end()
		supervisor.Wait()
		_ = log.Close()
	})
	if err := p.await(ctx); err != nil {
		return nil, fmt.Errorf("%s did not start (%w): see %s", name, err, log.Name())
	}
	return p, nil
}

// await returns once the process is ready.
func (p *Process) await(ctx context.Context) error {
	for ; ctx.Err() == nil; sleep(ctx, glance) {
		c := p.child.Load()
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+"/readyz", nil)
		if err != nil {
			return err
		}
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK && c != nil && c == p.child.Load() {
				c.serving.Store(true)
				return nil
			}
		}
	}
	return ctx.Err()
}

// Kill implements Victim.
func (p *Process) Kill(ctx context.Context) error {
	p.turn.Lock()
	defer p.turn.Unlock()
	c := p.child.Load()
	c.serving.Store(false)
	if err := c.Kill(); err != nil {
		return err
	}
	<-c.exited
	return p.await(ctx)
}

// Pause implements Victim.
func (p *Process) Pause(ctx context.Context, pause time.Duration) error {
	p.turn.Lock()
	defer p.turn.Unlock()
	c := p.child.Load()
	if err := c.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	sleep(ctx, pause)
	return c.Signal(syscall.SIGCONT)
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}
