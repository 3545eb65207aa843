package db_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/testenv"
)

func TestJournalConstraints(t *testing.T) {
	t.Parallel()
	conn, tenantID := testenv.Connect(t, testenv.CreateDatabase(t)), uuid.New()
	execSQL := func(sql string, args ...any) error {
		_, err := conn.Exec(t.Context(), sql, args...)
		return err
	}
	postEntry := func(day, accounts, owners, amounts string) error {
		return execSQL(`INSERT INTO journal_entries (journal_entry_id, tenant_id, effective_at, recorded_at, effective_on, kind, currency, record_id, accounts, owners, amounts)
			VALUES (gen_random_uuid(), $1, now(), now(), $2::text::date, 'adjustment', 'VND', 'x', $3::text::text[], $4::text::text[], $5::text::bigint[])`,
			tenantID, day, accounts, owners, amounts)
	}
	const openDate, accountPair, owners = "2027-01-01", "{cash_bank,customer_wallet}", `{"",c1}`
	require.NoError(t, execSQL("INSERT INTO tenants (tenant_id, name, time_zone, policy, closed_through) VALUES ($1, 't', 'UTC', '{}', '2026-12-31')", tenantID))
	require.NoError(t, postEntry(openDate, accountPair, owners, "{5,-5}"))

	assert.ErrorContains(t, postEntry(openDate, accountPair, owners, "{5,-4}"), "balanced")
	assert.ErrorContains(t, postEntry(openDate, accountPair, owners, "{0,0}"), "balanced")
	assert.ErrorContains(t, postEntry(openDate, accountPair, owners, "{5,NULL}"), "balanced")
	assert.ErrorContains(t, postEntry(openDate, "{}", "{}", "{}"), "balanced")
	assert.ErrorContains(t, postEntry(openDate, "{cash_bank}", owners, "{5,-5}"), "whole_lines")
	assert.ErrorContains(t, postEntry(openDate, "{cash_bank,slush_fund}", owners, "{5,-5}"), "known_accounts")
	assert.ErrorContains(t, postEntry(openDate, accountPair, owners, "{-6,6}"), "below zero")
	assert.ErrorContains(t, postEntry("2026-12-31", accountPair, owners, "{5,-5}"), "closed month")
	for _, sql := range []string{
		"UPDATE journal_entries SET accounts = accounts || '{cash_bank,cash_bank}', owners = owners || '{a,a}', amounts = amounts || '{1,-1}'",
		"DELETE FROM journal_entries", "TRUNCATE journal_entries",
	} {
		assert.ErrorContains(t, execSQL(sql), "append-only")
	}
	assert.NoError(t, postEntry(openDate, accountPair, owners, "{-5,5}"))
}
