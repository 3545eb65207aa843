package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// The variables of the env file that `up` also reads.
const (
	envURL             = "RECKON_URL"
	envAPIKey          = "RECKON_API_KEY"
	envDatabaseURL     = "RECKON_DATABASE_URL"
	envRedisURL        = "RECKON_REDIS_URL"
	envTemporalAddress = "RECKON_TEMPORAL_ADDRESS"
	envTemporalUIURL   = "RECKON_TEMPORAL_UI_URL"
	envPayloadKeys     = "RECKON_PAYLOAD_KEYS"
	// envEmbeddedServers lists the variables that point at servers which `up` runs.
	envEmbeddedServers = "RECKON_UP_PRIVATE"
)

// environment is a file of plain KEY=value lines.
type environment map[string]string

// readEnvironment returns an empty environment if file doesn't exist yet.
func readEnvironment(file string) environment {
	text, _ := os.ReadFile(file)
	env := environment{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		env[name] = value
	}
	return env
}

// writeFile replaces file atomically, because scripts poll for it.
func (env environment) writeFile(file string) error {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if env[name] != "" {
			fmt.Fprintf(&text, "%s=%s\n", name, env[name])
		}
	}
	if err := os.WriteFile(file+".new", []byte(text.String()), 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}
