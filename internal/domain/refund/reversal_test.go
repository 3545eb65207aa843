package refund_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

func split(vat, commission, net money.Minor) settlement.Split {
	return settlement.Split{VATMinor: vat, CommissionMinor: commission, AgentNetMinor: net}
}

func TestReversal(t *testing.T) {
	t.Parallel()
	worked := settlement.SplitPrice(100_000, 800, 1500)
	for name, c := range map[string]struct {
		of              settlement.Split
		earlier, amount money.Minor
		want            settlement.Split
	}{
		"the first half":          {worked, 0, 50_000, split(3_703, 6_944, 39_353)},
		"the second half":         {worked, 50_000, 50_000, split(3_704, 6_945, 39_351)},
		"all at once":             {worked, 0, 100_000, split(7_407, 13_889, 78_704)},
		"a price that is all VAT": {settlement.SplitPrice(1, money.FullBPS, 1500), 0, 1, split(1, 0, 0)},
		"the largest price":       {settlement.SplitPrice(money.MaxAmount, money.FullBPS, money.FullBPS), 0, money.MaxAmount - 1, split(4_999_999_999_999, 5_000_000_000_000, 0)},
	} {
		assert.Equal(t, c.want, refund.ComputeReversal(c.of, c.earlier, c.amount), name)
	}
}

func TestAnyPiecesReverseExactlyTheSplit(t *testing.T) {
	t.Parallel()
	floor := func(a, b, c money.Minor) money.Minor {
		if c == 0 {
			return 0
		}
		product := new(big.Int).Mul(big.NewInt(int64(a)), big.NewInt(int64(b)))
		return money.Minor(product.Div(product, big.NewInt(int64(c))).Int64())
	}
	rapid.Check(t, func(t *rapid.T) {
		rate := func(name string) money.BPS { return money.BPS(rapid.Int64Range(0, 10_000).Draw(t, name)) }
		price := money.Minor(rapid.Int64Range(1, int64(money.MaxAmount)).Draw(t, "price"))
		sold := settlement.SplitPrice(price, rate("vat"), rate("commission"))

		var total settlement.Split
		for refunded, pieces := money.Minor(0), 0; refunded < price; pieces++ {
			amount := price - refunded
			if pieces < 20 {
				amount = money.Minor(rapid.Int64Range(1, int64(amount)).Draw(t, "amount"))
			}
			part := refund.ComputeReversal(sold, refunded, amount)
			refunded += amount
			total = split(total.VATMinor+part.VATMinor, total.CommissionMinor+part.CommissionMinor, total.AgentNetMinor+part.AgentNetMinor)

			require.GreaterOrEqual(t, min(part.VATMinor, part.CommissionMinor, part.AgentNetMinor), money.Minor(0))
			vat := floor(sold.VATMinor, refunded, price)
			commission := floor(sold.CommissionMinor, refunded-vat, price-sold.VATMinor)
			require.Equal(t, split(vat, commission, refunded-vat-commission), total)
		}
		require.Equal(t, sold, total)
	})
}
