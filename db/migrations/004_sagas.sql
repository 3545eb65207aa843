-- The columns of every record that a client names. It is a template for LIKE, and holds no rows.
CREATE TABLE stamp (
    created_at   timestamptz NOT NULL,
    updated_at   timestamptz NOT NULL,
    tenant_id    uuid NOT NULL,
    created_by   uuid,
    updated_by   uuid,
    request_id   uuid,
    request_hash bytea,
    workflow_id  text,
    run_id       text
);

-- What a command, or a refused creation, was answered. A retried step or a reset
-- run must give that answer again, though the books may have moved on since.
-- It is also the record of which key sent each command, so it is kept for good.
CREATE TABLE verdicts (
    request_id uuid NOT NULL,
    item       integer NOT NULL,
    tenant_id  uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    key_id     uuid,
    saga       id NOT NULL,
    id         id,
    command    text,
    problem    jsonb,
    PRIMARY KEY (request_id, item, tenant_id)
);

-- The records that are waiting for someone, each of which should have a run.
CREATE TABLE waits (
    tenant_id uuid NOT NULL,
    saga      id NOT NULL,
    id        id NOT NULL,
    order_id  id,
    details   text NOT NULL,
    since     timestamptz NOT NULL,
    due       timestamptz,
    PRIMARY KEY (tenant_id, saga, id)
);

-- The records that have changed since their runs last looked, or that have yet to get a run.
CREATE TABLE wakes (
    serial        bigint GENERATED ALWAYS AS IDENTITY, -- new with each change
    queued_at     timestamptz NOT NULL DEFAULT now(),
    due           timestamptz,                         -- when it can wait no longer
    claimed_until timestamptz NOT NULL DEFAULT '-infinity',
    tenant_id     uuid NOT NULL,
    closed        boolean NOT NULL,
    may_have_run  boolean NOT NULL,                    -- false for a record that has only just opened
    saga          id NOT NULL,
    id            id NOT NULL,
    order_id      id,
    PRIMARY KEY (tenant_id, saga, id)
);
CREATE INDEX ON wakes (queued_at);
CREATE INDEX ON wakes (due) WHERE due IS NOT NULL;

CREATE TABLE alerts (
    tenant_id  uuid NOT NULL,
    alert_id   uuid NOT NULL,
    kind       id NOT NULL,
    subject    id NOT NULL,
    message    text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, alert_id)
);
CREATE INDEX ON alerts (subject);
