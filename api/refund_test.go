package api_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// refundOf is the body of a refund of order o1 to the wallet, for which the agent is at fault.
func refundOf(id string, amount int64, fields ...J) J {
	body := J{"refund_id": id, "order_id": "o1", "amount_minor": amount, "fault": "service_quality", "destination": "wallet"}
	for _, replaced := range fields {
		maps.Copy(body, replaced)
	}
	return body
}

// approveAllEarned approves a payout order for every commission that can be paid, and returns its path.
func approveAllEarned(c *apitest.Client) string {
	id := uuid.NewString()
	c.Post("/payout-orders", J{"payout_order_id": id, "kind": "agency_commission", "currency": "VND"}).Is(201)
	c.Post("/payout-orders/"+id+"/approve", J{}).Is(200)
	return "/payout-orders/" + id
}

func TestTwoHalvesReverseTheWholeOrder(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Settle("o1", 100_000)

	first := c.Post("/refunds", refundOf("r1", 50_000)).Is(201).Has(J{"status": "settled", "type": "partial", "after_payout": false, "vat_minor": 3_703})
	earned := c.Get("/earnings?order_id=o1").Has(J{"items.0.status": "money_received", "items.0.owed_minor": 39_351}).Get("items.0.earning_id").Str
	c.Post("/refunds", refundOf("r1", 50_000)).Is(200)
	c.Post("/refunds", refundOf("r1", 40_000)).IsRejected(409, "id_conflict")
	c.Post("/refunds", refundOf("r2", 50_000)).Is(201).Has(J{"vat_minor": 3_704})

	c.HasBooks(Books{"cash_gateway": 100_000, "customer_wallet": 100_000})
	c.Get("/settlements/o1").Has(J{"status": "settled", "refunded_minor": 100_000})
	c.Get("/refunds?order_id=o1").Has(J{"items.#.refund_id": []string{"r1", "r2"}})
	c.Get("/earnings/" + earned).Has(J{"status": "cancelled", "reversed_minor": 78_704})
	c.Get("/events?ordering_key=" + earned).Has(J{
		"items.#.payload.status": []string{"MoneyReceived", "Reduced", "Cancelled"}, "items.#.payload.delta_minor": []int{78_704, -39_353, -39_351},
	})
	c.Get("/events?event_name=RefundSettled").Has(J{"items.#": 2, "items.0.ordering_key": "o1", "items.0.payload": J{
		"refund_id": "r1", "order_id": "o1", "customer_id": "c1", "agent_id": "a1", "type": "partial", "amount_minor": 50_000, "currency": "VND",
		"fault": "service_quality", "after_payout": false, "destination": "wallet", "journal_entry_id": first.Get("journal_entry_id").Str,
		"borne_by": "agent", "agent_debt_minor": 0, "charged_agent_ids": []string{"a1"}, "cause": "service_quality",
	}})
}

func TestRefundsNeverExceedThePrice(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	replica := server.Replica()
	for _, destination := range []string{"wallet", "source"} {
		c := server.Tenant()
		through := []*apitest.Client{c, c.Via(replica)}
		c.Settle("o1", 100_000)
		c.Settle("o2", 100_000)
		c.Settle("o3", 100_000)
		atOnce := func(n int, order string, amount int64) map[int]int {
			return apitest.CountStatuses(apitest.RunConcurrently(n, func(i int) apitest.Response {
				return through[i%2].Post("/refunds", refundOf(fmt.Sprint(order, "-", i), amount, J{"order_id": order, "destination": destination}))
			}))
		}

		assert.Equal(t, map[int]int{201: 1, 409: 1}, atOnce(2, "o1", 60_000))
		assert.Equal(t, map[int]int{201: 25, 409: 15}, atOnce(40, "o2", 4_000))
		c.Post("/refunds", refundOf("all", 100_000, J{"order_id": "o3", "destination": destination})).Is(201).Has(J{"type": "full"})
		c.Post("/refunds", refundOf("again", 100_000, J{"order_id": "o3"})).IsRejected(409, "refund_exceeds_price").Has(J{"field": "amount_minor"})
		if destination == "wallet" {
			c.HasBooks(Books{"cash_gateway": 300_000, "customer_wallet": 260_000, "vat_payable": 2_963, "revenue_commission": 5_556, "agent_payable": 31_481})
		}
	}
}

func TestRefundReversesTheVATThatWasCharged(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	server.SetClock("2027-01-10T00:00:00Z")
	c := server.Tenant()
	c.SetPolicy(J{"vat_rates": []J{{"from": "2020-01-01", "bps": 800}, {"from": "2027-01-01", "bps": 1000}}})
	c.Settle("o1", 100_000, J{"occurred_at": "2026-12-31T10:00:00+07:00"})

	c.Post("/refunds", refundOf("r1", 100_000, J{"occurred_at": "2027-01-05T00:00:00Z"})).Is(201).Has(J{"vat_minor": 7_407})

	c.HasBooks(Books{"cash_gateway": 100_000, "customer_wallet": 100_000})
	c.Get("/journal?order_id=o1").Has(J{"items.1.kind": "refund", "items.1.effective_on": "2027-01-05"})
}

func TestRefundGoesToWhoeverPaid(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.TopUp("partner", "p1", 1_000)
	c.Post("/settlements", order("o1", "partner_wallet", 1_000, J{"partner_id": "p1"})).Is(201)

	c.Post("/refunds", refundOf("r1", 400)).Is(201)
	c.Post("/refunds", refundOf("r2", 600, J{"destination": "source"})).Is(201).Has(J{"status": "settled"})

	c.HasBooks(Books{"cash_gateway": 1_000, "partner_wallet": 1_000})
	c.Post("/refunds/r2/gateway-results", J{"outcome": "succeeded"}).IsRejected(409, "wrong_state")
}

func TestCashIsRefundedOnlyOnceRemittedAndOnlyToTheWallet(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Post("/refunds", refundOf("r1", 1_000)).IsRejected(404, "not_found").Has(J{"field": "order_id"})
	c.Post("/settlements", order("o1", "cod", 1_000)).Is(201)
	c.Post("/settlements/o1/cod-collection", nil).Is(200)

	assert.Contains(t, c.Post("/refunds", refundOf("r1", 1_000)).IsRejected(409, "wrong_state").Get("detail").Str, "cod_collected")
	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 1_000}).Is(200)
	c.Post("/refunds", refundOf("r1", 1_000, J{"destination": "source"})).IsRejected(422, "cash_has_no_source").IsInvalidField("destination")
	c.Post("/refunds", refundOf("r1", 0)).IsInvalidField("amount_minor")
	c.Post("/refunds", refundOf("r1", 1, J{"fault": "weather"})).IsInvalidField("fault")
	c.Server.Tenant().Post("/refunds", refundOf("r1", 1_000)).IsRejected(404, "not_found")
	c.Post("/refunds", refundOf("r1", 1_000)).Is(201)

	c.HasBooks(Books{"cash_bank": 1_000, "customer_wallet": 1_000})
}

func TestRefundAfterPayoutIsDebtOrExpenseAsThePolicySays(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"payout_delay": "0s", "agent_faults": []string{"fraud"}})
	c.Settle("o1", 100_000)
	c.Post(approveAllEarned(c)+"/mark-paid", nil).Is(200)

	c.Post("/refunds", refundOf("r1", 50_000, J{"fault": "fraud"})).Is(201).Has(J{"after_payout": true})
	c.Post("/refunds", refundOf("r2", 50_000, J{"fault": "damage"})).Is(201).Has(J{"after_payout": true})

	c.HasBooks(Books{"cash_gateway": 100_000, "cash_bank": -78_704, "customer_wallet": 100_000, "agent_debt": 39_353, "refund_expense": 39_351})
	c.Get("/earnings?order_id=o1").Has(J{
		"items.0.status": "paid", "items.0.paid_minor": 78_704, "items.0.clawed_back_minor": 39_353, "items.0.platform_borne_minor": 39_351,
	})
	c.Get("/recipients/a1/earnings?currency=VND").Has(J{"paid_minor": 78_704, "debt_minor": 39_353})
}

func TestClawbackFromAnApprovedPayoutIsRecoveredWhenItIsRejected(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"payout_delay": "0s"})
	c.Settle("o1", 100_000)
	payout := approveAllEarned(c)

	c.Post("/refunds", refundOf("r1", 50_000)).Is(201).Has(J{"after_payout": true})
	c.Get("/earnings?order_id=o1").Has(J{"items.0.frozen": true, "items.0.owed_minor": 78_704})
	c.Post(payout+"/reject", J{"reason": "wrong account"}).Is(200)
	c.HasBooks(Books{"cash_gateway": 100_000, "customer_wallet": 50_000, "vat_payable": 3_704, "revenue_commission": 6_945, "agent_payable": 39_351})
	c.Get("/earnings?order_id=o1").Has(J{"items.0.frozen": false, "items.0.recovered_minor": 39_353, "items.0.owed_minor": 39_351})
	c.Post("/refunds", refundOf("r2", 50_000)).Is(201).Has(J{"after_payout": false})

	c.HasBooks(Books{"cash_gateway": 100_000, "customer_wallet": 100_000})
	c.Get("/earnings?order_id=o1").Has(J{"items.0.reversed_minor": 39_351, "items.0.owed_minor": 0})
}

func TestRefundsRacingAnApprovalTakeEachUnitOnce(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, payout := server.Tenant(), uuid.NewString()
	c.SetPolicy(J{"payout_delay": "0s"})
	c.Settle("o1", 100_000)
	c.Settle("o2", 100_000)
	c.Post("/payout-orders", J{"payout_order_id": payout, "kind": "agency_commission", "currency": "VND"}).Is(201)

	answers := apitest.RunConcurrently(21, func(i int) apitest.Response {
		if i == 10 {
			return c.Post("/payout-orders/"+payout+"/approve", J{})
		}
		return c.Post("/refunds", refundOf(fmt.Sprint("r", i), 5_000))
	})
	assert.Equal(t, map[int]int{200: 1, 201: 20}, apitest.CountStatuses(answers))
	paid := c.Post("/payout-orders/"+payout+"/mark-paid", nil).Is(200).Get("total_minor").Int()

	assert.EqualValues(t, 78_704, paid-c.Balance("agent_debt", "a1"), "the agent keeps only what the other order earned")
	assert.Zero(t, c.Balance("agent_payable", "a1"))
}
