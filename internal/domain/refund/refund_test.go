package refund_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func newChange() *books.UnitOfWork {
	return &books.UnitOfWork{
		Now: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC), NewID: uuid.New, Balances: map[ledger.BalanceKey]money.Minor{},
		Tenant: &tenant.Tenant{TimeZone: "UTC", Policy: tenant.NewPolicy(800, 1500)},
	}
}

// lockBalances loads the balances that the order's refunds may change, as the store does.
func lockBalances(c *books.UnitOfWork, order *refund.Order) {
	for _, balanceKey := range order.ListBalanceKeys() {
		c.Balances[balanceKey] = 0
	}
}

// paidOrder is an order of 100,000, of which its agent has earned 78,704.
func paidOrder() (*books.UnitOfWork, *refund.Order) {
	c := newChange()
	paid := &settlement.Settlement{
		OrderID: "o1", Status: settlement.Settled, Method: settlement.Wallet, AmountMinor: 100_000, Currency: "VND",
		CustomerID: "c1", AgentID: "a1", Split: settlement.SplitPrice(100_000, 800, 1500),
	}
	earned := earning.Accrue(c, &earning.Earning{Kind: earning.AgencyCommission, Source: earning.FromOrder, RecipientID: "a1", AmountMinor: paid.AgentNetMinor, Currency: "VND"})
	earned.MarkMoneyReceived(c)
	order := &refund.Order{Settlement: paid, Earnings: []*earning.Earning{earned}}
	lockBalances(c, order)
	return c, order
}

func openRefund(c *books.UnitOfWork, order *refund.Order, request refund.Request) (made *refund.Refund, err error) {
	request.RefundID, request.OrderID = ident.ID(uuid.NewString()), order.OrderID
	err = c.RunDecision(func() (err error) {
		made, err = refund.Create(c, request, order, refund.ProviderRefunds{})
		return err
	})
	return made, err
}

func refundAll(c *books.UnitOfWork, order *refund.Order, fault tenant.Fault, bearer refund.Bearer) (*refund.Refund, error) {
	return openRefund(c, order, refund.Request{AmountMinor: 100_000, Fault: fault, BorneBy: bearer, Destination: refund.ToWallet})
}

func TestAgentBearsTheUnpaidPartFirstAndThePlatformBearsAllOrNothing(t *testing.T) {
	t.Parallel()
	agent := ledger.Lines{ledger.AgentPayable.Debit(48_704).WithOwner("a1"), ledger.AgentDebt.Debit(30_000).WithOwner("a1")}
	platform := ledger.Lines{ledger.RefundExpense.Debit(78_704)}
	for _, test := range []struct {
		fault    tenant.Fault
		bearer   refund.Bearer
		expected ledger.Lines
	}{
		{tenant.FaultServiceQuality, "", agent},
		{tenant.FaultNoShow, "", agent},
		{tenant.FaultOvercharge, "", agent},
		{tenant.FaultDamage, "", agent},
		{tenant.FaultCancelled, "", agent},
		{tenant.FaultFraud, "", platform},
		{tenant.FaultGoodwill, "", platform},
		{tenant.FaultDuplicate, refund.BorneByPlatform, platform},
		{tenant.FaultDamage, refund.BorneByPlatform, platform},
		{tenant.FaultGoodwill, refund.BorneByAgent, agent},
	} {
		c, order := paidOrder()
		order.Earnings[0].OffsetDebt(c, 30_000)

		made, err := refundAll(c, order, test.fault, test.bearer)

		require.NoError(t, err)
		assert.True(t, made.AfterPayout)
		assert.ElementsMatch(t, append(ledger.Lines{
			ledger.VATPayable.Debit(7_407), ledger.RevenueCommission.Debit(13_889), ledger.CustomerWallet.Credit(100_000).WithOwner("c1"),
		}, test.expected...), c.Entries[0].Lines, "fault %q, borne_by %q", test.fault, test.bearer)
	}
}

func TestRefundThatTheWalletCannotHoldLeavesTheOrderAsItWas(t *testing.T) {
	t.Parallel()
	for _, bearer := range []refund.Bearer{refund.BorneByAgent, refund.BorneByPlatform} {
		c, order := paidOrder()
		c.Balances[order.PayerWalletKey()] = 100_000 * money.MaxAmount
		before := *order.Earnings[0]

		_, err := refundAll(c, order, tenant.FaultGoodwill, bearer)

		assert.Equal(t, books.CodeBalanceLimit, problem.FromError(err).Code)
		assert.Equal(t, before, *order.Earnings[0])
		assert.Zero(t, order.RefundedMinor)
	}
}

func TestFormat1DuplicateRefundReturnsTheUnappliedPaymentUnlessItIsSpent(t *testing.T) {
	t.Parallel()
	for walletMinor, expectedRefunded := range map[money.Minor]money.Minor{100_000: 0, 99_999: 100_000} {
		c, order := paidOrder()
		order.Unapplied = []settlement.Unapplied{{TopupID: "t1", GatewayRef: "second", AmountMinor: 100_000}}
		c.Balances[order.CustomerWalletKey()] = walletMinor
		pending := &refund.Refund{
			RefundID: "r1", OrderID: "o1", Status: refund.Pending, Fault: tenant.FaultDuplicate, Destination: refund.ToSource,
			AmountMinor: 100_000, Currency: "VND", CustomerID: "c1", GatewayRef: "first",
		}
		order.AddReservation("", pending.AmountMinor)

		require.NoError(t, c.RunDecision(func() error {
			return pending.ApplyGatewayResult(c, refund.GatewayResult{Outcome: settlement.OutcomeSucceeded}, order)
		}))

		require.Equal(t, refund.Settled, pending.Status)
		require.Equal(t, expectedRefunded, order.RefundedMinor)
		require.Equal(t, 100_000-expectedRefunded, order.Unapplied[0].ReturnedMinor)
	}
}
