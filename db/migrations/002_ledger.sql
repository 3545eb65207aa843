CREATE FUNCTION is_balanced(amounts bigint[]) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    amount bigint;
    total  bigint := 0;
BEGIN
    FOREACH amount IN ARRAY amounts LOOP
        IF amount IS NULL OR amount = 0 THEN
            RETURN false;
        END IF;
        total := total + amount;
    END LOOP;
    RETURN total = 0 AND cardinality(amounts) > 0;
END $$;

-- An entry holds its own lines, as three arrays of one length. So a row check
-- can refuse an unbalanced one, and no line can be added to it later.
CREATE TABLE journal_entries (
    journal_entry_id uuid PRIMARY KEY,
    tenant_id        uuid NOT NULL,
    effective_at     timestamptz NOT NULL,
    recorded_at      timestamptz NOT NULL,
    taxable_minor    bigint NOT NULL DEFAULT 0,
    vat_bps          integer NOT NULL DEFAULT 0,
    effective_on     date NOT NULL,
    key_id           uuid,
    kind             text NOT NULL,
    currency         id NOT NULL,
    record_id        id NOT NULL,
    order_id         id,
    memo             text,
    accounts         text[] COLLATE "C" NOT NULL,
    owners           text[] COLLATE "C" NOT NULL, -- '' where the account has no owners
    amounts          bigint[] NOT NULL,           -- debits are positive, credits negative
    CONSTRAINT balanced CHECK (is_balanced(amounts)),
    CONSTRAINT whole_lines CHECK (
        cardinality(accounts) = cardinality(amounts) AND cardinality(owners) = cardinality(amounts) AND array_position(owners, NULL) IS NULL),
    CONSTRAINT known_accounts CHECK (accounts <@ '{
        vat_payable, revenue_commission, agent_payable, cash_gateway, gateway_fee_expense, customer_wallet, partner_wallet,
        cash_bank, agent_cod_receivable, agent_debt, referral_payable, cod_clearing, deferred_revenue, loyalty_liability,
        opening_equity, revenue_warranty, agent_commission_expense, refund_expense, warranty_service_cost,
        marketing_expense, bad_debt_expense}')
);
CREATE INDEX ON journal_entries (tenant_id, effective_at, journal_entry_id);
CREATE INDEX ON journal_entries (order_id) WHERE order_id IS NOT NULL;
CREATE INDEX ON journal_entries USING gin ((accounts || ARRAY[currency::text, tenant_id::text]));

-- Most entries name one owner or two. An index on each gives an owner's entries in order, which one on the array can't.
CREATE FUNCTION first_of(owners text[]) RETURNS text LANGUAGE sql IMMUTABLE RETURN (array_remove(owners, ''))[1];
CREATE FUNCTION second_of(owners text[]) RETURNS text LANGUAGE sql IMMUTABLE RETURN (array_remove(owners, ''))[2];
CREATE FUNCTION crowded(owners text[]) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN cardinality(array_remove(owners, '')) > 2;
CREATE INDEX ON journal_entries (first_of(owners), tenant_id, effective_at) WHERE first_of(owners) IS NOT NULL;
CREATE INDEX ON journal_entries (second_of(owners), tenant_id, effective_at) WHERE second_of(owners) IS NOT NULL;
CREATE INDEX ON journal_entries USING gin (owners) WHERE crowded(owners);
CREATE INDEX ON journal_entries (tenant_id, effective_at) WHERE crowded(owners);

CREATE VIEW journal_lines AS
SELECT e.tenant_id, e.journal_entry_id, line.position, e.kind, e.record_id, e.order_id, e.currency,
       e.effective_at, e.effective_on, e.recorded_at, line.account, line.owner_id,
       greatest(line.amount, 0) AS debit_minor, greatest(-line.amount, 0) AS credit_minor
FROM journal_entries e, unnest(e.accounts, e.owners, e.amounts) WITH ORDINALITY AS line (account, owner_id, amount, position);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME USING ERRCODE = 'integrity_constraint_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON journal_entries
FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- The balances that decisions read: wallets and debts, positive on their normal side.
CREATE TABLE live_balances (
    owner_id      id NOT NULL,
    account       id NOT NULL,
    currency      id NOT NULL,
    tenant_id     uuid NOT NULL,
    balance_minor bigint NOT NULL,
    PRIMARY KEY (owner_id, account, currency, tenant_id)
) WITH (fillfactor = 70);

-- Entries that are not yet in account_totals.
CREATE TABLE unsealed_entries (
    tenant_id uuid NOT NULL,
    position  bigint GENERATED ALWAYS AS IDENTITY,
    entry_ids uuid[] NOT NULL,
    PRIMARY KEY (tenant_id, position)
);
ALTER TABLE unsealed_entries ALTER entry_ids SET STORAGE EXTERNAL; -- random bytes don't compress

-- Sealed lines, summed by day: once for the whole account (owner ''), and once for their owner.
-- The accounts sales_by_rate and vat_by_rate are not in the chart: their owners are VAT rates.
CREATE TABLE account_totals (
    tenant_id    uuid NOT NULL,
    currency     id NOT NULL,
    account      id NOT NULL,
    owner_id     id NOT NULL,
    effective_on date NOT NULL,
    debit_minor  numeric NOT NULL,
    credit_minor numeric NOT NULL,
    PRIMARY KEY (account, owner_id, tenant_id, currency, effective_on)
) WITH (fillfactor = 70);

-- The same by month, so that a balance sums few rows however long its history.
CREATE TABLE month_totals (
    tenant_id    uuid NOT NULL,
    lines        bigint NOT NULL, -- only tells a search that an account is rare
    starts_on    date NOT NULL,
    currency     id NOT NULL,
    account      id NOT NULL,
    owner_id     id NOT NULL,
    debit_minor  numeric NOT NULL,
    credit_minor numeric NOT NULL,
    PRIMARY KEY (tenant_id, account, owner_id, currency, starts_on)
) WITH (fillfactor = 70);

CREATE FUNCTION month_of(day date) RETURNS date LANGUAGE sql IMMUTABLE RETURN date_trunc('month', day::timestamp)::date;

-- What up to 1,000 entries of a seal added to a day's totals, but for owners' shares. A balance at an instant
-- takes the parts that end before it whole, and reads the entries of only those that it falls within.
CREATE TABLE day_parts (
    tenant_id    uuid NOT NULL,
    position     bigint GENERATED ALWAYS AS IDENTITY,
    first_at     timestamptz NOT NULL,
    last_at      timestamptz NOT NULL,
    effective_on date NOT NULL,
    currency     id NOT NULL,
    accounts     text[] COLLATE "C" NOT NULL,
    owners       text[] COLLATE "C" NOT NULL,
    debits       bigint[] NOT NULL,
    credits      bigint[] NOT NULL,
    entry_ids    uuid[] NOT NULL,
    PRIMARY KEY (tenant_id, effective_on, position)
);
ALTER TABLE day_parts ALTER entry_ids SET STORAGE EXTERNAL;

CREATE VIEW day_part_totals AS
SELECT p.tenant_id, p.currency, p.effective_on, p.last_at, total.*
FROM day_parts p, unnest(p.accounts, p.owners, p.debits, p.credits) AS total (account, owner_id, debit_minor, credit_minor);

-- What each entry adds to account_totals, as ledger.Tally has it.
CREATE VIEW journal_tallies AS
SELECT e.tenant_id, e.journal_entry_id, e.currency, e.effective_at, e.effective_on, counted.account, counted.owner_id,
       greatest(line.amount, 0) AS debit_minor, greatest(-line.amount, 0) AS credit_minor
FROM journal_entries e,
LATERAL (SELECT CASE WHEN e.vat_bps = 0 AND e.taxable_minor = 0 THEN 'none' ELSE e.vat_bps::text END) AS taxed (rate),
LATERAL (SELECT unnest(e.accounts || '{sales_by_rate}'), unnest(e.owners), unnest(e.amounts || -e.taxable_minor)) AS line (account, owner_id, amount),
LATERAL (VALUES
    (nullif(line.account, 'sales_by_rate'), ''),
    (replace(line.account, 'vat_payable', 'vat_by_rate'),
     CASE WHEN line.account IN ('vat_payable', 'sales_by_rate') THEN taxed.rate ELSE nullif(line.owner_id, '') END)
) AS counted (account, owner_id)
WHERE line.amount <> 0 AND counted.account IS NOT NULL AND counted.owner_id IS NOT NULL;

CREATE VIEW unsealed_tallies AS
SELECT u.tenant_id, t.currency::text, t.account, t.owner_id, t.effective_at, t.effective_on, t.debit_minor, t.credit_minor
FROM unsealed_entries u, unnest(u.entry_ids) AS waiting (entry_id),
LATERAL (SELECT * FROM journal_tallies WHERE journal_entry_id = waiting.entry_id OFFSET 0) t;

-- The totals as they would be if every entry were sealed. One statement is one
-- snapshot, so the sealer can't make a line count twice or not at all.
CREATE VIEW current_totals AS
SELECT tenant_id, currency::text, account::text, owner_id::text, effective_on, debit_minor, credit_minor FROM account_totals
UNION ALL
SELECT tenant_id, currency, account, owner_id, effective_on, debit_minor::numeric, credit_minor::numeric FROM unsealed_tallies;

CREATE FUNCTION apply_entries() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    overdrawn text;
BEGIN
    IF EXISTS (
        SELECT FROM (SELECT tenant_id, min(effective_on) AS earliest FROM posted GROUP BY 1) p
        WHERE p.earliest <= (SELECT closed_through FROM tenants t WHERE t.tenant_id = p.tenant_id)
    ) THEN
        RAISE EXCEPTION 'an entry falls in a closed month' USING ERRCODE = 'check_violation';
    END IF;

    WITH moved AS (
        INSERT INTO live_balances AS b (owner_id, account, currency, tenant_id, balance_minor)
        SELECT line.owner_id, line.account, e.currency, e.tenant_id,
               sum(CASE line.account WHEN 'agent_debt' THEN line.amount ELSE -line.amount END)
        FROM posted e, unnest(e.accounts, e.owners, e.amounts) AS line (account, owner_id, amount)
        WHERE e.accounts && '{customer_wallet, partner_wallet, agent_debt}'
          AND line.account IN ('customer_wallet', 'partner_wallet', 'agent_debt')
        GROUP BY 1, 2, 3, 4
        ORDER BY 1, 2, 3, 4
        ON CONFLICT (owner_id, account, currency, tenant_id) DO UPDATE SET balance_minor = b.balance_minor + excluded.balance_minor
        RETURNING b.owner_id, b.account, b.balance_minor
    )
    SELECT min(account || ' of ' || owner_id) INTO overdrawn FROM moved WHERE balance_minor < 0 AND account <> 'agent_debt';
    IF overdrawn IS NOT NULL THEN
        RAISE EXCEPTION '% would go below zero', overdrawn USING ERRCODE = 'check_violation';
    END IF;

    INSERT INTO unsealed_entries (tenant_id, entry_ids)
    SELECT tenant_id, array_agg(journal_entry_id) FROM posted GROUP BY 1;
    RETURN NULL;
END $$;

CREATE TRIGGER apply_entries AFTER INSERT ON journal_entries REFERENCING NEW TABLE AS posted
FOR EACH STATEMENT EXECUTE FUNCTION apply_entries();
