-- Ids compare bytewise: it is the fastest order, and the same on every host.
CREATE DOMAIN id AS text COLLATE "C";

CREATE TABLE tenants (
    tenant_id      uuid PRIMARY KEY,
    name           text NOT NULL UNIQUE,
    time_zone      text NOT NULL,
    policy         jsonb NOT NULL,
    closed_through date
);

CREATE TABLE api_keys (
    key_id      uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    secret_hash bytea NOT NULL UNIQUE,
    scopes      text[] NOT NULL,
    created_at  timestamptz NOT NULL,
    revoked_at  timestamptz
);
