package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/reckon-ledger/reckon/internal/consumers"
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/kafka"
)

// lagChecksPerThreshold is the number of lag checks per --lag-alert duration.
const lagChecksPerThreshold = 10

// Redis's callers log each outage once, so the client library's own logging is disabled.
func init() { logging.Disable() }

// openRedis creates the client without connecting, because Redis is optional.
func (a *App) openRedis(context.Context) error {
	if a.config.RedisURL == "" {
		return nil
	}
	options, err := redis.ParseURL(a.config.RedisURL)
	if err != nil { // err would include the password
		return errors.New("--redis-url must look like redis://user:password@host:port/0")
	}
	options.ContextTimeoutEnabled, options.DialerRetries = true, 1
	a.redis = redis.NewClient(options)
	a.onStop(func() { _ = a.redis.Close() })
	return nil
}

func (a *App) startDelivery(ctx context.Context) error {
	settings := a.config.Dispatch
	if settings.LagAlert < time.Second {
		return errors.New("--lag-alert must be at least 1s")
	}
	allConsumers := append(consumers.BuildAll(consumers.Services{Store: a.Store, SagaClient: a.sagaClient, Log: a.log}), a.config.Consumers...)
	if a.config.Kafka.IsEnabled() {
		producer, err := kafka.New(a.config.Kafka)
		if err != nil {
			return err
		}
		a.onStop(producer.Close)
		allConsumers = append(allConsumers, dispatch.NewKafkaConsumer(producer, a.log.Named("dispatch")))
	}
	if err := dispatch.RegisterConsumers(ctx, a.Store, allConsumers, a.config.hasRole(RoleDispatcher)); err != nil {
		return fmt.Errorf("declare the consumers: %w", err)
	}
	// Every role checks the lag, because a missing dispatcher is its most likely cause.
	a.runPeriodically("alert on lag", settings.LagAlert/lagChecksPerThreshold, func(ctx context.Context) (bool, error) {
		return false, a.Store.AlertOnLag(ctx, settings.LagAlert)
	})
	if a.config.hasRole(RoleDispatcher) {
		services := dispatch.Services{Store: a.Store, Redis: a.redis, HTTPClient: a.httpClient, Tracer: a.tracer, Log: a.log.Named("dispatch")}
		a.runInBackground(dispatch.New(settings, services, allConsumers).Run)
	}
	return nil
}
