-- name: OpenSession
WITH forgotten AS (DELETE FROM console_sessions WHERE expires_at <= $4)
INSERT INTO console_sessions (token_hash, key_id, expires_at) VALUES ($1, $2, $3);

-- name: KeyOfSession
SELECT key_id, k.tenant_id, k.scopes, k.created_at
FROM console_sessions s JOIN api_keys k USING (key_id)
WHERE s.token_hash = $1 AND s.expires_at > $2 AND k.revoked_at IS NULL;

-- name: CloseSession
DELETE FROM console_sessions WHERE token_hash = $1;

-- name: OpenSagaViews
-- Overdue cash has no pending timer, so its deadline is the settlement's due_at.
SELECT w.saga, w.id, w.details, w.since, coalesce(w.due, cash.due_at) AS due,
       EXISTS (SELECT FROM signal_outbox WHERE tenant_id = $1 AND saga = w.saga AND id = w.id) AS waking,
       CASE w.saga WHEN 'payout-order' THEN (SELECT number FROM payout_orders WHERE tenant_id = $1 AND payout_order_id = w.id::uuid) ELSE w.id END AS name
FROM unnest($2::text[], $3::text[]) AS wanted (saga, id)
CROSS JOIN LATERAL (SELECT * FROM open_sagas WHERE tenant_id = $1 AND saga = wanted.saga AND id = wanted.id LIMIT 1) w
LEFT JOIN LATERAL (
    SELECT due_at, status FROM settlements WHERE tenant_id = $1 AND order_id = w.id AND w.saga = 'settlement' LIMIT 1
) cash ON cash.status = 'cod_collected';

-- name: UrgentOpenSagas
-- For each saga in $2: the $4 most overdue and the $4 oldest entities, and up to $4 orders with overdue cash.
SELECT w.saga, w.id FROM unnest($2::text[]) AS wanted (saga), LATERAL (
    (SELECT saga, id FROM open_sagas WHERE tenant_id = $1 AND saga = wanted.saga AND due < $3 ORDER BY due LIMIT $4)
    UNION
    (SELECT saga, id FROM open_sagas WHERE tenant_id = $1 AND saga = wanted.saga AND details <> '' ORDER BY since LIMIT $4)
    UNION
    (SELECT wanted.saga, order_id FROM settlements
     WHERE wanted.saga = 'settlement' AND tenant_id = $1 AND status = 'cod_collected' AND method = 'cod' AND due_at < $3
     ORDER BY due_at, order_id LIMIT $4)
) w;

-- name: OverdueCash
SELECT * FROM settlements
WHERE tenant_id = $1 AND status = 'cod_collected' AND method = 'cod' AND due_at <= $2 AND (due_at, order_id) > ($3, $4)
ORDER BY due_at, order_id
LIMIT $5;

-- name: LatestAlerts
-- An empty $3 matches every status.
SELECT * FROM alert_states WHERE tenant_id = $1 AND alert_id < $2 AND $3::text IN ('', status) ORDER BY alert_id DESC LIMIT $4;

-- name: Currencies
-- The latest entry approximates the entries that are not yet in the totals.
SELECT currency FROM (
    SELECT currency, lines FROM month_totals WHERE account = ANY ($2) AND owner_id = '' AND tenant_id = $1
    UNION ALL
    (SELECT currency, 1 FROM journal_entries WHERE tenant_id = $1 ORDER BY effective_at DESC LIMIT 1)
) used
GROUP BY currency
ORDER BY sum(lines) DESC, currency;

-- name: Locate
-- $3 is the ID as a UUID, or null.
SELECT 'order' AS noun, $2::text AS id WHERE EXISTS (SELECT FROM settlements WHERE tenant_id = $1 AND order_id = $2)
    OR EXISTS (SELECT FROM plans WHERE tenant_id = $1 AND order_id = $2)
    OR EXISTS (SELECT FROM orders WHERE tenant_id = $1 AND order_id = $2)
    OR EXISTS (SELECT FROM complaints WHERE tenant_id = $1 AND order_id = $2)
UNION ALL SELECT 'refund', $2 FROM refunds WHERE tenant_id = $1 AND refund_id = $2
UNION ALL SELECT 'step', $2 FROM steps WHERE tenant_id = $1 AND order_step_id = $2
UNION ALL SELECT 'payout order', payout_order_id::text FROM payout_orders WHERE tenant_id = $1 AND payout_order_id = $3
UNION ALL SELECT 'payout order', payout_order_id::text FROM payout_orders WHERE tenant_id = $1 AND number = upper($2)
UNION ALL SELECT 'warranty', $2 FROM warranties WHERE tenant_id = $1 AND customer_warranty_id = $2
UNION ALL SELECT 'claim', $2 FROM warranty_claims WHERE tenant_id = $1 AND warranty_claim_id = $2
UNION ALL SELECT 'reconciliation', $2 FROM reconciliations WHERE tenant_id = $1 AND reconciliation_id = $2
UNION ALL SELECT 'event', event_id::text FROM outbox WHERE tenant_id = $1 AND event_id = $3
UNION ALL SELECT 'recipient', $2 WHERE EXISTS (SELECT FROM earnings WHERE tenant_id = $1 AND recipient_id = $2)
    OR EXISTS (SELECT FROM settlements WHERE tenant_id = $1 AND agent_id = $2)
UNION ALL SELECT 'customer', $2 WHERE EXISTS (SELECT FROM settlements WHERE tenant_id = $1 AND customer_id = $2);
