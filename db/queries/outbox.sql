-- name: OpenSpan
INSERT INTO outbox_spans (tenant_id, size, event_names) VALUES ($1, $2, $3) RETURNING first_id;

-- name: NumberSpans
WITH numbered AS (
    SELECT first_id, sum(size) OVER (ORDER BY first_id) + (
        SELECT coalesce(max(last_sequence), 0) FROM outbox_spans WHERE tenant_id = $1
    ) AS last_sequence
    FROM outbox_spans WHERE tenant_id = $1 AND last_sequence IS NULL
), written AS (
    -- Without a join the only plan is one index lookup per span, regardless of the statistics.
    UPDATE outbox_spans SET last_sequence = ((SELECT jsonb_object_agg(first_id, last_sequence) FROM numbered) ->> first_id::text)::bigint
    WHERE first_id = ANY (ARRAY(SELECT first_id FROM numbered))
    RETURNING last_sequence, event_names
)
INSERT INTO outbox_names (tenant_id, event_name, stretch)
SELECT DISTINCT $1::uuid, unnest(event_names), last_sequence / 4096 FROM written
ON CONFLICT DO NOTHING;

-- name: LastSequence
SELECT coalesce(max(last_sequence), 0) FROM outbox_spans WHERE tenant_id = $1;

-- name: EventsBetween
-- A null $4 selects every event name.
SELECT e.*
FROM (
    SELECT first_id, size, last_sequence, last_sequence - size AS before FROM outbox_spans
    WHERE tenant_id = $1 AND last_sequence > $2 AND last_sequence < $3::bigint + 1000 AND coalesce(event_names && $4::text[], true)
    ORDER BY last_sequence
) s,
LATERAL (
    SELECT event_id, event_name, event_version, aggregate_type, aggregate_id, ordering_key, occurred_at, producer, trace_id,
           payload::text, extensions::text, tenant_id, s.before + 1 + id - s.first_id AS sequence
    FROM outbox
    WHERE id >= s.first_id + greatest(0, $2 - s.before) AND id < s.first_id + least(s.size, $3 - s.before)
      AND coalesce(event_name = ANY ($4), true)
    ORDER BY id
) e
WHERE s.before < $3
ORDER BY s.last_sequence;

-- name: EventsOfNameAfter
-- As in EventsBetween, the nested loops produce the order, so there is no sort and the limit stops them early.
SELECT e.*
FROM (
    SELECT n.stretch, s.*
    FROM (
        SELECT stretch FROM outbox_names WHERE tenant_id = $1 AND event_name = $3 AND stretch >= $2::bigint / 4096 ORDER BY stretch
    ) n,
    LATERAL (
        SELECT * FROM outbox_spans
        WHERE tenant_id = $1 AND last_sequence >= greatest(n.stretch * 4096, $2 + 1) AND last_sequence < (n.stretch + 1) * 4096
          AND $3 = ANY (event_names)
        OFFSET 0
    ) s
    ORDER BY n.stretch, s.last_sequence LIMIT $4 + 1
) s,
LATERAL (
    SELECT o.*, s.last_sequence - s.size + 1 + o.id - s.first_id AS sequence FROM outbox o
    WHERE o.id >= s.first_id + greatest(0, $2 - (s.last_sequence - s.size)) AND o.id < s.first_id + s.size AND o.event_name = $3
    ORDER BY o.id LIMIT $4
) e
ORDER BY s.stretch, s.last_sequence
LIMIT $4;

-- name: EventsOfKeyAfter
SELECT * FROM (
    SELECT o.*, (SELECT s.last_sequence - s.size + 1 + o.id % 1000 FROM outbox_spans s WHERE s.first_id = o.id - o.id % 1000) AS sequence
    FROM outbox o
    WHERE o.ordering_key = $5 AND o.tenant_id = $1 AND ($3 = '' OR o.event_name = $3)
    OFFSET 0
) e
WHERE sequence > $2
ORDER BY sequence
LIMIT $4;
