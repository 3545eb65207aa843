package payout_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/bojanz/currency"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func TestWhatIsDueIsPaidOrRecoveredButNeverBoth(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c := &books.UnitOfWork{Now: time.Now(), Tenant: &tenant.Tenant{TimeZone: "UTC"}, NewID: uuid.New, Balances: map[ledger.BalanceKey]money.Minor{}}
		order := payout.NewDraft(payout.Request{PayoutOrderID: uuid.New(), Kind: earning.AgencyCommission, Currency: "VND"})
		amounts := rapid.Map(rapid.Int64Range(1, int64(money.MaxAmount)), func(n int64) money.Minor { return money.Minor(n) })
		var dues []payout.AmountDue
		var earnings []*earning.Earning
		net := map[ident.ID]money.Minor{}
		for i, amount := range rapid.SliceOfN(amounts, 1, 20).Draw(t, "dues") {
			agent := ident.ID(fmt.Sprint("a", i))
			debt := rapid.OneOf(amounts, rapid.SampledFrom([]money.Minor{0, -amount, amount})).Draw(t, "debt")
			dues, net[agent] = append(dues, payout.AmountDue{RecipientID: agent, AmountMinor: amount}), amount-debt
			c.Balances[ledger.AgentDebt.BalanceKey(agent, "VND")] = debt
			earnings = append(earnings, earning.Accrue(c, &earning.Earning{Kind: earning.AgencyCommission, RecipientID: agent, AmountMinor: amount, Currency: "VND"}))
		}

		left, recoverable := order.DeductDebt(c, dues)
		require.Empty(t, c.Entries)
		earning.RecoverDebt(c, order.Key(), earnings)

		require.True(t, c.IsValid())
		var recovered []payout.AmountDue
		for _, e := range earnings {
			if e.RecoveredMinor > 0 {
				recovered = append(recovered, payout.AmountDue{RecipientID: e.RecipientID, AmountMinor: e.RecoveredMinor})
			}
		}
		require.Equal(t, recoverable, recovered)
		for _, due := range left {
			require.Positive(t, due.AmountMinor)
			require.LessOrEqual(t, c.Balances[ledger.AgentDebt.BalanceKey(due.RecipientID, "VND")], money.Minor(0), "paid while in debt")
			net[due.RecipientID] -= due.AmountMinor
		}
		for balanceKey, debt := range c.Balances {
			require.Equal(t, -debt, net[balanceKey.OwnerID])
		}
	})
}

func TestEveryCurrencyCanBeDescribedInAnEvent(t *testing.T) {
	t.Parallel()
	for _, code := range currency.GetCurrencyCodes() {
		c := money.Currency(code)
		assert.True(t, c.Name() != "" && c.Symbol() != "" && c.Number() > 0, code)
	}
}
