package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func TestVerifyNamesAnAlteredEntryAndExitsWithOne(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, other := server.Tenant(), server.Tenant()
	entry := c.Settle("o1", 99_999).Get("journal_entry_id").String()
	_, err := server.Store.SealEntries(t.Context())
	require.NoError(t, err)
	verify := func(exitCode int, flags ...string) string {
		command := reckon(t, map[string]string{"RECKON_DATABASE_URL": server.Config.DatabaseURL}, append([]string{"verify"}, flags...)...)
		output, err := command.Output()
		require.Equal(t, exitCode, command.ProcessState.ExitCode(), "%v: %s", err, output)
		return string(output)
	}
	assert.True(t, gjson.Get(verify(0, "--json"), "clean").Bool())

	_, err = testenv.Connect(t, server.Config.DatabaseURL).Exec(t.Context(), "SET session_replication_role = replica; UPDATE journal_entries SET memo = 'x'")
	require.NoError(t, err)

	assert.Contains(t, verify(1, "--dry-run"), "journal_entry "+entry+" was altered")
	c.Get("/alerts").Has(J{"items.#": 0})
	verify(0, "--tenant", other.TenantID.String())
	assert.Equal(t, entry, gjson.Get(verify(1, "--json", "--tenant", c.TenantID.String()), "tenants.0.mismatches.0.subject").String())
	c.Get("/alerts").Has(J{"items.#.subject": []string{entry}})
}
