package db

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"net/http"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

var (
	insertTenant          = mustGetStatement("InsertTenant")
	selectTenant          = mustGetStatement("Tenant")
	selectTenants         = mustGetStatement("Tenants")
	selectTenantForUpdate = mustGetStatement("TenantForUpdate")
	updatePolicy          = mustGetStatement("UpdatePolicy")
	insertKey             = mustGetStatement("InsertKey")
	selectKeyBySecret     = mustGetStatement("KeyBySecret")
	selectKeys            = mustGetStatement("Keys")
	revokeKey             = mustGetStatement("RevokeKey")
)

// ErrUnknownKey rejects a secret that matches no API key, or a revoked one.
var ErrUnknownKey = problem.New(http.StatusUnauthorized, "unauthorized", "the API key is missing, unknown or revoked; send it as Authorization: Bearer KEY")

// IssuedKey is a new key with its secret, which is not stored and can't be shown again.
type IssuedKey struct {
	tenant.Key
	Secret string `json:"api_key"`
}

// CreateTenant creates a tenant, and issues an API key with every scope.
func (s *Store) CreateTenant(ctx context.Context, newTenant tenant.Tenant) (issued IssuedKey, err error) {
	id := uuid.New()
	err = s.runTransaction(ctx, id, func(t *tx) error {
		errNameExists := problem.Conflict(problem.CodeIDConflict, "there is already a tenant named %q", newTenant.Name)
		_, err := queryRow[tenant.Tenant](ctx, t, errNameExists, insertTenant, id, newTenant.Name, newTenant.TimeZone, newTenant.Policy)
		issued = s.issueKey(t, tenant.AllScopes())
		return err
	})
	return issued, err
}

// GetTenant returns one tenant.
func (s *Store) GetTenant(ctx context.Context, id uuid.UUID) (*tenant.Tenant, error) {
	return queryRow[tenant.Tenant](ctx, s, problem.NotFound("tenant", id.String()), selectTenant, id)
}

// ListTenants returns every tenant, by name.
func (s *Store) ListTenants(ctx context.Context) ([]tenant.Tenant, error) {
	return queryRows[tenant.Tenant](ctx, s, selectTenants)
}

// UpdatePolicy applies the fields that are set in change, and returns the tenant's current policy.
func (s *Store) UpdatePolicy(ctx context.Context, tenantID uuid.UUID, origin books.Origin, change tenant.PolicyChange) (tenant.Policy, error) {
	err := s.applyOnce(ctx, tenantID, origin, "", tenantCommand[tenant.PolicyChange]{"update-policy", change}, func(t *tx) error {
		tenantRow, err := queryRow[tenant.Tenant](ctx, t, ErrUnknownKey, selectTenantForUpdate, t.tenantID)
		if err != nil {
			return err
		}
		if err := tenantRow.UpdatePolicy(change, origin.KeyID); err != nil {
			return err
		}
		t.queueStatement(updatePolicy, t.tenantID, tenantRow.Policy)
		return nil
	})
	if err != nil {
		return tenant.Policy{}, err
	}
	tenantRow, err := s.GetTenant(ctx, tenantID)
	if err != nil {
		return tenant.Policy{}, err
	}
	return tenantRow.Policy, nil
}

// CreateKey issues another key for a tenant.
func (s *Store) CreateKey(ctx context.Context, tenantID uuid.UUID, scopes []tenant.Scope) (issued IssuedKey, err error) {
	err = s.runTransaction(ctx, tenantID, func(t *tx) error {
		issued = s.issueKey(t, scopes)
		return nil
	})
	return issued, err
}

func (s *Store) issueKey(t *tx, scopes []tenant.Scope) IssuedKey {
	issued := IssuedKey{Key: tenant.Key{KeyID: newID(), TenantID: t.tenantID, Scopes: scopes, CreatedAt: s.Now()}, Secret: "rk_" + rand.Text()}
	t.queueStatement(insertKey, issued.KeyID, t.tenantID, hashSecret(issued.Secret), toStrings(scopes), issued.CreatedAt)
	return issued
}

// Authenticate returns the API key that matches secret, or ErrUnknownKey.
func (s *Store) Authenticate(ctx context.Context, secret string) (*tenant.Key, error) {
	return queryRow[tenant.Key](ctx, s, ErrUnknownKey, selectKeyBySecret, hashSecret(secret))
}

// ListKeys returns a tenant's keys, oldest first.
func (s *Store) ListKeys(ctx context.Context, tenantID uuid.UUID) ([]tenant.Key, error) {
	return queryRows[tenant.Key](ctx, s, selectKeys, tenantID)
}

// RevokeKey revokes an API key. Servers may still accept it for tenant.KeyCacheTTL.
func (s *Store) RevokeKey(ctx context.Context, keyID uuid.UUID) (*tenant.Key, error) {
	return queryRow[tenant.Key](ctx, s, problem.NotFound("key", keyID.String()), revokeKey, keyID, s.Now())
}

// hashSecret needs no salt or stretching, because a secret is 130 random bits.
func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
