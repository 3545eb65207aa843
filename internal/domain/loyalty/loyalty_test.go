package loyalty_test

import (
	"math/big"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/loyalty"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domaintest"
)

func TestARewardIsAlwaysTheShareOfWhatStaysPaid(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c := &books.UnitOfWork{Now: time.Now(), Tenant: &tenant.Tenant{TimeZone: "UTC"}, NewID: uuid.New}
		c.Balances = map[ledger.BalanceKey]money.Minor{ledger.LoyaltyLiability.BalanceKey("c1", "VND"): 0}
		rewards := map[ident.ID]*loyalty.Reward{}
		kept, rate := rapid.Int64Range(1, int64(money.MaxAmount)).Draw(t, "price"), rapid.Int64Range(0, 10_000).Draw(t, "rate")
		follow := func(payload events.Payload) {
			loyalty.ApplyEvents(c, map[ident.ID]money.BPS{"o1": money.BPS(rate)}, rewards, []*delivery.Event{{Envelope: events.Envelope{OrderingKey: "o1"}, Body: payload}})
		}
		follow(events.SettlementSettled{OrderID: "o1", CustomerID: "c1", Currency: "VND", AmountMinor: kept})

		for confirmed := false; kept > 0; {
			if reward := rewards["o1"]; reward != nil && reward.Status == loyalty.Pending && rapid.Bool().Draw(t, "confirm") {
				reward.Confirm(c)
				confirmed = true
			}
			refund := rapid.Int64Range((kept+3)/4, kept).Draw(t, "refund")
			follow(events.RefundSettled{OrderID: "o1", AmountMinor: refund})
			kept -= refund

			share := new(big.Int).Mul(big.NewInt(kept), big.NewInt(rate))
			want, got := money.Minor(share.Div(share, big.NewInt(10_000)).Int64()), money.Minor(0)
			if reward := rewards["o1"]; reward != nil {
				got = reward.AmountMinor
			}
			require.Equal(t, want, got)
			if !confirmed {
				want = 0
			}
			require.Equal(t, want, domaintest.SumBalances(c.Entries...)[ledger.LoyaltyLiability])
			require.True(t, c.IsValid())
		}
	})
}
