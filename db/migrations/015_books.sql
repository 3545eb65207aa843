-- The hash chain. A seal names some entries, with the SHA-256 of each, and its
-- own hash covers them and the hash of the seal before it.
CREATE TABLE seals (
    tenant_id uuid NOT NULL,
    number    bigint NOT NULL,
    hash      bytea NOT NULL,
    entry_ids uuid[] NOT NULL,
    digests   bytea[] NOT NULL,
    PRIMARY KEY (tenant_id, number)
);
ALTER TABLE seals ALTER entry_ids SET STORAGE EXTERNAL, ALTER digests SET STORAGE EXTERNAL; -- random bytes don't compress

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON seals
FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- A closing closed its month, and every earlier one that was still open.
CREATE TABLE closings (
    LIKE stamp,
    period id NOT NULL,
    PRIMARY KEY (tenant_id, period)
);

CREATE TABLE reconciliations (
    LIKE stamp,
    reconciliation_id id NOT NULL,
    status            id NOT NULL,
    as_of             timestamptz,
    sealed_entries    bigint NOT NULL,
    chain             jsonb NOT NULL,
    mismatch_count    bigint NOT NULL,
    mismatches        jsonb,
    PRIMARY KEY (tenant_id, reconciliation_id)
);
CREATE INDEX ON reconciliations (tenant_id, as_of);

CREATE FUNCTION payable_of(earning_kind text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE earning_kind WHEN 'referral_reward' THEN 'referral_payable' ELSE 'agent_payable' END;
