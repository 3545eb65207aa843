-- name: Balances
-- Totals for whole months and then whole days, plus the last day ($6) from its start ($7) up to the cutoff ($8).
-- For the last day, account totals ($4 is empty) use day_parts, and owner balances use journal lines.
WITH months AS (
    SELECT * FROM month_totals WHERE tenant_id = $1 AND account = ANY ($3) AND owner_id BETWEEN $4 AND $5 AND currency = $2 AND starts_on <= $6
), days AS (
    SELECT d.* FROM months m, LATERAL (
        SELECT * FROM account_totals
        WHERE account = m.account AND owner_id = m.owner_id AND tenant_id = $1 AND currency = $2 AND effective_on BETWEEN m.starts_on AND $6
        OFFSET 0
    ) d
    WHERE m.starts_on = month_of($6)
), unsealed AS (
    SELECT * FROM unsealed_tallies WHERE tenant_id = $1 AND account = ANY ($3) AND owner_id BETWEEN $4 AND $5 AND currency = $2 AND effective_at < $8
), last_day AS NOT MATERIALIZED (
    SELECT * FROM journal_entries WHERE tenant_id = $1 AND effective_at >= $7 AND effective_at < $8 AND currency = $2
)
SELECT account, owner_id, sum(debit_minor)::bigint AS debit_minor, sum(credit_minor)::bigint AS credit_minor
FROM (
    SELECT account, owner_id, debit_minor, credit_minor FROM months WHERE starts_on < month_of($6)
    UNION ALL
    SELECT account, owner_id, debit_minor, credit_minor FROM days WHERE effective_on < $6
    UNION ALL
    SELECT account, owner_id, debit_minor, credit_minor FROM unsealed WHERE effective_on < $6 OR $4 = ''
    UNION ALL
    SELECT account, owner_id, debit_minor, credit_minor FROM day_part_totals
    WHERE $4 = '' AND $7::timestamptz < $8 AND tenant_id = $1 AND currency = $2 AND effective_on = $6 AND last_at < $8
    UNION ALL
    SELECT t.account, t.owner_id, t.debit_minor, t.credit_minor
    FROM day_parts p, unnest(p.entry_ids) AS unsummed (entry_id),
    LATERAL (SELECT * FROM journal_tallies WHERE journal_entry_id = unsummed.entry_id AND effective_at < $8 OFFSET 0) t
    WHERE $4 = '' AND $7::timestamptz < $8 AND p.tenant_id = $1 AND p.currency = $2 AND p.effective_on = $6 AND p.first_at < $8 AND p.last_at >= $8
    UNION ALL
    SELECT line.account, line.owner_id, greatest(line.amount, 0), greatest(-line.amount, 0)
    FROM (SELECT owner_id FROM days WHERE effective_on = $6 UNION SELECT owner_id FROM unsealed WHERE effective_on = $6) active,
    LATERAL (
        SELECT accounts, owners, amounts FROM last_day WHERE first_of(owners) = active.owner_id AND NOT crowded(owners)
        UNION ALL
        SELECT accounts, owners, amounts FROM last_day WHERE second_of(owners) = active.owner_id AND first_of(owners) <> active.owner_id AND NOT crowded(owners)
        OFFSET 0
    ) e,
    LATERAL (SELECT unnest(e.accounts), unnest(e.owners), unnest(e.amounts)) AS line (account, owner_id, amount)
    WHERE $4 <> '' AND $7::timestamptz < $8 AND line.owner_id = active.owner_id
    UNION ALL
    SELECT line.account, line.owner_id, greatest(line.amount, 0), greatest(-line.amount, 0)
    FROM last_day e, LATERAL (SELECT unnest(e.accounts), unnest(e.owners), unnest(e.amounts)) AS line (account, owner_id, amount)
    WHERE $4 <> '' AND $7::timestamptz < $8 AND crowded(e.owners) AND ($4 <> $5 OR e.owners @> ARRAY[$4])
) sums
WHERE account = ANY ($3) AND owner_id BETWEEN $4 AND $5
GROUP BY account, owner_id
HAVING $9 = 0 OR sum(debit_minor) <> sum(credit_minor)
ORDER BY account, owner_id
LIMIT nullif($9, 0);

-- name: NthOwner
-- The $5th owner from $4 on.
SELECT owner_id FROM month_totals
WHERE tenant_id = $1 AND account = $3 AND owner_id >= $4 AND currency = $2
GROUP BY owner_id ORDER BY owner_id OFFSET $5::bigint - 1 LIMIT 1;

-- name: DeferredByMonth
-- Totals from the first day ($3) up to the last ($6), less the first day's lines before the range, plus the last day's within it.
SELECT to_char(effective_on, 'YYYY-MM') AS month, sum(credit_minor)::bigint AS added_minor, sum(debit_minor)::bigint AS released_minor
FROM (
    SELECT account, effective_on, debit_minor, credit_minor FROM current_totals
    WHERE tenant_id = $1 AND currency = $2 AND owner_id = '' AND effective_on >= $3 AND effective_on < $6
    UNION ALL
    SELECT line.account, e.effective_on, -greatest(line.amount, 0), -greatest(-line.amount, 0)
    FROM journal_entries e, unnest(e.accounts, e.amounts) AS line (account, amount)
    WHERE e.tenant_id = $1 AND e.currency = $2 AND e.effective_at >= $4 AND e.effective_at < $5 AND e.accounts || ARRAY[e.currency::text, e.tenant_id::text] @> '{deferred_revenue}'
    UNION ALL
    SELECT line.account, e.effective_on, greatest(line.amount, 0), greatest(-line.amount, 0)
    FROM journal_entries e, unnest(e.accounts, e.amounts) AS line (account, amount)
    WHERE e.tenant_id = $1 AND e.currency = $2 AND e.effective_at >= $7 AND e.effective_at < $8 AND e.accounts || ARRAY[e.currency::text, e.tenant_id::text] @> '{deferred_revenue}'
) sums
WHERE account = 'deferred_revenue'
GROUP BY 1
HAVING sum(debit_minor) + sum(credit_minor) > 0
ORDER BY 1;

-- name: Deferrals
-- paid_at is selected only where it may delay a month, which keeps the group count low.
SELECT net_minor, starts_on, months, recognized_months, recognized_minor, deferred_minor, cost_recognized_minor, month_ends_on,
       CASE WHEN paid_at >= month_ends_on - 1 THEN paid_at END AS paid_at, count(*)
FROM warranties WHERE tenant_id = $1 AND currency = $2 AND status IN ('active', 'cancelling') AND deferred_minor > 0
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9;
