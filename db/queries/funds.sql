-- name: DeleteCapture
DELETE FROM captures WHERE gateway_ref = $2 AND tenant_id = $1;
