-- A check selects the journal lines that the entities of a tenant ($1) imply, as rows of
--
--     subject, order_id, currency, account, owner_id, amount (debits positive)
--
-- Differences subtracts the journal's lines from them and reports each subject with a
-- non-zero sum. The account may be any label: it is only compared and displayed. Both sides
-- are summed rather than joined, so the time is linear regardless of the planner's estimates.

-- name: Differences
SELECT subject, max(order_id) AS order_id, string_agg(DISTINCT account, ', ') AS detail,
       array_agg(DISTINCT owner_id) FILTER (
           WHERE account IN ('agent_payable', 'referral_payable', 'agent_debt', 'paid_minor', 'recovered_minor', 'its earnings') AND owner_id <> ''
       ) AS recipient_ids
FROM (
    SELECT subject, coalesce(order_id, '') AS order_id, account, coalesce(owner_id, '') AS owner_id
    FROM (
        SELECT * FROM claims
        UNION ALL
        SELECT record_id, order_id, currency, account, owner_id, credit_minor - debit_minor FROM journal_lines
        WHERE tenant_id = $1 AND kind = ANY ($2) AND (cardinality($3::text[]) = 0 OR account = ANY ($3))
        UNION ALL
        SELECT record_id, order_id, currency, 'the amount taxed at ' || vat_bps || ' bps', '', -taxable_minor FROM journal_entries
        WHERE tenant_id = $1 AND kind = ANY ($2)
    ) AS sides (subject, order_id, currency, account, owner_id, amount)
    WHERE amount <> 0
    GROUP BY 1, 2, 3, 4, currency
    HAVING sum(amount) <> 0
) differences
GROUP BY subject
ORDER BY subject;

-- name: EntriesOfEntities
SELECT record_id, (array_agg(journal_entry_id ORDER BY journal_entry_id))[:100] AS entry_ids
FROM journal_entries WHERE tenant_id = $1 AND kind = ANY ($2) AND record_id = ANY ($3)
GROUP BY record_id;

-- name: CheckSettlements
-- A cash order is a sale from its collection. If the agent's share is zero, its remittance has no entry of kind settlement.
SELECT order_id, order_id, currency, line.*
FROM settlements, LATERAL (VALUES
    ('vat_payable', '', -vat_minor),
    ('revenue_commission', '', crew_minor - commission_minor),
    ('step_clearing', '', -crew_minor),
    ('agent_payable', agent_id, CASE status WHEN 'settled' THEN -agent_net_minor END),
    ('cod_clearing', '', CASE status WHEN 'cod_collected' THEN -agent_net_minor END),
    ('agent_cod_receivable', agent_id, CASE status WHEN 'cod_collected' THEN amount_minor END),
    ('deferred_revenue', customer_warranty_id, CASE WHEN customer_warranty_id IS NOT NULL THEN vat_minor - amount_minor END),
    ('the amount taxed at ' || vat_bps || ' bps', '', amount_minor - vat_minor),
    ('customer_wallet', customer_id, CASE method WHEN 'wallet' THEN amount_minor END),
    ('partner_wallet', partner_id, CASE method WHEN 'partner_wallet' THEN amount_minor END),
    ('cash_gateway', '', CASE method WHEN 'gateway' THEN amount_minor - gateway_fee_minor END),
    ('gateway_fee_expense', '', gateway_fee_minor),
    ('cash_bank', '', remitted_minor),
    ('agent_debt', agent_id, CASE WHEN method = 'cod' AND status = 'settled' THEN amount_minor - remitted_minor END),
    ('journal_entry_id', journal_entry_id::text, CASE WHEN status = 'settled' AND (method <> 'cod' OR agent_net_minor > 0) THEN 1 END)
) line
WHERE tenant_id = $1 AND status IN ('settled', 'cod_collected')
UNION ALL
SELECT record_id, order_id, currency, 'journal_entry_id', journal_entry_id::text, -1
FROM journal_entries WHERE tenant_id = $1 AND kind = 'settlement' AND ('cod_clearing' <> ALL (accounts) OR 'agent_payable' = ANY (accounts))
UNION ALL
SELECT order_id, order_id, currency, 'refunded_minor', '', refunded_minor FROM settlements WHERE tenant_id = $1
UNION ALL
SELECT order_id, order_id, currency, 'returned_minor', payment.topup_id, payment.returned_minor
FROM settlements, jsonb_to_recordset(unapplied) AS payment (topup_id text, returned_minor bigint)
WHERE tenant_id = $1 AND jsonb_typeof(unapplied) = 'array'
UNION ALL
SELECT order_id, order_id, currency, CASE WHEN topup_id IS NULL THEN 'refunded_minor' ELSE 'returned_minor' END, topup_id, -amount_minor
FROM refunds WHERE tenant_id = $1 AND NOT excess AND (status = 'settled' OR status = 'pending' AND topup_id IS NOT NULL);

-- name: CheckRefunds
-- The unpaid amount of the agent's share isn't stored, but entries balance, so these lines determine it.
SELECT r.refund_id, r.order_id, r.currency, line.*
FROM refunds r
LEFT JOIN LATERAL (SELECT * FROM settlements WHERE tenant_id = $1 AND order_id = r.order_id LIMIT 1) s ON true,
LATERAL (SELECT CASE
    WHEN r.destination = 'source' AND s.method = 'gateway' THEN 'cash_gateway'
    WHEN s.method = 'partner_wallet' THEN 'partner_wallet'
    ELSE 'customer_wallet'
END) AS refunded (account),
LATERAL (VALUES
    ('vat_payable', '', r.vat_minor),
    ('revenue_commission', '', r.commission_minor - r.crew_minor),
    ('the amount taxed at ' || s.vat_bps || ' bps', '', CASE WHEN NOT r.excess THEN r.vat_minor - r.amount_minor END),
    (refunded.account, CASE refunded.account WHEN 'partner_wallet' THEN s.partner_id WHEN 'customer_wallet' THEN r.customer_id END, -r.amount_minor),
    ('agent_net_minor', '', CASE WHEN NOT r.excess AND s.customer_warranty_id IS NULL THEN r.amount_minor - r.vat_minor - r.commission_minor - r.agent_net_minor END)
) line
WHERE r.tenant_id = $1 AND r.status = 'settled' AND r.topup_id IS NULL;

-- name: CheckUnappliedReturns
SELECT refund_id, order_id, currency, line.*
FROM refunds, LATERAL (VALUES
    (CASE WHEN excess THEN 'refund_expense' ELSE 'customer_wallet' END, CASE WHEN NOT excess THEN customer_id END, amount_minor),
    (CASE status WHEN 'pending' THEN 'refund_clearing' ELSE 'cash_gateway' END, '', -amount_minor)
) line
WHERE tenant_id = $1 AND topup_id IS NOT NULL AND status <> 'failed';

-- name: CheckTopups
-- Cash collected too late for its order is the only top-up with an order_id and no gateway_ref.
SELECT t.topup_id, t.order_id, t.currency, line.*
FROM topups t
LEFT JOIN LATERAL (
    SELECT agent_id FROM settlements WHERE tenant_id = $1 AND order_id = t.order_id AND t.gateway_ref IS NULL LIMIT 1
) cash ON true,
LATERAL (VALUES
    (t.owner_type || '_wallet', t.owner_id, -t.amount_minor),
    (CASE WHEN cash.agent_id IS NULL THEN 'cash_gateway' ELSE 'agent_debt' END, cash.agent_id, t.amount_minor - t.gateway_fee_minor),
    ('gateway_fee_expense', '', t.gateway_fee_minor)
) line
WHERE t.tenant_id = $1 AND t.reversed_at IS NULL;

-- name: CheckGatewayTransfers
SELECT transfer_id, '', currency, line.*
FROM gateway_transfers, LATERAL (VALUES ('cash_bank', '', amount_minor), ('cash_gateway', '', -amount_minor)) line
WHERE tenant_id = $1;

-- name: CheckDebtRepayments
SELECT repayment_id, '', currency, line.*
FROM debt_repayments, LATERAL (VALUES ('cash_bank', '', amount_minor), ('agent_debt', agent_id, -amount_minor)) line
WHERE tenant_id = $1;

-- name: CheckAdjustments
SELECT adjustment_id, '', currency, line.account, line.owner_id, line.debit_minor - line.credit_minor
FROM adjustments, jsonb_to_recordset(lines) AS line (account text, owner_id text, debit_minor bigint, credit_minor bigint)
WHERE tenant_id = $1;

-- name: CheckEarnings
-- Each credit to a payable is one earning. An order's entry has no earning ID, so it is looked up.
-- A returned earning belongs to its payout item, and is grouped by its ID prefix.
-- One agent's completions of a claim are grouped under the first earning's ID.
SELECT CASE source
           WHEN 'returned_payout' THEN split_part(earning_id, '.', 1)
           WHEN 'warranty_job' THEN (
               SELECT min(earning_id) FROM (SELECT * FROM earnings WHERE order_id = e.order_id OFFSET 0) job
               WHERE job.tenant_id = $1 AND job.recipient_id = e.recipient_id AND job.source = 'warranty_job')
           ELSE earning_id
       END, CASE WHEN source <> 'returned_payout' THEN order_id END, currency, payable_of(kind), recipient_id, -amount_minor
FROM earnings e WHERE tenant_id = $1
UNION ALL
SELECT item.return_earning_id, '', currency, payable_of(kind), item.recipient_id, item.amount_minor
FROM payout_orders, jsonb_to_recordset(items) AS item (recipient_id text, amount_minor bigint, return_earning_id text)
WHERE tenant_id = $1 AND item.return_earning_id IS NOT NULL
UNION ALL
SELECT coalesce((
    SELECT earning_id FROM earnings e
    WHERE e.order_id = l.order_id AND e.tenant_id = $1 AND e.recipient_id = l.owner_id AND coalesce(e.order_step_id, l.record_id) = l.record_id
      AND e.source <> 'returned_payout'
    ORDER BY (e.source = 'order') = (l.kind = 'settlement') DESC, earning_id LIMIT 1
), l.record_id), l.order_id, l.currency, l.account, l.owner_id, l.credit_minor
FROM journal_lines l
WHERE l.tenant_id = $1 AND l.account IN ('agent_payable', 'referral_payable') AND l.credit_minor > 0 AND l.kind <> 'payout_return';

-- name: CheckEarningsByEvents
-- The ledger has only a recipient's total, so an earning's owed amount is compared with its last event.
-- 1 is added to both sides, so that a deleted earning is detected even if it owed nothing.
SELECT earning_id, order_id, currency, line.*
FROM earnings, LATERAL (VALUES
    (payable_of(kind), recipient_id, CASE WHEN status <> 'accrued' OR owed_minor <> amount_minor THEN owed_minor + 1 END),
    ('status', '', ((status IN ('accrued', 'money_received')) <> (owed_minor > 0))::integer)
) line
WHERE tenant_id = $1
UNION ALL
SELECT reported.earning_id,
       -- Migration 019 gave returned transfers their orders, which the events of format 1 don't name.
       coalesce(reported.order_id, (SELECT order_id FROM earnings WHERE earning_id = reported.earning_id AND tenant_id = $1 AND original_earning_id IS NOT NULL)),
       reported.currency,
       CASE o.event_name WHEN 'ReferralAccrualStatusChanged' THEN 'referral_payable' ELSE 'agent_payable' END, reported.recipient_id, -reported.amount_minor - 1
FROM (
    SELECT max(id) AS id FROM outbox
    WHERE tenant_id = $1 AND event_name IN ('CommissionAccrualStatusChanged', 'ReferralAccrualStatusChanged')
    GROUP BY ordering_key ORDER BY 1
) latest,
LATERAL (SELECT * FROM outbox WHERE id = latest.id LIMIT 1) o,
json_to_record(o.payload) AS reported (earning_id text, order_id text, recipient_id text, currency text, amount_minor bigint);

-- name: CheckRecordedEarnings
SELECT earning_id, '', currency, CASE kind WHEN 'referral_reward' THEN 'marketing_expense' ELSE 'agent_commission_expense' END, '', amount_minor - reversed_minor
FROM earnings WHERE tenant_id = $1 AND source = 'api';

-- name: CheckRecipients
SELECT recipient_id, '', currency, line.account, recipient_id, line.amount
FROM earnings, LATERAL (VALUES (payable_of(kind), -owed_minor), ('paid_minor', paid_minor), ('recovered_minor', recovered_minor)) AS line (account, amount)
WHERE tenant_id = $1
UNION ALL
SELECT owner_id, '', currency, part.account, owner_id, credit_minor - debit_minor
FROM journal_lines, LATERAL (VALUES (account), (CASE kind WHEN 'payout' THEN 'paid_minor' WHEN 'debt_recovery' THEN 'recovered_minor' END)) AS part (account)
WHERE tenant_id = $1 AND journal_lines.account IN ('agent_payable', 'referral_payable') AND part.account IS NOT NULL;

-- name: CheckSteps
-- Voiding an order reverses its completed steps.
SELECT s.order_step_id, s.order_id, s.currency, line.*
FROM steps s,
LATERAL (SELECT voided, is_expensed FROM plans WHERE tenant_id = $1 AND order_id = s.order_id LIMIT 1) p,
LATERAL (
    SELECT CASE WHEN p.is_expensed THEN 'agent_commission_expense' ELSE 'step_clearing' END, '', s.step_commission_minor
    UNION ALL
    SELECT 'agent_payable', agent_id, -amount_earned_minor FROM jsonb_to_recordset(s.agents) AS member (agent_id text, amount_earned_minor bigint)
) line
WHERE s.tenant_id = $1 AND s.status = 'completed' AND NOT p.voided;

-- name: CheckPayoutOrders
-- From approval on, an item is the sum of its recipient's earnings in the order.
WITH frozen AS NOT MATERIALIZED (SELECT * FROM payout_orders WHERE tenant_id = $1 AND status IN ('pending_payment', 'paid'))
SELECT payout_order_id::text, '', currency, line.*
FROM frozen, jsonb_to_recordset(items) AS item (recipient_id text, amount_minor bigint, returned_at text),
LATERAL (VALUES
    (payable_of(kind), item.recipient_id, CASE WHEN status = 'paid' AND item.returned_at IS NULL THEN item.amount_minor END),
    ('cash_bank', '', CASE WHEN status = 'paid' AND item.returned_at IS NULL THEN -item.amount_minor END),
    ('its earnings', item.recipient_id, item.amount_minor),
    ('total_minor', '', item.amount_minor)
) line
UNION ALL
SELECT payout_order_id::text, '', currency, 'total_minor', '', -total_minor FROM frozen
UNION ALL
SELECT payout_order_id::text, '', currency, 'its earnings', recipient_id, -amount_minor
FROM (
    SELECT payout_order_id, currency, recipient_id, sum(owed_minor + paid_minor) AS amount_minor
    FROM earnings WHERE tenant_id = $1 AND payout_order_id IS NOT NULL GROUP BY 1, 2, 3
) assigned
WHERE (SELECT true FROM frozen WHERE payout_order_id = assigned.payout_order_id);

-- name: CheckRecognizedRevenue
SELECT customer_warranty_id, order_id, currency, 'revenue_warranty', '', -recognized_minor FROM warranties WHERE tenant_id = $1;

-- name: CheckDeferredRevenue
SELECT customer_warranty_id, '', currency, line.*
FROM warranties, LATERAL (VALUES ('deferred_revenue', '', -deferred_minor), ('net_minor', '', net_minor), ('vat_minor', '', vat_minor)) line
WHERE tenant_id = $1
UNION ALL
SELECT customer_warranty_id, '', currency, line.*
FROM settlements, LATERAL (VALUES ('net_minor', '', vat_minor - amount_minor), ('vat_minor', '', -vat_minor)) line
WHERE tenant_id = $1 AND customer_warranty_id IS NOT NULL
UNION ALL
SELECT owner_id, '', currency, account, '', credit_minor - debit_minor FROM journal_lines WHERE tenant_id = $1 AND account = 'deferred_revenue';

-- name: CheckWarrantyClaims
-- A reversed completion leaves only what had been paid out, as debt.
SELECT warranty_claim_id, order_id, currency, line.*
FROM warranty_claims, LATERAL (VALUES ('warranty_service_cost', '', cost_minor), ('agent_payable', agent_id, -cost_minor)) line
WHERE tenant_id = $1 AND status = 'completed'
UNION ALL
SELECT c.warranty_claim_id, c.order_id, c.currency, line.*
FROM warranty_claims c, LATERAL (SELECT * FROM earnings WHERE order_id = c.order_id OFFSET 0) e,
LATERAL (VALUES ('agent_payable', e.recipient_id, -e.clawed_back_minor), ('agent_debt', e.recipient_id, e.clawed_back_minor)) line
WHERE c.tenant_id = $1 AND c.reversed_at IS NOT NULL AND e.tenant_id = $1;

-- name: CheckLoyalty
SELECT order_id, order_id, currency, line.*
FROM loyalty_rewards,
LATERAL (VALUES ('marketing_expense', '', amount_minor + forgone_minor), ('loyalty_liability', customer_id, -amount_minor - forgone_minor)) line
WHERE tenant_id = $1 AND status <> 'pending';

-- name: CheckWallets
-- A recipient is skipped while the wallet consumer has an unprocessed event for that recipient.
WITH unprocessed AS (
    SELECT first_id, size FROM outbox_spans
    WHERE tenant_id = $1 AND coalesce(last_sequence > (SELECT through_sequence FROM consumer_cursors WHERE tenant_id = $1 AND consumer = 'wallet'), true)
    UNION ALL
    SELECT (SELECT id FROM outbox WHERE event_id = h.event_id), 1
    FROM held_events h WHERE tenant_id = $1 AND consumer = 'wallet' AND status <> 'dispatched'
), skipped AS (
    SELECT named.recipient_id
    FROM unprocessed, LATERAL (SELECT * FROM outbox WHERE id >= first_id AND id < first_id + size OFFSET 0) o,
    LATERAL (
        SELECT o.payload ->> 'recipient_id' WHERE o.event_name IN ('CommissionAccrualStatusChanged', 'ReferralAccrualStatusChanged')
        UNION ALL
        SELECT json_array_elements(o.payload -> 'Items') ->> 'RecipientId' WHERE o.event_name = 'PayoutOrderStatusChanged'
    ) AS named (recipient_id)
)
SELECT recipient_id, '', max(currency), max(account), recipient_id, 1
FROM (
    SELECT recipient_id, currency, account, sum(amount) AS difference FROM (
        SELECT recipient_id, currency, CASE account WHEN 'ReferralCommission' THEN 'referral_payable' ELSE 'agent_payable' END, balance_minor
        FROM recipient_wallets WHERE tenant_id = $1
        UNION ALL
        SELECT recipient_id, currency, payable_of(kind), -owed_minor FROM earnings WHERE tenant_id = $1 AND status = 'money_received'
    ) AS sides (recipient_id, currency, account, amount)
    GROUP BY 1, 2, 3
    UNION ALL
    SELECT recipient_id, NULL, NULL, NULL FROM skipped
) differences
WHERE difference IS DISTINCT FROM 0
GROUP BY recipient_id
HAVING bool_and(difference IS NOT NULL);

-- name: CheckLiveBalances
SELECT owner_id, '', currency, account, owner_id, CASE account WHEN 'agent_debt' THEN balance_minor ELSE -balance_minor END
FROM live_balances WHERE tenant_id = $1
UNION ALL
SELECT owner_id, '', currency, account, owner_id, credit_minor - debit_minor
FROM journal_lines WHERE tenant_id = $1 AND account IN ('customer_wallet', 'partner_wallet', 'agent_debt', 'loyalty_liability');

-- name: CheckTotals
SELECT account || coalesce(':' || nullif(owner_id, ''), ''), '', currency, effective_on::text, '', 1
FROM (
    SELECT account, owner_id, currency, effective_on, debit_minor, credit_minor, 'entries' AS against FROM current_totals WHERE tenant_id = $1
    UNION ALL
    SELECT account, owner_id, currency, effective_on, -debit_minor, -credit_minor, 'entries' FROM journal_tallies WHERE tenant_id = $1
    UNION ALL
    SELECT account, owner_id, currency, effective_on, debit_minor, credit_minor, 'parts' FROM account_totals
    WHERE tenant_id = $1 AND (owner_id = '' OR account IN ('sales_by_rate', 'vat_by_rate'))
    UNION ALL
    SELECT account, owner_id, currency, effective_on, -debit_minor, -credit_minor, 'parts' FROM day_part_totals WHERE tenant_id = $1
    UNION ALL
    SELECT account, owner_id, currency, month_of(effective_on), debit_minor, credit_minor, 'months' FROM account_totals WHERE tenant_id = $1
    UNION ALL
    SELECT account, owner_id, currency, starts_on, -debit_minor, -credit_minor, 'months' FROM month_totals WHERE tenant_id = $1
) sides
GROUP BY account, owner_id, currency, effective_on, against
HAVING sum(debit_minor) <> 0 OR sum(credit_minor) <> 0;
