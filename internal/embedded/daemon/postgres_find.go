package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// postgresBinPatterns lists where packages put the server without adding it to PATH.
var postgresBinPatterns = []string{
	"/usr/lib/postgresql/*/bin",         // Debian, Ubuntu
	"/usr/pgsql-*/bin",                  // RHEL, Fedora
	"/usr/lib/postgresql*/bin",          // openSUSE
	"/usr/libexec/postgresql*",          // Alpine
	"/opt/homebrew/opt/postgresql*/bin", // Homebrew
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/usr/local/pgsql/bin", // built from source
}

// findPostgres returns the directory that contains postgres and initdb: that of the version which created the cluster
// in dataDir if there is one, and otherwise that of the newest version.
func findPostgres(ctx context.Context, dataDir string) (string, error) {
	installed := map[int]string{}
	newest := 0
	for _, dir := range listPostgresBinDirs() {
		if major, ok := getPostgresVersion(ctx, dir); ok && installed[major] == "" {
			installed[major] = dir
			newest = max(newest, major)
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if newest == 0 {
		return "", errors.New("its server is not installed: run scripts/install-missing.sh, or give --database-url")
	}
	requiredVersion, ok := readNumber(filepath.Join(dataDir, "PG_VERSION"))
	if !ok {
		return installed[newest], nil
	}
	if installed[requiredVersion] == "" {
		return "", fmt.Errorf("%s was written by PostgreSQL %d, which is not installed", dataDir, requiredVersion)
	}
	return installed[requiredVersion], nil
}

// FindPostgresTool returns the path of the program name, such as pg_dump, in the newest installed PostgreSQL.
func FindPostgresTool(ctx context.Context, name string) (string, error) {
	bin, err := findPostgres(ctx, os.DevNull)
	return filepath.Join(bin, name), err
}

func listPostgresBinDirs() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// initdb needs the files next to the real binary, not next to a symlink.
		if target, err := filepath.EvalSymlinks(filepath.Join(dir, "initdb")); err == nil && filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Dir(target))
		}
	}
	for _, pattern := range postgresBinPatterns {
		matches, _ := filepath.Glob(pattern) // Fails only on a malformed pattern.
		dirs = append(dirs, matches...)
	}
	return dirs
}

func getPostgresVersion(ctx context.Context, dir string) (major int, ok bool) {
	out, err := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output()
	if err != nil {
		return 0, false
	}
	_, err = fmt.Sscanf(string(out), "postgres (PostgreSQL) %d", &major)
	return major, err == nil
}
