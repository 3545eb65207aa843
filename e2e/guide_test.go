package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// guideStep is a block of commands, and the block of what they print if one follows.
var guideStep = regexp.MustCompile("(?s)```sh\n(.*?)```(?:\n\n```json\n(.*?)```)?")

func TestGettingStartedPrintsWhatThePageSays(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/getting-started.md")
	require.NoError(t, err)
	steps := guideStep.FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, steps)
	dir := t.TempDir()
	up(t, "up", filepath.Join(dir, ".reckon"), nil)

	const separator = "~~~"
	var script strings.Builder
	for _, step := range steps {
		script.WriteString(step[1] + "echo '" + separator + "'\n")
	}
	shell := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script.String())
	shell.Dir = dir
	output, err := shell.CombinedOutput()
	require.NoError(t, err, string(output))

	printed := strings.Split(string(output), separator)
	for i, step := range steps {
		assert.Equal(t, strings.Join(strings.Fields(step[2]), ""), strings.Join(strings.Fields(printed[i]), ""), step[1])
	}
}

func TestBashCompletesCommandsAndFlags(t *testing.T) {
	t.Parallel()
	script, err := reckon(t, nil, "completion", "bash").Output()
	require.NoError(t, err)
	assert.Contains(t, string(script), "-C reckon")
	for line, want := range map[string]string{"reckon ten": "tenant", "reckon up --free": "--free-ports", "reckon export --format h": "hledger"} {
		offered, err := reckon(t, map[string]string{"COMP_LINE": line}).Output()
		require.NoError(t, err)
		assert.Equal(t, want+"\n", string(offered))
	}
}
