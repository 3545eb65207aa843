package e2e_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

const (
	layoutFixture = "testdata/format1-layout"
	// clusterPath is PostgreSQL's data directory. Its contents are PostgreSQL's, so a manifest omits them.
	clusterPath = "postgres/data"
)

// manifest maps each path in an `up` directory to its entry.
type manifest map[string]manifestEntry

type manifestEntry struct {
	IsDirectory bool `json:"is_directory,omitzero"`
	// Mode is the permission bits in octal.
	Mode string `json:"mode"`
	// Content is empty for logs and PID files, which differ on every start.
	Content string `json:"content,omitzero"`
}

func scanDirectory(t *testing.T, dir string) manifest {
	entries := manifest{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, file fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := file.Info()
		require.NoError(t, err)
		entry := manifestEntry{IsDirectory: file.IsDir(), Mode: fmt.Sprintf("%04o", info.Mode().Perm())}
		if !file.IsDir() && !strings.HasSuffix(path, "log") && file.Name() != "pid" {
			entry.Content = string(readFile(t, dir, path))
		}
		if entries[path] = entry; path == clusterPath {
			return fs.SkipDir
		}
		return nil
	}))
	return entries
}

// restoreLayout builds the directory that format 1 left. The cluster is loaded elsewhere and then moved, so that the
// manifest alone decides the paths.
func restoreLayout(t *testing.T, recorded manifest) string {
	dir, staging := filepath.Join(t.TempDir(), "up"), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(staging, "postgres"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(staging, "postgres/password"), []byte(recorded["postgres/password"].Content), 0o600))
	restoreDatabases(t, staging, layoutFixture, directoryDatabases)

	for _, path := range slices.Sorted(maps.Keys(recorded)) {
		entry, target := recorded[path], filepath.Join(dir, path)
		mode, err := strconv.ParseUint(entry.Mode, 8, 32)
		require.NoError(t, err)
		switch {
		case path == clusterPath:
			err = os.Rename(filepath.Join(staging, clusterPath), target)
		case entry.IsDirectory:
			err = os.Mkdir(target, fs.FileMode(mode))
		default:
			err = os.WriteFile(target, []byte(entry.Content), fs.FileMode(mode))
		}
		require.NoError(t, err)
		if strings.HasSuffix(path, "port") { // replaces a recorded port that is in use on this machine
			_, err = daemon.ReservePort(t.Context(), target)
			require.NoError(t, err)
		}
	}
	return dir
}

// replacePort returns address, a URL or a host:port, with another port.
func replacePort(t *testing.T, address, port string) string {
	if !strings.Contains(address, "://") {
		return daemon.Loopback + ":" + port
	}
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	parsed.Host = parsed.Hostname() + ":" + port
	return parsed.String()
}

func TestUpOpensFormat1Layout(t *testing.T) {
	t.Parallel()
	var recorded manifest
	require.NoError(t, json.Unmarshal(readFile(t, layoutFixture, "manifest.json"), &recorded))
	dir := restoreLayout(t, recorded)
	before := scanDirectory(t, dir)

	running := up(t, "up", dir, nil)

	t.Run("KeepsEnvironment", func(t *testing.T) {
		expected := parseEnvironment(recorded["env"].Content)
		for name, portFile := range map[string]string{
			"RECKON_DATABASE_URL": "postgres/port", "RECKON_REDIS_URL": "redis/port",
			"RECKON_TEMPORAL_ADDRESS": "temporal/frontend.port", "RECKON_TEMPORAL_UI_URL": "temporal/ui.port",
		} {
			expected[name] = replacePort(t, expected[name], before[portFile].Content)
		}
		for _, name := range []string{"RECKON_URL", "RECKON_METRICS_URL"} { // ephemeral ports
			assert.NotEmpty(t, running.env[name], name)
			delete(expected, name)
		}
		assert.Subset(t, running.env, expected)
	})

	t.Run("CompletesEncryptedWorkflow", func(t *testing.T) {
		c := running.client().For(t)
		execution := running.getOpenWorkflow(t, "settlement", "cash")
		c.Post("/settlements/cash/cod-remittance", J{"amount_minor": 108_000}).Is(200).Has(J{"status": "settled"})
		requireCompletion(t, execution)
		c.HasBooks(apitest.Books{"cash_bank": 108_000, "vat_payable": 8_000, "revenue_commission": 15_000, "agent_payable": 85_000})
	})

	running.end(syscall.SIGTERM)

	t.Run("KeepsFilesAndModes", func(t *testing.T) {
		after := scanDirectory(t, dir)
		for path, expected := range before {
			if path == "env" { // KeepsEnvironment compares its variables
				expected.Content = after[path].Content
			}
			assert.Equal(t, expected, after[path], path)
		}
	})
}
