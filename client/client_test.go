package client_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/client"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/apitest"
)

func newTestClient(t *testing.T) *client.Client {
	tenant := apitest.Start(t, apitest.AllowLoopback).Tenant()
	return client.New(tenant.URL+"/", tenant.APIKey)
}

func newSettlementRequest(n int) client.SettlementRequest {
	id := fmt.Sprint("o", n)
	return client.SettlementRequest{
		OrderID: id, Method: client.SettlementMethodGateway, GatewayRef: id, AmountMinor: 108_000, Currency: "VND", CustomerID: "c1", AgentID: "a1",
	}
}

func TestSettleRefundAndRead(t *testing.T) {
	t.Parallel()
	c, ctx := newTestClient(t), t.Context()
	zeroCommission := newSettlementRequest(1)
	zeroCommission.CommissionBPS = new(int64(0))
	batch, err := c.CreateSettlementBatch(ctx, client.SettlementBatch{Items: []client.SettlementRequest{newSettlementRequest(0), zeroCommission, newSettlementRequest(2), {}}})
	require.NoError(t, err)
	assert.EqualValues(t, 15_000, batch.Results[0].Settlement.CommissionMinor)
	assert.Zero(t, batch.Results[1].Settlement.CommissionMinor, "an explicit zero must be sent")
	assert.Equal(t, client.CodeInvalidField, batch.Results[3].Problem.Code)

	conflicting := newSettlementRequest(1)
	conflicting.CommissionBPS = new(int64(1_500))
	_, err = c.CreateSettlement(ctx, conflicting)
	assert.Equal(t, client.CodeIDConflict, client.CodeOf(err))
	_, err = c.CreatePayoutOrder(ctx, client.PayoutOrderRequest{
		PayoutOrderID: uuid.New(), Kind: client.EarningKindAgencyCommission, Currency: "VND", RecipientIDs: []string{},
	})
	assert.Equal(t, client.CodeInvalidField, client.CodeOf(err), "an empty RecipientIDs must not select all recipients")
	_, err = c.GetSettlement(ctx, "o1?x")
	assert.Error(t, err, "the ID must be escaped in the path")

	refund, err := c.CreateRefund(ctx, client.RefundRequest{
		RefundID: "r1", OrderID: "o0", AmountMinor: 27_000, Fault: client.FaultServiceQuality, Destination: client.RefundDestinationWallet,
	})
	require.NoError(t, err)
	assert.Equal(t, client.RefundStatusSettled, refund.Status)
	wallet, err := c.GetBalance(ctx, string(client.AccountCustomerWallet), client.GetBalanceParams{Currency: "VND", OwnerID: "c1"})
	require.NoError(t, err)
	assert.EqualValues(t, 27_000, wallet.BalanceMinor)
	policy, err := c.UpdatePolicy(ctx, client.PolicyChange{LoyaltyBPS: new(int64(50))})
	require.NoError(t, err)
	assert.Equal(t, []int64{50, 1500}, []int64{policy.LoyaltyBPS, policy.CommissionBPS})

	var orders []string
	for settlement, err := range c.AllSettlements(ctx, client.ListSettlementsParams{Limit: 2, Status: client.SettlementStatusSettled}) {
		require.NoError(t, err)
		orders = append(orders, settlement.OrderID)
	}
	assert.Subset(t, orders, []string{"o1", "o2"})
	assert.Len(t, orders, 3)
	var journal strings.Builder
	require.NoError(t, c.ExportJournal(ctx, client.ExportJournalParams{}, &journal))
	assert.Contains(t, journal.String(), "customer_wallet")
}

func TestFollowEventsWaitsForNewEvents(t *testing.T) {
	t.Parallel()
	c := newTestClient(t)
	ctx, cancel := context.WithTimeout(t.Context(), apitest.WaitTimeout)
	defer cancel()
	_, err := c.CreateSettlement(ctx, newSettlementRequest(0))
	require.NoError(t, err)
	var orderingKeys []string
	for event, err := range c.FollowEvents(ctx, 0, client.ListEventsParams{EventName: "SettlementSettled", Limit: 1}) {
		if len(orderingKeys) == 3 {
			assert.ErrorIs(t, err, context.Canceled)
			continue
		}
		require.NoError(t, err)
		if orderingKeys = append(orderingKeys, event.OrderingKey); len(orderingKeys) == 3 {
			cancel()
		} else {
			_, err = c.CreateSettlement(ctx, newSettlementRequest(len(orderingKeys)))
			require.NoError(t, err)
		}
	}
	assert.Equal(t, []string{"o0", "o1", "o2"}, orderingKeys)
}

func TestVerifyWebhook(t *testing.T) {
	t.Parallel()
	c := newTestClient(t)
	ctx, cancel := context.WithTimeout(t.Context(), apitest.WaitTimeout)
	defer cancel()
	secrets, verified := make(chan string, 1), make(chan client.Envelope, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		secret := <-secrets
		event, err := client.VerifyWebhook(r, secret)
		assert.NoError(t, err)
		forged := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(`{"event_name":"RefundSettled"}`))
		forged.Header = r.Header
		_, err = client.VerifyWebhook(forged, secret)
		assert.ErrorContains(t, err, "signature")
		_, err = client.VerifyWebhook(forged, "")
		assert.ErrorContains(t, err, "the secret is empty")
		verified <- event
	}))
	defer receiver.Close()
	subscription, err := c.CreateSubscription(ctx, client.SubscriptionRequest{SubscriptionID: "crm", URL: receiver.URL, EventNames: []string{"SettlementSettled"}})
	require.NoError(t, err)
	secrets <- subscription.Secret
	_, err = c.CreateSettlement(ctx, newSettlementRequest(1))
	require.NoError(t, err)

	select {
	case event := <-verified:
		payload, err := event.Decode()
		require.NoError(t, err)
		assert.IsType(t, events.SettlementSettled{}, payload)
		assert.Equal(t, "o1", payload.OrderingKey())
	case <-ctx.Done():
		t.Fatal("no webhook was received")
	}
}
