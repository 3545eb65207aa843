package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	startTimeout = 2 * time.Minute
	startPoll    = 100 * time.Millisecond
	stopTimeout  = time.Minute
	logTailBytes = 4000
)

// process is a run of the reckon binary.
type process struct {
	command *exec.Cmd
	log     logTail
	exited  chan struct{}
	cancel  context.CancelFunc
}

// launch starts the binary with these settings alone: an exported RECKON_DATABASE_URL
// or the like would turn the load on somebody's real servers.
func launch(ctx context.Context, binary string, settings map[string]string, stdout io.Writer, args ...string) (*process, error) {
	// An interrupt must not stop the servers before the peers have let go of them,
	// so the process gets a context and a group of its own.
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	command := exec.CommandContext(running, binary, args...)
	p := &process{command: command, exited: make(chan struct{}), cancel: cancel}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "RECKON_") })
	for name, value := range settings {
		command.Env = append(command.Env, name+"="+value)
	}
	command.Stdout, command.Stderr = &p.log, &p.log
	if stdout != nil {
		command.Stdout = stdout
	}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = stopTimeout
	if err := command.Start(); err != nil {
		cancel()
		return nil, fmt.Errorf("start `reckon %s`: %w", args[0], err)
	}
	go func() {
		_ = command.Wait() // ProcessState says how it ended
		close(p.exited)
	}()
	return p, nil
}

func (p *process) stop() {
	p.cancel()
	<-p.exited
}

// lastWords is for a process that has ended.
func (p *process) lastWords() string {
	return fmt.Sprintf("The last words of `reckon %s` (%s):\n%s", p.command.Args[1], p.command.ProcessState, p.log.text)
}

// awaitReady tries until ready succeeds.
func (p *process) awaitReady(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("`reckon %s` ended before it was ready", p.command.Args[1])
		case <-ctx.Done():
			return fmt.Errorf("wait for `reckon %s`: %w", p.command.Args[1], errors.Join(ctx.Err(), err))
		case <-time.After(startPoll):
		}
	}
}

// finish waits for a command to succeed, and stops it if ctx ends first.
func (p *process) finish(ctx context.Context) error {
	defer p.stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-p.exited:
	}
	if !p.command.ProcessState.Success() {
		return errors.New(p.lastWords())
	}
	return nil
}

// logTail keeps the end of what is written to it.
type logTail struct{ text []byte }

func (l *logTail) Write(p []byte) (int, error) {
	l.text = append(l.text, p...)
	l.text = l.text[max(len(l.text)-logTailBytes, 0):]
	return len(p), nil
}
