package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func (o payoutOrder) workflowID() string {
	return fmt.Sprintf("payout-order/%s/%s", o.c.TenantID, o.id)
}

// payoutHistories returns, as text, the histories of the run that drafted an order and of its own, once both have ended.
func payoutHistories(t *testing.T, c *apitest.Client, o payoutOrder) (histories []string) {
	t.Helper()
	temporal := c.Server.Temporal()
	for _, workflowID := range []string{o.Get("workflow_id").String(), o.workflowID()} {
		var text strings.Builder
		for events := temporal.GetWorkflowHistory(t.Context(), workflowID, "", true, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(t, err)
			text.WriteString(event.String())
		}
		require.Contains(t, text.String(), o.id)
		histories = append(histories, text.String())
	}
	return histories
}

func TestPayoutAmountsReachNoLogAlertErrorOrHistory(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 7_654_321_987_651)
	c.Settle("o2", 1_234_567_891_237, J{"agent_id": "a2"})
	owe(c, "a2", 1_111_111_111_111)
	o := draftPayout(c)

	told := []string{string(o.do("approve", J{"expected_total_minor": 5}).Is(409).Body)}
	o.do("approve", nil).Is(200)
	c.Publish("ComplaintOpened", J{"complaint_id": "k1", "order_id": "o1", "agent_id": "a1"})
	told = append(told, string(o.do("cancel", nil).Is(409).Body), string(c.Get("/alerts").Has(J{"items.#": 1}).Body))
	o.do("mark-paid", nil).Is(200).Has(J{"total_minor": 7_777_778_767_777})
	c.AwaitConsumers()

	told = append(told, payoutHistories(t, c, o)...) // they hold the search attributes and the details too
	for _, entry := range c.Server.Logs.All() {
		told = append(told, fmt.Sprint(entry.Message, entry.ContextMap()))
	}
	for _, amount := range []string{"7654321987651", "123456780126", "1111111111111", "7777778767777"} {
		assert.NotContains(t, strings.Join(told, "\n"), amount)
	}
}

func TestTwoPayoutOrdersDraftedAtOnceShareNoEarning(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := payer(server)
	replicas := []*apitest.Client{c, c.Via(server.Replica())}
	for i := range 12 {
		c.Settle(fmt.Sprint("o", i), 100, J{"agent_id": fmt.Sprint("a", i%4)})
	}
	owe(c, "a0", 50)

	var total int64
	numbers := map[string]bool{}
	for _, answer := range apitest.RunConcurrently(8, func(i int) apitest.Response {
		if i < 2 {
			return replicas[i].Post("/payout-orders", payoutRequest())
		}
		return replicas[i%2].Post("/payout-orders", payoutRequest(J{"recipient_ids": []string{fmt.Sprint("a", i%4)}}))
	}) {
		if answer.Status != 201 {
			answer.IsRejected(422, "nothing_payable")
			continue
		}
		total += answer.Get("total_minor").Int()
		numbers[answer.Get("number").String()] = true
		payoutOrder{c: c, path: "/payout-orders/" + answer.Get("payout_order_id").String()}.pay()
	}
	assert.EqualValues(t, 1_150, total)
	c.Get("/payout-orders").Has(J{"items.#": len(numbers)})
	c.HasBooks(Books{"cash_gateway": 1_200, "cash_bank": -1_150, "opening_equity": 50})
}

func TestMarkPaidTwiceAndRacingRejectHasOneWinner(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	for round := range 4 {
		c := payer(server)
		c.Settle("o1", 100)
		o := draftPayout(c)
		o.do("approve", nil).Is(200)

		answers := apitest.RunConcurrently(4, func(i int) apitest.Response {
			if (i+round)%2 == 0 {
				return o.do("mark-paid", nil)
			}
			return o.do("reject", J{"reason": "stop"})
		})
		require.Equal(t, map[int]int{200: 2, 409: 2}, apitest.CountStatuses(answers))
		c.HasEvents(o.id, "PayoutOrderStatusChanged", "PayoutOrderStatusChanged")
		c.AwaitConsumers()
		if c.Get(o.path).Has(J{"version": 3}).Get("status").String() == "paid" {
			c.HasBooks(Books{"cash_gateway": 100, "cash_bank": -100})
			hasWallet(c, "a1", 0)
		} else {
			c.HasBooks(Books{"cash_gateway": 100, "agent_payable": 100})
			hasWallet(c, "a1", 100)
		}
	}
}

func TestRefundRacingAPayoutIsTakenOnce(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	for range 4 {
		c := payer(server)
		c.Settle("o1", 100)
		o := draftPayout(c)

		answers := apitest.RunConcurrently(2, func(i int) apitest.Response {
			if i == 0 {
				return c.Post("/refunds", J{"refund_id": "r1", "order_id": "o1", "amount_minor": 40, "fault": "no_show", "destination": "wallet"})
			}
			return o.do("approve", nil)
		})
		o.do("mark-paid", nil).Is(200)
		if answers[0].Is(201).Get("after_payout").Bool() {
			c.HasBooks(Books{"cash_gateway": 100, "customer_wallet": 40, "cash_bank": -100, "agent_debt": 40})
		} else {
			c.HasBooks(Books{"cash_gateway": 100, "customer_wallet": 40, "cash_bank": -60})
		}
	}
}

func TestPayoutFinishesWhateverHappensToItsRun(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	temporal := server.Temporal()
	for name, intervene := range interventions {
		t.Run(name, func(t *testing.T) {
			c := payer(server).For(t)
			c.Settle("o1", 100)
			owe(c, "a1", 30)
			o := draftPayout(c)
			resetWorkflow(t, temporal, o.Get("workflow_id").String())

			intervene(t, temporal, o.workflowID())
			o.do("reject", J{"reason": "too early"}).IsRejected(409, "wrong_state")
			o.do("approve", nil).Is(200)
			intervene(t, temporal, o.workflowID()) // a reset applies the refused rejection again, which would now fit
			o.do("mark-paid", nil).Is(200).Has(J{"status": "paid", "version": 3})

			c.HasBooks(Books{"cash_gateway": 100, "cash_bank": -70, "opening_equity": 30})
			c.HasEvents(o.id, "PayoutOrderStatusChanged", "PayoutOrderStatusChanged")
		})
	}
}
