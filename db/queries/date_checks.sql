-- name: EntriesBeforeCauses
-- $2 and $3 pair each kind of entry with a kind that must come first. A payout's causes are its earnings.
-- Both sides are aggregated together rather than joined, so the time is linear regardless of the planner's estimates.
WITH rules AS (
    SELECT * FROM unnest($2::text[], $3::text[]) AS rule (effect, cause)
), subjects AS (
    SELECT coalesce(order_id, record_id) AS subject, array_agg(kind) AS kinds, array_agg(effective_on) AS days, array_agg(journal_entry_id) AS entry_ids
    FROM journal_entries
    WHERE tenant_id = $1 AND kind = ANY ($2::text[] || $3::text[])
    GROUP BY 1, order_id IS NULL
    HAVING min(effective_on) < max(effective_on)
), early AS (
    SELECT effect.entry_id, 'the ' || cause.kind || ' entry' AS cause, cause.day AS cause_on
    FROM subjects s,
    LATERAL (SELECT kind, min(day) AS day FROM unnest(s.kinds, s.days) AS entry (kind, day) GROUP BY kind) cause,
    unnest(s.kinds, s.days, s.entry_ids) AS effect (kind, day, entry_id)
    WHERE effect.day < cause.day AND ((effect.kind, cause.kind) IN (SELECT * FROM rules)) IS TRUE
    UNION ALL
    SELECT o.journal_entry_id, 'an earning that it pays', paid.day
    FROM (
        SELECT payout_order_id, (max(occurred_at) AT TIME ZONE (SELECT time_zone FROM tenants WHERE tenant_id = $1))::date AS day
        FROM earnings WHERE tenant_id = $1 AND paid_minor > 0 GROUP BY 1
    ) paid,
    LATERAL (SELECT journal_entry_id FROM payout_orders WHERE tenant_id = $1 AND payout_order_id = paid.payout_order_id LIMIT 1) o
)
SELECT DISTINCT ON (e.journal_entry_id)
       'journal_entry' AS record, e.journal_entry_id::text AS subject, e.order_id, ARRAY[e.journal_entry_id] AS journal_entry_ids,
       format('of %s %s is booked on %s, before its cause: %s, on %s', e.kind, e.record_id, e.effective_on, early.cause, early.cause_on) AS detail,
       coalesce(e.recorded_at <= (SELECT format1_recorded_through FROM tenants WHERE tenant_id = $1), false) AS is_format1
FROM early, LATERAL (SELECT * FROM journal_entries WHERE journal_entry_id = early.entry_id LIMIT 1) e
WHERE e.effective_on < early.cause_on
ORDER BY e.journal_entry_id, early.cause_on DESC;

-- name: NegativeDayEnds
-- The first day on which each owner's balance on the accounts $2 ends
-- below zero. is_format1 is true if format 1's entries alone cause it.
WITH days AS (
    SELECT account, owner_id, currency, effective_on, sum(amount) AS amount,
           sum(amount) FILTER (WHERE recorded_at <= (SELECT format1_recorded_through FROM tenants WHERE tenant_id = $1)) AS format1_amount
    FROM journal_lines,
    LATERAL (SELECT CASE WHEN account IN ('agent_debt', 'agent_cod_receivable') THEN debit_minor - credit_minor ELSE credit_minor - debit_minor END) AS signed (amount)
    WHERE tenant_id = $1 AND account = ANY ($2)
    GROUP BY 1, 2, 3, 4
), balances AS (
    SELECT account, owner_id, currency, effective_on, sum(amount) OVER running AS balance, coalesce(sum(format1_amount) OVER running < 0, false) AS is_format1
    FROM days WINDOW running AS (PARTITION BY account, owner_id, currency ORDER BY effective_on)
)
SELECT 'day_end_balance' AS record, owner_id AS subject, is_format1,
       format('has a negative %s in %s at the end of %s', account, currency, min(effective_on)) AS detail,
       CASE WHEN account IN ('agent_payable', 'referral_payable', 'agent_debt', 'agent_cod_receivable') THEN ARRAY[owner_id] END AS recipient_ids
FROM balances WHERE balance < 0
GROUP BY account, owner_id, currency, is_format1
ORDER BY account, owner_id, currency, is_format1;
