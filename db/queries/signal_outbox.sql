-- name: QueueSignal
-- It runs before the entity's row in open_sagas is saved.
INSERT INTO signal_outbox AS s (tenant_id, saga, id, changes, order_id, is_urgent, is_closed, may_have_workflow)
VALUES ($1, $2, $3, $4, nullif($5, ''), $6, false, EXISTS (SELECT FROM open_sagas WHERE tenant_id = $1 AND saga = $2::id AND id = $3::id))
ON CONFLICT (tenant_id, saga, id) DO UPDATE
SET serial = DEFAULT, changes = s.changes || excluded.changes, order_id = excluded.order_id, is_urgent = excluded.is_urgent, is_closed = false, claimed_until = DEFAULT;

-- name: QueueFinalSignal
-- It runs before the entity's row in open_sagas is deleted. An entity that closes before the relay has claimed its first signal never needs a workflow.
WITH skipped AS (DELETE FROM signal_outbox WHERE tenant_id = $1 AND saga = $2 AND id = $3 AND NOT may_have_workflow RETURNING id)
INSERT INTO signal_outbox AS s (tenant_id, saga, id, changes, is_closed, may_have_workflow)
SELECT tenant_id, saga, id, $4, true, true FROM open_sagas WHERE tenant_id = $1 AND saga = $2 AND id = $3 AND NOT EXISTS (SELECT FROM skipped)
ON CONFLICT (tenant_id, saga, id) DO UPDATE
SET serial = DEFAULT, changes = s.changes || excluded.changes, is_urgent = false, is_closed = true, claimed_until = DEFAULT;

-- name: TakeSignal
DELETE FROM signal_outbox WHERE tenant_id = $1 AND saga = $2 AND id = $3 RETURNING changes;

-- name: ClaimSignals
-- Leases up to $2 urgent rows and up to $3 of the others, oldest first, for the interval $1.
WITH urgent AS (
    SELECT ctid FROM signal_outbox WHERE is_urgent AND claimed_until < now() ORDER BY queued_at LIMIT $2 FOR UPDATE SKIP LOCKED
), oldest AS (
    SELECT ctid FROM signal_outbox WHERE NOT is_urgent AND claimed_until < now() ORDER BY queued_at LIMIT $3 FOR UPDATE SKIP LOCKED
)
UPDATE signal_outbox SET claimed_until = now() + $1, may_have_workflow = true
WHERE ctid = ANY (ARRAY(SELECT * FROM urgent UNION ALL SELECT * FROM oldest))
RETURNING *;

-- name: DeleteDeliveredSignal
-- The row stays if the entity has changed again.
DELETE FROM signal_outbox WHERE tenant_id = $1 AND saga = $2 AND id = $3 AND serial = $4;
