package api_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func earningOfA1(id, kind string, amount int64) J {
	return J{"earning_id": id, "kind": kind, "recipient_id": "a1", "amount_minor": amount, "currency": "VND"}
}

func TestRecordedEarningsAreConfirmedAndCancelled(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	for _, kind := range []struct{ name, expense, payable, arrival string }{
		{"agency_commission", "agent_commission_expense", "agent_payable", "MoneyReceived"},
		{"referral_reward", "marketing_expense", "referral_payable", "Approved"},
	} {
		c := server.Tenant()
		c.Post("/earnings", earningOfA1("e1", kind.name, 500)).Is(201).Has(J{"status": "accrued", "source": "api", "holds": []string{}})
		c.Post("/earnings", earningOfA1("e1", kind.name, 500)).Is(200)
		c.Post("/earnings", earningOfA1("e1", kind.name, 501)).IsRejected(409, "id_conflict")
		c.Post("/earnings", earningOfA1("e2", kind.name, 70)).Is(201)
		c.HasBooks(Books{kind.expense: 570, kind.payable: 570})

		confirmations := apitest.RunConcurrently(3, func(int) apitest.Response { return c.Post("/earnings/e1/confirm", nil) })
		assert.Equal(t, map[int]int{200: 3}, apitest.CountStatuses(confirmations))
		for _, id := range []string{"e1", "e2", "e2"} {
			c.Post("/earnings/"+id+"/cancel", nil).Is(200).Has(J{"status": "cancelled", "owed_minor": 0})
		}
		c.Post("/earnings/e1/confirm", nil).IsRejected(409, "wrong_state")
		c.Post("/earnings/e3/confirm", nil).IsRejected(404, "not_found")

		c.HasBooks(Books{})
		c.Get("/events?ordering_key=e1").Has(J{"items.#.payload.status": []string{kind.arrival, "Cancelled"}, "items.#.payload.delta_minor": []int{500, -500}})
		c.Get("/events?ordering_key=e2").Has(J{"items.#.payload.delta_minor": []int{0}})
	}
}

func TestEarningThatIsSpokenForCannotBeCancelled(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"payout_delay": "0s"})
	record := func(id string) {
		c.Post("/earnings", earningOfA1(id, "agency_commission", 500)).Is(201)
		c.Post("/earnings/"+id+"/confirm", nil).Is(200)
	}

	record("approved")
	payout := approveAllEarned(c)
	c.Post("/earnings/approved/cancel", nil).IsRejected(409, "wrong_state")
	c.Post(payout+"/mark-paid", nil).Is(200)
	c.Post("/earnings/approved/cancel", nil).IsRejected(409, "wrong_state")
	c.Post("/earnings/approved/confirm", nil).Is(200).Has(J{"status": "paid"})

	record("recovered")
	c.Post("/adjustments", J{"adjustment_id": "debt", "reason": "lost tools", "currency": "VND", "lines": []J{
		{"account": "agent_debt", "owner_id": "a1", "debit_minor": 1}, {"account": "opening_equity", "credit_minor": 1},
	}}).Is(201)
	c.Post(approveAllEarned(c)+"/reject", J{"reason": "not yet"}).Is(200)
	c.Post("/earnings/recovered/cancel", nil).IsRejected(409, "wrong_state")

	c.Settle("o1", 1_000)
	ofOrder := c.Get("/earnings?order_id=o1").Get("items.0.earning_id").Str
	c.Post("/earnings/"+ofOrder+"/cancel", nil).IsRejected(409, "not_recorded_by_api")
	c.Post("/earnings/"+ofOrder+"/confirm", nil).IsRejected(409, "not_recorded_by_api")
}

func TestEachHoldReachesOnlyItsOwnEarningsAndOnlyWhileItLasts(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, neighbour := server.Tenant(), server.Tenant()
	for _, each := range []*apitest.Client{c, neighbour} {
		each.Settle("o1", 1_000)
		each.Settle("o2", 1_000)
		each.Settle("o3", 1_000, J{"agent_id": "a2"})
	}
	holdsAre := func(want string) {
		t.Helper()
		assert.JSONEq(t, want, c.Get("/earnings?limit=3").Get("items.#.holds").Raw)
		assert.JSONEq(t, `[[], [], []]`, neighbour.Get("/earnings").Get("items.#.holds").Raw)
	}
	complain := func(id string, agent any) {
		c.Publish("ComplaintOpened", J{"complaint_id": id, "order_id": "o1", "agent_id": agent, "category": "late", "opened_at": "2026-01-01T00:00:00Z"})
	}

	complain("of-another", "a2")
	holdsAre(`[[], [], []]`)
	complain("k1", "a1")
	c.Post("/refunds", refundOf("r1", 1, J{"order_id": "o3", "destination": "source"})).Is(201)
	holdsAre(`[["open_complaint"], [], ["pending_refund"]]`)
	c.Publish("ComplaintResolved", J{"complaint_id": "k1", "order_id": "o1"})
	c.Post("/refunds/r1/gateway-results", J{"outcome": "succeeded"}).Is(200)

	c.Post("/settlements", order("cash", "cod", 1_000)).Is(201)
	c.Post("/settlements/cash/cod-collection", nil).Is(200)
	holdsAre(`[[], [], []]`)
	server.AdvanceClock(2 * apitest.Day)
	holdsAre(`[["overdue_cash"], ["overdue_cash"], []]`)
	c.Post("/settlements/cash/cod-remittance", J{"amount_minor": 1_000}).Is(200)

	complain("of-all", nil)
	_, err := testenv.Connect(t, server.Config.DatabaseURL).Exec(t.Context(), "INSERT INTO mismatch_holds (tenant_id, recipient_id) VALUES ($1, 'a2')", c.TenantID)
	require.NoError(t, err)
	holdsAre(`[["open_complaint"], [], ["mismatch"]]`)
}

func TestRefundOrOverdueCashAfterApprovalAlertsAndLeavesTheItemsFrozen(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.SetPolicy(J{"payout_delay": "0s"})
	c.Settle("o1", 100_000)
	c.Post("/settlements", order("cash", "cod", 1_000)).Is(201)
	c.Post("/settlements/cash/cod-collection", nil).Is(200)
	payout := approveAllEarned(c)

	c.Post("/refunds", refundOf("r1", 1, toSource)).Is(201)
	server.AdvanceClock(2 * apitest.Day)
	_, err := server.Store.ApplySettlementDeadline(t.Context(), saga.Ref{Saga: settlement.Saga, TenantID: c.TenantID, ID: "cash"})
	require.NoError(t, err)

	c.Get("/alerts?kind=hold_after_approval").Has(J{"items.#": 2, "items.0.subject": c.Get(payout).Get("payout_order_id").Str})
	c.Post(payout+"/mark-paid", nil).Is(200).Has(J{"total_minor": 78_704})
}

func TestSummarySaysWhereEachUnitStands(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.SetPolicy(J{"payout_delay": "0s", "commission_bps": 0, "vat_rates": []J{{"from": "2020-01-01", "bps": 0}}})
	earn := func(amount int64) string {
		id := fmt.Sprint("o", amount)
		c.Settle(id, amount)
		return id
	}
	earn(1)
	c.Post(approveAllEarned(c)+"/mark-paid", nil).Is(200)
	earn(20)
	c.Post("/payout-orders", J{"payout_order_id": uuid.NewString(), "kind": "agency_commission", "currency": "VND"}).Is(201)
	earn(300)
	c.Post("/refunds", refundOf("r1", 1, toSource, J{"order_id": earn(4_000)})).Is(201)
	c.Post("/refunds", refundOf("r2", 1)).Is(201)
	c.SetPolicy(J{"payout_delay": "24h"})
	earn(50_000)
	c.Post("/earnings", earningOfA1("e1", "referral_reward", 600_000)).Is(201)
	c.Post("/settlements", order("cash", "cod", 7)).Is(201)
	c.Post("/settlements/cash/cod-collection", nil).Is(200)

	const path = "/recipients/a1/earnings?currency="
	c.Get(path + "vnd").Has(J{
		"recipient_id": "a1", "currency": "VND", "paid_minor": 1, "in_payout_minor": 20, "available_minor": 300, "held_minor": 4_000,
		"pending_minor": 650_000, "debt_minor": 1, "cash_held_minor": 7,
	})
	server.AdvanceClock(apitest.Day)
	c.Get(path + "VND&kind=agency_commission").Has(J{"pending_minor": 0, "available_minor": 50_300})
	c.Get(path + "RUB").Has(J{"pending_minor": 0, "paid_minor": 0, "debt_minor": 0, "cash_held_minor": 0})
	c.Get(path).IsInvalidField("currency")
	c.Get("/recipients/%00/earnings?currency=VND").IsRejected(404, "not_found")
}

// An approval reads the clock before it waits for its locks, and a replica's clock may be behind.
func TestCashMarkedOverdueHoldsEarningsEvenByAnEarlierClock(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := payer(server)
	c.Settle("o1", 100_000)
	drafted := draftPayout(c)
	backdated := J{"occurred_at": time.Now().Add(-time.Minute)}
	c.Post("/settlements", order("cash", "cod", 5_000, backdated)).Is(201)
	server.AdvanceClock(3 * apitest.Day)
	c.Post("/settlements/cash/cod-collection", backdated).Is(200)
	_, err := server.Store.ApplySettlementDeadline(t.Context(), saga.Ref{Saga: settlement.Saga, TenantID: c.TenantID, ID: "cash"})
	require.NoError(t, err)
	c.Get("/settlements/cash").Has(J{"cash_overdue": true})

	server.AdvanceClock(-2 * apitest.Day)

	drafted.do("approve", nil).IsRejected(422, "nothing_payable")
}
