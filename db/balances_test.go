package db_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

func TestBalanceAsOfWithOverlappingSeals(t *testing.T) {
	t.Parallel()
	const minutes, agentNet = 40, 78_703
	fixture, random := newSealFixture(t), rand.New(rand.NewPCG(1, 2))
	start := time.Now().UTC().Truncate(24 * time.Hour).Add(-24*time.Hour - 10*time.Minute)
	getMinuteTime := func(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

	// The seals overlap each other and midnight, and the last orders stay unsealed.
	var postedMinutes []int
	for _, first := range []int{20, 0, 5, 30, 12, 8} {
		fixture.sealEntries()
		for range 5 {
			postedMinutes = append(postedMinutes, first+random.IntN(10))
			fixture.settleOrdersAt(getMinuteTime(postedMinutes[len(postedMinutes)-1]))
		}
	}

	for now := range minutes {
		var count, firstAgentCount int
		for order, at := range postedMinutes {
			if at <= now {
				if count++; order == 0 {
					firstAgentCount++
				}
			}
		}
		at := db.Snapshot{Currency: "VND", AsOf: calendar.DateOrTime(getMinuteTime(now).Format(time.RFC3339))}
		for owner, orders := range map[ident.ID]int{"": count, "a1": firstAgentCount} {
			balance, err := fixture.store.GetBalance(t.Context(), fixture.tenantID, at, "agent_payable", owner)
			require.NoError(t, err)
			assert.EqualValues(t, orders*agentNet, balance.BalanceMinor, "owner %q at minute %d", owner, now)
		}
		owners, err := fixture.store.ListOwnerBalances(t.Context(), fixture.tenantID, at, "agent_payable", db.Paging{})
		require.NoError(t, err)
		assert.Len(t, owners.Items, count, "at minute %d", now)
	}
	assert.Empty(t, fixture.reconcile())
}

func TestBalanceAsOfAcrossDayParts(t *testing.T) {
	t.Parallel()
	const orderCount, agentNet = 2500, 78_703
	fixture, start := newSealFixture(t), time.Now().UTC().Truncate(24*time.Hour).Add(-24*time.Hour)
	timestamps := make([]time.Time, orderCount)
	for i := range timestamps {
		timestamps[i] = start.Add(time.Duration(i+1) * time.Second)
	}
	fixture.settleOrdersAt(timestamps...)
	fixture.sealEntries()

	for _, count := range []int{1, 999, 1000, 1001, 2000, orderCount} {
		at := db.Snapshot{Currency: "VND", AsOf: calendar.DateOrTime(timestamps[count-1].Format(time.RFC3339))}
		balance, err := fixture.store.GetBalance(t.Context(), fixture.tenantID, at, "agent_payable", "")
		require.NoError(t, err)
		assert.EqualValues(t, count*agentNet, balance.BalanceMinor)
	}
	assert.Empty(t, fixture.reconcile())
}

func TestAuditDetectsMissingDayPart(t *testing.T) {
	t.Parallel()
	fixture := newSealFixture(t)
	fixture.settleOrders(2)
	fixture.sealEntries()
	fixture.execSQL("DELETE FROM day_parts")

	findings, err := fixture.store.Audit(t.Context(), fixture.tenantID)
	require.NoError(t, err)
	require.NotEmpty(t, findings.Mismatches)
	for _, mismatch := range findings.Mismatches {
		assert.EqualValues(t, "account_total", mismatch.Record)
	}
}
