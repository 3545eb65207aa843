package money_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domaintest"
)

func TestMain(m *testing.M) { domaintest.RunSeeded(m) }

func TestSpreadIsProportionalAndSumsToTheAmount(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		weights := make([]money.Minor, rapid.IntRange(1, 100).Draw(t, "weight count"))
		positiveIndex := rapid.IntRange(0, len(weights)-1).Draw(t, "positive index")
		var totalWeight money.Minor
		for i := range weights {
			if weights[i] = domaintest.DrawAmount(t, "weight", 0, money.MaxAmount); i == positiveIndex {
				weights[i]++
			}
			totalWeight += weights[i]
		}
		amount := domaintest.DrawAmount(t, "amount", 0, 2*totalWeight)

		parts := money.Allocate(amount, weights)

		require.Len(t, parts, len(weights))
		var sum money.Minor
		for i, part := range parts {
			sum += part
			product := new(big.Int).Mul(big.NewInt(int64(amount)), big.NewInt(int64(weights[i])))
			quotient, remainder := product.QuoRem(product, big.NewInt(int64(totalWeight)), new(big.Int))
			require.Contains(t, []int64{quotient.Int64(), quotient.Int64() + int64(remainder.Sign())}, int64(part), "part %d must be its exact share, rounded down or up", i)
			if amount <= totalWeight {
				require.LessOrEqual(t, part, weights[i])
			}
		}
		require.Equal(t, amount, sum)
		require.Equal(t, weights, money.Allocate(totalWeight, weights))
	})
}
