CREATE TABLE warranty_packages (
    LIKE stamp,
    package_id               id NOT NULL,
    name                     text NOT NULL,
    price_minor              bigint NOT NULL,
    currency                 id NOT NULL,
    months                   integer NOT NULL,
    quotas                   jsonb NOT NULL,
    maintenance_every_months integer NOT NULL,
    PRIMARY KEY (tenant_id, package_id)
);

-- Recognition rewrites every active row each month. It changes no indexed column,
-- and half of each page is kept free, so that it touches no index either.
CREATE TABLE warranties (
    LIKE stamp,
    customer_warranty_id     id NOT NULL,
    order_id                 id NOT NULL,
    package_id               id NOT NULL,
    package_name             text NOT NULL,
    customer_id              id NOT NULL,
    status                   id NOT NULL,
    currency                 id NOT NULL,
    price_minor              bigint NOT NULL,
    vat_minor                bigint NOT NULL,
    net_minor                bigint NOT NULL,
    recognized_minor         bigint NOT NULL,
    deferred_minor           bigint NOT NULL,
    refund_minor             bigint NOT NULL,
    claims_cost_minor        bigint NOT NULL,
    cost_recognized_minor    bigint NOT NULL,
    months                   integer NOT NULL,
    recognized_months        integer NOT NULL,
    maintenance_every_months integer NOT NULL,
    open_claims              integer NOT NULL CHECK (open_claims >= 0),
    starts_on                date,
    ends_on                  date,
    month_ends_on            date,
    maintenance_due_on       date,
    quotas_left              jsonb NOT NULL,
    refund_id                id,
    PRIMARY KEY (tenant_id, customer_warranty_id),
    CONSTRAINT revenue_fits CHECK (recognized_minor >= 0 AND deferred_minor >= 0 AND recognized_minor + deferred_minor <= net_minor),
    CONSTRAINT months_fit CHECK (recognized_months BETWEEN 0 AND months)
) WITH (fillfactor = 50);
CREATE INDEX ON warranties (status, tenant_id, customer_warranty_id);
CREATE INDEX ON warranties (customer_id, tenant_id, customer_warranty_id);
CREATE UNIQUE INDEX ON warranties (order_id, tenant_id);

CREATE TABLE warranty_claims (
    LIKE stamp,
    warranty_claim_id    id NOT NULL,
    customer_warranty_id id NOT NULL,
    customer_id          id NOT NULL,
    type                 id NOT NULL,
    status               id NOT NULL,
    agent_id             id,
    order_id             id,
    reason               text,
    currency             id NOT NULL,
    cost_minor           bigint NOT NULL,
    earning_id           id,
    journal_entry_id     uuid,
    PRIMARY KEY (tenant_id, warranty_claim_id)
);
CREATE INDEX ON warranty_claims (customer_warranty_id, tenant_id, warranty_claim_id);
CREATE INDEX ON warranty_claims (customer_id, tenant_id, warranty_claim_id);
CREATE INDEX ON warranty_claims (agent_id, tenant_id, warranty_claim_id) WHERE agent_id IS NOT NULL;
CREATE INDEX ON warranty_claims (order_id) WHERE order_id IS NOT NULL;
CREATE INDEX ON warranty_claims (status, tenant_id, warranty_claim_id);

CREATE TABLE recognition_runs (
    LIKE stamp,
    period     id NOT NULL,
    status     id NOT NULL,
    warranties integer NOT NULL,
    months     integer NOT NULL,
    PRIMARY KEY (tenant_id, period)
);
