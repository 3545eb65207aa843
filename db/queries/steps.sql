-- name: StepsOfOrders
SELECT s.* FROM unnest($2::text[]) AS orders (order_id),
LATERAL (SELECT * FROM steps WHERE order_id = orders.order_id OFFSET 0) s
WHERE s.tenant_id = $1;
