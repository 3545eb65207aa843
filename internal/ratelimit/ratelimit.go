// Package ratelimit limits the requests per second of each API key, across all replicas.
package ratelimit

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

const (
	redisTimeout = 250 * time.Millisecond
	// failureCooldown is how long Redis is skipped after a failure, so that requests don't each wait for redisTimeout.
	failureCooldown = time.Second
)

// Limiter counts requests in Redis. It allows all requests if it is nil or Redis is down, because the ledger's
// correctness doesn't depend on it.
type Limiter struct {
	counter *redis_rate.Limiter
	limit   redis_rate.Limit
	log     *zap.Logger
	// retryAt is when to try Redis again, in Unix nanoseconds.
	retryAt atomic.Int64
}

// New returns nil if perSecond is 0.
func New(client *redis.Client, perSecond int, log *zap.Logger) (*Limiter, error) {
	switch {
	case perSecond == 0:
		return nil, nil
	case perSecond < 0 || client == nil:
		return nil, errors.New("--rate-limit must be above zero, and needs --redis-url")
	}
	return &Limiter{counter: redis_rate.NewLimiter(client), limit: redis_rate.PerSecond(perSecond), log: log}, nil
}

// CheckLimit counts a request, and rejects it if keyID is over its limit.
func (l *Limiter) CheckLimit(ctx context.Context, keyID uuid.UUID) error {
	if l == nil || time.Now().UnixNano() < l.retryAt.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()
	result, err := l.counter.Allow(ctx, "reckon:"+keyID.String(), l.limit)
	if err != nil {
		l.retryAt.Store(time.Now().Add(failureCooldown).UnixNano())
		l.log.Warn("rate limits are not applied while Redis is unavailable", zap.Error(err))
	} else if result.Allowed == 0 {
		return problem.New(http.StatusTooManyRequests, "rate_limited", "the key may make %d requests a second", l.limit.Rate)
	}
	return nil
}
