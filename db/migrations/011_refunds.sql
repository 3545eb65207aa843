CREATE TABLE refunds (
    LIKE stamp,
    refund_id        id NOT NULL,
    order_id         id NOT NULL,
    status           id NOT NULL,
    failure_reason   text,
    type             text NOT NULL,
    fault            id NOT NULL,
    destination      id NOT NULL,
    currency         id NOT NULL,
    amount_minor     bigint NOT NULL CHECK (amount_minor > 0),
    vat_minor        bigint NOT NULL, -- the three parts are 0 until it is posted
    commission_minor bigint NOT NULL,
    agent_net_minor  bigint NOT NULL,
    after_payout     boolean NOT NULL,
    excess           boolean NOT NULL, -- settled, but past the price: it is not in the order's refunded_minor
    customer_id      id NOT NULL,
    agent_id         id,
    gateway_ref      id,
    asks_gateway     boolean NOT NULL,
    gateway_asked_at timestamptz,
    occurred_at      timestamptz NOT NULL,
    settled_at       timestamptz,
    journal_entry_id uuid,
    PRIMARY KEY (tenant_id, refund_id)
);
CREATE INDEX ON refunds (order_id, tenant_id, refund_id);
CREATE INDEX ON refunds (customer_id, tenant_id, refund_id);
CREATE INDEX ON refunds (agent_id, tenant_id, refund_id);
CREATE INDEX ON refunds (status, tenant_id, refund_id) WHERE status <> 'settled';
CREATE INDEX ON refunds (tenant_id, order_id) WHERE status = 'pending';

-- A replaced secret signs beside the current one until it expires.
CREATE TABLE gateway_secrets (
    tenant_id  uuid NOT NULL REFERENCES tenants,
    secret     text NOT NULL,
    created_at timestamptz NOT NULL,
    created_by uuid,
    expires_at timestamptz,
    PRIMARY KEY (tenant_id, secret)
);
CREATE UNIQUE INDEX ON gateway_secrets (tenant_id) WHERE expires_at IS NULL;

-- The recipients whose earnings reconciliation found not to match the ledger.
CREATE TABLE mismatch_holds (
    tenant_id    uuid NOT NULL,
    recipient_id id NOT NULL,
    PRIMARY KEY (tenant_id, recipient_id)
);

-- What holds a recipient's earnings on an order, at a given time: one row, whose
-- array is empty if nothing does. Join it LATERAL. The planner inlines it, and then
-- either probes for each earning or, for many, hashes each kind of hold once.
CREATE FUNCTION holds_on(tenant uuid, recipient id, of_order id, at timestamptz) RETURNS TABLE (holds text[])
LANGUAGE sql STABLE AS $$
    SELECT array_remove(ARRAY[
        CASE WHEN EXISTS (SELECT FROM complaints c WHERE c.tenant_id = tenant AND NOT c.resolved AND c.order_id = of_order AND c.agent_id = recipient)
               OR EXISTS (SELECT FROM complaints c WHERE c.tenant_id = tenant AND NOT c.resolved AND c.order_id = of_order AND c.agent_id IS NULL)
            THEN 'open_complaint' END,
        CASE WHEN EXISTS (SELECT FROM refunds r WHERE r.tenant_id = tenant AND r.status = 'pending' AND r.order_id = of_order)
            THEN 'pending_refund' END,
        CASE WHEN EXISTS (SELECT FROM settlements s WHERE s.tenant_id = tenant AND s.status = 'cod_collected' AND s.agent_id = recipient
                          AND (s.due_at <= at OR s.cash_overdue)) -- the clock that marked it may be ahead of the caller's
            THEN 'overdue_cash' END,
        CASE WHEN EXISTS (SELECT FROM mismatch_holds m WHERE m.tenant_id = tenant AND m.recipient_id = recipient)
            THEN 'mismatch' END
    ], NULL)
$$;
