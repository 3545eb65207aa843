package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// processExitTimeout is how long the processes of a previous server instance may take to exit.
const processExitTimeout = time.Minute

// serverDir is one server's directory.
type serverDir string

func (d serverDir) joinPath(name string) string { return filepath.Join(string(d), name) }

func (d serverDir) logFile() string      { return d.joinPath("log") }
func (d serverDir) pidFile() string      { return d.joinPath("pid") }
func (d serverDir) passwordFile() string { return d.joinPath("password") }

// livenessLockFile is locked while any process of the server is alive, because each inherits the descriptor. Unlike a
// PID file, it can't be stale.
func (d serverDir) livenessLockFile() string { return d.joinPath("tenancy") }

// loadEndpoint returns the stored password, which is generated on the first start, and a free port.
func (d serverDir) loadEndpoint(ctx context.Context) (endpoint, error) {
	password, err := os.ReadFile(d.passwordFile())
	if errors.Is(err, fs.ErrNotExist) {
		password = []byte(rand.Text())
		err = writeFileAtomically(d.passwordFile(), password)
	}
	if err != nil {
		return endpoint{}, err
	}
	port, err := ReservePort(ctx, d.joinPath("port"))
	return endpoint{port: port, password: string(password)}, err
}

// stopOrphans terminates any server process that a killed parent left running in the directory.
func (d serverDir) stopOrphans(ctx context.Context, stop syscall.Signal) error {
	release, err := lockFile(ctx, d.livenessLockFile(), 0)
	if err == nil {
		return release()
	}
	if !errors.Is(err, ErrInUse) {
		return err
	}
	if pid, ok := readNumber(d.pidFile()); ok {
		_ = syscall.Kill(pid, stop) // It may have exited already; the wait below checks.
	}
	return d.waitForProcessExit(ctx)
}

func (d serverDir) waitForProcessExit(ctx context.Context) error {
	release, err := lockFile(ctx, d.livenessLockFile(), processExitTimeout)
	if err != nil {
		return fmt.Errorf("wait for the processes that hold %s to end: %w", d.livenessLockFile(), err)
	}
	return release()
}

// readNumber reads a file that holds one positive number.
func readNumber(path string) (n int, ok bool) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, false
	}
	n, err = strconv.Atoi(strings.TrimSpace(string(text)))
	return n, err == nil && n > 0
}

func writeNumber(path string, n int) error {
	return os.WriteFile(path, []byte(strconv.Itoa(n)), 0o600)
}

// writeFileAtomically leaves either no file or the complete file, even after a system crash.
func writeFileAtomically(path string, content []byte) error {
	tempPath := path + ".new"
	if err := os.WriteFile(tempPath, content, 0o600); err != nil {
		return err
	}
	return renameAndSync(tempPath, path)
}

// renameAndSync durably renames the file or directory tempPath to path.
func renameAndSync(tempPath, path string) error {
	if err := syncPath(tempPath); err != nil {
		return err
	}
	if err := os.Rename(tempPath, path); err != nil {
		return err
	}
	return syncPath(filepath.Dir(path))
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
