package api_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// tamper runs SQL as a superuser who has turned the triggers off.
func tamper(t *testing.T, databaseURL, sql string) {
	t.Helper()
	done, err := testenv.Connect(t, databaseURL).Exec(t.Context(), "SET session_replication_role = replica; "+sql)
	require.NoError(t, err)
	require.Positive(t, done.RowsAffected(), sql)
}

func sealAll(t *testing.T, c *apitest.Client) {
	t.Helper()
	_, err := c.Server.Store.SealEntries(t.Context())
	require.NoError(t, err)
}

// everyKindOfRecord fills books with one of each, and returns the ids that Reckon chose.
func everyKindOfRecord(t *testing.T, c *apitest.Client) *strings.Replacer {
	c.SetPolicy(J{"payout_delay": "0s", "loyalty_bps": 100, "refund_window": "0s"})
	c.Post("/topups", J{"topup_id": "t1", "owner_type": "customer", "owner_id": "c1", "amount_minor": 500_000, "currency": "VND"}).Is(201)
	c.Settle("paid", 70_000, J{"agent_id": "a2"})
	payout := uuid.NewString()
	c.Post("/payout-orders", J{"payout_order_id": payout, "kind": "agency_commission", "currency": "VND"}).Is(201)
	c.Post("/payout-orders/"+payout+"/approve", nil).Is(200)
	c.Post("/payout-orders/"+payout+"/mark-paid", nil).Is(200)
	first := c.Settle("o1", 99_999, J{"gateway_fee_minor": 1_500})
	second := c.Post("/settlements", order("o2", "wallet", 100_000)).Is(201)
	c.Post("/refunds", J{"refund_id": "r1", "order_id": "o2", "amount_minor": 50_000, "fault": "goodwill", "destination": "wallet"}).Is(201)
	c.Post("/earnings", J{"earning_id": "bonus", "kind": "referral_reward", "recipient_id": "p1", "amount_minor": 9_000, "currency": "VND"}).Is(201)
	firstStep, _ := planSteps(c, "stepped")
	firstStep.start("lead").do("complete", nil).Is(200)
	c.Post("/warranty-packages", warrantyPackage()).Is(201)
	c.Post("/warranties", warrantyPurchase("w1")).Is(201)
	completeWarrantyClaim(c, "claim", 40_000)
	c.AwaitConsumers()
	sealAll(t, c)
	c.Post("/settlement-batches", J{"items": []J{order("o3", "wallet", 1_000), order("o4", "wallet", 1_000)}}).Is(200)
	last := c.Get("/settlements/o4")
	sealAll(t, c)
	c.AwaitConsumers()
	return strings.NewReplacer(
		"ENTRY1", first.Get("journal_entry_id").String(), "ENTRY2", second.Get("journal_entry_id").String(), "NEWEST", last.Get("journal_entry_id").String(),
		"FORGED", uuid.NewString(), "PAYOUT", payout,
		"EARNING1", c.Get("/earnings?order_id=o1").Get("items.0.earning_id").String(),
		"PAIDEARNING", c.Get("/earnings?order_id=paid").Get("items.0.earning_id").String())
}

func TestReconciliationNamesWhatWasTamperedWith(t *testing.T) {
	t.Parallel()
	const (
		entry1 = " WHERE journal_entry_id = 'ENTRY1'"
		forge  = "CREATE TEMP TABLE copy AS SELECT * FROM journal_entries" + entry1 + "; UPDATE copy SET journal_entry_id = 'FORGED'"
		insert = "; INSERT INTO journal_entries SELECT * FROM copy"
	)
	c := apitest.Start(t).Tenant()
	ids := everyKindOfRecord(t, c)
	c.RequireReconciled()
	c.Server.Stop()

	for name, example := range map[string]struct {
		sql   string
		named []string
	}{
		"an entry's amounts": {"UPDATE journal_entries SET amounts[1] = amounts[1] + 1, amounts[2] = amounts[2] - 1" + entry1, []string{"journal_entry ENTRY1", "settlement o1", "account_total cash_gateway"}},
		"an entry's time":    {"UPDATE journal_entries SET recorded_at = recorded_at - interval '1 microsecond'" + entry1, []string{"journal_entry ENTRY1"}},
		"an entry removed":   {"DELETE FROM journal_entries" + entry1, []string{"journal_entry ENTRY1", "settlement o1"}},
		"the newest removed": {"DELETE FROM journal_entries WHERE journal_entry_id = 'NEWEST'", []string{"journal_entry NEWEST", "settlement o4"}},
		"an entry inserted":  {forge + insert, []string{"journal_entry FORGED", "settlement o1"}},
		"an entry of no kind, inserted with the triggers on": {
			forge + ", kind = 'gift'; SET session_replication_role = origin" + insert, []string{"journal_entry FORGED"},
		},
		"two entries reordered": {
			`UPDATE journal_entries a SET effective_at = b.effective_at, recorded_at = b.recorded_at FROM journal_entries b
			 WHERE (a.journal_entry_id, b.journal_entry_id) IN (('ENTRY1', 'ENTRY2'), ('ENTRY2', 'ENTRY1'))`,
			[]string{"journal_entry ENTRY1", "journal_entry ENTRY2"},
		},
		"the newest removed with its seal": {
			"DELETE FROM journal_entries WHERE journal_entry_id = 'NEWEST'; DELETE FROM seals WHERE 'NEWEST' = ANY (entry_ids)",
			[]string{"settlement o4", "account_total vat_payable"},
		},
		"a seal removed":        {"DELETE FROM seals WHERE number = 1", []string{"seal 1"}},
		"a seal's hash":         {"UPDATE seals SET hash = sha256(hash) WHERE number = 1", []string{"seal 1"}},
		"a settlement's split":  {"UPDATE settlements SET commission_minor = commission_minor - 1, vat_minor = vat_minor + 1 WHERE order_id = 'o1'", []string{"settlement o1"}},
		"a settlement's status": {"UPDATE settlements SET status = 'failed' WHERE order_id = 'o1'", []string{"settlement o1"}},
		"a settlement's refund": {"UPDATE settlements SET refunded_minor = 0 WHERE order_id = 'o2'", []string{"settlement o2"}},
		"a settlement removed":  {"DELETE FROM settlements WHERE order_id = 'o1'", []string{"settlement o1"}},
		"an earning's amount":   {"UPDATE earnings SET amount_minor = amount_minor + 5, owed_minor = owed_minor + 5 WHERE earning_id = 'EARNING1'", []string{"earning EARNING1", "recipient a1"}},
		"an earning's owner":    {"UPDATE earnings SET recipient_id = 'thief' WHERE earning_id = 'EARNING1'", []string{"earning EARNING1", "recipient thief"}},
		"an earning's status":   {"UPDATE earnings SET status = 'money_received' WHERE earning_id = 'bonus'", []string{"earning bonus"}},
		"an earning removed":    {"DELETE FROM earnings WHERE earning_id = 'EARNING1'", []string{"earning EARNING1"}},
		"an earning made unpaid": {
			"UPDATE earnings SET status = 'money_received', owed_minor = paid_minor, paid_minor = 0, payout_order_id = NULL WHERE earning_id = 'PAIDEARNING'",
			[]string{"earning PAIDEARNING", "payout_order PAYOUT"},
		},
		"a top-up":             {"UPDATE topups SET amount_minor = 1 WHERE topup_id = 't1'", []string{"topup t1"}},
		"a refund":             {"UPDATE refunds SET amount_minor = 1 WHERE refund_id = 'r1'", []string{"refund r1"}},
		"a step":               {"UPDATE steps SET status = 'in_progress' WHERE status = 'completed'", []string{"step stepped.1"}},
		"a payout order":       {"UPDATE payout_orders SET status = 'pending_payment'", []string{"payout_order PAYOUT"}},
		"a loyalty reward":     {"UPDATE loyalty_rewards SET status = 'confirmed' WHERE order_id = 'o1'", []string{"loyalty_reward o1"}},
		"the wallet view":      {"UPDATE recipient_wallets SET balance_minor = 1 WHERE recipient_id = 'a1'", []string{"wallet_view a1"}},
		"a live balance":       {"UPDATE live_balances SET balance_minor = 1", []string{"live_balance c1"}},
		"a total":              {"UPDATE account_totals SET credit_minor = 1 WHERE account = 'vat_by_rate'", []string{"account_total vat_by_rate:800"}},
		"a month's total":      {"UPDATE month_totals SET credit_minor = 1 WHERE account = 'vat_by_rate'", []string{"account_total vat_by_rate:800"}},
		"a warranty's revenue": {"UPDATE warranties SET recognized_minor = 1, deferred_minor = deferred_minor - 1", []string{"warranty w1"}},
		"a warranty's claim":   {"UPDATE warranty_claims SET cost_minor = 1", []string{"warranty_claim claim"}},
		"a seal reordered": {
			"UPDATE seals SET entry_ids = entry_ids[2:] || entry_ids[1], digests = digests[2:] || digests[1] WHERE 'NEWEST' = ANY (entry_ids)",
			[]string{"journal_entry NEWEST"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			copied := testenv.CopyDatabase(t, c.Server.Config.DatabaseURL)
			store, err := db.Open(t.Context(), copied, time.Now)
			require.NoError(t, err)
			defer store.Close()
			tamper(t, copied, ids.Replace(example.sql))

			found, err := store.Reconcile(t.Context(), c.TenantID)

			require.NoError(t, err)
			var named []string
			for _, m := range found.Mismatches {
				named = append(named, string(m.Record)+" "+string(m.Subject))
				assert.NotContains(t, m.Detail, "55093", "a payout's amount")
			}
			for _, want := range example.named {
				assert.Contains(t, named, ids.Replace(want))
			}
		})
	}
}

func TestMismatchAlertsOnceAndHoldsEarningsUntilItIsMended(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	other := c.Server.Tenant()
	c.SetPolicy(J{"payout_delay": "0s"})
	entry := c.Settle("o1", 99_999).Get("journal_entry_id").String()
	c.Settle("o2", 99_999, J{"agent_id": "a2"})
	other.Settle("o3", 99_999)
	const shift = "UPDATE settlements SET commission_minor = commission_minor + %[1]d, vat_minor = vat_minor - %[1]d WHERE order_id = 'o1'"

	tamper(t, c.Server.Config.DatabaseURL, fmt.Sprintf(shift, 1))
	for range 2 {
		c.Post("/reconciliations", nil).Is(201).Has(J{"status": "mismatched", "mismatch_count": 1, "mismatches.0.journal_entry_ids": []string{entry}})
		c.Get("/alerts?kind=reconciliation_mismatch").Has(J{"items.#.subject": []string{"o1"}})
		c.Get("/earnings?order_id=o1").Has(J{"items.0.holds": []string{"mismatch"}})
	}
	other.Post("/reconciliations", nil).Has(J{"status": "clean", "mismatches": []J{}})
	draft := func() apitest.Response {
		return c.Post("/payout-orders", J{"payout_order_id": uuid.NewString(), "kind": "agency_commission", "currency": "VND"}).Is(201)
	}
	draft().Has(J{"items.#.recipient_id": []string{"a2"}})

	tamper(t, c.Server.Config.DatabaseURL, fmt.Sprintf(shift, -1))
	c.Post("/reconciliations", nil).Has(J{"status": "clean"})
	draft().Has(J{"items.#.recipient_id": []string{"a1"}})
	c.Get("/reconciliations").Has(J{"items.#.status": []string{"mismatched", "mismatched", "clean"}})
}

func TestTooManyMismatchesToListHoldEveryEarning(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Settle("o1", 99_999)
	tamper(t, c.Server.Config.DatabaseURL, fmt.Sprintf("INSERT INTO live_balances SELECT 'c' || n, 'customer_wallet', 'VND', '%s', 1 FROM generate_series(1, 1500) n", c.TenantID))

	c.Post("/reconciliations", nil).Has(J{"mismatch_count": 1500, "mismatches.#": 1000})

	c.Get("/earnings?order_id=o1").Has(J{"items.0.holds": []string{"mismatch"}})
}

func TestReconciliationIsNamedOnceAndNeedsOps(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()

	first := c.Post("/reconciliations", J{"reconciliation_id": "year-end"}).Is(201).Has(J{"status": "clean"})

	c.Post("/reconciliations", J{"reconciliation_id": "year-end"}).Is(200).Has(J{"as_of": first.Get("as_of").String()})
	c.Get("/reconciliations/year-end").Has(J{"status": "clean"})
	c.Server.Tenant().Get("/reconciliations/year-end").IsRejected(404, "not_found")
	c.WithScopes(tenant.ScopeRead, tenant.ScopeWrite).Post("/reconciliations", nil).Is(403)
}

func TestReconciliationFindsNothingInHealthyBooksUnderLoad(t *testing.T) {
	t.Parallel()
	const workers, rounds = 4, 4
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"payout_delay": "0s", "loyalty_bps": 100})
	c.TopUp("customer", "c1", 1_000_000_000)

	var busy atomic.Int32
	busy.Store(workers)
	answers := make(chan []apitest.Response, workers)
	for worker := range workers {
		go func() {
			defer busy.Add(-1)
			var got []apitest.Response
			for round := range rounds {
				id, agent, payout := fmt.Sprintf("o%d-%d", worker, round), fmt.Sprint("a", worker), uuid.NewString()
				items := make([]J, 20)
				for i := range items {
					items[i] = order(fmt.Sprint(id, "-", i), "wallet", 99_999, J{"agent_id": agent})
				}
				got = append(got,
					c.Post("/settlement-batches", J{"items": items}),
					c.Post("/payout-orders", J{"payout_order_id": payout, "kind": "agency_commission", "currency": "VND", "recipient_ids": []string{agent}}),
					c.Post("/payout-orders/"+payout+"/approve", nil),
					c.Post("/refunds", J{"refund_id": id, "order_id": id + "-0", "amount_minor": 30_000, "fault": "damage", "destination": "wallet"}),
					c.Post("/payout-orders/"+payout+"/mark-paid", nil))
			}
			answers <- got
		}()
	}
	checked := 0
	for ; busy.Load() > 0; checked++ {
		c.RequireReconciled()
	}

	assert.Greater(t, checked, 1)
	for range workers {
		assert.Equal(t, map[int]int{200: 3 * rounds, 201: 2 * rounds}, apitest.CountStatuses(<-answers))
	}
	c.AwaitConsumers()
	c.RequireReconciled()
}

func TestEachTenantHasADailyScheduleThatReconciles(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.WithSchedules).Tenant()
	c.Settle("o1", 99_999)
	schedule := c.Server.Temporal().ScheduleClient().GetHandle(t.Context(), fmt.Sprintf("%s-reconciliation-%s", c.Server.Config.TemporalTaskQueue, c.TenantID))

	var next []time.Time
	require.Eventually(t, func() bool {
		described, err := schedule.Describe(t.Context())
		if err == nil {
			next = described.Info.NextActionTimes
		}
		return len(next) > 1
	}, apitest.WaitTimeout, 50*time.Millisecond)
	assert.Equal(t, 24*time.Hour, next[1].Sub(next[0]))
	require.NoError(t, schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}))

	c.WaitUntil("/reconciliations", J{"items.0.status": "clean"})
}
