package api_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// payer is a tenant with no VAT, commission or payout delay, so that an order's whole price can be paid out at once.
func payer(server *apitest.Server) *apitest.Client {
	c := server.Tenant()
	c.SetPolicy(J{"commission_bps": 0, "vat_rates": []J{{"from": "2000-01-01", "bps": 0}}, "payout_delay": "0s"})
	return c
}

func payoutRequest(fields ...J) J {
	request := J{"payout_order_id": uuid.NewString(), "kind": "agency_commission", "currency": "VND"}
	for _, replaced := range fields {
		maps.Copy(request, replaced)
	}
	return request
}

// payoutOrder is an order as it was drafted.
type payoutOrder struct {
	apitest.Response
	c        *apitest.Client
	id, path string
}

func draftPayout(c *apitest.Client, fields ...J) payoutOrder {
	answer := c.Post("/payout-orders", payoutRequest(fields...)).Is(201)
	id := answer.Get("payout_order_id").String()
	return payoutOrder{Response: answer, c: c, id: id, path: "/payout-orders/" + id}
}

func (o payoutOrder) do(action string, body J) apitest.Response {
	if body == nil {
		return o.c.Post(o.path+"/"+action, nil)
	}
	return o.c.Post(o.path+"/"+action, body)
}

func (o payoutOrder) pay() apitest.Response {
	o.do("approve", nil).Is(200)
	return o.do("mark-paid", nil).Is(200)
}

func (o payoutOrder) returnOf(item int) string {
	return "items/" + o.Get(fmt.Sprintf("items.%d.payout_order_item_id", item)).String() + "/return"
}

func nothingPayable(c *apitest.Client, fields ...J) {
	c.Post("/payout-orders", payoutRequest(fields...)).IsRejected(422, "nothing_payable")
}

func payoutItems(recipients []string, amounts ...int64) J {
	return J{"items.#.recipient_id": recipients, "items.#.amount_minor": amounts}
}

// owe gives an agent a debt in VND.
func owe(c *apitest.Client, agent string, amount int64) {
	c.Post("/adjustments", J{"adjustment_id": uuid.NewString(), "reason": "an old debt", "currency": "VND", "lines": []J{
		{"account": "agent_debt", "owner_id": agent, "debit_minor": amount}, {"account": "opening_equity", "credit_minor": amount},
	}}).Is(201)
}

func refundForNoShow(c *apitest.Client, orderID string, amount int64, destination string) apitest.Response {
	return c.Post("/refunds", J{"refund_id": uuid.NewString(), "order_id": orderID, "amount_minor": amount, "fault": "no_show", "destination": destination}).Is(201)
}

// collectOverdueCash records a cash order and its collection 30 days ago, which is past the remit window.
func collectOverdueCash(c *apitest.Client, orderID string, amount int64) {
	backdated := J{"occurred_at": time.Now().AddDate(0, 0, -30)}
	c.Post("/settlements", order(orderID, "cod", amount, backdated)).Is(201)
	c.Post("/settlements/"+orderID+"/cod-collection", backdated).Is(200)
}

func TestPayoutIsDraftedApprovedAndPaid(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	server.SetClock("2027-12-30T10:00:00Z")
	c := server.Tenant()
	c.Settle("o1", 99_999)
	c.Settle("o2", 99_999)
	c.Settle("o3", 99_999, J{"agent_id": "a2"})
	c.Settle("o4", 99_999, J{"currency": "RUB"})
	nothingPayable(c)
	server.AdvanceClock(24 * time.Hour)

	o := draftPayout(c)
	o.Has(J{"number": "PO-2027-0001", "status": "draft", "version": 1, "total_minor": 236_109, "recipients_waiting": 0}).
		Has(payoutItems([]string{"a1", "a2"}, 157_406, 78_703))
	c.Post("/payout-orders", payoutRequest(J{"payout_order_id": strings.ToUpper(o.id)})).Is(200).Has(J{"number": "PO-2027-0001"})
	c.Post("/payout-orders", payoutRequest(J{"payout_order_id": o.id, "currency": "RUB"})).IsRejected(409, "id_conflict")
	nothingPayable(c)
	c.HasEvents(o.id)

	o.do("approve", J{"expected_total_minor": 236_109}).Is(200).Has(J{"status": "pending_payment", "version": 2})
	paid := o.do("mark-paid", nil).Is(200).Has(J{"status": "paid", "version": 3})
	c.HasEvents(o.id, "PayoutOrderStatusChanged", "PayoutOrderStatusChanged")
	c.HasEvents("a2", "PayoutPaid").Has(J{"items.0.payload.amount_minor": 78_703, "items.0.payload.journal_entry_id": paid.Get("journal_entry_id").String()})
	c.HasBooks(Books{"cash_gateway": 299_997, "cash_bank": -236_109, "vat_payable": 22_221, "revenue_commission": 41_667})
	earned := c.Get("/earnings?order_id=o3").Has(J{"items.0.status": "paid", "items.0.paid_minor": 78_703, "items.0.owed_minor": 0, "items.0.payout_order_id": o.id})
	c.Get("/events?ordering_key=" + earned.Get("items.0.earning_id").String()).
		Has(J{"items.#.payload.status": []string{"MoneyReceived", "Paid"}, "items.1.payload.order_id": "o3", "items.1.payload.currency": "VND"})

	rubles := draftPayout(c, J{"currency": "rub"})
	rubles.Has(J{"number": "PO-2027-0002"}) // refused drafts took no number
	rubles.do("cancel", nil).Is(200).Has(J{"status": "cancelled", "version": 2})
	c.HasEvents(rubles.id)
	server.SetClock("2027-12-31T17:30:00Z") // the new year, in the tenant's zone
	draftPayout(c, J{"currency": "RUB"}).Has(J{"number": "PO-2028-0001", "total_minor": 78_703})
	c.Get("/payout-orders?status=paid").Has(J{"items.#.number": []string{"PO-2027-0001"}, "items.0.items_count": 2})
}

func TestPayoutCommandInTheWrongStateSaysWhichAndChangesNothing(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	reason := J{"reason": "no"}
	bodies := map[string]J{"approve": nil, "mark-paid": nil, "cancel": nil, "reject": reason}
	for status, test := range map[string]struct{ path, repeats, refused []string }{
		"draft":           {nil, nil, []string{"mark-paid", "reject"}},
		"cancelled":       {[]string{"cancel"}, []string{"cancel"}, []string{"approve", "mark-paid", "reject"}},
		"pending_payment": {[]string{"approve"}, []string{"approve"}, []string{"cancel"}},
		"rejected":        {[]string{"approve", "reject"}, []string{"reject"}, []string{"approve", "mark-paid", "cancel"}},
		"paid":            {[]string{"approve", "mark-paid"}, []string{"approve", "mark-paid"}, []string{"reject", "cancel"}},
	} {
		t.Run(status, func(t *testing.T) {
			c := payer(server).For(t)
			c.Settle("o1", 100)
			o := draftPayout(c)
			for _, action := range test.path {
				o.do(action, bodies[action]).Is(200)
			}
			before := c.Get(o.path).Body
			for _, action := range test.repeats {
				o.do(action, bodies[action]).Is(200)
			}
			for _, action := range test.refused {
				assert.Contains(t, o.do(action, bodies[action]).IsRejected(409, "wrong_state").Get("detail").String(), "is "+status+":")
			}
			if status != "paid" {
				o.do(o.returnOf(0), reason).IsRejected(409, "wrong_state")
			}
			assert.JSONEq(t, string(before), string(c.Get(o.path).Body))
			if status == "cancelled" || status == "rejected" {
				draftPayout(c).Has(J{"total_minor": 100})
			} else {
				nothingPayable(c)
			}
		})
	}
}

func TestPayoutRecoversDebtOldestFirstAndThatStands(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 100)
	owe(c, "a1", 250)
	nothingPayable(c)
	assert.EqualValues(t, 250, c.Balance("agent_debt", "a1"), "a 422 recovers no debt")

	c.Settle("o2", 100)
	c.Settle("o3", 100)
	c.Settle("o4", 100)
	o := draftPayout(c)
	o.Has(J{"total_minor": 150})
	c.Get("/earnings").Has(J{"items.#.recovered_minor": []int{100, 100, 50, 0}})

	owe(c, "a1", 70)
	o.do("approve", J{"expected_total_minor": 150}).IsRejected(409, "total_changed")
	assert.EqualValues(t, 70, c.Balance("agent_debt", "a1"), "a 409 recovers no debt")
	c.Get(o.path).Has(J{"status": "draft", "version": 2, "total_minor": 80, "items.0.payout_order_item_id": o.Get("items.0.payout_order_item_id").String()})
	o.do("approve", J{"expected_total_minor": 80}).Is(200).Has(J{"version": 3})
	o.do("reject", J{"reason": "wrong bank"}).Is(200)
	c.Get("/earnings").Has(J{"items.#.recovered_minor": []int{100, 100, 100, 20}, "items.#.owed_minor": []int{0, 0, 0, 80}})

	o = draftPayout(c)
	owe(c, "a1", 90)
	o.do("approve", nil).IsRejected(422, "nothing_payable")
	c.HasBooks(Books{"cash_gateway": 400, "agent_debt": 90, "agent_payable": 80, "opening_equity": 410})
}

func TestReferralRewardsArePaidApartAndPayNoDebt(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 100)
	owe(c, "a1", 30)
	c.Post("/earnings", J{"earning_id": "e1", "kind": "referral_reward", "recipient_id": "a1", "amount_minor": 500, "currency": "VND"}).Is(201)
	nothingPayable(c, J{"kind": "referral_reward"})
	c.Post("/earnings/e1/confirm", nil).Is(200)

	draftPayout(c, J{"kind": "referral_reward"}).pay().Has(J{"total_minor": 500})
	c.HasBooks(Books{"cash_gateway": 100, "agent_payable": 100, "agent_debt": 30, "opening_equity": 30, "marketing_expense": 500, "cash_bank": -500})
	c.HasEvents("e1", "ReferralAccrualStatusChanged", "ReferralAccrualStatusChanged").Has(J{"items.#.payload.status": []string{"Approved", "Paid"}})
}

func TestApprovalChecksHoldsAndRefundsAgain(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 100)
	c.Settle("o2", 200)
	c.Settle("o3", 400, J{"agent_id": "a2"})
	c.Settle("o4", 800, J{"agent_id": "a3"})
	o := draftPayout(c)

	c.Publish("ComplaintOpened", J{"complaint_id": "k1", "order_id": "o1", "agent_id": "a1"})
	owe(c, "a1", 5) // it must come out of o2, though o1 is older
	refundForNoShow(c, "o3", 1, "source").Has(J{"status": "pending"})
	refundForNoShow(c, "o4", 300, "wallet").Has(J{"after_payout": false})
	o.do("approve", nil).Is(200).Has(J{"version": 2}).Has(payoutItems([]string{"a1", "a3"}, 195, 500))

	refundForNoShow(c, "o4", 50, "wallet").Has(J{"after_payout": true})
	o.do("mark-paid", nil).Is(200).Has(J{"total_minor": 695})
	nothingPayable(c)
	c.Publish("ComplaintResolved", J{"complaint_id": "k1", "order_id": "o1"})
	o = draftPayout(c)
	o.Has(payoutItems([]string{"a1"}, 100))

	c.Publish("ComplaintOpened", J{"complaint_id": "k2", "order_id": "o1", "agent_id": "a1"})
	o.do("approve", nil).IsRejected(422, "nothing_payable")
	c.Publish("ComplaintResolved", J{"complaint_id": "k2", "order_id": "o1"})
	o.pay().Has(J{"total_minor": 100})
	c.Get("/alerts").Has(J{"items.#": 0})
}

func TestHoldAfterApprovalAlertsAndLeavesTheItemsFrozen(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	for name, hold := range map[string]func(*apitest.Client){
		"complaint": func(c *apitest.Client) {
			c.Publish("ComplaintOpened", J{"complaint_id": "k1", "order_id": "o1", "agent_id": "a1"})
		},
		"pending refund": func(c *apitest.Client) { refundForNoShow(c, "o1", 1, "source") },
		"mismatch": func(c *apitest.Client) {
			_, err := testenv.Connect(t, server.Config.DatabaseURL).Exec(t.Context(),
				"UPDATE recipient_wallets SET balance_minor = 1 WHERE tenant_id = $1", c.TenantID)
			require.NoError(t, err)
			c.Post("/reconciliations", J{"reconciliation_id": "check-1"}).Is(201)
		},
		"overdue cash": func(c *apitest.Client) { collectOverdueCash(c, "o2", 50) },
	} {
		t.Run(name, func(t *testing.T) {
			c := payer(server).For(t)
			c.Settle("o1", 100)
			o := draftPayout(c)
			o.do("approve", nil).Is(200)
			c.AwaitConsumers()
			hold(c)
			c.WaitUntil("/alerts?kind=hold_after_approval", J{"items.#.subject": []string{o.id}})
			o.do("mark-paid", nil).Is(200).Has(J{"total_minor": 100})
		})
	}
}

func TestCashThatIsNotRemittedCannotBePaidOut(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	collectOverdueCash(c, "o1", 100)
	nothingPayable(c)
	c.Settle("o2", 1_000)
	nothingPayable(c) // the cash is overdue, which holds all that the agent has earned

	c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 60}).Is(200)
	draftPayout(c).Has(J{"total_minor": 1_060})
}

func TestBouncedItemIsOwedAgainOnce(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 100)
	c.Settle("o2", 200, J{"agent_id": "a2"})
	o := draftPayout(c)
	o.pay()
	c.SetPolicy(J{"payout_delay": "24h"})

	o.do(o.returnOf(1), nil).IsInvalidField("reason")
	o.do("items/"+uuid.NewString()+"/return", J{"reason": "closed"}).IsRejected(404, "not_found")
	o.do("items/nonsense/return", J{"reason": "closed"}).IsRejected(404, "not_found")
	answers := apitest.RunConcurrently(4, func(int) apitest.Response { return o.do(o.returnOf(1), J{"reason": "closed"}) })
	require.Equal(t, map[int]int{200: 4}, apitest.CountStatuses(answers))

	c.Get(o.path).Has(J{"status": "paid", "version": 4, "items.0.return_reason": nil, "items.1.return_reason": "closed"})
	c.HasBooks(Books{"cash_gateway": 300, "cash_bank": -100, "agent_payable": 200})
	draftPayout(c).Has(payoutItems([]string{"a2"}, 200))
}

func TestPayoutTakesAThousandRecipientsAndCountsTheRest(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	var items []J
	for i := range 1000 {
		id := fmt.Sprint("o", i)
		items = append(items, order(id, "gateway", 7_654_321, J{"gateway_ref": id, "agent_id": fmt.Sprint("z", i)}))
	}
	c.Post("/settlement-batches", J{"items": items}).Is(200)
	for _, agent := range []string{"a1", "a2", "a3", "a4"} {
		c.Settle("late-"+agent, 10, J{"agent_id": agent})
	}
	owe(c, "z0", 7_654_321) // needs no room, so a1 gets in
	owe(c, "a4", 10)        // will get nothing, so isn't waiting

	o := draftPayout(c)
	o.Has(J{"items.#": 1000, "recipients_waiting": 2, "items.0.recipient_id": "a1"})
	o.pay()
	draftPayout(c, J{"recipient_ids": []string{"a3", "z1", "nobody"}}).Has(payoutItems([]string{"a3"}, 10))

	for _, history := range payoutHistories(t, c, o) {
		assert.Less(t, len(history), 20_000)
	}
}

func TestPayoutRequestsAreChecked(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, other := payer(server), payer(server)
	c.Settle("o1", 100)
	other.Settle("o1", 100)

	c.Post("/payout-orders", payoutRequest(J{"payout_order_id": "po-1"})).IsInvalidField("payout_order_id")
	c.Post("/payout-orders", payoutRequest(J{"kind": "bonus"})).IsInvalidField("kind")
	c.Post("/payout-orders", payoutRequest(J{"recipient_ids": []string{}})).IsInvalidField("recipient_ids")
	c.Post("/payout-orders", payoutRequest(J{"recipient_ids": []string{""}})).IsInvalidField("recipient_ids[0]")
	o := draftPayout(c)
	o.do("approve", J{"expected_total_minor": -1}).IsInvalidField("expected_total_minor")
	o.do("approve", J{"expected_total_minor": 0}).IsRejected(409, "total_changed")
	o.do("approve", nil).Is(200).Has(J{"version": 2})
	o.do("reject", J{"reason": " "}).IsInvalidField("reason")
	o.do("reject", J{"reason": strings.Repeat("я", 1001)}).IsInvalidField("reason")
	o.do("reject", J{"reason": strings.Repeat("я", 1000)}).Is(200)

	other.Post("/payout-orders", payoutRequest(J{"payout_order_id": o.id})).IsRejected(409, "id_conflict")
	other.Get(o.path).IsRejected(404, "not_found")
	other.Post(o.path+"/cancel", nil).IsRejected(404, "not_found")
	draftPayout(other).Has(J{"number": o.Get("number").String(), "total_minor": 100})
}

func TestPayoutOfMoreThanOneRequestCanMove(t *testing.T) {
	t.Parallel()
	const most = 10_000_000_000_000
	c := payer(apitest.Start(t))
	c.Settle("o1", most)
	c.Settle("o2", most)
	o := draftPayout(c)
	o.do("approve", J{"expected_total_minor": 2 * most}).Is(200)
	o.do("mark-paid", nil).Is(200)
	o.do(o.returnOf(0), J{"reason": "too large"}).Is(200)
	c.HasBooks(Books{"cash_gateway": 2 * most, "agent_payable": 2 * most})
}

func TestPayoutScopes(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 100)
	manager, approver := c.WithScopes(tenant.ScopePayoutsManage), c.WithScopes(tenant.ScopePayoutsApprove)
	outsider := c.WithScopes(tenant.ScopeRead, tenant.ScopeWrite, tenant.ScopeOps, tenant.ScopeAdmin)

	o := draftPayout(manager)
	for _, path := range []string{"/payout-orders", o.path, o.path + "?format=csv"} {
		outsider.Get(path).IsRejected(403, "forbidden")
		approver.Get(path).Is(200)
		manager.Get(path).Is(200)
	}
	for _, path := range []string{"/payout-orders", o.path + "/mark-paid", o.path + "/reject", o.path + "/cancel", o.path + "/" + o.returnOf(0)} {
		outsider.Post(path, nil).IsRejected(403, "forbidden")
		approver.Post(path, nil).IsRejected(403, "forbidden")
	}
	outsider.Post(o.path+"/approve", nil).IsRejected(403, "forbidden")
	manager.Post(o.path+"/approve", nil).IsRejected(403, "forbidden")
	approver.Post(o.path+"/approve", nil).Is(200)

	o.do("reject", J{"reason": "suspected fraud"}).Has(J{"reject_reason": "suspected fraud"})
	manager.Get("/payout-orders").Has(J{"items.0.reject_reason": "suspected fraud"})
	approver.Get("/payout-orders").Has(J{"items.0.status": "rejected", "items.0.reject_reason": nil})
	approver.Get(o.path).Has(J{"status": "rejected", "reject_reason": nil})
	outsider.Get("/events?ordering_key=" + o.id).Has(J{"items.#.payload": []any{nil, nil}})
}

func TestPayoutFileForTheBank(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 150_005, J{"currency": "RUB"})
	o := draftPayout(c, J{"currency": "RUB"})
	o.do("approve", nil).Is(200)

	file := c.Get(o.path + "?format=csv").Is(200)
	assert.Contains(t, file.Header.Get("Content-Type"), "text/csv")
	assert.Equal(t, []string{
		"number,status,payout_order_item_id,recipient_id,amount,currency,amount_minor",
		fmt.Sprintf("%s,pending_payment,%s,a1,1500.05,RUB,150005", o.Get("number"), o.Get("items.0.payout_order_item_id")),
	}, strings.Fields(strings.TrimPrefix(string(file.Body), "\ufeff")))
}
