package daemon

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// shutdownTimeout is how long a process has to shut down before it is killed.
	shutdownTimeout = time.Minute
	// logTailBytes is the length of the log tail included in an error.
	logTailBytes = 1000
)

// command describes a child process.
type command struct {
	path  string
	args  []string
	stdin string
	// user is nil to run as the current user.
	user *syscall.Credential
	// shared lists the files and directories that args reference through sharedPath.
	shared []string
}

// process is a running or finished child.
type process struct {
	osProcess *os.Process
	name      string
	dir       serverDir
	exited    chan struct{}
	// err is set once exited is closed.
	err error
}

// spawnProcess starts c holding dir's liveness lock. The child receives parentDeathSignal if this process dies, on
// systems that support it.
func spawnProcess(dir serverDir, c command, parentDeathSignal syscall.Signal) (*process, error) {
	cmd := &exec.Cmd{
		Path:  c.path,
		Args:  append([]string{c.path}, c.args...),
		Dir:   "/",
		Env:   buildChildEnvironment(),
		Stdin: strings.NewReader(c.stdin),
		// A separate session shields the child from Ctrl-C, because it must outlive the requests in flight.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Credential: c.user},
	}
	signalWhenOrphaned(cmd.SysProcAttr, parentDeathSignal)

	log, err := os.OpenFile(dir.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log

	for _, path := range c.shared {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}
	livenessLock, err := openLocked(dir.livenessLockFile())
	if err != nil {
		return nil, err
	}
	defer livenessLock.Close()
	cmd.ExtraFiles = append(cmd.ExtraFiles, livenessLock)

	p := &process{name: filepath.Base(c.path), dir: dir, exited: make(chan struct{})}
	started := make(chan error)
	go p.run(cmd, started)
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (p *process) run(cmd *exec.Cmd, started chan<- error) {
	// Linux sends the parent-death signal when the thread that started the child exits.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		started <- err
		return
	}
	p.osProcess = cmd.Process
	writeErr := writeNumber(p.dir.pidFile(), p.osProcess.Pid)
	if writeErr != nil {
		_ = p.osProcess.Kill()
	}
	started <- writeErr
	p.err = cmd.Wait()
	_ = os.Remove(p.dir.pidFile()) // A stale PID file is ignored once the liveness lock is free.
	close(p.exited)
}

// terminate sends sig to the process if it is running, and waits for it to exit.
func (p *process) terminate(sig syscall.Signal) {
	_ = p.osProcess.Signal(sig)
	select {
	case <-p.exited:
	case <-time.After(shutdownTimeout):
		_ = p.osProcess.Kill()
		<-p.exited
	}
}

// getExitError returns the exit status with the tail of the child's log.
func (p *process) getExitError() error {
	cause := p.err
	if cause == nil {
		cause = errors.New("exit status 0")
	}
	return fmt.Errorf("%s ended (%w); %s ends with:\n%s", p.name, cause, p.dir.logFile(), readLogTail(p.dir.logFile()))
}

func readLogTail(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err.Error()
	}
	text := make([]byte, min(info.Size(), logTailBytes))
	n, _ := file.ReadAt(text, info.Size()-int64(len(text)))
	return strings.TrimSpace(string(text[:n]))
}

// buildChildEnvironment omits this process's secrets and variables such as PGDATA.
func buildChildEnvironment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name != "PATH" && name != "LD_LIBRARY_PATH"
	})
	return append(kept, "LC_ALL=C", "TZ=UTC")
}
