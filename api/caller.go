package api

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// Caller calls the routes in-process, with an API key that is already authenticated.
// All its calls together count as one request against the key's rate limit.
type Caller struct {
	api     *API
	key     *tenant.Key
	counted atomic.Bool
}

type callerContextKey struct{}

// NewCaller returns a Caller with the tenant and scopes of key.
func (a *API) NewCaller(key *tenant.Key) *Caller { return &Caller{api: a, key: key} }

func (c *Caller) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.api.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerContextKey{}, c)))
}

// Check returns the rejection that the route with operationID would give if the key lacks its scopes, or nil.
func (c *Caller) Check(operationID string) error {
	scopes, exists := c.api.scopes[operationID]
	if !exists {
		panic("api: no route has the operation ID " + operationID)
	}
	return requireScope(c.key, scopes...)
}

// getCaller returns nil for a request that came over the network.
func getCaller(ctx context.Context) *Caller {
	caller, _ := ctx.Value(callerContextKey{}).(*Caller)
	return caller
}

func (a *API) applyRateLimit(ctx context.Context, key *tenant.Key) error {
	if caller := getCaller(ctx); caller != nil && caller.counted.Swap(true) {
		return nil
	}
	return a.Limiter.CheckLimit(ctx, key.KeyID)
}
