-- An order holds its own items, for they are always read and written together.
-- Its earnings point to it, so none can be in two.
CREATE TABLE payout_orders (
    LIKE stamp,
    payout_order_id    uuid NOT NULL UNIQUE, -- across tenants: other services key on it alone
    number             id NOT NULL,
    kind               id NOT NULL,
    currency           id NOT NULL,
    status             id NOT NULL,
    version            bigint NOT NULL,
    total_minor        bigint NOT NULL CHECK (total_minor > 0),
    items_count        integer NOT NULL CHECK (items_count BETWEEN 1 AND 1000),
    recipients_waiting integer NOT NULL,
    approved_at        timestamptz,
    approved_by        uuid,
    paid_at            timestamptz,
    journal_entry_id   uuid,
    reject_reason      text,
    items              jsonb NOT NULL,
    PRIMARY KEY (tenant_id, payout_order_id),
    UNIQUE (number, tenant_id)
);
CREATE INDEX ON payout_orders (status, tenant_id, payout_order_id) WHERE status IN ('draft', 'pending_payment');

CREATE VIEW payout_order_summaries AS
SELECT tenant_id, payout_order_id, number, kind, currency, status, version, total_minor, items_count, recipients_waiting,
       approved_at, approved_by, paid_at, journal_entry_id, reject_reason,
       created_at, created_by, updated_at, updated_by, workflow_id, run_id
FROM payout_orders;

-- The recipients' earnings whose money is in and not yet paid out. Each recipient is one probe of
-- the index, whatever the statistics say. An update finds a row by its place, which the recipient's lock keeps still.
CREATE FUNCTION unpaid_earnings(tenant uuid, recipients text[])
RETURNS TABLE (place tid, earning_id id, recipient_id id, order_id id, kind id, currency id, owed_minor bigint, payable_at timestamptz, payout_order_id uuid)
LANGUAGE sql STABLE AS $$
    SELECT found.* FROM (SELECT DISTINCT unnest(recipients)) AS wanted (recipient),
    LATERAL (
        SELECT e.ctid, e.earning_id, e.recipient_id, e.order_id, e.kind, e.currency, e.owed_minor, e.payable_at, e.payout_order_id
        FROM earnings e WHERE e.tenant_id = tenant AND e.recipient_id = wanted.recipient AND e.status = 'money_received' OFFSET 0
    ) found
$$;

-- A row rather than a sequence, so that the numbers have no gaps.
CREATE TABLE payout_numbers (
    tenant_id uuid NOT NULL,
    year      integer NOT NULL,
    last      integer NOT NULL,
    PRIMARY KEY (tenant_id, year)
);

-- The wallet view: what each recipient is owed, as the events tell it.
CREATE TABLE recipient_wallets (
    tenant_id     uuid NOT NULL,
    recipient_id  id NOT NULL,
    currency      id NOT NULL,
    account       id NOT NULL,
    balance_minor bigint NOT NULL,
    PRIMARY KEY (tenant_id, recipient_id, currency, account)
) WITH (fillfactor = 50);

-- The items that the wallet view has been debited for.
CREATE TABLE wallet_debits (
    tenant_id            uuid NOT NULL,
    payout_order_item_id uuid NOT NULL,
    PRIMARY KEY (tenant_id, payout_order_item_id)
);

-- The highest version of each payout order that a consumer has seen.
CREATE TABLE payout_versions_seen (
    tenant_id       uuid NOT NULL,
    consumer        id NOT NULL,
    payout_order_id uuid NOT NULL,
    version         bigint NOT NULL,
    PRIMARY KEY (tenant_id, consumer, payout_order_id)
);
