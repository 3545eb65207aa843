package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/api"
	"github.com/reckon-ledger/reckon/internal/codec"
	"github.com/reckon-ledger/reckon/internal/console"
	"github.com/reckon-ledger/reckon/internal/ratelimit"
	"github.com/reckon-ledger/reckon/internal/telemetry"
)

const (
	// CodecPath is the path of the codec server, which decrypts payloads for the Temporal UI.
	CodecPath = "/codec"

	drainTimeout = 30 * time.Second
)

// serveAPI listens in every role, so that each process serves the health and readiness probes.
func (a *App) serveAPI(ctx context.Context) error {
	rateLimiter, err := ratelimit.New(a.redis, a.config.RateLimit, a.log)
	if err != nil {
		return err
	}
	encryption, err := a.config.newCodec()
	if err != nil {
		return err
	}
	routes := api.New(api.Services{Store: a.Store, Starter: a.sagaClient, Outbound: a.httpClient, Limiter: rateLimiter, Tracer: a.tracer, Log: a.log, Ready: a.CheckReady})
	mux := http.NewServeMux()
	mux.Handle("/healthz", routes)
	mux.Handle("/readyz", routes)
	if a.config.hasRole(RoleAPI) {
		mux.Handle("/", routes)
		consoleServices := console.Services{API: routes, Temporal: a.sagaClient.Temporal, TemporalUIURL: a.config.TemporalUIURL, Failures: temporal.GetDefaultFailureConverter()}
		if encryption != nil {
			_, consoleServices.Failures = encryption.NewConverters()
			consoleServices.CodecPath = CodecPath
		}
		consoleHandler := console.New(consoleServices)
		mux.Handle("GET /{$}", http.RedirectHandler(console.Path, http.StatusFound))
		mux.Handle(console.Path, consoleHandler)
		mux.Handle(console.Path+"/", consoleHandler)
		if encryption != nil {
			mux.Handle(CodecPath+"/", codec.Endpoint{Codec: encryption, UIURL: a.config.TemporalUIURL, Authenticate: consoleHandler.Authenticate})
		}
	}
	a.URL, err = a.startHTTPServer(ctx, "--listen", a.config.Listen, mux)
	return err
}

func (a *App) serveMetrics(ctx context.Context) (err error) {
	if a.config.MetricsListen != "" {
		a.MetricsURL, err = a.startHTTPServer(ctx, "--metrics-listen", a.config.MetricsListen, telemetry.NewHandler(gaugeCollector{a}))
	}
	return err
}

func (a *App) startHTTPServer(ctx context.Context, flag, address string, handler http.Handler) (url string, err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return "", fmt.Errorf("%w: choose another address with %s", err, flag)
	}
	server := &http.Server{
		Handler: handler, ErrorLog: zap.NewStdLog(a.log), MaxHeaderBytes: 16 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.log.Error("HTTP server stopped", zap.String("address", address), zap.Error(err))
		}
	}()
	a.onStop(func() {
		drainCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
		defer cancel()
		if server.Shutdown(drainCtx) != nil {
			_ = server.Close() // clients with requests in flight will retry
		}
	})
	return "http://" + listener.Addr().String(), nil
}
