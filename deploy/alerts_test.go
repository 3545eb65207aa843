// Package deploy_test checks the files that operators load into other programs.
package deploy_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, files ...string) (text string) {
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		text += string(content)
	}
	return text
}

// A scrape wouldn't do: most series appear only once something has gone wrong.
func TestAlertsAndTheManualNameOnlyMetricsThatExist(t *testing.T) {
	t.Parallel()
	declared := read(t, "../internal/telemetry/metrics.go", "../internal/app/gauges.go")
	used := regexp.MustCompile(`\b(reckon_\w+?)(_bucket|_count)?\b`).FindAllStringSubmatch(read(t, "alerts.yml", "../docs/deployment.md"), -1)
	require.NotEmpty(t, used)
	for _, name := range used {
		assert.Contains(t, declared, `"`+name[1]+`"`)
	}
}

func TestComposeGivesReckonOnlySettingsThatExist(t *testing.T) {
	t.Parallel()
	settings := read(t, "../docs/settings.md")
	used := regexp.MustCompile(`RECKON_\w+`).FindAllString(read(t, "../docker-compose.yml", "../Dockerfile"), -1)
	require.NotEmpty(t, used)
	for _, name := range used {
		assert.Contains(t, settings, "`"+name+"`")
	}
}
