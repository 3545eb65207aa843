-- name: InsertTenant
INSERT INTO tenants (tenant_id, name, time_zone, policy) VALUES ($1, $2, $3, $4)
ON CONFLICT (name) DO NOTHING RETURNING tenant_id;

-- name: Tenant
SELECT * FROM tenants WHERE tenant_id = $1;

-- name: Tenants
SELECT * FROM tenants ORDER BY name;

-- name: TenantForUpdate
SELECT * FROM tenants WHERE tenant_id = $1 FOR NO KEY UPDATE;

-- name: UpdatePolicy
UPDATE tenants SET policy = $2 WHERE tenant_id = $1;

-- name: InsertKey
INSERT INTO api_keys (key_id, tenant_id, secret_hash, scopes, created_at) VALUES ($1, $2, $3, $4, $5);

-- name: KeyBySecret
SELECT key_id, tenant_id, scopes, created_at FROM api_keys WHERE secret_hash = $1 AND revoked_at IS NULL;

-- name: Keys
SELECT key_id, tenant_id, scopes, created_at, revoked_at FROM api_keys WHERE tenant_id = $1 ORDER BY key_id;

-- name: RevokeKey
UPDATE api_keys SET revoked_at = coalesce(revoked_at, $2) WHERE key_id = $1
RETURNING key_id, tenant_id, scopes, created_at, revoked_at;
