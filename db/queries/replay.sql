-- name: Backlogs
SELECT consumer AS name, event_names, pending, dead, oldest_pending_at,
       greatest(0, extract(epoch FROM now() - oldest_pending_at))::bigint AS oldest_age_seconds
FROM consumer_backlogs WHERE tenant_id = $1 ORDER BY consumer;

-- name: LaggingConsumers
-- Consumers with an event pending for longer than $1, and no alert of kind $2 since $3.
SELECT b.tenant_id, b.consumer, b.pending FROM consumer_backlogs b
WHERE b.oldest_pending_at < now() - $1::interval AND NOT EXISTS (
    SELECT FROM alerts WHERE subject = b.consumer AND tenant_id = b.tenant_id AND kind = $2 AND created_at > $3 OFFSET 0
);

-- name: EventName
SELECT event_name FROM outbox WHERE event_id = $2 AND tenant_id = $1;

-- name: Deliveries
SELECT * FROM deliveries WHERE event_id = $2 AND tenant_id = $1 ORDER BY consumer;

-- name: ReplayDeadLetters
-- A null $3 selects all of the consumer's dead letters.
WITH requeued AS (
    UPDATE held_events SET status = 'pending', attempts = 0, next_retry_at = now(), waiting_since = now()
    WHERE tenant_id = $1 AND consumer = $2 AND status <> 'dispatched' AND status = 'failed' AND coalesce(event_id = $3, true)
    RETURNING event_id
), marked AS (
    UPDATE dead_letters SET replayed_at = $4, replayed_by = $5
    WHERE tenant_id = $1 AND consumer = $2 AND replayed_at IS NULL AND coalesce(event_id = $3, true)
)
SELECT count(*) AS replayed FROM requeued;

-- name: DeadLetterOfEvent
SELECT dead_letter_id FROM dead_letters WHERE event_id = $3 AND tenant_id = $1 AND consumer = $2 LIMIT 1;

-- name: ResetBackoff
UPDATE held_events SET next_retry_at = now()
WHERE tenant_id = $1 AND consumer = $2 AND next_retry_at > now() AND event_id = $3;

-- name: Resend
INSERT INTO held_events AS h (tenant_id, consumer, sequence, event_id, ordering_key, status, attempts, resend, waiting_since, next_retry_at)
SELECT $1, $2, s.last_sequence - s.size + 1 + o.id - s.first_id, o.event_id, o.ordering_key, 'pending', 0, true, now(), now()
FROM outbox o JOIN outbox_spans s ON s.first_id = o.id - o.id % 1000
WHERE o.event_id = $3
ON CONFLICT (tenant_id, consumer, sequence) DO UPDATE
SET status = 'pending', attempts = 0, resend = true, waiting_since = now(), next_retry_at = now(), dispatched_at = NULL
WHERE h.status = 'dispatched';

-- name: ActiveSubscriptions
SELECT * FROM subscriptions WHERE tenant_id = $1 AND status = 'active';

-- name: DeleteOldWebhookAttempts
DELETE FROM webhook_attempts WHERE tenant_id = $1 AND subscription_id = $2 AND attempt_id < $3;
