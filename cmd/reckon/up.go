package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/codec"
	"github.com/reckon-ledger/reckon/internal/console"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/embedded"
)

const (
	defaultListen = "127.0.0.1:8080"
	readyTimeout  = time.Minute
)

// defaultTenant is the tenant whose API key `up` writes to the env file.
var defaultTenant = tenant.Tenant{Name: "local", TimeZone: "UTC", Policy: tenant.NewPolicy(800, 1500)}

type upCommand struct {
	Dir       string `help:"The folder that holds all data." default:".reckon" type:"path"`
	FreePorts bool   `help:"Use any free ports instead of 8080, 7233 and 8233."`
	app.Config
	outputFlags
}

func (c *upCommand) Run(ctx context.Context, log *zap.Logger) error {
	return c.runStack(ctx, log, func(*app.App, environment) error { return nil })
}

// runStack starts the embedded servers and the app, calls onReady, and serves until ctx is done.
func (c *upCommand) runStack(ctx context.Context, log *zap.Logger, onReady func(*app.App, environment) error) (err error) {
	defer allocateBallast(upBallastBytes)()
	envFile := filepath.Join(c.Dir, "env")
	previous := readEnvironment(envFile)
	embeddedServers := c.resolveEmbeddedServers(previous)
	c.resolveAddresses(ctx, previous)
	c.configureEncryption(previous)
	stack, err := embedded.Start(ctx, embedded.Options{
		Dir: c.Dir, FreePorts: c.FreePorts, Log: log, CodecURL: c.getCodecURL(),
		DatabaseURL: c.DatabaseURL, RedisURL: c.RedisURL, TemporalAddress: c.TemporalAddress, TemporalNamespace: c.TemporalNamespace,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stack.Stop()) }()
	c.DatabaseURL, c.RedisURL, c.TemporalAddress = stack.DatabaseURL, stack.RedisURL, stack.TemporalAddress
	c.TemporalUIURL = stack.TemporalUIURL
	application, err := c.startApp(ctx, log)
	if err != nil {
		return err
	}
	defer application.Stop()

	key, err := ensureAPIKey(ctx, application.Store, previous[envAPIKey])
	if err != nil {
		return err
	}
	env := environment{
		envURL: application.URL, envAPIKey: key, envDatabaseURL: c.DatabaseURL, envRedisURL: c.RedisURL,
		envTemporalAddress: c.TemporalAddress, envTemporalUIURL: stack.TemporalUIURL, envEmbeddedServers: embeddedServers,
		"RECKON_TEMPORAL_NAMESPACE": c.TemporalNamespace, "RECKON_TEMPORAL_TASK_QUEUE": c.TemporalTaskQueue,
		"RECKON_METRICS_URL": application.MetricsURL, "RECKON_PLAIN_PAYLOADS": strconv.FormatBool(c.PlainPayloads),
		envPayloadKeys: strings.Join(c.PayloadKeys, ","),
	}
	if err := errors.Join(env.writeFile(envFile), onReady(application, env), c.printEndpoints(env, envFile)); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// resolveEmbeddedServers returns the variable names of the servers that `up` will run. An address that matches an
// embedded server's in previous comes from a shell that sourced the env file, and is not an external server.
func (c *upCommand) resolveEmbeddedServers(previous environment) string {
	var embeddedServers []string
	for _, server := range []struct {
		name    string
		address *string
	}{{envDatabaseURL, &c.DatabaseURL}, {envRedisURL, &c.RedisURL}, {envTemporalAddress, &c.TemporalAddress}} {
		if *server.address == "" || *server.address == previous[server.name] && strings.Contains(previous[envEmbeddedServers], server.name) {
			*server.address, embeddedServers = "", append(embeddedServers, server.name)
		}
	}
	return strings.Join(embeddedServers, ",")
}

func (c *upCommand) resolveAddresses(ctx context.Context, previous environment) {
	if c.FreePorts && c.Listen == defaultListen {
		c.Listen = findFreeAddress(ctx, strings.TrimPrefix(previous[envURL], "http://"))
	}
	c.MetricsListen = cmp.Or(c.MetricsListen, "127.0.0.1:0")
}

// configureEncryption leaves payloads unencrypted in the embedded Temporal, whose data is stored beside the ledger's.
// For an external Temporal it generates a key, which is saved in the env file.
func (c *upCommand) configureEncryption(previous environment) {
	if storedKeys := previous[envPayloadKeys]; len(c.PayloadKeys) == 0 && storedKeys != "" {
		c.PayloadKeys = strings.Split(storedKeys, ",")
	}
	c.PlainPayloads = len(c.PayloadKeys) == 0 && (c.PlainPayloads || c.TemporalAddress == "")
	if len(c.PayloadKeys) == 0 && !c.PlainPayloads {
		c.PayloadKeys = []string{codec.NewKey()}
	}
}

func (c *upCommand) getCodecURL() string {
	if c.PlainPayloads {
		return ""
	}
	return "http://" + c.Listen + app.CodecPath
}

func (c *upCommand) startApp(ctx context.Context, log *zap.Logger) (*app.App, error) {
	if err := (databaseFlags{c.DatabaseURL}).migrateSchema(ctx); err != nil {
		return nil, err
	}
	application, err := app.Start(ctx, c.Config, log)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	if err := application.WaitUntilReady(ctx); err != nil {
		application.Stop()
		return nil, err
	}
	return application, nil
}

func (c *upCommand) printEndpoints(env environment, envFile string) error {
	return c.printResult(map[string]string{"url": env[envURL], "console_url": env[envURL] + console.Path, "temporal_ui_url": env[envTemporalUIURL], "env_file": envFile}, func(w io.Writer) {
		fmt.Fprintf(w, "Reckon is up. Ctrl-C stops it.\n\n  Console      %[1]s/console\n  API          %[1]s/v1\n  API docs     %[1]s/docs\n  Temporal UI  %s\n\n", env[envURL], env[envTemporalUIURL])
		fmt.Fprintf(w, "For the API key and the other settings:  set -a; . %q; set +a\n", envFile)
	})
}

// findFreeAddress prefers previousAddress, which clients may still use.
func findFreeAddress(ctx context.Context, previousAddress string) string {
	const anyPort = "127.0.0.1:0"
	for _, address := range []string{previousAddress, anyPort} {
		if strings.HasPrefix(address, "127.0.0.1:") {
			if listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address); err == nil && listener.Close() == nil {
				return listener.Addr().String()
			}
		}
	}
	return anyPort
}

// ensureAPIKey returns previousKey if it is still valid, and otherwise issues a key for defaultTenant.
func ensureAPIKey(ctx context.Context, store *db.Store, previousKey string) (string, error) {
	if _, err := store.Authenticate(ctx, previousKey); !errors.Is(err, db.ErrUnknownKey) {
		return previousKey, err
	}
	tenants, err := store.ListTenants(ctx)
	if err != nil {
		return "", err
	}
	for _, existing := range tenants {
		if existing.Name == defaultTenant.Name {
			issued, err := store.CreateKey(ctx, existing.TenantID, tenant.AllScopes())
			return issued.Secret, err
		}
	}
	issued, err := store.CreateTenant(ctx, defaultTenant)
	return issued.Secret, err
}
