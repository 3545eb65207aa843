package settlement_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

func TestSplitPrice(t *testing.T) {
	t.Parallel()
	for _, example := range []struct {
		price           money.Minor
		vat, commission money.BPS
		v, c, n         money.Minor
	}{
		{99_999, 800, 1_500, 7_407, 13_889, 78_703},
		{100_000, 800, 1_500, 7_407, 13_889, 78_704},
		{money.MaxAmount, 10_000, 10_000, money.MaxAmount / 2, money.MaxAmount / 2, 0},
		{1, 10_000, 10_000, 1, 0, 0},
		{1, 0, 5_000, 0, 1, 0},
		{1, 0, 4_999, 0, 0, 1},
	} {
		want := settlement.Split{VATMinor: example.v, CommissionMinor: example.c, AgentNetMinor: example.n}
		assert.Equal(t, want, settlement.SplitPrice(example.price, example.vat, example.commission))
	}
}

func TestSplitIsExactAndAddsUp(t *testing.T) {
	t.Parallel()
	halfUp := func(amount, part, whole int64) int64 {
		twice := new(big.Int).Mul(big.NewInt(2*amount), big.NewInt(part))
		return twice.Add(twice, big.NewInt(whole)).Div(twice, big.NewInt(2*whole)).Int64()
	}
	rapid.Check(t, func(t *rapid.T) {
		price := rapid.Int64Range(1, int64(money.MaxAmount)).Draw(t, "price")
		vat, commission := rapid.Int64Range(0, 10_000).Draw(t, "vat"), rapid.Int64Range(0, 10_000).Draw(t, "commission")

		split := settlement.SplitPrice(money.Minor(price), money.BPS(vat), money.BPS(commission))

		require.EqualValues(t, halfUp(price, vat, 10_000+vat), split.VATMinor)
		require.EqualValues(t, halfUp(price-int64(split.VATMinor), commission, 10_000), split.CommissionMinor)
		require.GreaterOrEqual(t, split.AgentNetMinor, money.Minor(0))
		require.EqualValues(t, price, split.VATMinor+split.CommissionMinor+split.AgentNetMinor)
	})
}
