package api

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
	"github.com/reckon-ledger/reckon/internal/limiter"
)

const (
	keyLookupTimeout = 5 * time.Second
	// maxUnknownKeyLookups limits concurrent lookups of secrets that were
	// never cached, so that invalid keys can't delay valid requests.
	maxUnknownKeyLookups = 64
)

// keyCache avoids a database lookup per request. It stores only valid keys, so it stays small.
type keyCache struct {
	entries           sync.Map // secret → cachedKey
	lookups           singleflight.Group
	unknownKeyLookups *semaphore.Weighted
}

type cachedKey struct {
	key       *tenant.Key
	expiresAt time.Time
}

// Authenticate returns the API key for the request's bearer token.
func (a *API) Authenticate(r *http.Request) (*tenant.Key, error) {
	if caller := getCaller(r.Context()); caller != nil {
		return caller.key, nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, db.ErrUnknownKey
	}
	return a.keys.getKey(r.Context(), a.Store, strings.TrimSpace(secret))
}

func requireScope(key *tenant.Key, anyOf ...tenant.Scope) error {
	if !slices.ContainsFunc(anyOf, key.HasScope) {
		return problem.New(http.StatusForbidden, "forbidden", "the key lacks the scope %s", strings.Join(validate.ToStrings(anyOf...), " or "))
	}
	return nil
}

func (c *keyCache) getKey(ctx context.Context, store *db.Store, secret string) (*tenant.Key, error) {
	entry, isCached := c.entries.Load(secret)
	if cached, ok := entry.(cachedKey); ok && time.Now().Before(cached.expiresAt) {
		return cached.key, nil
	}
	entry, err, _ := c.lookups.Do(secret, func() (any, error) {
		if !isCached {
			if !c.unknownKeyLookups.TryAcquire(1) {
				return nil, limiter.ErrServerLimit
			}
			defer c.unknownKeyLookups.Release(1)
		}
		// Other requests may share this lookup, so it must not be cancelled with the first one.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keyLookupTimeout)
		defer cancel()
		expires := time.Now().Add(tenant.KeyCacheTTL)
		key, err := store.Authenticate(ctx, secret)
		if err == nil {
			c.entries.Store(secret, cachedKey{key: key, expiresAt: expires})
		}
		return key, err
	})
	key, _ := entry.(*tenant.Key)
	return key, err
}
