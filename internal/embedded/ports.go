package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

// The default ports of Temporal's own tools.
const (
	defaultTemporalPort daemon.Port = 7233
	defaultUIPort       daemon.Port = 8233
)

// ports holds the ports of the UI and of the Temporal server's four services.
type ports struct {
	ui, frontend, history, matching, worker daemon.Port
}

// allocatePorts runs before any server starts, because Temporal and its UI exit the process if they can't listen.
func allocatePorts(ctx context.Context, o Options) (ports, error) {
	dir := getTemporalDir(o)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return ports{}, err
	}
	var errs error
	reservePort := func(name string) daemon.Port {
		port, err := daemon.ReservePort(ctx, filepath.Join(dir, name+".port"))
		errs = errors.Join(errs, err)
		return port
	}
	selectPublicPort := func(name, title string, defaultPort daemon.Port) daemon.Port {
		if o.FreePorts {
			return reservePort(name)
		}
		if err := defaultPort.CheckFree(ctx); err != nil {
			errs = errors.Join(errs,
				fmt.Errorf("port %d for %s is taken: free it, or pass --free-ports (%w)", defaultPort, title, err))
		}
		return defaultPort
	}

	p := ports{ui: selectPublicPort("ui", "the Temporal UI", defaultUIPort)}
	if o.TemporalAddress == "" {
		p.frontend = selectPublicPort("frontend", "Temporal", defaultTemporalPort)
		p.history, p.matching, p.worker = reservePort("history"), reservePort("matching"), reservePort("worker")
	}
	return p, errs
}

func getTemporalDir(o Options) string { return filepath.Join(o.Dir, "temporal") }
