CREATE TABLE settlements (
    LIKE stamp,
    order_id          id NOT NULL,
    settlement_id     uuid NOT NULL,
    status            id NOT NULL,
    failure_reason    text,
    method            id NOT NULL,
    currency          id NOT NULL,
    amount_minor      bigint NOT NULL,
    vat_minor         bigint NOT NULL,
    commission_minor  bigint NOT NULL,
    agent_net_minor   bigint NOT NULL,
    refunded_minor    bigint NOT NULL,
    remitted_minor    bigint NOT NULL,
    gateway_fee_minor bigint NOT NULL,
    vat_bps           integer NOT NULL,
    commission_bps    integer NOT NULL,
    loyalty_bps       integer NOT NULL,
    occurred_at       timestamptz NOT NULL,
    due_at            timestamptz,
    settled_at        timestamptz,
    journal_entry_id  uuid,
    customer_id       id NOT NULL,
    agent_id          id,
    partner_id        id,
    gateway_ref       id,
    cash_overdue      boolean NOT NULL,
    cash_expected     boolean NOT NULL,
    stepped           boolean NOT NULL,
    declined_refs     text[],
    attempts          jsonb,
    unapplied         jsonb,
    customer_warranty_id id,
    PRIMARY KEY (tenant_id, order_id),
    CONSTRAINT split_adds_up CHECK (vat_minor + commission_minor + agent_net_minor = amount_minor OR customer_warranty_id IS NOT NULL),
    CONSTRAINT refunds_fit CHECK (refunded_minor BETWEEN 0 AND amount_minor)
);
-- A filter's index starts with its own column, so that it never competes with the primary key.
CREATE INDEX ON settlements (customer_id, tenant_id, order_id);
CREATE INDEX ON settlements (agent_id, tenant_id, order_id);
CREATE INDEX ON settlements (currency, tenant_id, order_id) WHERE currency <> ''; -- always true, but known only to a search by currency
-- The rest leave out the usual settlement: it costs them nothing, and a page of such is soon found by the key.
CREATE INDEX ON settlements (partner_id, tenant_id, order_id) WHERE partner_id IS NOT NULL;
CREATE INDEX ON settlements (method, tenant_id, order_id) WHERE method <> 'gateway' AND method <> 'wallet';
CREATE INDEX ON settlements (status, tenant_id, order_id) WHERE status <> 'settled';
CREATE INDEX ON settlements (agent_id, tenant_id, due_at) WHERE status = 'cod_collected';
