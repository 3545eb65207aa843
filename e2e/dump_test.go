package e2e_test

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

var record = flag.Bool("record", false, "write testdata/current, as `make fixtures` does")

// getRecordingDirectory is thrown away unless -record is given. Recording always runs, so that it can't rot.
func getRecordingDirectory(t *testing.T) string {
	if !*record {
		return t.TempDir()
	}
	require.NoError(t, os.MkdirAll("testdata/current", 0o755))
	return "testdata/current"
}

// eachFixture runs a test on what each version left, and says what to do if it fails.
func eachFixture(t *testing.T, test func(t *testing.T, directory string)) {
	histories, _ := filepath.Glob("testdata/*/" + historiesFile + ".gz") // a fixture without histories has a test of its own
	require.NotEmpty(t, histories, "run `make fixtures`")
	for _, file := range histories {
		directory := filepath.Dir(file)
		t.Run(filepath.Base(directory), func(t *testing.T) {
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("This version can't carry on from e2e/%s. If a release made that, add a migration or a workflow.GetVersion gate "+
						"instead of editing in place. If it is `current` and your change is to something unreleased, run `make fixtures`. See docs/development.md.", directory)
				}
			})
			test(t, directory)
		})
	}
}

func postgresTool(t *testing.T, name string, args ...string) []byte {
	path, err := daemon.FindPostgresTool(t.Context(), name)
	require.NoError(t, err)
	var complaint bytes.Buffer
	command := exec.CommandContext(t.Context(), path, args...)
	command.Stderr = &complaint
	output, err := command.Output()
	require.NoError(t, err, complaint.String())
	return output
}

// portableDump is plain SQL that any supported PostgreSQL takes, without psql.
func portableDump(t *testing.T, databaseURL string) []byte {
	sql := postgresTool(t, "pg_dump", "--no-owner", "--no-privileges", "--no-comments", "--rows-per-insert=100", "--exclude-table-data=cluster_membership", databaseURL)
	sql = regexp.MustCompile(`(?m)^(\\(un)?restrict |SET transaction_timeout|-- Dumped ).*\n`).ReplaceAll(sql, nil)
	return regexp.MustCompile(`'\\x[0-9a-f]+'`).ReplaceAllFunc(anonymous(t, sql), func(literal []byte) []byte {
		blob, err := hex.DecodeString(string(literal[3 : len(literal)-1]))
		require.NoError(t, err)
		return []byte(`'\x` + hex.EncodeToString(anonymous(t, blob)) + "'")
	})
}

// anonymous overwrites the host's name in Temporal's identities and queue names. It keeps the length, which protobuf has stored.
func anonymous(t *testing.T, data []byte) []byte {
	host, err := os.Hostname()
	require.NoError(t, err)
	tests, err := os.Getwd()
	require.NoError(t, err)
	for _, path := range []string{filepath.Dir(tests) + "/", filepath.Join(os.TempDir(), "Test")} {
		require.False(t, bytes.Contains(data, []byte(path)), "a fixture would hold the path %s", path)
	}
	quoted := regexp.QuoteMeta(host)
	return regexp.MustCompile(`\w@`+quoted+`|`+quoted+`:[0-9a-f]{8}-`).ReplaceAllFunc(data, func(found []byte) []byte {
		return bytes.ReplaceAll(found, []byte(host), []byte(strings.Repeat("x", len(host))))
	})
}

func writeFixture(t *testing.T, directory, name string, content []byte) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	require.NoError(t, os.WriteFile(filepath.Join(directory, name+".gz"), packed.Bytes(), 0o644))
}

func readFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return content
}

func readFixture(t *testing.T, directory, name string) []byte {
	r, err := gzip.NewReader(bytes.NewReader(readFile(t, directory, name+".gz")))
	require.NoError(t, err)
	content, err := io.ReadAll(r)
	require.NoError(t, err)
	return content
}
