-- The consumers that every tenant has. Here and below, null event_names means every event.
CREATE TABLE standing_consumers (
    consumer    id PRIMARY KEY,
    event_names text[] COLLATE "C",
    resends     boolean NOT NULL
);

CREATE TABLE subscriptions (
    LIKE stamp,
    subscription_id       id NOT NULL,
    url                   text NOT NULL,
    event_names           text[] COLLATE "C",
    status                text NOT NULL,
    payout_payloads       boolean NOT NULL,
    start_sequence        bigint NOT NULL,
    secret                text,
    previous_secret       text,
    previous_secret_until timestamptz,
    rotation_ids          text[],
    PRIMARY KEY (tenant_id, subscription_id)
);

CREATE VIEW consumers AS
SELECT tenant_id, consumer, event_names, resends, 0::bigint AS start_sequence
FROM tenants, standing_consumers
UNION ALL
SELECT tenant_id, ('webhook:' || subscription_id)::id, event_names, true, start_sequence
FROM subscriptions WHERE status = 'active';

-- A receipt says that a consumer has dealt with a range of sequences, but for the events
-- in held_events. The last one is its cursor. They are only added, so a long transaction
-- leaves no dead versions to step over. The key follows from the receipt before, so of two
-- dispatchers that start from the same place only one can commit.
CREATE TABLE receipts (
    after_sequence   bigint NOT NULL,
    through_sequence bigint NOT NULL CHECK (through_sequence >= after_sequence),
    turn             bigint NOT NULL,
    dispatched_at    timestamptz NOT NULL DEFAULT now(),
    tenant_id        uuid NOT NULL,
    consumer         id NOT NULL,
    CONSTRAINT one_dispatcher PRIMARY KEY (tenant_id, consumer, after_sequence, turn)
);

-- The events that didn't go through at the first try: those that failed or were
-- replayed, and those parked behind them, which have no next_retry_at.
CREATE TABLE held_events (
    sequence      bigint NOT NULL,
    waiting_since timestamptz NOT NULL,
    next_retry_at timestamptz,
    dispatched_at timestamptz,
    tenant_id     uuid NOT NULL,
    event_id      uuid NOT NULL,
    attempts      integer NOT NULL,
    resend        boolean NOT NULL DEFAULT false,
    consumer      id NOT NULL,
    ordering_key  id NOT NULL,
    status        text NOT NULL CHECK (status IN ('pending', 'dispatched', 'failed')),
    error         text,
    PRIMARY KEY (tenant_id, consumer, sequence)
);
CREATE INDEX ON held_events (tenant_id, consumer, ordering_key, sequence) WHERE status <> 'dispatched';
CREATE INDEX ON held_events (tenant_id, consumer, next_retry_at) WHERE next_retry_at IS NOT NULL;

-- The held events that are first in line for their keys, and have a time to be tried.
CREATE VIEW retries AS
SELECT * FROM held_events h
WHERE next_retry_at IS NOT NULL AND sequence = (
    SELECT sequence FROM held_events
    WHERE tenant_id = h.tenant_id AND consumer = h.consumer AND ordering_key = h.ordering_key AND status <> 'dispatched'
    ORDER BY ordering_key, sequence LIMIT 1
);

CREATE TABLE dead_letters (
    tenant_id      uuid NOT NULL,
    dead_letter_id uuid NOT NULL,
    event_id       uuid NOT NULL,
    consumer       id NOT NULL,
    event_name     id NOT NULL,
    ordering_key   id NOT NULL,
    attempts       integer NOT NULL,
    error          text NOT NULL,
    payload        json NOT NULL,
    created_at     timestamptz NOT NULL,
    replayed_at    timestamptz,
    replayed_by    uuid,
    status         text GENERATED ALWAYS AS (CASE WHEN replayed_at IS NULL THEN 'dead' ELSE 'replayed' END) STORED,
    PRIMARY KEY (tenant_id, dead_letter_id)
);
CREATE INDEX ON dead_letters (event_id);
CREATE INDEX ON dead_letters (tenant_id, consumer, dead_letter_id);

-- A replay or a change of subscriptions raises the revision, which tells the tenant's dispatcher to look.
CREATE TABLE delivery_revisions (
    tenant_id uuid PRIMARY KEY,
    revision  bigint NOT NULL
);

CREATE TABLE webhook_attempts (
    tenant_id       uuid NOT NULL,
    attempt_id      uuid NOT NULL,
    event_id        uuid NOT NULL,
    created_at      timestamptz NOT NULL,
    duration_ms     integer NOT NULL,
    status_code     integer NOT NULL,
    subscription_id id NOT NULL,
    event_name      id NOT NULL,
    outcome         text NOT NULL,
    error           text,
    PRIMARY KEY (tenant_id, subscription_id, attempt_id)
);
CREATE INDEX ON webhook_attempts (event_id);

CREATE VIEW consumer_cursors AS
SELECT c.*, coalesce(r.through_sequence, c.start_sequence) AS through_sequence, coalesce(r.turn, 0) AS turn
FROM consumers c
LEFT JOIN LATERAL (
    SELECT * FROM receipts WHERE tenant_id = c.tenant_id AND consumer = c.consumer ORDER BY after_sequence DESC, turn DESC LIMIT 1
) r ON true;

-- Each consumer's own state for each event.
CREATE VIEW deliveries AS
SELECT o.tenant_id, o.event_id, o.event_name, o.ordering_key, n.sequence, c.consumer,
       coalesce(h.status, CASE WHEN r.dispatched_at IS NULL THEN 'pending' ELSE 'dispatched' END) AS status,
       coalesce(h.attempts, (r.dispatched_at IS NOT NULL)::integer) AS attempts,
       h.next_retry_at,
       CASE WHEN h.status IS NULL THEN r.dispatched_at ELSE h.dispatched_at END AS dispatched_at,
       h.error
FROM outbox o
CROSS JOIN LATERAL (
    SELECT last_sequence - size + 1 + o.id - first_id AS sequence FROM outbox_spans WHERE first_id = o.id - o.id % 1000 LIMIT 1
) n
JOIN consumers c ON c.tenant_id = o.tenant_id AND coalesce(o.event_name = ANY (c.event_names), true)
LEFT JOIN LATERAL (
    SELECT * FROM held_events WHERE tenant_id = o.tenant_id AND consumer = c.consumer AND sequence = n.sequence LIMIT 1
) h ON true
LEFT JOIN LATERAL (
    SELECT * FROM receipts
    WHERE tenant_id = o.tenant_id AND consumer = c.consumer AND after_sequence < n.sequence
    ORDER BY after_sequence DESC, turn DESC LIMIT 1
) r ON r.through_sequence >= n.sequence
WHERE coalesce(n.sequence > c.start_sequence, true) OR h.status IS NOT NULL;

-- What each consumer has yet to take: the events past its cursor, and those held short of it.
CREATE VIEW consumer_backlogs AS
SELECT c.tenant_id, c.consumer, c.event_names, ahead.pending + held.pending AS pending, held.dead,
       least(ahead.since, held.since) AS oldest_pending_at
FROM consumer_cursors c,
LATERAL (
    SELECT min(s.created_at) FILTER (WHERE wanted.count > 0) AS since, coalesce(sum(wanted.count), 0)::bigint AS pending
    FROM (
        SELECT first_id, size, event_names, created_at, greatest(0, c.through_sequence - (last_sequence - size)) AS taken
        FROM outbox_spans WHERE tenant_id = c.tenant_id AND last_sequence > c.through_sequence
        UNION ALL
        SELECT first_id, size, event_names, created_at, 0
        FROM outbox_spans WHERE tenant_id = c.tenant_id AND last_sequence IS NULL
    ) s,
    LATERAL (
        SELECT CASE
            WHEN coalesce(s.event_names <@ c.event_names, true) THEN s.size - s.taken
            WHEN NOT s.event_names && c.event_names THEN 0
            ELSE (SELECT count(*) FROM outbox WHERE id >= s.first_id + s.taken AND id < s.first_id + s.size AND event_name = ANY (c.event_names))
        END AS count
        OFFSET 0
    ) wanted
) ahead,
LATERAL (
    SELECT count(*) FILTER (WHERE status = 'pending' AND sequence <= c.through_sequence) AS pending,
           count(*) FILTER (WHERE status = 'failed') AS dead,
           min(waiting_since) FILTER (WHERE status = 'pending') AS since
    FROM held_events WHERE tenant_id = c.tenant_id AND consumer = c.consumer AND status <> 'dispatched'
) held;
