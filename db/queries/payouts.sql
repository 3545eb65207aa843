-- name: PayoutOrderIDExists
SELECT EXISTS (SELECT FROM payout_orders WHERE payout_order_id = $1) AS taken;

-- name: NextPayoutNumber
INSERT INTO payout_numbers AS n (tenant_id, year, last) VALUES ($1, $2, 1)
ON CONFLICT (tenant_id, year) DO UPDATE SET last = n.last + 1
RETURNING last;

-- name: PayoutQueue
-- The payable amount of each recipient in $2, or of all recipients if $2 is null, ordered by earliest payable_at.
SELECT e.recipient_id, sum(e.owed_minor)::bigint AS amount_minor
FROM (
    SELECT recipient_id, order_id, kind, currency, owed_minor, payable_at, payout_order_id FROM unpaid_earnings($1, $2)
    UNION ALL
    (SELECT recipient_id, order_id, kind, currency, owed_minor, payable_at, payout_order_id FROM earnings
     WHERE $2 IS NULL AND tenant_id = $1 AND status = 'money_received' OFFSET 0)
) e, holds_on($1, e.recipient_id, e.order_id, $3) h
WHERE e.payout_order_id IS NULL AND e.payable_at <= $3 AND e.kind = $4 AND e.currency = $5 AND cardinality(h.holds) = 0
GROUP BY e.recipient_id
ORDER BY min(e.payable_at), e.recipient_id;

-- name: DraftEarnings
WITH drafted AS (
    UPDATE earnings SET payout_order_id = $3, updated_at = $4, updated_by = $5, workflow_id = $6, run_id = $7
    WHERE ctid = ANY (ARRAY(
        SELECT e.place FROM unpaid_earnings($1, $2) e, holds_on($1, e.recipient_id, e.order_id, $4) h
        WHERE e.payout_order_id IS NULL AND e.payable_at <= $4 AND e.kind = $8 AND e.currency = $9 AND cardinality(h.holds) = 0))
    RETURNING recipient_id, owed_minor
)
SELECT recipient_id, sum(owed_minor)::bigint AS amount_minor FROM drafted GROUP BY 1 ORDER BY 1;

-- name: DuesOfDraft
-- The amount still due per recipient in a draft, and the IDs of its held earnings.
SELECT e.recipient_id, coalesce(sum(e.owed_minor) FILTER (WHERE NOT e.held), 0)::bigint AS amount_minor,
       array_agg(e.earning_id::text) FILTER (WHERE e.held) AS held
FROM (
    SELECT e.recipient_id, e.earning_id, e.owed_minor, cardinality(h.holds) > 0 AS held
    FROM unpaid_earnings($1, $2) e, holds_on($1, e.recipient_id, e.order_id, $4) h
    WHERE e.payout_order_id = $3
    OFFSET 0
) e
GROUP BY 1 ORDER BY 1;

-- name: OldestEarningsOfDraft
-- For each recipient, the fewest of their oldest earnings in a draft that cover an amount.
SELECT e.* FROM unnest($2::text[], $3::bigint[]) AS requested (recipient_id, amount_minor),
LATERAL (
    SELECT *, sum(owed_minor) OVER (ORDER BY created_at, earning_id) - owed_minor AS covered_before
    FROM earnings
    WHERE tenant_id = $1 AND status = 'money_received' AND recipient_id = requested.recipient_id AND payout_order_id = $4
) e
WHERE e.covered_before < requested.amount_minor
ORDER BY e.recipient_id, e.covered_before;

-- name: LatestEarningOfOrder
SELECT max(e.occurred_at) AS occurred_at FROM unnest($2::text[]) AS recipients (recipient_id),
LATERAL (SELECT * FROM earnings WHERE tenant_id = $1 AND recipient_id = recipients.recipient_id AND status = 'money_received' OFFSET 0) e
WHERE e.payout_order_id = $3;

-- name: PaidEarningsOfItem
SELECT * FROM (SELECT * FROM earnings WHERE recipient_id = $2 AND tenant_id = $1 OFFSET 0) e
WHERE payout_order_id = $3 AND paid_minor > 0
ORDER BY created_at, earning_id;

-- name: SaveRecoveredEarnings
UPDATE earnings e
SET status = new.status, owed_minor = new.owed_minor, recovered_minor = new.recovered_minor,
    payout_order_id = CASE WHEN new.owed_minor > 0 THEN $3::uuid END,
    updated_at = $4, updated_by = $5, workflow_id = $6, run_id = $7
FROM unnest($2::text[], $8::text[], $9::bigint[], $10::bigint[]) AS new (earning_id, status, owed_minor, recovered_minor),
LATERAL (SELECT ctid FROM earnings WHERE tenant_id = $1 AND earning_id = new.earning_id LIMIT 1) found
WHERE e.ctid = found.ctid;

-- name: ReleaseHeldEarnings
UPDATE earnings SET payout_order_id = NULL, updated_at = $4, updated_by = $5, workflow_id = $6, run_id = $7
WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM earnings WHERE tenant_id = $1 AND earning_id = held.earning_id AND payout_order_id = $3)
    FROM unnest($2::text[]) AS held (earning_id)));

-- name: ReleaseEarnings
UPDATE earnings SET payout_order_id = NULL, updated_at = $4, updated_by = $5, workflow_id = $6, run_id = $7
WHERE ctid = ANY (ARRAY(SELECT e.place FROM unpaid_earnings($1, $2) e WHERE e.payout_order_id = $3));

-- name: PayEarnings
-- Returns the columns that the events need, with owed_minor as it was before the update.
UPDATE earnings
SET status = 'paid', paid_minor = owed_minor, owed_minor = 0, updated_at = $4, updated_by = $5, workflow_id = $6, run_id = $7
WHERE ctid = ANY (ARRAY(SELECT e.place FROM unpaid_earnings($1, $2) e WHERE e.payout_order_id = $3))
RETURNING earning_id, recipient_id, order_id, paid_minor AS owed_minor;
