package api_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func hasWallet(c *apitest.Client, recipient string, balance int64) apitest.Response {
	return c.Get("/recipients/" + recipient + "/wallet?currency=VND").Has(J{"balance_minor": balance})
}

// madeUpPayment is an event that no saga made, with one item of 100 VND for each recipient.
func madeUpPayment(recipients ...string) events.PayoutOrderStatusChanged {
	dong := func(amount int) events.Money {
		return events.NewMoney(int64(amount), 704, events.CurrencySnapshot{Code: "VND"})
	}
	change := events.PayoutOrderStatusChanged{
		ID: uuid.New(), Kind: events.PayoutAgencyCommission, Number: "PO-2027-0012", ToStatus: events.PayoutStatusPaid, Version: 3,
		TotalAmount: dong(100 * len(recipients)),
	}
	for _, recipient := range recipients {
		change.Items = append(change.Items, events.PayoutItem{PayoutOrderItemID: uuid.New(), RecipientID: recipient, Amount: dong(100)})
	}
	return change
}

// plantPayoutEvent writes straight to the outbox, as a later version of Reckon might.
func plantPayoutEvent(t *testing.T, c *apitest.Client, change events.PayoutOrderStatusChanged) (eventID string) {
	t.Helper()
	payload, err := json.Marshal(change)
	require.NoError(t, err)
	require.NoError(t, testenv.Connect(t, c.Server.Config.DatabaseURL).QueryRow(t.Context(), `
		WITH span AS (INSERT INTO outbox_spans (tenant_id, size, event_names) VALUES ($1, 1, ARRAY[$2::text]) RETURNING first_id)
		INSERT INTO outbox (id, occurred_at, tenant_id, event_id, event_name, event_version, aggregate_type, aggregate_id, ordering_key, producer, trace_id, payload)
		SELECT first_id, now(), $1, gen_random_uuid(), $2, '1.0', 'payout_order', $3::text, $3, 'rewards-svc', 'trace', $4 FROM span
		RETURNING event_id::text`, c.TenantID, change.EventName(), change.OrderingKey(), string(payload)).Scan(&eventID))
	return eventID
}

func TestPayoutEventsReachKafkaExactlyAsContracted(t *testing.T) {
	t.Parallel()
	const userID = "7d3f6b0a-1c2e-4f5a-8b9c-0d1e2f3a4b5c"
	cluster, err := kfake.NewCluster()
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	c := payer(apitest.Start(t, func(config *app.Config) { config.Kafka.Brokers = cluster.ListenAddrs() }))
	c.Settle("o1", 150_000, J{"currency": "RUB", "agent_id": userID})
	c.Settle("o2", 5, J{"currency": "RUB"})
	o := draftPayout(c, J{"currency": "RUB"})
	paidAt := o.pay().Get("paid_at").Raw
	c.AwaitConsumers()

	reader, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics("pin.rewards.payout-order-status-changed.v1"))
	require.NoError(t, err)
	defer reader.Close()
	ctx, cancel := context.WithTimeout(t.Context(), apitest.WaitTimeout)
	defer cancel()
	var records []*kgo.Record
	for len(records) < 2 {
		fetched := reader.PollFetches(ctx)
		require.NoError(t, fetched.Err())
		records = append(records, fetched.Records()...)
	}

	rubles := func(value string) string {
		return `{"Value":` + value + `,"CurrencyId":643,"CurrencySnapshot":{"Code":"RUB","Name":"Russian Ruble","Symbol":"₽","Decimals":2}}`
	}
	feed := c.Get("/events?ordering_key=" + o.id)
	for i, want := range []struct{ from, to, paidAt string }{{"Draft", "PendingPayment", "null"}, {"PendingPayment", "Paid", paidAt}} {
		assert.Equal(t, o.id, string(records[i].Key))
		assert.Subset(t, records[i].Headers, []kgo.RecordHeader{
			{Key: "MessageId", Value: []byte(feed.Get(fmt.Sprintf("items.%d.event_id", i)).String())}, {Key: "ContractVersion", Value: []byte("1")},
		})
		assert.Contains(t, string(records[i].Value), `"Value":1500.00,`)
		assert.JSONEq(t, fmt.Sprintf(`{
			"Id": %q, "TenantId": %q, "Kind": "AgencyCommission", "Number": %q, "FromStatus": %q, "ToStatus": %q,
			"TotalAmount": %s, "ItemsCount": 2, "Version": %d, "PaidAt": %[8]s, "RejectReason": null, "Items": [
				{"PayoutOrderItemId": %[9]q, "RecipientUserId": %[10]q, "RecipientId": %[10]q, "Amount": %[11]s, "PaidAt": %[8]s},
				{"PayoutOrderItemId": %[12]q, "RecipientUserId": %[13]q, "RecipientId": "a1", "Amount": %[14]s, "PaidAt": %[8]s}]}`,
			o.id, c.TenantID, o.Get("number"), want.from, want.to, rubles("1500.05"), i+2, want.paidAt,
			o.Get("items.0.payout_order_item_id"), userID, rubles("1500.00"),
			o.Get("items.1.payout_order_item_id"), events.RecipientUserID("a1"), rubles("0.05"),
		), string(records[i].Value))
	}
}

func TestWalletFollowsEarningsAndIsDebitedOnlyByPayment(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	settles := func(balance int64) apitest.Response {
		c.AwaitConsumers()
		return hasWallet(c, "a1", balance)
	}
	settles(0)
	c.Settle("o1", 1_000)
	c.Settle("o2", 50, J{"currency": "RUB"})
	c.Post("/earnings", J{"earning_id": "e1", "kind": "referral_reward", "recipient_id": "a1", "amount_minor": 7, "currency": "VND"}).Is(201)
	settles(1_000)
	c.Post("/earnings/e1/confirm", nil).Is(200)
	refundForNoShow(c, "o1", 100, "wallet")
	owe(c, "a1", 200)
	o := draftPayout(c)
	o.do("approve", nil).Is(200)
	settles(707).Has(J{"accounts.#.account": []string{"AgentCommission", "ReferralCommission"}, "accounts.#.balance_minor": []int{700, 7}})

	o.do("mark-paid", nil).Is(200)
	settles(7)
	c.Post("/events/"+c.Get("/events?ordering_key="+o.id).Get("items.1.event_id").String()+"/replay", J{"consumer": "wallet"}).Is(200)
	settles(7)
	o.do(o.returnOf(0), J{"reason": "closed"}).Is(200)
	settles(707)
	c.Get("/recipients/a1/wallet").IsInvalidField("currency")
}

func TestWalletDebitAheadOfItsCreditIsRetriedUntilItFits(t *testing.T) {
	t.Parallel()
	pauses := slices.Repeat([]time.Duration{100 * time.Millisecond}, 1000)
	c := payer(apitest.Start(t, apitest.WithRetries(pauses...)))
	c.Settle("o1", 500)
	c.AwaitConsumers()

	eventID := plantPayoutEvent(t, c, madeUpPayment("a1", "a2"))
	c.WaitUntil("/events/"+eventID+"/deliveries", J{`items.#(consumer=="wallet").error`: "AgentCommission of a2 holds less than their payout in VND"})
	hasWallet(c, "a1", 500) // all items or none

	c.Settle("o2", 130, J{"agent_id": "a2"})
	c.AwaitConsumers()
	hasWallet(c, "a1", 400)
	hasWallet(c, "a2", 30)
	c.Get("/dead-letters").Has(J{"items.#": 0})
}

func TestWalletDeadLettersADebitThatStaysShortAndAnUnknownKind(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t, apitest.WithRetries(time.Millisecond, time.Millisecond)))
	short := plantPayoutEvent(t, c, madeUpPayment("a1"))
	c.WaitUntil("/dead-letters", J{"items.#.event_id": []string{short}, "items.0.consumer": "wallet", "items.0.attempts": 3})
	c.WaitUntil("/alerts?subject="+short, J{"items.#": 1})

	unknown := madeUpPayment("a2")
	unknown.Kind = "Bonus"
	c.WaitUntil("/dead-letters", J{"items.#.event_id": []string{short, plantPayoutEvent(t, c, unknown)}, "items.1.attempts": 1})
	c.WaitUntil("/notifications?recipient_id=a2", J{"items.#.text": []string{"Your payout of ₫100 for earnings has been sent (PO-2027-0012)."}})
}

func TestPayoutConsumersIgnoreOldVersionsAndUnknownStatuses(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 1_000)
	c.AwaitConsumers()
	change := madeUpPayment("a1")
	deliver := func(to events.PayoutStatus, version int64) {
		change.ToStatus, change.Version = to, version
		plantPayoutEvent(t, c, change)
		c.AwaitConsumers()
	}

	deliver("OnHold", 3)
	assert.Equal(t, 1, c.Server.Logs.FilterMessageSnippet("unknown status").Len())
	deliver(events.PayoutStatusPaid, 3)
	deliver(events.PayoutStatusPendingPayment, 2)
	hasWallet(c, "a1", 1_000)
	c.Get("/notifications?recipient_id=a1").Has(J{"items.#": 0})

	deliver(events.PayoutStatusPaid, 4)
	deliver(events.PayoutStatusPaid, 4)
	c.Get("/notifications?recipient_id=a1").Has(J{"items.#": 1})
	deliver(events.PayoutStatusPaid, 5) // a new version, but the same item
	hasWallet(c, "a1", 900)
}

func TestPayoutNotificationsTellEachOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 1_000)
	c.Settle("o2", 20_000, J{"agent_id": "a2"})
	rejected := draftPayout(c)
	rejected.do("approve", nil).Is(200)
	rejected.do("reject", J{"reason": "suspected {amount} fraud"}).Is(200)
	c.AwaitConsumers()
	paid := draftPayout(c)
	paid.pay()
	c.AwaitConsumers()
	c.Get("/events?ordering_key=" + rejected.id).Has(J{
		"items.1.payload.ToStatus": "Rejected", "items.1.payload.RejectReason": "suspected {amount} fraud", "items.1.payload.PaidAt": nil,
	})

	numbers := strings.NewReplacer("#1", rejected.Get("number").String(), "#2", paid.Get("number").String())
	reads := func(reader *apitest.Client, inbox string, texts ...string) apitest.Response {
		for i := range texts {
			texts[i] = numbers.Replace(texts[i])
		}
		return reader.Get("/notifications?recipient_id=" + inbox).Has(J{"items.#.text": texts})
	}
	reads(c, "a1",
		"Your payout of ₫1,000 for commission has been approved (#1).",
		"Your payout of ₫1,000 for commission has been approved (#2).",
		"Your payout of ₫1,000 for commission has been sent (#2).")
	reads(c, "owner",
		"Payout order #1 for ₫21,000 has been approved, and is waiting to be paid.",
		"Payout order #1 has been rejected: suspected {amount} fraud",
		"Payout order #2 for ₫21,000 has been approved, and is waiting to be paid.",
		"Payout order #2 for ₫21,000 has been paid.")
	reads(c.WithScopes(tenant.ScopeRead, tenant.ScopePayoutsApprove), "owner",
		"Payout order #1 has been approved, and is waiting to be paid.",
		"Payout order #1 has been rejected.",
		"Payout order #2 has been approved, and is waiting to be paid.",
		"Payout order #2 has been paid.").Has(J{"items.0.amount_minor": nil, "items.1.args": nil})

	for locale, text := range map[string]string{
		"vi": "Khoản chi trả 20.000\u00a0₫ cho hoa hồng của bạn đã được chuyển (#2).",
		"ru": "Вам отправлена выплата 20\u00a0000\u00a0₫: комиссионное вознаграждение (#2).",
	} {
		c.SetPolicy(J{"locale": locale})
		c.Get("/notifications?recipient_id=a2").Has(J{"items.2.text": numbers.Replace(text)})
	}
}
