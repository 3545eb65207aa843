// Package apitest runs a whole Reckon inside a test, and calls it as a client would.
package apitest

import (
	"context"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest"
	"go.uber.org/zap/zaptest/observer"

	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// Zone is the time zone of every test's tenants.
const Zone tenant.Zone = "Asia/Ho_Chi_Minh"

// Server is a Reckon with a database and a task queue of its own.
type Server struct {
	*app.App
	Config app.Config
	// Logs holds all that the server has logged, at every level.
	Logs  *observer.ObservedLogs
	t     *testing.T
	ahead *atomic.Int64
}

// Option changes the default settings.
type Option func(*app.Config)

// WithSchedules has the server create its Schedules, which most tests can do without.
func WithSchedules(config *app.Config) { config.Schedules = true }

// AllowLoopback lets webhooks and gateway requests reach a test's own servers.
func AllowLoopback(config *app.Config) {
	config.Outbound.Allow = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
}

// Start runs a server until the test ends.
func Start(t *testing.T, options ...Option) *Server {
	t.Helper()
	s := &Server{t: t, ahead: &atomic.Int64{}}
	require.NoError(t, kong.ApplyDefaults(&s.Config))
	s.Config.Listen, s.Config.Schedules, s.Config.PlainPayloads = "127.0.0.1:0", false, true
	s.Config.RedisURL, s.Config.TemporalAddress, s.Config.TemporalTaskQueue = testenv.GetRedisURL(t), testenv.GetTemporalAddress(t), testenv.GenerateName()
	s.Config.Clock = func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }
	for _, option := range options {
		option(&s.Config)
	}
	if s.Config.DatabaseURL == "" {
		s.Config.DatabaseURL = testenv.CreateDatabase(t)
	}
	if s.Config.Schedules {
		temporal := s.Temporal()
		t.Cleanup(func() { s.deleteSchedules(temporal) })
	}
	return s.start()
}

// Replica starts another process on the same database, task queue and clock.
func (s *Server) Replica(options ...Option) *Server {
	s.t.Helper()
	replica := &Server{t: s.t, Config: s.Config, ahead: s.ahead}
	for _, option := range options {
		option(&replica.Config)
	}
	return replica.start()
}

// Restart stops the server, if it is running, and starts it again at the same address.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	s.App = s.Replica(func(config *app.Config) { config.Listen = strings.TrimPrefix(s.URL, "http://") }).App
}

func (s *Server) start() *Server {
	s.t.Helper()
	var observed zapcore.Core
	observed, s.Logs = observer.New(zap.DebugLevel)
	log := zap.New(zapcore.NewTee(observed, zaptest.NewLogger(s.t, zaptest.Level(zap.WarnLevel)).Core()))
	running, err := app.Start(s.t.Context(), s.Config, log)
	require.NoError(s.t, err)
	s.App = running
	s.t.Cleanup(running.Stop)
	ctx, cancel := context.WithTimeout(s.t.Context(), WaitTimeout)
	defer cancel()
	require.NoError(s.t, running.WaitUntilReady(ctx))
	return s
}

// AdvanceClock moves Reckon's clock. Temporal's timers don't notice.
func (s *Server) AdvanceClock(by time.Duration) { s.ahead.Add(int64(by)) }

// SetClock moves Reckon's clock to an RFC 3339 time, from which it runs on.
func (s *Server) SetClock(instant string) {
	parsed, err := time.Parse(time.RFC3339, instant)
	require.NoError(s.t, err)
	s.ahead.Store(int64(time.Until(parsed)))
}

// Tenant creates a tenant with VAT of 8% and a commission of 15%, and returns a client with every scope.
func (s *Server) Tenant() *Client {
	s.t.Helper()
	issued, err := s.Store.CreateTenant(s.t.Context(), tenant.Tenant{Name: ident.Text(testenv.GenerateName()), TimeZone: Zone, Policy: tenant.NewPolicy(800, 1500)})
	require.NoError(s.t, err)
	c := Connect(s.t, s.URL, issued.Secret)
	c.TenantID, c.Server = issued.TenantID, s
	return c
}

// Temporal returns a client with which to act as Ops.
func (s *Server) Temporal() client.Client {
	s.t.Helper()
	options, err := s.Config.BuildClientOptions(zap.NewNop())
	require.NoError(s.t, err)
	temporal, err := client.DialContext(s.t.Context(), options)
	require.NoError(s.t, err)
	s.t.Cleanup(temporal.Close)
	return temporal
}

func (s *Server) deleteSchedules(temporal client.Client) {
	ctx := context.WithoutCancel(s.t.Context())
	schedules, err := temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	require.NoError(s.t, err)
	for schedules.HasNext() {
		schedule, err := schedules.Next()
		require.NoError(s.t, err)
		if strings.HasPrefix(schedule.ID, s.Config.TemporalTaskQueue) {
			_ = temporal.ScheduleClient().GetHandle(ctx, schedule.ID).Delete(ctx) // the list may lag behind an earlier delete
		}
	}
}
