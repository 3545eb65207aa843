package api_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

type (
	J     = apitest.J
	Books = apitest.Books
)

var order = apitest.BuildOrder

func TestGatewayPaymentThatIsAlreadyCapturedSettlesAtOnce(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()

	settled := c.Settle("o1", 99_999, J{"gateway_fee_minor": 1_500}).
		Has(J{"vat_minor": 7_407, "commission_minor": 13_889, "agent_net_minor": 78_703, "refunded_minor": 0})

	c.HasBooks(Books{"cash_gateway": 98_499, "gateway_fee_expense": 1_500, "vat_payable": 7_407, "revenue_commission": 13_889, "agent_payable": 78_703})
	c.Get("/earnings?order_id=o1").Has(J{"items.#": 1, "items.0.recipient_id": "a1", "items.0.amount_minor": 78_703, "items.0.status": "money_received"})
	c.HasEvents("o1", "SettlementCreated", "PaymentConfirmed", "SettlementSettled").Has(J{
		"items.2.producer": "finance-svc", "items.2.event_version": "1.0", "items.2.tenant_id": c.TenantID,
		"items.2.payload.journal_entry_id": settled.Get("journal_entry_id").String(), "items.2.payload.amount_minor": 99_999,
	})
	run, err := c.Server.Temporal().DescribeWorkflow(t.Context(), settled.Get("workflow_id").String(), settled.Get("run_id").String())
	require.NoError(t, err)
	summary, err := run.GetStaticSummary()
	require.NoError(t, err)
	assert.Equal(t, "create settlement `o1`", summary)
}

func TestWalletsPayOrFailForWantOfFunds(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.TopUp("customer", "c1", 100_000)
	c.TopUp("partner", "p1", 100_000)

	c.Post("/settlements", order("o1", "wallet", 100_000)).Is(201).Has(J{"status": "settled"})
	c.Post("/settlements", order("o2", "wallet", 1)).Is(201).Has(J{"status": "failed", "failure_reason": "insufficient_funds"})
	c.Post("/settlements/o2/attempts", J{"attempt_id": "t2", "method": "partner_wallet", "partner_id": "p1"}).Is(200).Has(J{"status": "settled", "failure_reason": nil})

	assert.Zero(t, c.Balance("customer_wallet", "c1"))
	assert.EqualValues(t, 99_999, c.Balance("partner_wallet", "p1"))
	c.HasEvents("o2", "SettlementCreated", "SettlementFailed", "PaymentConfirmed", "SettlementSettled")

	c.Post("/settlements/o2/attempts", J{"attempt_id": "t2", "method": "partner_wallet", "partner_id": "p1"}).Is(200)
	c.Post("/settlements/o2/attempts", J{"attempt_id": "t2", "method": "cod"}).IsRejected(409, "id_conflict")
	c.Post("/settlements/o2/attempts", J{"attempt_id": "t3", "method": "cod"}).IsRejected(409, "wrong_state")
	assert.EqualValues(t, 99_999, c.Balance("partner_wallet", "p1"))
}

func TestFiftyPaymentsAtOnceFromOneWallet(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	replica := server.Replica()
	for _, covered := range []int{30, 50} {
		c := server.Tenant()
		c.TopUp("customer", "c1", int64(covered)*1_000)
		through := []*apitest.Client{c, c.Via(replica)}

		outcomes := map[string]int{"settled": 0, "failed": 0}
		for _, answer := range apitest.RunConcurrently(50, func(i int) apitest.Response {
			return through[i%2].Post("/settlements", order(fmt.Sprint("o", i), "wallet", 1_000))
		}) {
			outcomes[answer.Is(201).Get("status").String()]++
		}

		assert.Equal(t, map[string]int{"settled": covered, "failed": 50 - covered}, outcomes)
		assert.Zero(t, c.Balance("customer_wallet", "c1"))
	}
}

func TestGatewayFailsThenSucceedsThenTheFailureComesAgain(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	failure := J{"gateway_ref": "r1", "outcome": "failed", "amount_minor": 100_000}
	success := J{"gateway_ref": "r1", "outcome": "succeeded", "amount_minor": 100_000, "gateway_fee_minor": 2_000}

	c.Post("/settlements", order("o1", "gateway", 100_000)).Is(201).Has(J{"status": "awaiting_gateway"})
	c.Post("/settlements/o1/gateway-results", failure).Is(200).Has(J{"status": "failed", "failure_reason": "declined"})
	c.Post("/settlements/o1/gateway-results", success).Is(200).Has(J{"status": "settled"})
	c.Post("/settlements/o1/gateway-results", failure).Is(200).Has(J{"status": "settled"})
	c.Post("/settlements/o1/gateway-results", success).Is(200).Has(J{"status": "settled", "unapplied_payments": nil})

	assert.EqualValues(t, 98_000, c.Balance("cash_gateway", ""))
	c.HasEvents("o1", "SettlementCreated", "SettlementFailed", "PaymentConfirmed", "SettlementSettled")
}

func TestFailureChangesOnlyTheAttemptThatItIsAbout(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	fail := func(ref string, attempt any) apitest.Response {
		return c.Post("/settlements/o1/gateway-results", J{"gateway_ref": ref, "outcome": "failed", "attempt_id": attempt}).Is(200)
	}
	c.Post("/settlements", order("o1", "gateway", 100_000)).Is(201)
	fail("r1", "o1").Has(J{"status": "failed"})
	c.Post("/settlements/o1/attempts", J{"attempt_id": "t2", "method": "gateway"}).Has(J{"status": "awaiting_gateway"})

	fail("r1", nil).Has(J{"status": "awaiting_gateway"})
	fail("r0", "o1").Has(J{"status": "awaiting_gateway"})
	fail("r2", "t2").Has(J{"status": "failed"})

	c.Post("/settlements/o1/attempts", J{"attempt_id": "t3", "method": "cod"}).Has(J{"status": "cod_pending"})
	fail("r3", nil).Has(J{"status": "cod_pending"})
}

func TestGatewayTimesOutAndALateSuccessStillSettles(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"gateway_timeout": "300ms"})

	c.Post("/settlements", order("o1", "gateway", 100_000)).Is(201)
	c.WaitUntil("/settlements/o1", J{"status": "failed", "failure_reason": "gateway_timeout"})
	c.Post("/settlements/o1/gateway-results", J{"gateway_ref": "r1", "outcome": "succeeded", "amount_minor": 100_000}).Has(J{"status": "settled"})
}

func TestCapturedMoneyThatCannotSettleItsOrderGoesToTheWallet(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Settle("paid", 100_000)
	c.Post("/settlements", order("voided", "gateway", 100_000)).Is(201)
	c.Post("/orders/voided/void", nil).Is(200).Has(J{"status": "voided"})
	c.Post("/settlements", order("waiting", "gateway", 70_000)).Is(201)

	for id, want := range map[string]J{
		"paid":    {"status": "settled", "unapplied_payments.#.reason": []string{"already_paid"}},
		"voided":  {"status": "voided", "unapplied_payments.#.reason": []string{"voided"}},
		"waiting": {"status": "awaiting_gateway", "unapplied_payments.#.reason": []string{"wrong_amount"}},
	} {
		result := J{"gateway_ref": "stray-" + id, "outcome": "succeeded", "amount_minor": 100_000, "gateway_fee_minor": 1_000}
		c.Post("/settlements/"+id+"/gateway-results", result).Is(200).Has(want)
		c.Post("/settlements/"+id+"/gateway-results", result).Is(200).Has(want)
		c.Get("/alerts?subject=" + id).Has(J{"items.#.kind": []string{"unapplied_payment"}})
		c.Get("/topups?order_id=" + id).Has(J{"items.#.amount_minor": []int{100_000}})
	}
	c.Post("/settlements/paid/attempts", J{"attempt_id": "t2", "method": "gateway", "gateway_ref": "second"}).Is(200).Has(J{"unapplied_payments.#": 2})

	assert.EqualValues(t, 400_000, c.Balance("customer_wallet", "c1"))
	assert.EqualValues(t, 3_000, c.Balance("gateway_fee_expense", ""))
}

func TestGatewayRefPaysOnceWithinATenant(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	topup := J{"topup_id": "t1", "owner_type": "customer", "owner_id": "c1", "amount_minor": 5, "currency": "VND", "gateway_ref": "r1"}

	answers := apitest.RunConcurrently(10, func(i int) apitest.Response {
		if i == 0 {
			return c.Post("/topups", topup)
		}
		return c.Post("/settlements", order(fmt.Sprint("o", i), "gateway", 5, J{"gateway_ref": "r1"}))
	})
	assert.Equal(t, map[int]int{201: 1, 409: 9}, apitest.CountStatuses(answers))

	c.Post("/settlements", order("waiting", "gateway", 5)).Is(201)
	c.Post("/settlements/waiting/gateway-results", J{"gateway_ref": "r1", "outcome": "succeeded", "amount_minor": 5}).IsRejected(409, "gateway_ref_used")
	assert.EqualValues(t, 5, c.Balance("cash_gateway", ""))
	server.Tenant().Post("/topups", topup).Is(201)
}

func TestShortCashBecomesDebtThatCanBeRepaid(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()

	c.Post("/settlements", order("o1", "cod", 99_999)).Is(201).Has(J{"status": "cod_pending"})
	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 1}).IsRejected(409, "wrong_state")
	c.Post("/settlements/o1/cod-collection", nil).Is(200).Has(J{"status": "cod_collected"})
	c.Post("/settlements/o1/cod-collection", nil).Is(200)
	c.HasBooks(Books{"agent_cod_receivable": 99_999, "vat_payable": 7_407, "revenue_commission": 13_889, "cod_clearing": 78_703})
	c.Get("/earnings").Has(J{"items.#": 0})
	c.Post("/orders/o1/void", nil).IsRejected(409, "wrong_state")

	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 100_000}).IsInvalidField("amount_minor")
	c.Post("/settlements/o1/cod-remittance", nil).IsInvalidField("amount_minor")
	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 90_000}).Is(200).Has(J{"status": "settled"})
	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 90_000}).Is(200)
	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 9_999}).IsRejected(409, "wrong_state")
	c.HasBooks(Books{"cash_bank": 90_000, "agent_debt": 9_999, "vat_payable": 7_407, "revenue_commission": 13_889, "agent_payable": 78_703})
	c.HasEvents("o1", "SettlementCreated", "PaymentConfirmed", "CODCollected", "CODRemitted", "SettlementSettled")

	c.Post("/debt-repayments", J{"repayment_id": "d1", "agent_id": "a1", "amount_minor": 10_000, "currency": "VND"}).IsRejected(422, "exceeds_debt")
	c.Post("/debt-repayments", J{"repayment_id": "d1", "agent_id": "a1", "amount_minor": 9_999, "currency": "VND"}).Is(201)
	assert.Zero(t, c.Balance("agent_debt", "a1"))
}

func TestCashHeldTooLongRaisesAnAlertAndNoneNeedArrive(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"cod_remit_window": "300ms"})
	c.Post("/settlements", order("o1", "cod", 100_000)).Is(201)
	c.Post("/settlements/o1/cod-collection", nil).Is(200)

	c.WaitUntil("/alerts", J{"items.#.kind": []string{"cod_overdue"}})
	c.Get("/settlements/o1").Has(J{"cash_overdue": true})
	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 0}).Is(200).Has(J{"status": "settled", "cash_overdue": nil})
	assert.EqualValues(t, 100_000, c.Balance("agent_debt", "a1"))
}

func TestCashCollectedForAnOrderThatNoLongerNeedsIt(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Post("/settlements", order("voided", "cod", 1_000)).Is(201)
	c.Post("/orders/voided/void", nil).Is(200)
	c.Post("/orders/voided/void", nil).Is(200)
	c.Post("/settlements", order("paid", "cod", 20_000)).Is(201)
	c.Post("/settlements/paid/gateway-results", J{"gateway_ref": "r1", "outcome": "succeeded", "amount_minor": 20_000}).Has(J{"status": "settled", "method": "gateway"})
	c.Settle("never-cash", 5)

	for range 2 {
		c.Post("/settlements/voided/cod-collection", nil).Is(200).Has(J{"status": "voided", "unapplied_payments.#": 1})
		c.Post("/settlements/paid/cod-collection", nil).Is(200).Has(J{"status": "settled", "unapplied_payments.#": 1})
		c.Post("/settlements/never-cash/cod-collection", nil).IsRejected(409, "wrong_state")
	}
	assert.EqualValues(t, 21_000, c.Balance("customer_wallet", "c1"))
	assert.EqualValues(t, 21_000, c.Balance("agent_debt", "a1"))
}

func TestVATIsThatOfTheOrdersDayInTheTenantsZone(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	server.SetClock("2027-03-01T00:00:00Z")
	c := server.Tenant()
	c.SetPolicy(J{"vat_rates": []J{{"from": "2027-02-01", "bps": 1000}, {"from": "2026-01-01", "bps": 800}}})

	c.Settle("january", 110_000, J{"occurred_at": "2027-01-31T16:59:59Z"}).Has(J{"vat_bps": 800, "vat_minor": 8_148})
	c.Settle("february", 110_000, J{"occurred_at": "2027-01-31T17:30:00Z"}).Has(J{"vat_bps": 1000, "vat_minor": 10_000})
	c.Post("/settlements", order("early", "cod", 1, J{"occurred_at": "2025-01-01T00:00:00Z"})).IsRejected(422, "no_vat_rate")
	c.Get("/journal?order_id=february").Has(J{"items.0.effective_on": "2027-02-01", "items.0.effective_at": "2027-01-31T17:30:00Z"})

	server.AdvanceClock(24 * time.Hour)
	c.Settle("largest", 10_000_000_000_000, J{"commission_bps": 10_000}).
		Has(J{"vat_minor": 909_090_909_091, "commission_minor": 9_090_909_090_909, "agent_net_minor": 0})
	c.Get("/journal?order_id=largest").Has(J{"items.0.lines.#.account": []string{"cash_gateway", "vat_payable", "revenue_commission"}})
}
