// Package limiter shares bounded resources between tenants, so that overload is rejected quickly and no tenant can
// exhaust a resource.
package limiter

import (
	"net/http"
	"sync"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// Both errors mean that the request had no effect.
var (
	ErrTenantLimit = problem.New(http.StatusTooManyRequests, "overloaded", "too many of this tenant's requests are waiting; send the same request again")
	ErrServerLimit = problem.TryAgain("the server has too many requests in progress")
)

// TenantQuota tracks each tenant's use of a resource. It never blocks.
type TenantQuota struct {
	totalLimit, tenantLimit int

	mu           sync.Mutex
	totalUsed    int
	usedByTenant map[uuid.UUID]int
}

// NewTenantQuota returns a quota of totalLimit units, of which one tenant may hold tenantLimit.
func NewTenantQuota(totalLimit, tenantLimit int) *TenantQuota {
	return &TenantQuota{totalLimit: totalLimit, tenantLimit: tenantLimit, usedByTenant: map[uuid.UUID]int{}}
}

// TryAcquire reserves n units for tenantID until Release, or returns ErrTenantLimit or ErrServerLimit.
func (q *TenantQuota) TryAcquire(tenantID uuid.UUID, n int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.usedByTenant[tenantID]+n > q.tenantLimit:
		return ErrTenantLimit
	case q.totalUsed+n > q.totalLimit:
		return ErrServerLimit
	}
	q.totalUsed += n
	q.usedByTenant[tenantID] += n
	return nil
}

// Release returns n units that tenantID acquired.
func (q *TenantQuota) Release(tenantID uuid.UUID, n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.totalUsed -= n
	if q.usedByTenant[tenantID] -= n; q.usedByTenant[tenantID] == 0 {
		delete(q.usedByTenant, tenantID)
	}
}
