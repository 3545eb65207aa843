CREATE TABLE captures (
    gateway_ref id NOT NULL,
    tenant_id   uuid NOT NULL,
    PRIMARY KEY (gateway_ref, tenant_id)
);

CREATE TABLE topups (
    LIKE stamp,
    topup_id          id NOT NULL,
    owner_type        id NOT NULL,
    owner_id          id NOT NULL,
    amount_minor      bigint NOT NULL,
    currency          id NOT NULL,
    gateway_ref       id,
    gateway_fee_minor bigint NOT NULL,
    order_id          id,
    occurred_at       timestamptz NOT NULL,
    journal_entry_id  uuid NOT NULL,
    PRIMARY KEY (tenant_id, topup_id)
);
CREATE INDEX ON topups (owner_id, tenant_id, topup_id);
CREATE INDEX ON topups (order_id, tenant_id, topup_id) WHERE order_id IS NOT NULL;

CREATE TABLE gateway_transfers (
    LIKE stamp,
    transfer_id      id NOT NULL,
    amount_minor     bigint NOT NULL,
    currency         id NOT NULL,
    occurred_at      timestamptz NOT NULL,
    journal_entry_id uuid NOT NULL,
    PRIMARY KEY (tenant_id, transfer_id)
);

CREATE TABLE debt_repayments (
    LIKE stamp,
    repayment_id     id NOT NULL,
    agent_id         id NOT NULL,
    amount_minor     bigint NOT NULL,
    currency         id NOT NULL,
    occurred_at      timestamptz NOT NULL,
    journal_entry_id uuid NOT NULL,
    PRIMARY KEY (tenant_id, repayment_id)
);
CREATE INDEX ON debt_repayments (agent_id, tenant_id, repayment_id);

CREATE TABLE adjustments (
    LIKE stamp,
    adjustment_id    id NOT NULL,
    reason           text NOT NULL,
    currency         id NOT NULL,
    lines            jsonb NOT NULL,
    occurred_at      timestamptz NOT NULL,
    journal_entry_id uuid NOT NULL,
    PRIMARY KEY (tenant_id, adjustment_id)
);
