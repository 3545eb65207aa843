-- name: AcceptedEvent
-- Not filtered by tenant, because event IDs are globally unique.
SELECT o.*, (SELECT s.last_sequence - s.size + 1 + o.id % 1000 FROM outbox_spans s WHERE s.first_id = o.id - o.id % 1000) AS sequence
FROM outbox o WHERE o.event_id = $1;

-- name: InsertPoster
INSERT INTO event_posters (event_id, key_id) VALUES ($1, $2);

-- name: Posters
SELECT p.* FROM unnest($1::uuid[]) AS requested (event_id),
LATERAL (SELECT * FROM event_posters WHERE event_id = requested.event_id LIMIT 1) p;
