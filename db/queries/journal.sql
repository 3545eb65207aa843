-- A journal search is MatchingEntries followed by one of the access paths below. Each
-- path has its own index, so that no search depends on the planner's statistics.

-- name: MatchingEntries
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM journal_entries e
    WHERE tenant_id = $1
      AND (effective_at, journal_entry_id) > ($2, $3) AND effective_at < $4
      AND ($6 = '' OR $6 = ANY (accounts))
      AND ($7 = '' OR EXISTS (SELECT FROM unnest(e.accounts, e.owners) AS line (account, owner_id) WHERE owner_id = $7 AND $6 IN ('', account)))
      AND ($8 = '' OR currency = $8)
      AND ($5 = '' OR order_id = $5)
)

-- name: EntriesInOrder
SELECT * FROM matching ORDER BY effective_at, journal_entry_id LIMIT $9;

-- name: EntriesOfOwner
(SELECT * FROM matching WHERE first_of(owners) = $7 ORDER BY effective_at, journal_entry_id LIMIT $9)
UNION ALL
(SELECT * FROM matching WHERE second_of(owners) = $7 AND first_of(owners) <> $7 ORDER BY effective_at, journal_entry_id LIMIT $9)
UNION ALL
SELECT * FROM matching WHERE crowded(owners) AND owners @> ARRAY[$7] AND $7 NOT IN (first_of(owners), second_of(owners))
ORDER BY effective_at, journal_entry_id LIMIT $9;

-- name: SparseEntries
SELECT e.* FROM (
    SELECT journal_entry_id FROM journal_entries
    WHERE accounts || ARRAY[currency::text, tenant_id::text] @> array_remove(ARRAY[$6, $8, $1::text], '')
    OFFSET 0
) found, LATERAL (SELECT * FROM matching WHERE journal_entry_id = found.journal_entry_id LIMIT 1) e
ORDER BY effective_at, journal_entry_id LIMIT $9;

-- name: SealedLines
SELECT coalesce(sum(lines), 0)::bigint AS lines FROM month_totals
WHERE tenant_id = $1 AND account = ANY ($2) AND owner_id = '' AND ($3 = '' OR currency = $3);

-- name: JournalEntry
SELECT * FROM journal_entries WHERE journal_entry_id = $2 AND tenant_id = $1;
