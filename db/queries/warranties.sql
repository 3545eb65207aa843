-- name: DisableBitmapScan
-- With stale statistics, a bitmap scan would read and sort all remaining rows for every page.
SET LOCAL enable_bitmapscan = off;

-- name: DeferralsDue
SELECT customer_warranty_id, order_id, currency, net_minor, starts_on, months,
       recognized_months, recognized_minor, deferred_minor, cost_recognized_minor, month_ends_on, paid_at
FROM warranties
WHERE status = 'active' AND tenant_id = $1 AND customer_warranty_id > $2 AND month_ends_on <= $3::text::date
ORDER BY customer_warranty_id
LIMIT $4;

-- name: SaveDeferrals
UPDATE warranties w
SET recognized_months = d.recognized_months, recognized_minor = d.recognized_minor, deferred_minor = d.deferred_minor,
    month_ends_on = nullif(d.month_ends_on, '')::date, updated_at = $2, updated_by = $3, workflow_id = $4, run_id = $5
FROM unnest($6::text[], $7::integer[], $8::bigint[], $9::bigint[], $10::text[])
     AS d (customer_warranty_id, recognized_months, recognized_minor, deferred_minor, month_ends_on),
LATERAL (SELECT ctid FROM warranties WHERE tenant_id = $1 AND customer_warranty_id = d.customer_warranty_id LIMIT 1) found
WHERE w.ctid = found.ctid;

-- name: WarrantiesToSweep
SELECT * FROM warranties
WHERE status = 'active' AND tenant_id = $1 AND customer_warranty_id > $2
  AND (ends_on < $3::text::date OR maintenance_due_on <= $3::text::date)
ORDER BY customer_warranty_id
LIMIT $4;

-- name: PostedRecognitions
-- The revenue of a warranty's order, net of reversals, latest first.
SELECT effective_at, sum(credit_minor - debit_minor)::bigint AS amount_minor
FROM (SELECT * FROM journal_lines WHERE order_id = $2 OFFSET 0) l
WHERE tenant_id = $1 AND account = 'revenue_warranty'
GROUP BY effective_at
ORDER BY effective_at DESC;

-- name: LastCompletedClaim
SELECT completed_at FROM warranty_claims WHERE customer_warranty_id = $2 AND tenant_id = $1 AND completed_at IS NOT NULL
ORDER BY completed_at DESC LIMIT 1;

-- name: ClaimsOfOrders
SELECT c.order_id, c.warranty_claim_id FROM unnest($2::text[]) AS orders (order_id),
LATERAL (SELECT * FROM warranty_claims WHERE order_id = orders.order_id OFFSET 0) c
WHERE c.tenant_id = $1;
