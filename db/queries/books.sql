-- name: RunningReconciliations
SELECT count(*) AS running FROM open_sagas WHERE tenant_id = $1 AND saga = 'reconciliation';

-- name: LatestFindings
SELECT * FROM reconciliations WHERE tenant_id = $1 AND as_of IS NOT NULL ORDER BY as_of DESC LIMIT 1;

-- name: LatestCleanFindings
SELECT * FROM reconciliations WHERE tenant_id = $1 AND as_of IS NOT NULL AND status = 'clean' ORDER BY as_of DESC LIMIT 1;

-- name: ReplaceMismatchHolds
-- Holds the recipients $2, the recipients of the orders $3, or all if $4. Releases the rest, and returns the newly held.
WITH affected AS (
    SELECT unnest($2::text[]) AS recipient_id
    UNION
    SELECT e.recipient_id FROM unnest($3::text[]) AS requested (order_id),
    LATERAL (SELECT * FROM earnings WHERE order_id = requested.order_id OFFSET 0) e WHERE e.tenant_id = $1
    UNION
    SELECT recipient_id FROM earnings WHERE $4 AND tenant_id = $1 AND owed_minor > 0
), released AS (
    DELETE FROM mismatch_holds WHERE tenant_id = $1 AND recipient_id NOT IN (SELECT recipient_id FROM affected)
)
INSERT INTO mismatch_holds (tenant_id, recipient_id) SELECT $1, recipient_id FROM affected
ON CONFLICT DO NOTHING
RETURNING recipient_id;

-- name: Closings
SELECT * FROM closings WHERE tenant_id = $1 ORDER BY period;

-- name: FirstEntry
SELECT effective_on FROM journal_entries WHERE tenant_id = $1 ORDER BY effective_at LIMIT 1;

-- name: CloseThrough
UPDATE tenants SET closed_through = $2::text::date WHERE tenant_id = $1;
