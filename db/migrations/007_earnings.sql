-- A payout rewrites an earning twice, when it is drafted and when it is paid.
-- Half of each page is left free and payout_order_id has no index, so the first needs no index work.
CREATE TABLE earnings (
    LIKE stamp,
    earning_id        id NOT NULL,
    kind              id NOT NULL,
    source            id NOT NULL,
    recipient_id      id NOT NULL,
    order_id          id,
    order_step_id     id,
    role              id,
    status            id NOT NULL,
    currency          id NOT NULL,
    amount_minor      bigint NOT NULL,
    owed_minor        bigint NOT NULL,
    reversed_minor    bigint NOT NULL,
    recovered_minor   bigint NOT NULL,
    paid_minor        bigint NOT NULL,
    clawed_back_minor bigint NOT NULL,
    payable_at        timestamptz,
    payout_order_id   uuid,
    PRIMARY KEY (tenant_id, earning_id),
    CONSTRAINT parts_add_up CHECK (
        owed_minor + reversed_minor + recovered_minor + paid_minor = amount_minor
        AND least(owed_minor, reversed_minor, recovered_minor, paid_minor, clawed_back_minor) >= 0
        AND reversed_minor + clawed_back_minor <= amount_minor)
) WITH (fillfactor = 50);
CREATE INDEX ON earnings (order_id) WHERE order_id IS NOT NULL;
CREATE INDEX ON earnings (recipient_id, tenant_id, earning_id);
-- Keeps a payout's cost apart from all that was paid before it.
CREATE INDEX ON earnings (tenant_id, recipient_id) WHERE status = 'money_received';
CREATE INDEX ON earnings (currency, tenant_id, earning_id) WHERE currency <> '';
-- For lists of all but the usual earning, which is an order's and is not yet paid.
CREATE INDEX ON earnings (status, tenant_id, earning_id) WHERE status <> 'money_received';
CREATE INDEX ON earnings (kind, tenant_id, earning_id) WHERE kind <> 'agency_commission';
CREATE INDEX ON earnings (source, tenant_id, earning_id) WHERE source <> 'order';
