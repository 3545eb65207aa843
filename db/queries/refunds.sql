-- name: PendingRefunds
-- Pending refunds that reserve part of the price. The return of an unapplied payment reserves none.
SELECT r.order_id, r.order_step_id, r.amount_minor FROM unnest($2::text[]) AS requested (order_id),
LATERAL (SELECT * FROM refunds WHERE tenant_id = $1 AND order_id = requested.order_id AND status = 'pending' AND topup_id IS NULL OFFSET 0) r;

-- name: ProviderRefunds
SELECT r.gateway_refund_ref, r.refund_id FROM unnest(array_remove($2::text[], '')) AS refs (ref),
LATERAL (SELECT * FROM refunds WHERE gateway_refund_ref = refs.ref AND tenant_id = $1 LIMIT 1) r;

-- name: EnsureGatewaySecret
INSERT INTO gateway_secrets (tenant_id, secret, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: InsertGatewaySecret
INSERT INTO gateway_secrets (tenant_id, secret, created_at, created_by) VALUES ($1, $2, $3, $4);

-- name: RetireGatewaySecret
WITH expired AS (DELETE FROM gateway_secrets WHERE tenant_id = $1 AND expires_at <= $2)
UPDATE gateway_secrets SET expires_at = $3 WHERE tenant_id = $1 AND expires_at IS NULL;

-- name: GatewaySecrets
-- Each secret adds a signature to a request header, so their number is capped.
SELECT secret, created_at FROM gateway_secrets
WHERE tenant_id = $1 AND (expires_at IS NULL OR expires_at > $2)
ORDER BY expires_at DESC NULLS FIRST
LIMIT 10;
