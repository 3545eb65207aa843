package earning_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func TestPartsAddUpAndTheWalletViewFollowsThroughAnyLife(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		upTo := func(most money.Minor) money.Minor {
			return money.Minor(rapid.Int64Range(0, int64(most)).Draw(t, "amount"))
		}
		c := &books.UnitOfWork{Tenant: &tenant.Tenant{}, NewID: uuid.New}
		e := earning.Accrue(c, &earning.Earning{Kind: earning.AgencyCommission, AmountMinor: 1 + upTo(1_000)})
		lineage := earning.Lineage{e}
		var refunded, paidItems money.Minor

		for range 12 {
			switch action := rapid.SampledFrom([]string{"receive", "refund", "charge platform", "recover", "approve", "reject", "pay", "cancel"}).Draw(t, "action"); {
			case action == "receive" && e.Status == earning.Accrued:
				e.MarkMoneyReceived(c)
			case action == "refund" && e.Status != earning.Cancelled:
				part, free := upTo(e.AmountMinor-refunded), e.OwedMinor
				if e.Frozen {
					free = 0
				}
				debits, debt := lineage.ClawBack(c, part, c.Now)
				require.Equal(t, part-min(part, free), debt)
				require.Equal(t, ledger.Lines{ledger.AgentPayable.Debit(min(part, free)), ledger.AgentDebt.Debit(debt)}, debits)
				refunded += part
				require.Equal(t, refunded, lineage.SumRefunded())
			case action == "charge platform" && e.Status != earning.Cancelled:
				part, owed := upTo(e.AmountMinor-refunded), e.OwedMinor
				require.Equal(t, ledger.RefundExpense.Debit(part), lineage.ChargePlatform(c, part))
				require.Equal(t, owed, e.OwedMinor)
				refunded += part
				require.Equal(t, refunded, lineage.SumRefunded())
			case action == "recover" && e.Status == earning.MoneyReceived && !e.Frozen:
				e.OffsetDebt(c, upTo(1_000))
			case (action == "approve" || action == "reject") && e.Status == earning.MoneyReceived:
				e.Frozen = action == "approve"
			case action == "pay" && e.Frozen:
				paidItems += e.OwedMinor
				e.MarkPaid(c)
			case action == "cancel" && e.Status == earning.Accrued:
				e.Cancel(c)
			}

			require.Equal(t, e.AmountMinor, e.OwedMinor+e.ReversedMinor+e.RecoveredMinor+e.PaidMinor)
			require.Equal(t, e.OwedMinor == 0, e.Status == earning.Paid || e.Status == earning.Cancelled)
			wallet := -paidItems
			for _, event := range c.Events {
				change, _ := event.Payload.(events.CommissionAccrualStatusChanged)
				wallet += money.Minor(change.DeltaMinor)
			}
			if e.Status == earning.Accrued {
				require.Zero(t, wallet)
			} else {
				require.Equal(t, e.OwedMinor, wallet)
			}
		}
	})
}
