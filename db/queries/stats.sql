-- name: OpenSagaStats
SELECT saga, count(*) AS open, count(*) FILTER (WHERE due < $1) AS late FROM open_sagas GROUP BY saga;

-- name: AlertStats
-- alert_id is time-ordered, so the recent alerts are at the end of the primary key.
SELECT a.kind, count(*) AS raised
FROM tenants t, LATERAL (SELECT kind, created_at FROM alerts WHERE tenant_id = t.tenant_id ORDER BY alert_id DESC LIMIT 1000) a
WHERE a.created_at > $1
GROUP BY a.kind;

-- name: QueueStats
SELECT coalesce(sum(cardinality(entry_ids)), 0)::bigint AS unsealed_entries, (SELECT count(*) FROM signal_outbox) AS queued_signals FROM unsealed_entries;
