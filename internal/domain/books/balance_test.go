package books_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domaintest"
)

func TestMain(m *testing.M) { domaintest.RunSeeded(m) }

// The model is the balance at the end of each day. A decision fails as a whole if any of its entries makes one negative.
func TestDayEndFloorMatchesModel(t *testing.T) {
	t.Parallel()
	const dayCount, firstDay = 8, calendar.Date("2027-01-28")
	rapid.Check(t, func(t *rapid.T) {
		account := rapid.SampledFrom([]ledger.Account{ledger.CustomerWallet, ledger.PartnerWallet, ledger.AgentDebt, ledger.LoyaltyLiability}).Draw(t, "account")
		balanceKey, opening := account.BalanceKey("owner", "VND"), domaintest.DrawAmount(t, "opening", 0, 10)
		firstOpenIndex := rapid.IntRange(0, 3).Draw(t, "first open day")
		c := &books.UnitOfWork{
			Tenant: &tenant.Tenant{TimeZone: "Asia/Ho_Chi_Minh", ClosedThrough: firstDay.AddDays(firstOpenIndex - 1)}, NewID: uuid.New,
			Balances: map[ledger.BalanceKey]money.Minor{balanceKey: opening}, MovementsAfter: firstDay.AddDays(firstOpenIndex),
		}
		drawTime := func(dayIndex int) time.Time {
			return firstDay.AddDays(dayIndex).StartTime(c.Tenant.TimeZone.Location()).Add(time.Duration(rapid.IntRange(0, 23).Draw(t, "hour")) * time.Hour)
		}
		dayEnds, entryCount := slices.Repeat([]money.Minor{opening}, dayCount), 0

		for range 20 {
			candidate, isOverdrawn, decisionSize := slices.Clone(dayEnds), false, rapid.IntRange(1, 3).Draw(t, "entry count")
			err := c.RunDecision(func() error {
				for range decisionSize {
					dayIndex := rapid.IntRange(0, dayCount-1).Draw(t, "day")
					line := rapid.SampledFrom([]func(money.Minor) ledger.Line{account.Debit, account.Credit}).Draw(t, "side")(domaintest.DrawAmount(t, "amount", 1, 10))
					c.Post(ledger.Entry{Currency: "VND", EffectiveAt: drawTime(dayIndex)}, line.WithOwner("owner"), ledger.OpeningEquity.DebitSigned(line.CreditMinor-line.DebitMinor))
					for i := max(dayIndex, firstOpenIndex); i < dayCount; i++ {
						candidate[i] += line.GetBalanceChange()
					}
					isOverdrawn = isOverdrawn || slices.Min(candidate) < 0
				}
				return nil
			})

			if isOverdrawn {
				require.NotNil(t, problem.FromError(err), "expected a rejection, got %v", err)
				require.Equal(t, books.CodeInsufficientFunds, problem.FromError(err).Code)
			} else {
				require.NoError(t, err)
				dayEnds, entryCount = candidate, entryCount+decisionSize
			}
			require.Len(t, c.Entries, entryCount)
			require.Equal(t, dayEnds[dayCount-1], c.Balances[balanceKey])
			dayIndex := rapid.IntRange(0, dayCount-1).Draw(t, "queried day")
			require.Equal(t, slices.Min(dayEnds[max(dayIndex, firstOpenIndex):]), c.GetAvailable(balanceKey, drawTime(dayIndex)))
		}
	})
}
