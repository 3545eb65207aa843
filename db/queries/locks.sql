-- name: Lock
SELECT count(pg_advisory_xact_lock($1, key)) FROM unnest($2::integer[]) AS key;

-- name: LockShared
SELECT count(pg_advisory_xact_lock_shared($1, key)) FROM unnest($2::integer[]) AS key;

-- name: LiveBalances
SELECT b.account, b.owner_id, b.currency, b.balance_minor, b.last_moved_on
FROM unnest($2::text[], $3::text[], $4::text[]) AS requested (account, owner_id, currency),
LATERAL (
    SELECT * FROM live_balances
    WHERE tenant_id = $1 AND account = requested.account AND owner_id = requested.owner_id AND currency = requested.currency
    LIMIT 1
) b;

-- name: Movements
-- The daily totals of some balances after a day ($5), sealed or not. A day may have two rows.
WITH balance_keys AS (SELECT * FROM unnest($2::text[], $3::text[], $4::text[]) AS balance_key (account, owner_id, currency))
SELECT t.account::text, t.owner_id::text, t.currency::text, t.effective_on, t.debit_minor::bigint, t.credit_minor::bigint
FROM balance_keys p, LATERAL (
    SELECT * FROM account_totals
    WHERE account = p.account AND owner_id = p.owner_id AND tenant_id = $1 AND currency = p.currency AND effective_on > $5::text::date
    OFFSET 0
) t
UNION ALL
SELECT line.account, line.owner_id, e.currency, e.effective_on, sum(greatest(line.amount, 0))::bigint, sum(greatest(-line.amount, 0))::bigint
FROM unsealed_entries u, unnest(u.entry_ids) AS unsealed (entry_id),
LATERAL (SELECT * FROM journal_entries WHERE journal_entry_id = unsealed.entry_id AND effective_on > $5::text::date LIMIT 1) e,
unnest(e.accounts, e.owners, e.amounts) AS line (account, owner_id, amount)
WHERE u.tenant_id = $1 AND ((line.account, line.owner_id, e.currency::text) IN (SELECT * FROM balance_keys)) IS TRUE -- IS TRUE keeps it a hashed filter
GROUP BY 1, 2, 3, 4;
