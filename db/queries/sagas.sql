-- name: Verdicts
SELECT v.request_id, v.item, v.problem, v.request_hash
FROM unnest($2::uuid[]) AS requests (request_id),
LATERAL (SELECT * FROM verdicts WHERE tenant_id = $1 AND request_id = requests.request_id OFFSET 0) v;

-- name: SaveOpenSaga
INSERT INTO open_sagas AS w (tenant_id, saga, id, order_id, details, since, due) VALUES ($1, $2, $3, nullif($4, ''), $5, $6, $7)
ON CONFLICT (tenant_id, saga, id) DO UPDATE
SET details = excluded.details, due = excluded.due, since = excluded.since
WHERE (w.details, w.due) IS DISTINCT FROM (excluded.details, excluded.due);

-- name: DeleteOpenSaga
DELETE FROM open_sagas WHERE tenant_id = $1 AND saga = $2 AND id = $3;

-- name: OpenSagas
SELECT *, EXISTS (SELECT FROM signal_outbox k WHERE (k.tenant_id, k.saga, k.id) = (w.tenant_id, w.saga, w.id)) AS has_pending_signal FROM open_sagas w;

-- name: TenantsPastDeadline
-- The tenants that have an entity of the sagas $1 whose deadline is at or before $2.
SELECT tenant_id FROM tenants t
WHERE EXISTS (SELECT FROM open_sagas WHERE tenant_id = t.tenant_id AND saga = ANY ($1) AND due <= $2 OFFSET 0);

-- name: SagasPastDeadline
SELECT saga, id, order_id FROM open_sagas WHERE tenant_id = $1 AND saga = ANY ($2) AND due <= $3 LIMIT $4;
