-- name: TenantsWithUnsealedEntries
SELECT tenant_id FROM tenants t WHERE EXISTS (SELECT FROM unsealed_entries u WHERE u.tenant_id = t.tenant_id OFFSET 0);

-- name: LastSeal
SELECT number, hash FROM seals WHERE tenant_id = $1 ORDER BY number DESC LIMIT 1;

-- name: DequeueUnsealedEntries
-- Dequeues whole rows until they contain at least $2 entries.
WITH oldest AS (
    SELECT position, sum(cardinality(entry_ids)) OVER (ORDER BY position) - cardinality(entry_ids) AS preceding_count
    FROM (SELECT * FROM unsealed_entries WHERE tenant_id = $1 ORDER BY position LIMIT 1000) queue
), dequeued AS (
    DELETE FROM unsealed_entries
    WHERE tenant_id = $1 AND position = ANY (ARRAY(SELECT position FROM oldest WHERE preceding_count < $2))
    RETURNING entry_ids
)
SELECT queued.entry_id, e.*
FROM (SELECT unnest(entry_ids) AS entry_id FROM dequeued ORDER BY 1) queued
LEFT JOIN LATERAL (SELECT * FROM journal_entries WHERE journal_entry_id = queued.entry_id LIMIT 1) e ON e.tenant_id = $1
ORDER BY queued.entry_id;

-- name: QueueEntries
INSERT INTO unsealed_entries (tenant_id, entry_ids) VALUES ($1, $2);

-- name: InsertSeal
INSERT INTO seals (tenant_id, number, hash, entry_ids, digests) VALUES ($1, $2, $3, $4, $5);

-- name: AddToTotals
WITH added AS (
    SELECT * FROM unnest($2::text[], $3::text[]::date[], $4::bigint[], $5::text[], $6::text[], $7::bigint[], $8::bigint[])
        AS added (currency, effective_on, lines, account, owner_id, debit_minor, credit_minor)
), by_day AS (
    INSERT INTO account_totals AS t (tenant_id, account, owner_id, currency, effective_on, debit_minor, credit_minor)
    SELECT $1, account, owner_id, currency, effective_on, sum(debit_minor), sum(credit_minor) FROM added GROUP BY 2, 3, 4, 5
    ON CONFLICT (account, owner_id, tenant_id, currency, effective_on) DO UPDATE
    SET debit_minor = t.debit_minor + excluded.debit_minor, credit_minor = t.credit_minor + excluded.credit_minor
)
INSERT INTO month_totals AS t (tenant_id, account, owner_id, currency, starts_on, debit_minor, credit_minor, lines)
SELECT $1, account, owner_id, currency, month_of(effective_on), sum(debit_minor), sum(credit_minor), sum(lines) FROM added GROUP BY 2, 3, 4, 5
ON CONFLICT (tenant_id, account, owner_id, currency, starts_on) DO UPDATE
SET debit_minor = t.debit_minor + excluded.debit_minor, credit_minor = t.credit_minor + excluded.credit_minor, lines = t.lines + excluded.lines;

-- name: MarkFullCurrencies
-- Records the currencies in which the debits of the accounts ($2) have passed a limit ($3).
UPDATE tenants SET full_currencies = found.currencies
FROM (
    SELECT array_agg(currency::text ORDER BY currency) AS currencies
    FROM (
        SELECT currency FROM month_totals WHERE tenant_id = $1 AND account = ANY ($2) AND owner_id = ''
        GROUP BY currency HAVING sum(debit_minor) > $3::bigint
    ) over_limit
) found
WHERE tenant_id = $1 AND full_currencies IS DISTINCT FROM found.currencies;

-- name: InsertDayPart
INSERT INTO day_parts (tenant_id, currency, effective_on, first_at, last_at, entry_ids, accounts, owners, debits, credits)
VALUES ($1, $2, $3::text::date, $4, $5, $6, $7, $8, $9, $10);

-- name: ChainLinks
SELECT s.number AS seal, s.hash, link.entry_id, link.digest, e.*
FROM (SELECT * FROM seals WHERE tenant_id = $1 ORDER BY number OFFSET 0) s
CROSS JOIN LATERAL unnest(s.entry_ids, s.digests) WITH ORDINALITY AS link (entry_id, digest, ordinal)
LEFT JOIN LATERAL (SELECT * FROM journal_entries WHERE journal_entry_id = link.entry_id LIMIT 1) e ON e.tenant_id = $1
ORDER BY s.number, link.ordinal;

-- name: InconsistentEntries
-- Each entry must be referenced exactly once, by a seal or by the queue. The chain verification finds deleted sealed entries.
SELECT inconsistent.entry_id, inconsistent.fault, e.*
FROM (
    SELECT entry_id, CASE WHEN sum(sealed + queued) = 0 THEN 'was put in the journal by a way that avoids the chain'
                          WHEN sum(sealed + queued) > 1 THEN 'is in the chain more than once'
                          WHEN sum(foreign_kind) > 0 THEN 'is of a kind that Reckon never posts'
                          ELSE 'was removed from the journal before it was sealed' END AS fault
    FROM (
        SELECT journal_entry_id, 1, 0, 0, (kind <> ALL ($2))::integer FROM journal_entries WHERE tenant_id = $1
        UNION ALL SELECT unnest(entry_ids), 0, 1, 0, 0 FROM seals WHERE tenant_id = $1
        UNION ALL SELECT unnest(entry_ids), 0, 0, 1, 0 FROM unsealed_entries WHERE tenant_id = $1
    ) AS entry_references (entry_id, written, sealed, queued, foreign_kind)
    GROUP BY entry_id
    HAVING sum(sealed + queued) <> 1 OR sum(queued) > sum(written) OR sum(foreign_kind) > 0
) inconsistent
LEFT JOIN LATERAL (SELECT * FROM journal_entries WHERE journal_entry_id = inconsistent.entry_id LIMIT 1) e ON e.tenant_id = $1
ORDER BY inconsistent.entry_id;
