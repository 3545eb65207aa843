-- name: LoyaltyRates
SELECT s.order_id, s.loyalty_bps FROM unnest($2::text[]) AS requested (order_id),
LATERAL (SELECT order_id, loyalty_bps FROM settlements WHERE tenant_id = $1 AND order_id = requested.order_id LIMIT 1) s
WHERE s.loyalty_bps > 0;

-- name: LockRewards
SELECT r.* FROM unnest($2::text[]) AS requested (order_id),
LATERAL (SELECT * FROM loyalty_rewards WHERE order_id = requested.order_id AND tenant_id = $1 LIMIT 1 FOR UPDATE) r;

-- name: TenantsWithDueRewards
SELECT t.tenant_id FROM tenants t,
LATERAL (SELECT FROM loyalty_rewards WHERE tenant_id = t.tenant_id AND status = 'pending' AND due_at <= $1 LIMIT 1) due;

-- name: LockDueRewards
-- A reward that is locked by a concurrent refund is left for the next page.
SELECT * FROM loyalty_rewards WHERE tenant_id = $1 AND status = 'pending' AND due_at <= $2
ORDER BY due_at LIMIT $3 FOR UPDATE SKIP LOCKED;

-- name: ConfirmRewards
UPDATE loyalty_rewards SET status = 'confirmed', confirmed_at = $3 WHERE order_id = ANY ($2::text[]) AND tenant_id = $1;

-- name: LoyaltyOfCustomer
-- confirmed_minor comes from the ledger, because adjustments also redeem and grant loyalty.
SELECT currency, sum(pending_minor)::bigint AS pending_minor, sum(confirmed_minor)::bigint AS confirmed_minor
FROM (
    SELECT currency, CASE status WHEN 'pending' THEN amount_minor ELSE 0 END, 0 FROM loyalty_rewards WHERE customer_id = $2 AND tenant_id = $1
    UNION ALL
    SELECT currency, 0, balance_minor FROM live_balances WHERE owner_id = $2 AND account = 'loyalty_liability' AND tenant_id = $1
) AS parts (currency, pending_minor, confirmed_minor)
WHERE $3 = '' OR currency = $3
GROUP BY 1 ORDER BY 1;

-- name: LastCreditNote
SELECT coalesce(max(serial), 0) AS serial FROM credit_notes WHERE year = $2 AND tenant_id = $1;

-- name: AddToProfiles
-- A rating or a favourite counts once, even if it is posted again as a new event.
WITH rated AS (
    INSERT INTO agent_ratings (agent_id, tenant_id, rating_id, score)
    SELECT agent_id, $1, rating_id, score FROM jsonb_populate_recordset(NULL::agent_ratings, $2::jsonb -> 'ratings')
    ON CONFLICT DO NOTHING
), favored AS (
    INSERT INTO agent_favorites (agent_id, tenant_id, customer_id)
    SELECT agent_id, $1, customer_id FROM jsonb_populate_recordset(NULL::agent_favorites, $2::jsonb -> 'favorites')
    ON CONFLICT DO NOTHING
)
INSERT INTO agent_totals AS t (agent_id, tenant_id, currency, steps_completed, step_earned_minor, payouts, paid_minor, last_paid_at)
SELECT agent_id, $1, currency, sum(steps_completed), sum(step_earned_minor), sum(payouts), coalesce(sum(paid_minor), 0), max(last_paid_at)
FROM jsonb_populate_recordset(NULL::agent_totals, $2::jsonb -> 'totals')
GROUP BY agent_id, currency
ORDER BY agent_id, currency
ON CONFLICT (agent_id, tenant_id, currency) DO UPDATE SET
    steps_completed = t.steps_completed + excluded.steps_completed,
    step_earned_minor = t.step_earned_minor + excluded.step_earned_minor,
    payouts = t.payouts + excluded.payouts,
    paid_minor = t.paid_minor + excluded.paid_minor,
    last_paid_at = greatest(t.last_paid_at, excluded.last_paid_at);

-- name: Profile
SELECT $2::text AS agent_id, count(*) AS ratings, round(avg(score), 2)::float8 AS average_rating,
       (SELECT count(*) FROM agent_favorites WHERE agent_id = $2 AND tenant_id = $1) AS favorites
FROM agent_ratings WHERE agent_id = $2 AND tenant_id = $1;

-- name: AgentTotals
SELECT * FROM agent_totals WHERE agent_id = $2 AND tenant_id = $1 ORDER BY currency;

-- name: EventsOfOrder
SELECT * FROM (
    SELECT o.*, (SELECT s.last_sequence - s.size + 1 + o.id % 1000 FROM outbox_spans s WHERE s.first_id = o.id - o.id % 1000) AS sequence
    FROM (SELECT $2::text, $3::text[] UNION ALL SELECT unnest($4::text[]), $5::text[]) AS requested (key, names),
    LATERAL (SELECT * FROM outbox WHERE ordering_key = requested.key OFFSET 0) o
    WHERE o.tenant_id = $1 AND o.event_name = ANY (requested.names)
    OFFSET 0
) e
WHERE sequence IS NOT NULL
ORDER BY sequence
LIMIT $6;

-- name: DeliveriesOfEvents
SELECT requested.ordinality - 1 AS position, d.*
FROM unnest($1::uuid[]) WITH ORDINALITY AS requested (event_id),
LATERAL (SELECT * FROM deliveries WHERE event_id = requested.event_id ORDER BY consumer OFFSET 0) d;
