package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func paidOrder(n int64) J {
	id := fmt.Sprint("o", n)
	return apitest.BuildOrder(id, "gateway", 1_000, J{"gateway_ref": id})
}

func TestEveryAcknowledgedSettlementSurvivesKillExactlyOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := up(t, "up", dir, nil)
	var sent, answered atomic.Int64
	var acknowledged sync.Map
	var clients sync.WaitGroup
	for range 64 {
		clients.Go(func() {
			for c := first.client().WithoutRetries(); !first.hasExited() && sent.Load() < 50_000; {
				n := sent.Add(1)
				answer := c.Post("/settlements", paidOrder(n))
				if answer.Status == 0 {
					return
				}
				if answer.Status == 201 {
					acknowledged.Store(n, answer.Get("settlement_id").String())
					answered.Add(1)
				}
			}
		})
	}
	require.Eventually(t, func() bool { return answered.Load() >= 1_500 }, apitest.WaitTimeout, apitest.PollInterval)
	first.end(syscall.SIGKILL)
	clients.Wait()

	second := up(t, "up", dir, first.env) // as from a shell that has loaded the directory's settings
	assert.Equal(t, first.env["RECKON_API_KEY"], second.env["RECKON_API_KEY"])
	c := second.client()
	for start := int64(1); start <= sent.Load(); start += 1_000 {
		var items []J
		for n := start; n < start+1_000 && n <= sent.Load(); n++ {
			items = append(items, paidOrder(n))
		}
		for i, result := range c.Post("/settlement-batches", J{"items": items}).Is(200).Get("results").Array() {
			if id, was := acknowledged.Load(start + int64(i)); was {
				require.EqualValues(t, 200, result.Get("status_code").Int())
				require.Equal(t, id, result.Get("settlement.settlement_id").String())
			}
		}
	}
	n := sent.Load()
	c.HasBooks(apitest.Books{"cash_gateway": 1_000 * n, "vat_payable": 74 * n, "revenue_commission": 139 * n, "agent_payable": 787 * n})
}

func TestDemoAndTheCommandsAroundIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	demo := up(t, "demo", dir, nil)
	run := func(args ...string) string {
		output, err := reckon(t, demo.env, args...).Output()
		require.NoError(t, err, args)
		return string(output)
	}
	for _, method := range []string{"gateway", "wallet", "partner_wallet", "cod"} {
		assert.Regexp(t, `by `+method+` +settled`, demo.output())
	}
	assert.Regexp(t, `total .* balanced`, demo.output())
	assert.Regexp(t, `SettlementSettled +signature verified`, demo.output())
	envFile, err := os.Stat(filepath.Join(dir, "env"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, envFile.Mode().Perm())

	refusal, err := reckon(t, nil, "up", "--dir", dir, "--free-ports").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(refusal), "--dir")
	refusal, err = reckon(t, demo.env, "tenant", "create", "acme", "--time-zone", "Mars/Olympus", "--vat-bps", "0", "--commission-bps", "0").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(refusal), "--time-zone: must be an IANA time zone")

	run("migrate")
	acme := gjson.Parse(run("tenant", "create", "acme", "--time-zone", "Europe/Moscow", "--vat-bps", "2000", "--commission-bps", "1000", "--json"))
	key := gjson.Parse(run("key", "create", "--tenant", acme.Get("tenant_id").Str, "--scopes", "read,write", "--json"))
	replica := launch(t, reckon(t, demo.env, "serve", "--listen", "127.0.0.1:0"), "serving")
	c := apitest.Connect(t, gjson.Get(replica.output(), `..#(msg=="serving").url`).Str, key.Get("api_key").Str)
	c.Settle("o1", 12_000, J{"currency": "RUB"}).Has(J{"vat_minor": 2_000, "commission_minor": 1_000})
	assert.Contains(t, run("events", "tail", "--no-follow", "--ordering-key", "o1", "--api-key", key.Get("api_key").Str), "SettlementSettled")
	assert.JSONEq(t, `[]`, run("dead-letters", "list", "--json"))
	assert.JSONEq(t, `{"replayed": 0}`, run("dead-letters", "replay", "--consumer", "wallet", "--json"))
	run("key", "revoke", key.Get("key_id").Str)
	c.Get("/policy").Is(401)
	assert.Contains(t, run("key", "list", "--tenant", "acme"), "revoked")

	replica.end(syscall.SIGTERM)
	demo.end(syscall.SIGINT)
	assert.True(t, replica.ProcessState.Success(), replica.output())
	assert.True(t, demo.ProcessState.Success(), demo.output())
}
