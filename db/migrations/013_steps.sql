CREATE TABLE plans (
    LIKE stamp,
    order_id         id NOT NULL,
    currency         id NOT NULL,
    amount_minor     bigint NOT NULL,
    commission_minor bigint NOT NULL,
    voided           boolean NOT NULL,
    steps            jsonb NOT NULL,
    PRIMARY KEY (tenant_id, order_id),
    CONSTRAINT commissions_fit CHECK (commission_minor BETWEEN 0 AND amount_minor)
);

-- In PL/pgSQL, which keeps its plan: a check in plain SQL is planned again for every statement.
CREATE FUNCTION crew_total(agents jsonb, field text) RETURNS numeric LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT coalesce(sum((agent -> field)::bigint), 0) FROM jsonb_array_elements(agents) AS agent);
END $$;

CREATE TABLE steps (
    LIKE stamp,
    order_step_id               id NOT NULL,
    order_id                    id NOT NULL,
    status                      id NOT NULL,
    currency                    id NOT NULL,
    weight_bps                  integer NOT NULL,
    commission_bps              integer NOT NULL,
    step_revenue_minor          bigint NOT NULL,
    step_commission_minor       bigint NOT NULL,
    helpers_invitation_deadline timestamptz,
    completed_at                timestamptz,
    journal_entry_id            uuid,
    agents                      jsonb,
    PRIMARY KEY (tenant_id, order_step_id),
    CONSTRAINT split_is_whole CHECK (status IN ('open', 'cancelled') OR crew_total(agents, 'split_bps') = 10000),
    CONSTRAINT shares_add_up CHECK (status <> 'completed' OR crew_total(agents, 'amount_earned_minor') = step_commission_minor)
);
CREATE INDEX ON steps (order_id);
CREATE INDEX ON steps (status, tenant_id, order_step_id) WHERE status <> 'completed';
