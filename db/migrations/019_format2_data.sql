-- Brings what format 1 stored to format 2, in one transaction. It changes no entry and no closed month.
SET LOCAL enable_seqscan = on; -- it reads whole tables

UPDATE tenants t SET format1_recorded_through = (SELECT max(recorded_at) FROM journal_entries e WHERE e.tenant_id = t.tenant_id),
    policy = jsonb_set(policy, '{agent_faults}', coalesce(nullif(policy -> 'agent_faults', 'null'), '[]') || '"cancelled"');

-- Live balances, which now include loyalty.
INSERT INTO live_balances AS b (owner_id, account, currency, tenant_id, balance_minor, last_moved_on)
SELECT owner_id, account, currency, tenant_id,
       sum(CASE account WHEN 'agent_debt' THEN debit_minor - credit_minor ELSE credit_minor - debit_minor END), max(effective_on)
FROM current_totals
WHERE account IN ('customer_wallet', 'partner_wallet', 'agent_debt', 'loyalty_liability') AND owner_id <> ''
GROUP BY 1, 2, 3, 4
ON CONFLICT (owner_id, account, currency, tenant_id) DO UPDATE SET last_moved_on = excluded.last_moved_on;

-- Dates.
UPDATE topups r SET booked_on = e.effective_on FROM journal_entries e WHERE e.journal_entry_id = r.journal_entry_id;
UPDATE gateway_transfers r SET booked_on = e.effective_on FROM journal_entries e WHERE e.journal_entry_id = r.journal_entry_id;
UPDATE debt_repayments r SET booked_on = e.effective_on FROM journal_entries e WHERE e.journal_entry_id = r.journal_entry_id;
UPDATE adjustments r SET booked_on = e.effective_on FROM journal_entries e WHERE e.journal_entry_id = r.journal_entry_id;
UPDATE payout_orders r SET booked_on = e.effective_on FROM journal_entries e WHERE e.journal_entry_id = r.journal_entry_id;
UPDATE steps r SET booked_on = e.effective_on FROM journal_entries e WHERE e.journal_entry_id = r.journal_entry_id;

UPDATE settlements s SET booked_on = e.effective_on, remittance_reported_at = CASE s.method WHEN 'cod' THEN s.settled_at END
FROM journal_entries e WHERE e.journal_entry_id = s.journal_entry_id;

-- The event has a collection's own time, where a closed month may have moved its entry.
UPDATE settlements s SET collected_at = coalesce(
    (SELECT (o.payload ->> 'collected_at')::timestamptz FROM outbox o
     WHERE o.ordering_key = s.order_id AND o.tenant_id = s.tenant_id AND o.event_name = 'CODCollected' LIMIT 1),
    (SELECT t.occurred_at FROM topups t WHERE t.order_id = s.order_id AND t.tenant_id = s.tenant_id AND t.gateway_ref IS NULL LIMIT 1))
WHERE s.cash_expected;

UPDATE warranty_claims SET approved_agent_id = (
    SELECT o.payload ->> 'agent_id' FROM outbox o
    WHERE o.ordering_key = warranty_claim_id AND o.tenant_id = warranty_claims.tenant_id AND o.event_name = 'WarrantyClaimApproved' LIMIT 1);
UPDATE warranty_claims c SET booked_on = e.effective_on, completed_at = e.effective_at
FROM journal_entries e WHERE e.journal_entry_id = c.journal_entry_id;

UPDATE earnings e SET occurred_at = cause.occurred_at, booked_on = cause.booked_on
FROM (
    SELECT e.tenant_id, e.earning_id, s.settled_at, NULL::date
    FROM earnings e JOIN settlements s USING (tenant_id, order_id) WHERE e.source = 'order'
    UNION ALL
    SELECT e.tenant_id, e.earning_id, s.completed_at, NULL FROM earnings e JOIN steps s USING (tenant_id, order_step_id)
    UNION ALL
    SELECT tenant_id, earning_id, completed_at, NULL FROM warranty_claims WHERE earning_id IS NOT NULL
    UNION ALL
    SELECT tenant_id, record_id, effective_at, effective_on FROM journal_entries WHERE kind = 'earning'
    UNION ALL
    SELECT tenant_id, item.return_earning_id, item.returned_at, NULL
    FROM payout_orders, jsonb_to_recordset(items) AS item (return_earning_id text, returned_at timestamptz)
) AS cause (tenant_id, earning_id, occurred_at, booked_on)
WHERE (cause.tenant_id, cause.earning_id) = (e.tenant_id, e.earning_id);

-- Refunds. One that may still be posted gets its bearer from the present policy.
UPDATE refunds r SET booked_on = e.effective_on,
    agent_debt_minor = (SELECT coalesce(sum(amount), 0) FROM unnest(e.accounts, e.amounts) AS line (account, amount) WHERE account = 'agent_debt')
FROM journal_entries e WHERE e.journal_entry_id = r.journal_entry_id;
UPDATE refunds r SET borne_by = CASE WHEN t.policy -> 'agent_faults' ? r.fault THEN 'agent' ELSE 'platform' END
FROM tenants t WHERE t.tenant_id = r.tenant_id AND r.status <> 'settled'
    -- A duplicate gets none, so that it returns the order's unapplied payment when it is posted.
    AND NOT (r.fault = 'duplicate' AND EXISTS (
        SELECT FROM topups u WHERE (u.tenant_id, u.order_id) = (r.tenant_id, r.order_id) AND u.gateway_ref IS NOT NULL));
UPDATE credit_notes n SET cause = r.fault, occurred_at = r.occurred_at, booked_on = r.booked_on
FROM refunds r WHERE (r.tenant_id, r.refund_id) = (n.tenant_id, n.refund_id);

-- Format 1 counted as clawed back whatever was refunded after payout. Only what became debt stays there.
WITH debts AS (
    SELECT r.tenant_id, r.order_id, line.owner_id, sum(line.amount) AS debt_minor
    FROM refunds r JOIN journal_entries e ON e.journal_entry_id = r.journal_entry_id,
    unnest(e.accounts, e.owners, e.amounts) AS line (account, owner_id, amount)
    WHERE line.account = 'agent_debt' GROUP BY 1, 2, 3
), parts AS (
    SELECT e.tenant_id, e.earning_id, least(e.clawed_back_minor, greatest(0,
        sum(e.clawed_back_minor) OVER (PARTITION BY e.tenant_id, e.order_id, e.recipient_id ORDER BY e.earning_id) - coalesce(d.debt_minor, 0))) AS platform_minor
    FROM earnings e LEFT JOIN debts d ON (d.tenant_id, d.order_id, d.owner_id) = (e.tenant_id, e.order_id, e.recipient_id)
    WHERE e.clawed_back_minor > 0
)
UPDATE earnings e SET platform_borne_minor = parts.platform_minor, clawed_back_minor = e.clawed_back_minor - parts.platform_minor
FROM parts WHERE (parts.tenant_id, parts.earning_id) = (e.tenant_id, e.earning_id);

-- A returned transfer that paid exactly one earning joins that earning's lineage, as often as it was returned.
-- One that paid several stays a single earning with no order, because its events have been published.
WITH RECURSIVE returns AS (
    SELECT o.tenant_id, item.return_earning_id AS earning_id, min(paid.earning_id::text) AS paid_earning_id
    FROM payout_orders o
    CROSS JOIN jsonb_to_recordset(o.items) AS item (recipient_id text, return_earning_id text)
    JOIN earnings paid ON (paid.tenant_id, paid.payout_order_id, paid.recipient_id) = (o.tenant_id, o.payout_order_id, item.recipient_id)
    WHERE item.return_earning_id IS NOT NULL
    GROUP BY 1, 2 HAVING count(*) = 1
), lineages (tenant_id, earning_id, original_id) AS (
    SELECT * FROM returns
    UNION ALL
    SELECT l.tenant_id, l.earning_id, r.paid_earning_id FROM lineages l JOIN returns r ON (r.tenant_id, r.earning_id) = (l.tenant_id, l.original_id)
)
UPDATE earnings e SET original_earning_id = original.earning_id, order_id = original.order_id, order_step_id = original.order_step_id, role = original.role
FROM lineages l JOIN earnings original ON (original.tenant_id, original.earning_id) = (l.tenant_id, l.original_id) AND original.source <> 'returned_payout'
WHERE (e.tenant_id, e.earning_id) = (l.tenant_id, l.earning_id);

-- A returned transfer no longer counts in an agent's profile.
INSERT INTO agent_totals AS t (agent_id, tenant_id, currency, steps_completed, step_earned_minor, payouts, paid_minor)
SELECT recipient_id, tenant_id, currency, 0, 0, -count(*), -sum(amount_minor) FROM earnings WHERE source = 'returned_payout' GROUP BY 1, 2, 3
ON CONFLICT (agent_id, tenant_id, currency) DO UPDATE SET payouts = t.payouts + excluded.payouts, paid_minor = t.paid_minor + excluded.paid_minor;

-- Warranties are recognised by calendar month. The next recognition catches up on the days that format 1 left for later.
UPDATE warranties w SET paid_at = s.settled_at, month_ends_on = CASE WHEN w.month_ends_on IS NOT NULL THEN
    least(w.ends_on, (month_of((w.starts_on + make_interval(months => w.recognized_months))::date) + interval '1 month - 1 day')::date) END
FROM settlements s WHERE (s.tenant_id, s.order_id) = (w.tenant_id, w.order_id);
UPDATE warranties w SET cancelled_at = r.occurred_at, refund_destination = r.destination
FROM refunds r WHERE (r.tenant_id, r.refund_id) = (w.tenant_id, w.refund_id);

-- A crew order that format 1 finished keeps its accounts. The others move to step_clearing.
UPDATE plans p SET is_expensed = true
WHERE NOT EXISTS (SELECT FROM steps s WHERE (s.tenant_id, s.order_id) = (p.tenant_id, p.order_id) AND s.status IN ('open', 'in_progress'))
  AND EXISTS (SELECT FROM settlements s WHERE (s.tenant_id, s.order_id) = (p.tenant_id, p.order_id) AND s.status = 'settled');

UPDATE settlements s SET crew_minor = crews.amount
FROM (
    SELECT tenant_id, order_id, sum(step_commission_minor) AS amount
    FROM steps JOIN plans USING (tenant_id, order_id) WHERE status <> 'cancelled' AND NOT voided AND NOT is_expensed GROUP BY 1, 2
) crews
WHERE (crews.tenant_id, crews.order_id) = (s.tenant_id, s.order_id);

-- Each reclassification takes effect with the entry that it corrects, or at the start of the first open month.
WITH corrections (original_id, kind, vat_bps, taxable_minor, accounts, amounts) AS (
    -- Collected cash is a sale.
    SELECT e.journal_entry_id, 'sale_reclassification', s.vat_bps, s.amount_minor - s.vat_minor,
           '{cod_clearing, vat_payable, revenue_commission, step_clearing}'::text[],
           ARRAY[s.amount_minor - s.agent_net_minor, -s.vat_minor, s.crew_minor - s.commission_minor, -s.crew_minor]
    FROM settlements s JOIN journal_entries e USING (tenant_id, order_id)
    WHERE s.status = 'cod_collected' AND e.kind = 'cod_collection'
    UNION ALL
    -- The crews' part of a settled order is not revenue,
    SELECT journal_entry_id, 'sale_reclassification', 0, 0, '{revenue_commission, step_clearing}', ARRAY[crew_minor, -crew_minor]
    FROM settlements WHERE status = 'settled' AND crew_minor > 0
    UNION ALL
    -- and a completed step is not an expense.
    SELECT s.journal_entry_id, 'step_reclassification', 0, 0, '{step_clearing, agent_commission_expense}', ARRAY[step_commission_minor, -step_commission_minor]
    FROM steps s JOIN plans p USING (tenant_id, order_id) WHERE s.status = 'completed' AND NOT p.voided AND NOT p.is_expensed
)
INSERT INTO journal_entries (journal_entry_id, tenant_id, effective_at, effective_on, recorded_at, kind, currency, record_id, order_id, memo,
                             vat_bps, taxable_minor, accounts, owners, amounts)
SELECT gen_random_uuid(), e.tenant_id,
       CASE WHEN e.effective_on <= t.closed_through THEN (t.closed_through + 1)::timestamp AT TIME ZONE t.time_zone ELSE e.effective_at END,
       greatest(e.effective_on, t.closed_through + 1), now(), c.kind, e.currency, e.record_id, e.order_id, 'Upgrade to format 2',
       c.vat_bps, c.taxable_minor, lines.accounts, lines.owners, lines.amounts
FROM corrections c
JOIN journal_entries e ON e.journal_entry_id = c.original_id
JOIN tenants t ON t.tenant_id = e.tenant_id,
LATERAL (
    SELECT array_agg(account ORDER BY index) AS accounts, array_agg(''::text) AS owners, array_agg(amount ORDER BY index) AS amounts
    FROM unnest(c.accounts, c.amounts) WITH ORDINALITY AS line (account, amount, index) WHERE amount <> 0
) lines
WHERE lines.amounts IS NOT NULL;

UPDATE settlements s SET booked_on = e.effective_on
FROM journal_entries e WHERE (e.tenant_id, e.order_id) = (s.tenant_id, s.order_id) AND e.kind = 'sale_reclassification' AND s.status = 'cod_collected';
