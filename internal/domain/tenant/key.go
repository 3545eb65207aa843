package tenant

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// KeyCacheTTL is how long a server may cache an API key.
const KeyCacheTTL = time.Second

// Scope is one permission of an API key. No scope implies another.
type Scope string

// The scopes.
const (
	ScopeRead           Scope = "read"
	ScopeWrite          Scope = "write"
	ScopePayoutsApprove Scope = "payouts.approve"
	ScopePayoutsManage  Scope = "payouts.manage"
	ScopeOps            Scope = "ops"
	ScopeAdmin          Scope = "admin"
)

// AllScopes returns every scope. A tenant's first key has all of them.
func AllScopes() []Scope {
	return []Scope{ScopeRead, ScopeWrite, ScopePayoutsApprove, ScopePayoutsManage, ScopeOps, ScopeAdmin}
}

// Values lists the scopes.
func (Scope) Values() []string { return validate.ToStrings(AllScopes()...) }

// Key is an API key, without its secret.
type Key struct {
	KeyID     uuid.UUID `json:"key_id"`
	TenantID  uuid.UUID `json:"tenant_id"`
	Scopes    []Scope   `json:"scopes"`
	CreatedAt time.Time `json:"created_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

// HasScope reports whether the key has a scope.
func (k *Key) HasScope(scope Scope) bool { return slices.Contains(k.Scopes, scope) }
