package api_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func TestRefundsOfOneOrderInOneGroupSeeEachOtherAndCommitOnce(t *testing.T) {
	t.Parallel()
	c := payer(apitest.Start(t))
	c.Settle("o1", 100_000)
	owe(c, "a1", 70_000)
	draftPayout(c)
	group := saga.Batch[refund.Request]{TenantID: c.TenantID}
	add := func(id ident.ID, amount money.Minor, destination refund.Destination) {
		group.Requests = append(group.Requests, saga.BatchRequest[refund.Request]{
			Origin: books.Origin{RequestID: uuid.New()},
			Items:  []refund.Request{{RefundID: id, OrderID: "o1", AmountMinor: amount, Fault: tenant.FaultNoShow, Destination: destination}},
		})
	}
	add("unpaid", 20_000, refund.ToWallet)
	add("reserved", 50_000, refund.ToSource)
	add("too-much", 30_001, refund.ToWallet)
	add("partly-paid", 30_000, refund.ToWallet)
	add("unpaid", 20_000, refund.ToWallet)

	for range 2 { // the second time is the retry after a commit whose reply was lost
		report, err := c.Server.Store.OpenRefunds(t.Context(), group)

		require.NoError(t, err)
		require.NotNil(t, report.Items[2].Problem)
		assert.Equal(t, refund.CodeExceedsPrice, report.Items[2].Problem.Code)
		assert.Equal(t, []saga.ItemResult{{}, {}, report.Items[2], {}, {Duplicate: true}}, report.Items)
		require.Eventually(t, isWorkflowRunning(c, saga.Ref{Saga: refund.Saga, ID: "reserved"}), apitest.WaitTimeout, apitest.PollInterval)
		c.HasBooks(Books{"cash_gateway": 100_000, "customer_wallet": 50_000, "agent_debt": 20_000, "opening_equity": 70_000})
	}
}
