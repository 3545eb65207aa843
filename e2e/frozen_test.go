package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// testdata/released.sha256 is in the format of sha256sum, with paths relative to the repository's root.
func TestReleasedFilesAreUnchanged(t *testing.T) {
	t.Parallel()
	const root = ".."
	pinned := map[string]bool{}
	for line := range strings.Lines(string(readFile(t, "testdata", "released.sha256"))) {
		expected, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		pinned[name] = true
		assert.Equal(t, expected, fmt.Sprintf("%x", sha256.Sum256(readFile(t, root, name))),
			"%s is released and must not change: restore it, and add a new migration or fixture instead", name)
	}

	repository := os.DirFS(root)
	released, err := fs.Glob(repository, "e2e/testdata/format*")
	require.NoError(t, err)
	require.NotEmpty(t, released)
	for _, fixture := range released {
		require.NoError(t, fs.WalkDir(repository, fixture, func(name string, file fs.DirEntry, err error) error {
			if err == nil && !file.IsDir() && path.Base(name) != "README.md" {
				assert.True(t, pinned[name], "%s is in a released fixture but not in e2e/testdata/released.sha256", name)
			}
			return err
		}))
	}
}
