-- name: InsertAlertOnce
INSERT INTO alerts (tenant_id, alert_id, kind, subject, message, created_at)
SELECT $1::uuid, $2::uuid, $3::text, $4::text, $5::text, $6::timestamptz
WHERE NOT EXISTS (SELECT FROM alerts WHERE subject = $4 AND tenant_id = $1 AND message = $5);

-- name: InsertUnbookedCaptureAlert
INSERT INTO alerts (tenant_id, alert_id, kind, subject, message, created_at)
SELECT $1::uuid, $2::uuid, 'unbooked_capture', $3::text, $4::text, $5::timestamptz
WHERE NOT EXISTS (SELECT FROM captures WHERE gateway_ref = $3 AND tenant_id = $1)
ON CONFLICT DO NOTHING;

-- name: ResolveAlert
UPDATE alerts SET resolved_at = $3, resolved_by = $4 WHERE tenant_id = $1 AND alert_id = $2 AND resolved_at IS NULL;
