-- name: DeclareConsumer
INSERT INTO standing_consumers (consumer, event_names, resends) VALUES ($1, $2, $3)
ON CONFLICT (consumer) DO UPDATE SET event_names = excluded.event_names, resends = excluded.resends;

-- name: RetireConsumers
DELETE FROM standing_consumers WHERE consumer <> ALL ($1::text[]);

-- name: JoinDispatchers
SELECT set_config('idle_session_timeout', $2, false), pg_advisory_lock_shared($1, 0);

-- name: DispatchLocks
SELECT classid::bigint AS class, objid::bigint AS key FROM pg_locks
WHERE locktype = 'advisory' AND classid::bigint IN ($1, $2) AND objsubid = 2
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database());

-- name: AcquireShard
SELECT pg_try_advisory_lock($1, $2) AS done;

-- name: ReleaseShard
SELECT pg_advisory_unlock($1, $2) AS done;

-- name: Snapshot
SELECT pg_current_snapshot()::text AS snapshot;

-- name: OutboxStatuses
SELECT tenant_id,
       (SELECT max(last_sequence) FROM outbox_spans WHERE tenant_id = t.tenant_id) AS last_sequence,
       (SELECT first_id FROM outbox_spans WHERE tenant_id = t.tenant_id AND last_sequence IS NULL ORDER BY tenant_id DESC, first_id DESC LIMIT 1) IS NOT NULL AS unnumbered,
       (SELECT revision FROM delivery_revisions WHERE tenant_id = t.tenant_id) AS revision
FROM tenants t
WHERE get_byte(uuid_send(tenant_id), 15) % $1 = ANY ($2::integer[]);

-- name: IncrementDeliveryRevision
INSERT INTO delivery_revisions AS r (tenant_id, revision) VALUES ($1, 1)
ON CONFLICT (tenant_id) DO UPDATE SET revision = r.revision + 1;

-- name: Cursor
SELECT * FROM consumer_cursors WHERE tenant_id = $1 AND consumer = $2;

-- name: InsertReceipt
-- The timeout ($6) makes a hung dispatcher lose its locks no later than its lease.
INSERT INTO receipts (tenant_id, consumer, after_sequence, through_sequence, turn)
SELECT $1, $2, $3, $4, $5 FROM set_config('idle_in_transaction_session_timeout', $6, true);

-- name: SaveOutcomes
INSERT INTO held_events AS h (tenant_id, consumer, sequence, event_id, ordering_key, waiting_since, status, attempts, error, next_retry_at, dispatched_at)
SELECT $1, $2, n.sequence, n.event_id, o.ordering_key, o.created_at, n.status, n.attempts, nullif(n.error, ''),
       now() + n.retry_in, CASE WHEN n.status = 'dispatched' THEN now() END
FROM unnest($3::bigint[], $4::uuid[], $5::text[], $6::integer[], $7::text[], $8::interval[]) AS n (sequence, event_id, status, attempts, error, retry_in),
LATERAL (SELECT ordering_key, created_at FROM outbox WHERE event_id = n.event_id LIMIT 1) o
ON CONFLICT (tenant_id, consumer, sequence) DO UPDATE
SET status = excluded.status, attempts = excluded.attempts, error = excluded.error,
    next_retry_at = excluded.next_retry_at, dispatched_at = excluded.dispatched_at;

-- name: UnparkKeys
-- Schedules each parked event that is now the first undispatched event of its ordering key.
UPDATE held_events SET next_retry_at = now()
WHERE ctid = ANY (ARRAY(
    SELECT first.ctid FROM (SELECT DISTINCT unnest($3::text[])) AS k (key),
    LATERAL (
        SELECT ctid, * FROM held_events
        WHERE tenant_id = $1 AND consumer = $2 AND ordering_key = k.key AND status <> 'dispatched'
        ORDER BY ordering_key, sequence LIMIT 1
    ) first
    WHERE first.status = 'pending' AND first.next_retry_at IS NULL
));

-- name: InsertDeadLetter
INSERT INTO dead_letters (tenant_id, consumer, dead_letter_id, event_id, event_name, ordering_key, payload, attempts, error, created_at)
SELECT $1, $2, $3, event_id, event_name, ordering_key, payload, $5, $6, $7 FROM outbox WHERE event_id = $4;

-- name: HeldKeys
SELECT first.ordering_key FROM (SELECT DISTINCT unnest($3::text[])) AS k (key),
LATERAL (
    SELECT ordering_key FROM held_events
    WHERE tenant_id = $1 AND consumer = $2 AND ordering_key = k.key AND status <> 'dispatched'
    ORDER BY ordering_key, sequence LIMIT 1
) first;

-- name: Holds
SELECT EXISTS (SELECT FROM held_events WHERE tenant_id = $1 AND consumer = $2 AND status <> 'dispatched') AS any_held,
       (SELECT ceil(1000 * extract(epoch FROM next_retry_at - now()))::bigint FROM retries
        WHERE tenant_id = $1 AND consumer = $2 AND sequence + 0 <= $3 ORDER BY next_retry_at LIMIT 1) AS retry_in_ms;

-- name: DueEvents
-- For each ordering key with a due retry, also returns the events parked after it.
SELECT o.event_id, o.event_name, o.event_version, o.aggregate_type, o.aggregate_id, o.ordering_key, o.occurred_at,
       o.producer, o.trace_id, o.payload::text, o.extensions::text, o.tenant_id, due.sequence, due.attempts, due.resend
FROM (
    SELECT queued.*
    FROM (
        SELECT ordering_key FROM retries
        WHERE tenant_id = $1 AND consumer = $2 AND next_retry_at <= now() AND sequence + 0 <= $3 ORDER BY next_retry_at LIMIT $4
    ) first,
    LATERAL (
        SELECT *, bool_and(status = 'pending' AND coalesce(next_retry_at <= now(), true)) OVER (ORDER BY sequence) AS ready
        FROM held_events
        WHERE tenant_id = $1 AND consumer = $2 AND ordering_key = first.ordering_key AND status <> 'dispatched'
        ORDER BY sequence LIMIT $4
    ) queued
    WHERE queued.ready AND queued.sequence <= $3
    LIMIT $4
) due,
LATERAL (SELECT * FROM outbox WHERE event_id = due.event_id LIMIT 1) o
ORDER BY due.sequence;
