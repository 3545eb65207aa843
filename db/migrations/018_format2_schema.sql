-- Format 2: the columns and accounts behind exact duplicate checks, dates that follow their causes,
-- refunds with a fixed bearer, and corrections. Migration 019 fills them in for what format 1 stored.

ALTER TABLE tenants
    ADD full_currencies          text[],
    ADD format1_recorded_through timestamptz; -- the entries recorded up to then are format 1's

ALTER TABLE journal_entries
    DROP CONSTRAINT known_accounts,
    ADD CONSTRAINT known_accounts CHECK (accounts <@ '{
        vat_payable, revenue_commission, agent_payable, cash_gateway, gateway_fee_expense, customer_wallet, partner_wallet,
        cash_bank, agent_cod_receivable, agent_debt, referral_payable, cod_clearing, deferred_revenue, loyalty_liability,
        opening_equity, revenue_warranty, agent_commission_expense, refund_expense, warranty_service_cost,
        marketing_expense, bad_debt_expense, step_clearing, refund_clearing}') NOT VALID; -- it only widens the old one

-- A backdated entry needs a balance's history only if the balance has moved since that entry's day.
ALTER TABLE live_balances ADD last_moved_on date;

CREATE OR REPLACE FUNCTION apply_entries() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    overdrawn text;
BEGIN
    -- A server of format 1 would post a cash sale's VAT a second time. This error class makes Temporal retry on another worker.
    IF current_setting('application_name') = 'reckon' AND current_setting('reckon.format', true) IS NULL THEN
        RAISE EXCEPTION 'the database is in format 2: stop this server of format 1' USING ERRCODE = 'cannot_connect_now';
    END IF;

    IF EXISTS (
        SELECT FROM (SELECT tenant_id, min(effective_on) AS earliest FROM posted GROUP BY 1) p
        WHERE p.earliest <= (SELECT closed_through FROM tenants t WHERE t.tenant_id = p.tenant_id)
    ) THEN
        RAISE EXCEPTION 'an entry falls in a closed month' USING ERRCODE = 'check_violation';
    END IF;

    -- Format 1 let debts and loyalty go negative, so such a balance may still rise.
    WITH changes AS (
        SELECT line.owner_id, line.account, e.currency, e.tenant_id,
               sum(CASE line.account WHEN 'agent_debt' THEN line.amount ELSE -line.amount END) AS amount, max(e.effective_on) AS last_moved_on
        FROM posted e, unnest(e.accounts, e.owners, e.amounts) AS line (account, owner_id, amount)
        WHERE e.accounts && '{customer_wallet, partner_wallet, agent_debt, loyalty_liability}'
          AND line.account IN ('customer_wallet', 'partner_wallet', 'agent_debt', 'loyalty_liability')
        GROUP BY 1, 2, 3, 4
    ), moved AS (
        INSERT INTO live_balances AS b (owner_id, account, currency, tenant_id, balance_minor, last_moved_on)
        SELECT * FROM changes ORDER BY 1, 2, 3, 4
        ON CONFLICT (owner_id, account, currency, tenant_id) DO UPDATE
        SET balance_minor = b.balance_minor + excluded.balance_minor, last_moved_on = greatest(b.last_moved_on, excluded.last_moved_on)
        RETURNING b.*
    )
    SELECT min(m.account || ' of ' || m.owner_id) INTO overdrawn FROM moved m
    WHERE m.balance_minor < 0
      AND (SELECT amount < 0 FROM changes c WHERE (c.owner_id, c.account, c.currency, c.tenant_id) = (m.owner_id, m.account, m.currency, m.tenant_id));
    IF overdrawn IS NOT NULL THEN
        RAISE EXCEPTION '% would go below zero', overdrawn USING ERRCODE = 'check_violation';
    END IF;

    INSERT INTO unsealed_entries (tenant_id, entry_ids)
    SELECT tenant_id, array_agg(journal_entry_id) FROM posted GROUP BY 1;
    RETURN NULL;
END $$;

-- A command with an Idempotency-Key is stored under an id derived from that key, with a hash of its body.
ALTER TABLE verdicts ADD request_hash bytea;

ALTER TABLE alerts ADD resolved_at timestamptz, ADD resolved_by uuid;
CREATE UNIQUE INDEX ON alerts (subject, tenant_id) WHERE kind = 'unbooked_capture' AND resolved_at IS NULL;

-- An unbooked capture's status is read from its cause, so booking the capture needs no write here.
CREATE VIEW alert_states AS
SELECT a.tenant_id, a.alert_id, a.kind, a.subject, a.message, a.created_at, a.resolved_at, a.resolved_by,
       CASE WHEN a.resolved_at IS NOT NULL THEN 'resolved'
            WHEN a.kind = 'unbooked_capture' AND (SELECT true FROM captures c WHERE c.gateway_ref = a.subject AND c.tenant_id = a.tenant_id) THEN 'resolved'
            ELSE 'open' END AS status
FROM alerts a;

ALTER TABLE settlements
    ADD booked_on              date,
    ADD crew_minor             bigint NOT NULL DEFAULT 0,
    ADD collected_at           timestamptz,
    ADD remittance_reported_at timestamptz,
    ADD late_fee_at            timestamptz,
    ADD voided_at              timestamptz;

ALTER TABLE topups ADD booked_on date, ADD late_fee_at timestamptz, ADD reversed_at timestamptz, ADD reversal_reason text;
ALTER TABLE gateway_transfers ADD booked_on date;
ALTER TABLE debt_repayments ADD booked_on date;
ALTER TABLE adjustments ADD booked_on date;
ALTER TABLE payout_orders ADD booked_on date;

CREATE OR REPLACE VIEW payout_order_summaries AS
SELECT tenant_id, payout_order_id, number, kind, currency, status, version, total_minor, items_count, recipients_waiting,
       approved_at, approved_by, paid_at, journal_entry_id, reject_reason,
       created_at, created_by, updated_at, updated_by, workflow_id, run_id, booked_on
FROM payout_orders;

ALTER TABLE earnings
    ADD occurred_at          timestamptz,
    ADD platform_borne_minor bigint NOT NULL DEFAULT 0,
    ADD original_earning_id  id,
    ADD booked_on            date,
    ADD cancelled_at         timestamptz;

ALTER TABLE refunds
    ADD borne_by           text,
    ADD order_step_id      id,
    ADD topup_id           id, -- set if it returns an unapplied payment; it is then not in the order's refunded_minor
    ADD gateway_refund_ref id,
    ADD crew_minor         bigint NOT NULL DEFAULT 0,
    ADD agent_debt_minor   bigint NOT NULL DEFAULT 0,
    ADD result_reported_at timestamptz,
    ADD booked_on          date;
CREATE UNIQUE INDEX ON refunds (gateway_refund_ref, tenant_id) WHERE gateway_refund_ref IS NOT NULL;

-- As before, except that the return of an unapplied payment holds nothing.
CREATE OR REPLACE FUNCTION holds_on(tenant uuid, recipient id, of_order id, at timestamptz) RETURNS TABLE (holds text[])
LANGUAGE sql STABLE AS $$
    SELECT array_remove(ARRAY[
        CASE WHEN EXISTS (SELECT FROM complaints c WHERE c.tenant_id = tenant AND NOT c.resolved AND c.order_id = of_order AND c.agent_id = recipient)
               OR EXISTS (SELECT FROM complaints c WHERE c.tenant_id = tenant AND NOT c.resolved AND c.order_id = of_order AND c.agent_id IS NULL)
            THEN 'open_complaint' END,
        CASE WHEN EXISTS (SELECT FROM refunds r WHERE r.tenant_id = tenant AND r.status = 'pending' AND r.order_id = of_order AND r.topup_id IS NULL)
            THEN 'pending_refund' END,
        CASE WHEN EXISTS (SELECT FROM settlements s WHERE s.tenant_id = tenant AND s.status = 'cod_collected' AND s.agent_id = recipient
                          AND (s.due_at <= at OR s.cash_overdue)) -- the clock that marked it may be ahead of the caller's
            THEN 'overdue_cash' END,
        CASE WHEN EXISTS (SELECT FROM mismatch_holds m WHERE m.tenant_id = tenant AND m.recipient_id = recipient)
            THEN 'mismatch' END
    ], NULL)
$$;

ALTER TABLE plans ADD voided_at timestamptz, ADD step_refunds bigint[], ADD is_expensed boolean NOT NULL DEFAULT false;
ALTER TABLE steps ADD booked_on date, ADD cancelled_at timestamptz, ADD override_reason text;

ALTER TABLE warranties ADD paid_at timestamptz, ADD cancelled_at timestamptz, ADD refund_destination text, ADD gateway_refund_ref text;
ALTER TABLE warranty_claims
    ADD approved_agent_id id,
    ADD completed_at      timestamptz,
    ADD reversed_at       timestamptz,
    ADD reversal_reason   text,
    ADD booked_on         date;

ALTER TABLE loyalty_rewards ADD forgone_minor bigint NOT NULL DEFAULT 0;
ALTER TABLE credit_notes ADD cause text, ADD occurred_at timestamptz, ADD booked_on date;
ALTER TABLE reconciliations ADD format1_count bigint NOT NULL DEFAULT 0, ADD format1_findings jsonb;

-- As in migration 017.
ALTER TABLE settlements ALTER booked_on SET STATISTICS 10, ALTER crew_minor SET STATISTICS 10, ALTER collected_at SET STATISTICS 10,
    ALTER remittance_reported_at SET STATISTICS 10, ALTER late_fee_at SET STATISTICS 10, ALTER voided_at SET STATISTICS 10;
ALTER TABLE earnings ALTER occurred_at SET STATISTICS 10, ALTER platform_borne_minor SET STATISTICS 10,
    ALTER original_earning_id SET STATISTICS 10, ALTER booked_on SET STATISTICS 10, ALTER cancelled_at SET STATISTICS 10;
ALTER TABLE loyalty_rewards ALTER forgone_minor SET STATISTICS 10;
