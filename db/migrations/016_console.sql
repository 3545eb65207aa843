-- A session stands for an API key. Like the key's secret, its token is stored only as a hash.
CREATE TABLE console_sessions (
    token_hash bytea PRIMARY KEY,
    key_id     uuid NOT NULL REFERENCES api_keys,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON console_sessions (expires_at);

-- The console's queues. Each predicate is one that only their own statements have,
-- so that no saga's cached plan takes one of these indexes for the one it needs.
CREATE INDEX ON waits (tenant_id, saga, due) WHERE due IS NOT NULL;
CREATE INDEX ON waits (tenant_id, saga, since) WHERE details <> '';
CREATE INDEX ON settlements (tenant_id, due_at, order_id) WHERE status = 'cod_collected' AND method = 'cod';
CREATE INDEX ON dead_letters (tenant_id, dead_letter_id) WHERE status = 'dead';
