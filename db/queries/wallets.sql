-- name: UpdateWalletBalances
-- Rows are locked in a fixed order, so that two batches can't deadlock.
INSERT INTO recipient_wallets AS w (tenant_id, recipient_id, currency, account, balance_minor)
SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[], $5::bigint[]) AS move (recipient_id, currency, account, amount_minor)
ORDER BY move.recipient_id COLLATE "C", move.currency COLLATE "C", move.account COLLATE "C"
ON CONFLICT (tenant_id, recipient_id, currency, account) DO UPDATE SET balance_minor = w.balance_minor + excluded.balance_minor;

-- name: OverdrawnWallets
SELECT w.* FROM unnest($2::text[]) AS requested (recipient_id),
LATERAL (SELECT * FROM recipient_wallets WHERE tenant_id = $1 AND recipient_id = requested.recipient_id AND balance_minor < 0 OFFSET 0) w;

-- name: InsertWalletDebits
INSERT INTO wallet_debits (tenant_id, payout_order_item_id) SELECT $1, unnest($2::uuid[])
ON CONFLICT DO NOTHING
RETURNING payout_order_item_id;

-- name: UpsertPayoutVersion
INSERT INTO payout_versions_seen AS seen (tenant_id, consumer, payout_order_id, version) VALUES ($1, $2, $3, $4)
ON CONFLICT (tenant_id, consumer, payout_order_id) DO UPDATE SET version = excluded.version WHERE seen.version < excluded.version
RETURNING version;

-- name: Wallet
SELECT account, balance_minor FROM recipient_wallets WHERE tenant_id = $1 AND recipient_id = $2 AND currency = $3;
