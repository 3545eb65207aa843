package warranty_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
	"github.com/reckon-ledger/reckon/internal/domaintest"
)

func TestMain(m *testing.M) { domaintest.RunSeeded(m) }

// sell draws a tenant, a package and a day, and buys the one on the other.
func sell(t *rapid.T) (*books.UnitOfWork, *warranty.Warranty, *settlement.Settlement) {
	owner := &tenant.Tenant{
		TimeZone: rapid.SampledFrom([]tenant.Zone{"Asia/Ho_Chi_Minh", "America/Santiago", "Pacific/Kiritimati"}).Draw(t, "zone"),
		Policy:   tenant.NewPolicy(money.BPS(rapid.Int64Range(0, 10_000).Draw(t, "vat")), 1500),
	}
	// Counting back from a month's end makes the 29th to the 31st frequent.
	day := calendar.Month("2027-01").AddMonths(rapid.IntRange(0, 26).Draw(t, "month")).LastDay().AddDays(-rapid.IntRange(0, 30).Draw(t, "days before its end"))
	c := &books.UnitOfWork{Tenant: owner, NewID: uuid.New, Now: day.StartTime(owner.TimeZone.Location())}
	offered := warranty.CreatePackage(c, warranty.Terms{
		PackageID: "care", Currency: "VND", Quotas: &warranty.Quotas{Maintenance: 1000},
		PriceMinor: money.Minor(rapid.Int64Range(1, int64(money.MaxAmount)).Draw(t, "price")),
		Months:     warranty.Months(rapid.IntRange(1, 60).Draw(t, "months")),
	})
	shop := warranty.PurchaseContext{
		Packages: map[ident.ID]*warranty.Package{"care": offered}, UsedOrderIDs: map[ident.ID]bool{}, Orders: map[ident.ID]*settlement.Settlement{}, Captures: funds.Captures{},
	}
	w, err := shop.CreateWarranty(c, warranty.Purchase{
		CustomerWarrantyID: "w1", PackageID: "care", CustomerID: "c1",
		Payment: warranty.PurchasePayment{OrderID: "o1", Method: settlement.Gateway, GatewayRef: "r1"},
	})
	require.NoError(t, err)
	require.Equal(t, day, w.StartsOn)
	return c, w, shop.Orders["o1"]
}

func balance(c *books.UnitOfWork, account ledger.Account) money.Minor {
	return domaintest.SumBalances(c.Entries...)[account]
}

// listPostedRecognitions returns the net revenue at each instant, latest first, as the store does.
func listPostedRecognitions(c *books.UnitOfWork) (posted []warranty.Recognition) {
	revenueAt := map[time.Time]money.Minor{}
	for _, entry := range c.Entries {
		revenueAt[entry.EffectiveAt.UTC()] += domaintest.SumBalances(entry)[ledger.RevenueWarranty]
	}
	for _, at := range slices.Backward(slices.SortedFunc(maps.Keys(revenueAt), time.Time.Compare)) {
		posted = append(posted, warranty.Recognition{EffectiveAt: at, AmountMinor: revenueAt[at]})
	}
	return posted
}

func requireNonNegativeDayEnds(t *rapid.T, c *books.UnitOfWork) {
	entriesOn := map[calendar.Date][]ledger.Entry{}
	for _, entry := range c.Entries {
		entriesOn[entry.EffectiveOn] = append(entriesOn[entry.EffectiveOn], entry)
	}
	var deferred, revenue money.Minor
	for _, day := range slices.Sorted(maps.Keys(entriesOn)) {
		movement := domaintest.SumBalances(entriesOn[day]...)
		deferred, revenue = deferred+movement[ledger.DeferredRevenue], revenue+movement[ledger.RevenueWarranty]
		require.GreaterOrEqual(t, deferred, money.Minor(0), "deferred revenue at the end of %s", day)
		require.GreaterOrEqual(t, revenue, money.Minor(0), "revenue at the end of %s", day)
	}
}

func TestMonthsFollowEachOtherAndEarnExactlyTheNet(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		_, w, _ := sell(t)
		schedule := w.BuildSchedule()
		require.Len(t, schedule, int(w.Months))

		next, earned := w.StartsOn, money.Minor(0)
		for i, month := range schedule {
			require.Equal(t, next, month.StartsOn)
			require.Equal(t, w.StartsOn.Month().AddMonths(i), next.Month())
			require.Equal(t, min(w.StartsOn.ToUTCMidnight().Day(), next.Month().LastDay().ToUTCMidnight().Day()), next.ToUTCMidnight().Day())
			if i < len(schedule)-1 {
				require.Equal(t, w.NetMinor/money.Minor(w.Months), month.AmountMinor)
			}
			next, earned = month.EndsOn.AddDays(1), earned+month.AmountMinor
		}
		require.Equal(t, w.EndsOn.AddDays(1), next)
		require.Equal(t, w.NetMinor, earned)
	})
}

// The model counts each service month's days one by one, and gives its first calendar month their share, rounded down.
func TestCalendarMonthEarnsItsDaysOfEachServiceMonth(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c, w, _ := sell(t)
		expected := map[calendar.Month]money.Minor{}
		for _, serviceMonth := range w.BuildSchedule() {
			first, dayCount, firstDayCount := serviceMonth.StartsOn.Month(), money.Minor(0), money.Minor(0)
			for day := serviceMonth.StartsOn; day <= serviceMonth.EndsOn; day = day.AddDays(1) {
				if dayCount++; day.Month() == first {
					firstDayCount++
				}
			}
			share := serviceMonth.AmountMinor * firstDayCount / dayCount
			expected[first] += share
			expected[serviceMonth.EndsOn.Month()] += serviceMonth.AmountMinor - share
		}

		for _, month := range slices.Sorted(maps.Keys(expected)) {
			lastCovered, entryCount := min(month.LastDay(), w.EndsOn), len(c.Entries)
			require.Zero(t, w.RecognizeThrough(c, lastCovered.AddDays(-1)))
			require.Equal(t, 1, w.RecognizeThrough(c, lastCovered))
			require.Equal(t, expected[month], domaintest.SumBalances(c.Entries[entryCount:]...)[ledger.RevenueWarranty], month)
			for _, entry := range c.Entries[entryCount:] {
				require.Equal(t, lastCovered, entry.EffectiveOn)
			}
		}
		require.Zero(t, w.RecognizeThrough(c, w.EndsOn.AddMonths(2)))
		require.Equal(t, w.NetMinor, balance(c, ledger.RevenueWarranty))
		require.Zero(t, balance(c, ledger.DeferredRevenue))
		requireNonNegativeDayEnds(t, c)
	})
}

// The model knows only the service months that ended before a cancellation's date, and what claims have cost.
func TestCancellationsRefundWhatIsLeftHoweverOftenTheyFail(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c, w, order := sell(t)
		var claimsCost money.Minor
		// drawCancellationTime advances the clock, may run recognition, and returns any time since the payment.
		drawCancellationTime := func() calendar.Timestamp {
			c.Now = c.Now.Add(time.Duration(rapid.IntRange(0, 10*int(w.Months)).Draw(t, "days")) * 25 * time.Hour)
			if rapid.Bool().Draw(t, "recognise") {
				w.RecognizeThrough(c, c.Tenant.ToDate(c.Now).AddDays(-1))
			}
			percent := rapid.SampledFrom([]int64{0, 100, 10, 25, 50, 75, 90}).Draw(t, "backdated percent")
			return calendar.Timestamp(c.Now.Add(time.Duration(-c.Now.Sub(w.PaidAt).Nanoseconds() / 100 * percent)))
		}
		getExpectedDeferred := func(day calendar.Date) money.Minor {
			left := w.NetMinor - claimsCost
			for ended := 1; w.StartsOn.AddMonths(ended) <= day; ended++ {
				left -= w.NetMinor / money.Minor(w.Months)
			}
			return max(left, 0)
		}

		for range rapid.IntRange(1, 4).Draw(t, "cancellations") {
			at := drawCancellationTime()
			day := c.Tenant.ToDate(time.Time(at))
			if day > w.EndsOn {
				require.Error(t, w.BeginCancelling(c, at, listPostedRecognitions(c), books.Cause{}))
				continue
			}
			if c.Tenant.ToDate(c.Now) <= w.EndsOn && rapid.Bool().Draw(t, "claim") {
				cost := domaintest.DrawAmount(t, "cost", 0, w.PriceMinor)
				claim, err := warranty.OpenClaim(c, warranty.ClaimRequest{WarrantyClaimID: "k", Type: warranty.Maintenance}, w)
				require.NoError(t, err)
				require.Error(t, w.BeginCancelling(c, at, listPostedRecognitions(c), books.Cause{}))
				require.NoError(t, claim.Complete(c, warranty.ClaimCompletion{AgentID: "a1", CostMinor: cost}, w))
				claimsCost += cost
			}
			left := getExpectedDeferred(day)

			require.NoError(t, w.BeginCancelling(c, at, listPostedRecognitions(c), books.Cause{}))

			require.Equal(t, left, balance(c, ledger.DeferredRevenue))
			vat := w.RefundMinor - left
			require.True(t, 0 <= vat && vat <= w.VATMinor)
			if left > 0 {
				require.Equal(t, money.MulDivRound(w.VATMinor, left, w.NetMinor), vat)
			}
			requireNonNegativeDayEnds(t, c)
			w.Resume(c)
		}

		var toCome money.Minor
		for _, month := range w.BuildSchedule()[w.RecognizedMonths:] {
			require.GreaterOrEqual(t, month.AmountMinor, money.Minor(0))
			toCome += month.AmountMinor
		}
		require.Equal(t, w.DeferredMinor, toCome)

		// The warranty ends by a cancellation that is refunded, or else by expiry.
		at, expectedRevenue := drawCancellationTime(), w.NetMinor
		if day := c.Tenant.ToDate(time.Time(at)); day <= w.EndsOn && rapid.Bool().Draw(t, "refund") {
			c.Balances = map[ledger.BalanceKey]money.Minor{order.CustomerWalletKey(): 0}
			refunded := &refund.Order{Settlement: order, Warranty: w}
			require.NoError(t, refunded.CancelWarranty(c, refund.WarrantyCancellation{Destination: refund.ToWallet, OccurredAt: at}, listPostedRecognitions(c), nil))
			expectedRevenue -= getExpectedDeferred(day)
		}
		w.RecognizeThrough(c, w.EndsOn)
		require.Equal(t, expectedRevenue, balance(c, ledger.RevenueWarranty))
		require.Zero(t, balance(c, ledger.DeferredRevenue))
		requireNonNegativeDayEnds(t, c)
		require.True(t, c.IsValid())
	})
}

func TestAFiringRecognisesTheMonthBeforeItInTheTenantsZone(t *testing.T) {
	t.Parallel()
	firing := warranty.ScheduleTrigger{ScheduledAt: time.Date(2027, time.January, 31, 17, 30, 0, 0, time.UTC)}
	assert.Equal(t, calendar.Month("2027-01"), firing.GetPeriod(tenant.Zone("Asia/Ho_Chi_Minh").Location()))
	assert.Equal(t, calendar.Month("2026-12"), firing.GetPeriod(time.UTC))
}
