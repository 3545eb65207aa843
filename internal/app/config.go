package app

import (
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/httpclient"
	"github.com/reckon-ledger/reckon/internal/kafka"
)

// Role is a component that a process can run.
type Role string

// The roles.
const (
	RoleAPI        Role = "api"
	RoleWorker     Role = "worker"
	RoleDispatcher Role = "dispatcher"
)

// Config holds a process's settings. Each is a flag and a RECKON_ environment variable.
type Config struct {
	Listen string `help:"Address of the API." default:"127.0.0.1:8080"`
	Roles  []Role `help:"Which of ${enum} to run." enum:"api,worker,dispatcher" default:"api,worker,dispatcher"`

	DatabaseURL string `help:"PostgreSQL connection URL." placeholder:"URL"`
	RedisURL    string `help:"Redis connection URL." placeholder:"URL"`

	RateLimit     int           `help:"The most requests a second for one key, counted in Redis. 0 is no limit." default:"0"`
	DrainDelay    time.Duration `help:"How long to report not ready before stopping, for a load balancer to notice." default:"0s"`
	MetricsListen string        `help:"Address of /metrics and /debug/pprof/, which need no key." placeholder:"ADDR"`
	OTLPEndpoint  string        `help:"Where to send traces by OTLP gRPC, such as http://127.0.0.1:4317." name:"otlp-endpoint" placeholder:"URL"`

	TemporalConfig

	Dispatch dispatch.Config   `embed:""`
	Outbound httpclient.Config `embed:""`
	Kafka    kafka.Config      `embed:""`

	// Consumers run in addition to the built-in ones. Tests set it.
	Consumers []dispatch.Consumer `kong:"-"`
	// Clock defaults to time.Now. Tests override it.
	Clock func() time.Time `kong:"-"`
}

func (c *Config) hasRole(role Role) bool { return slices.Contains(c.Roles, role) }
