-- What the built-in consumers build from events. Every settlement writes to the
-- first three tables, so they are narrow and have as few indexes as will do.

-- A notification is kept as its kind and arguments, and worded when it is read.
CREATE TABLE notifications (
    created_at      timestamptz NOT NULL,
    amount_minor    bigint NOT NULL,
    tenant_id       uuid NOT NULL,
    notification_id uuid NOT NULL,
    event_id        uuid NOT NULL,
    recipient_type  id NOT NULL,
    recipient_id    id NOT NULL,
    kind            id NOT NULL,
    subject         id NOT NULL,
    currency        id,
    args            jsonb,
    PRIMARY KEY (tenant_id, notification_id)
);
CREATE INDEX ON notifications (recipient_id, tenant_id, notification_id);
CREATE INDEX ON notifications (kind, tenant_id, notification_id) WHERE kind <> 'payment_confirmed';
CREATE INDEX ON notifications (recipient_type, tenant_id, notification_id) WHERE recipient_type <> 'customer';

CREATE TABLE orders (
    tenant_id        uuid NOT NULL,
    paid             boolean NOT NULL,
    settled          boolean NOT NULL,
    cod_reconciled   boolean NOT NULL,
    order_id         id NOT NULL,
    stage            text,
    stage_changed_at timestamptz,
    completed_at     timestamptz,
    warranty         jsonb,
    PRIMARY KEY (tenant_id, order_id)
);

CREATE TABLE loyalty_rewards (
    due_at         timestamptz NOT NULL,
    confirmed_at   timestamptz,
    amount_minor   bigint NOT NULL CHECK (amount_minor >= 0),
    eligible_minor bigint NOT NULL,
    loyalty_bps    integer NOT NULL,
    tenant_id      uuid NOT NULL,
    order_id       id NOT NULL,
    customer_id    id NOT NULL,
    currency       id NOT NULL,
    status         id NOT NULL,
    PRIMARY KEY (order_id, tenant_id)
);
CREATE INDEX ON loyalty_rewards (customer_id, tenant_id) INCLUDE (currency, status, amount_minor);
CREATE INDEX ON loyalty_rewards (tenant_id, due_at) WHERE status = 'pending';

CREATE TABLE credit_notes (
    tenant_id        uuid NOT NULL,
    refund_id        id NOT NULL,
    number           id NOT NULL,
    year             integer NOT NULL,
    serial           integer NOT NULL,
    order_id         id NOT NULL,
    customer_id      id NOT NULL,
    currency         id NOT NULL,
    amount_minor     bigint NOT NULL,
    vat_minor        bigint NOT NULL,
    net_minor        bigint NOT NULL,
    fault            id NOT NULL,
    journal_entry_id uuid,
    issued_at        timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, refund_id),
    UNIQUE (year, tenant_id, serial)
);
CREATE INDEX ON credit_notes (order_id, tenant_id, refund_id);
CREATE INDEX ON credit_notes (customer_id, tenant_id, refund_id);

CREATE TABLE agent_ratings (
    agent_id  id NOT NULL,
    tenant_id uuid NOT NULL,
    rating_id id NOT NULL,
    score     integer NOT NULL,
    PRIMARY KEY (agent_id, tenant_id, rating_id)
);

CREATE TABLE agent_favorites (
    agent_id    id NOT NULL,
    tenant_id   uuid NOT NULL,
    customer_id id NOT NULL,
    PRIMARY KEY (agent_id, tenant_id, customer_id)
);

CREATE TABLE agent_totals (
    agent_id          id NOT NULL,
    tenant_id         uuid NOT NULL,
    currency          id NOT NULL,
    steps_completed   bigint NOT NULL,
    step_earned_minor bigint NOT NULL,
    payouts           bigint NOT NULL,
    paid_minor        bigint NOT NULL,
    last_paid_at      timestamptz,
    PRIMARY KEY (agent_id, tenant_id, currency)
);
