-- name: EarningsOfOrders
SELECT e.* FROM unnest($2::text[]) AS requested (order_id),
LATERAL (SELECT * FROM earnings WHERE order_id = requested.order_id OFFSET 0) e
WHERE e.tenant_id = $1
ORDER BY e.earning_id;

-- name: EarningsInPayouts
-- One earning for each of the recipients' open payout orders.
SELECT e.* FROM unnest($2::text[]) AS requested (recipient_id),
LATERAL (
    SELECT DISTINCT ON (payout_order_id) * FROM earnings
    WHERE tenant_id = $1 AND recipient_id = requested.recipient_id AND status = 'money_received' AND payout_order_id IS NOT NULL
) e;

-- name: UnpaidEarnings
SELECT e.* FROM (SELECT DISTINCT unnest($2::text[])) AS recipients (recipient_id),
LATERAL (SELECT * FROM earnings WHERE tenant_id = $1 AND recipient_id = recipients.recipient_id AND status = 'money_received' OFFSET 0) e
ORDER BY e.created_at, e.earning_id;

-- name: ApprovedPayoutOrders
SELECT payout_order_id FROM payout_orders WHERE tenant_id = $1 AND payout_order_id = ANY ($2) AND status = 'pending_payment';

-- name: HoldsOnEarnings
SELECT e.earning_id, h.holds
FROM unnest($2::text[], $3::text[], $4::text[]) AS e (earning_id, recipient_id, order_id), holds_on($1, e.recipient_id, e.order_id, $5) h;

-- name: EarningsSummary
WITH classified AS (
    SELECT e.*, CASE
        WHEN e.status <> 'money_received' THEN 'pending'
        WHEN e.payout_order_id IS NOT NULL THEN 'in_payout'
        WHEN cardinality(h.holds) > 0 THEN 'held'
        WHEN e.payable_at > $5 THEN 'pending'
        ELSE 'available' END AS bucket
    FROM (SELECT * FROM earnings WHERE tenant_id = $1 AND recipient_id = $2 OFFSET 0) e, holds_on($1, e.recipient_id, e.order_id, $5) h
    WHERE e.currency = $3 AND ($4 = '' OR e.kind = $4)
    OFFSET 0
)
SELECT sum(owed_minor) FILTER (WHERE bucket = 'pending')::bigint AS pending_minor,
       sum(owed_minor) FILTER (WHERE bucket = 'held')::bigint AS held_minor,
       sum(owed_minor) FILTER (WHERE bucket = 'available')::bigint AS available_minor,
       sum(owed_minor) FILTER (WHERE bucket = 'in_payout')::bigint AS in_payout_minor,
       sum(paid_minor - CASE source WHEN 'returned_payout' THEN amount_minor ELSE 0 END)::bigint AS paid_minor,
       sum(recovered_minor)::bigint AS recovered_minor,
       (SELECT balance_minor FROM live_balances
        WHERE tenant_id = $1 AND owner_id = $2 AND currency = $3 AND account = 'agent_debt') AS debt_minor,
       (SELECT sum(amount_minor)::bigint FROM settlements
        WHERE tenant_id = $1 AND agent_id = $2 AND currency = $3 AND status = 'cod_collected') AS cash_held_minor
FROM classified;
