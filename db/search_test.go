package db_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

var (
	testOwners   = []ident.ID{"p1", "p2", "p3", "p4"}
	testAccounts = []ledger.Account{ledger.CustomerWallet, ledger.AgentPayable}
	// The generated timestamps cross day boundaries and a month boundary.
	firstTimestamp = time.Date(2026, time.March, 29, 18, 0, 0, 0, time.UTC)
)

func generateTimestamp(random *rand.Rand) time.Time {
	return firstTimestamp.Add(time.Duration(random.IntN(24)) * 6 * time.Hour)
}

// postRandomEntries posts entries with up to five owner lines, some with repeated owners, and leaves the last entries unsealed.
func postRandomEntries(fixture *sealFixture, random *rand.Rand) (entries []ledger.Entry) {
	fixture.execSQL("SET session_replication_role = origin")
	for n := range 90 {
		e := ledger.Entry{JournalEntryID: uuid.Must(uuid.NewV7()), EffectiveAt: generateTimestamp(random), Currency: []money.Currency{"VND", "VND", "RUB"}[random.IntN(3)]}
		e.Lines = ledger.Lines{ledger.CashBank.Debit(1), ledger.OpeningEquity.Credit(1)}
		for range random.IntN(6) {
			amount := money.Minor(1 + random.IntN(1000))
			e.Lines = append(e.Lines, testAccounts[random.IntN(2)].Credit(amount).WithOwner(testOwners[random.IntN(4)]), ledger.CashBank.Debit(amount))
		}
		var accounts, owners []string
		var amounts []int64
		for _, line := range e.Lines {
			accounts, owners = append(accounts, string(line.Account)), append(owners, string(line.OwnerID))
			amounts = append(amounts, int64(line.DebitMinor-line.CreditMinor))
		}
		_, err := fixture.superuser.Exec(fixture.t.Context(), `
			INSERT INTO journal_entries (journal_entry_id, tenant_id, effective_at, recorded_at, effective_on, kind, currency, record_id, accounts, owners, amounts)
			VALUES ($1, $2, $3, now(), ($3 AT TIME ZONE 'UTC')::date, 'adjustment', $4, 'r', $5, $6, $7)`,
			e.JournalEntryID, fixture.tenantID, e.EffectiveAt, e.Currency, accounts, owners, amounts)
		require.NoError(fixture.t, err)
		if entries = append(entries, e); n%20 == 19 {
			fixture.sealEntries()
		}
	}
	slices.SortStableFunc(entries, func(left, right ledger.Entry) int { return left.EffectiveAt.Compare(right.EffectiveAt) })
	return entries
}

func newLineMatcher(account ledger.Account, owner ident.ID) func(ledger.Line) bool {
	return func(line ledger.Line) bool {
		return cmp.Or(account, line.Account) == line.Account && cmp.Or(owner, line.OwnerID) == line.OwnerID
	}
}

func TestListJournalEntriesMatchesFullScan(t *testing.T) {
	t.Parallel()
	fixture, random := newSealFixture(t), rand.New(rand.NewPCG(3, 4))
	entries := postRandomEntries(fixture, random)
	for _, lines := range []int{1, 1_000_000} { // below and above sparseLineThreshold
		fixture.execSQL(fmt.Sprint("UPDATE month_totals SET lines = ", lines))
		for range 60 {
			from := generateTimestamp(random)
			filter := db.JournalFilter{
				Account: append(testAccounts, "", ledger.BadDebtExpense)[random.IntN(4)], OwnerID: append(testOwners, "", "", "")[random.IntN(7)],
				Currency: []money.Currency{"", "RUB"}[random.IntN(2)], From: calendar.DateOrTime(from.Format(time.RFC3339)), Paging: db.Paging{Limit: new(7)},
			}
			var expected, actual []uuid.UUID
			for _, e := range entries {
				if !e.EffectiveAt.Before(from) && cmp.Or(filter.Currency, e.Currency) == e.Currency && slices.ContainsFunc(e.Lines, newLineMatcher(filter.Account, filter.OwnerID)) {
					expected = append(expected, e.JournalEntryID)
				}
			}
			for cursor := new(""); cursor != nil; {
				filter.Cursor = *cursor
				page, err := fixture.store.ListJournalEntries(t.Context(), fixture.tenantID, filter)
				require.NoError(t, err)
				for _, e := range page.Items {
					actual = append(actual, e.JournalEntryID)
				}
				cursor = page.NextCursor
			}
			assert.Equal(t, expected, actual, "%+v", filter)
		}
	}
}

func TestBalanceEqualsSumOfLines(t *testing.T) {
	t.Parallel()
	fixture, random := newSealFixture(t), rand.New(rand.NewPCG(5, 6))
	entries := postRandomEntries(fixture, random)
	for range 40 {
		timestamp, account := generateTimestamp(random).Add(-time.Duration(random.IntN(2))*time.Microsecond), testAccounts[random.IntN(2)]
		expected := map[ident.ID]money.Minor{}
		for _, e := range entries {
			for _, line := range e.Lines {
				if e.Currency == "VND" && !e.EffectiveAt.After(timestamp) && line.Account == account {
					expected[""] += line.CreditMinor
					expected[line.OwnerID] += line.CreditMinor
				}
			}
		}

		snapshot := db.Snapshot{Currency: "VND", AsOf: calendar.DateOrTime(timestamp.Format(time.RFC3339Nano))}
		for _, owner := range append(testOwners, "") {
			balance, err := fixture.store.GetBalance(t.Context(), fixture.tenantID, snapshot, account, owner)
			require.NoError(t, err)
			assert.Equal(t, expected[owner], balance.BalanceMinor, "%s of %q at %s", account, owner, timestamp)
		}
		page, err := fixture.store.ListOwnerBalances(t.Context(), fixture.tenantID, snapshot, account, db.Paging{})
		require.NoError(t, err)
		listed := map[ident.ID]money.Minor{}
		for _, balance := range page.Items {
			listed[""] += balance.BalanceMinor
			listed[balance.OwnerID] = balance.BalanceMinor
		}
		assert.Equal(t, expected, listed, "%s at %s", account, timestamp)
	}
}
