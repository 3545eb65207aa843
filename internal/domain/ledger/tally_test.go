package ledger_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

func TestTallyIsExactPast64Bits(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var tally ledger.Aggregate
		want, got := new(big.Int), new(big.Int)
		for _, amount := range rapid.SliceOf(rapid.Int64Range(1, math.MaxInt64)).Draw(t, "amounts") {
			tally.AddEntry(&ledger.Entry{Lines: ledger.Lines{ledger.CashBank.Debit(money.Minor(amount)), ledger.OpeningEquity.Credit(money.Minor(amount))}})
			want.Add(want, big.NewInt(amount)).Add(want, big.NewInt(amount))
		}
		for _, total := range tally.Totals {
			got.Add(got, big.NewInt(int64(total.DebitMinor))).Add(got, big.NewInt(int64(total.CreditMinor)))
		}
		require.Zero(t, want.Cmp(got))
	})
}
