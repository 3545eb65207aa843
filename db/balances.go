package db

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// Every valid ID sorts between these bounds.
const idLowerBound, idUpperBound ident.ID = "!", "~"

// ownerRangeGrowthFactor widens each successive owner range, to compensate for owners with a zero balance.
const ownerRangeGrowthFactor = 4

var (
	selectBalances = mustGetStatement("Balances")
	selectNthOwner = mustGetStatement("NthOwner")
)

// Snapshot selects the ledger in one currency at one point in time.
type Snapshot struct {
	Currency money.Currency      `json:"currency"`
	AsOf     calendar.DateOrTime `json:"as_of,omitzero" doc:"The last day or instant that counts. By default, now."`
}

// Range selects the ledger in one currency over a time range.
type Range struct {
	Snapshot
	From calendar.DateOrTime `json:"from,omitzero" doc:"The first day or instant. By default, the beginning."`
	To   calendar.DateOrTime `json:"to,omitzero" doc:"In place of as_of: the last day, or the first instant that is left out."`
}

// reportView is a database snapshot of the ledger in one currency over the range [start, end).
type reportView struct {
	*tx
	currency   money.Currency
	zone       *time.Location
	start, end time.Time
}

// withReportView calls read on one snapshot, so that a report's figures are consistent.
func withReportView[T any](ctx context.Context, s *Store, tenantID uuid.UUID, r Range, read func(reportView) (T, error)) (result T, err error) {
	if r.AsOf != "" && r.To != "" {
		return result, problem.Invalid("to", "can't be given with as_of")
	}
	err = s.runSnapshot(ctx, tenantID, func(t *tx) error {
		tenantRow, err := queryRow[tenant.Tenant](ctx, t, ErrUnknownKey, selectTenant, tenantID)
		if err != nil {
			return err
		}
		v := reportView{tx: t, currency: r.Currency, zone: tenantRow.TimeZone.Location(), end: maxTime}
		if r.From != "" {
			v.start = r.From.StartTime(v.zone)
		}
		if r.AsOf != "" {
			v.end = r.AsOf.InclusiveEndTime(v.zone)
		} else if r.To != "" {
			v.end = r.To.EndTime(v.zone)
		}
		if !v.start.Before(v.end) {
			return problem.Invalid("from", "must be before the end of the range")
		}
		result, err = read(v)
		return err
	})
	return result, err
}

// balanceFilter selects balances by account and owner range. If both bounds are empty, it selects account totals.
type balanceFilter struct {
	accounts              []ledger.Account
	firstOwner, lastOwner ident.ID
	// limit, if non-zero, caps the row count and excludes zero balances.
	limit int
}

func newBalanceFilter(account ledger.Account, owner ident.ID) balanceFilter {
	return balanceFilter{accounts: []ledger.Account{account}, firstOwner: owner, lastOwner: owner}
}

// listBalancesBefore returns the balances of the entries effective before cutoff.
func (v reportView) listBalancesBefore(ctx context.Context, cutoff time.Time, filter balanceFilter) ([]ledger.Balance, error) {
	if cutoff.IsZero() {
		return nil, nil
	}
	day, dayStart := v.getDay(cutoff)
	balances, err := queryRows[ledger.Balance](ctx, v.tx, selectBalances,
		v.tenantID, v.currency, toStrings(filter.accounts), filter.firstOwner, filter.lastOwner, day, dayStart, cutoff, filter.limit)
	for i, balance := range balances {
		balances[i].Currency, balances[i].BalanceMinor = v.currency, balance.Account.ComputeBalance(balance.DebitMinor, balance.CreditMinor)
	}
	return balances, err
}

// getBalanceBefore is listBalancesBefore for one account or, if owner is set, one owner's sub-account.
func (v reportView) getBalanceBefore(ctx context.Context, cutoff time.Time, account ledger.Account, owner ident.ID) (ledger.Balance, error) {
	balances, err := v.listBalancesBefore(ctx, cutoff, newBalanceFilter(account, owner))
	if len(balances) == 0 {
		return ledger.Balance{Account: account, OwnerID: owner, Currency: v.currency}, err
	}
	return balances[0], err
}

// getDay returns the date of timestamp in the tenant's time zone, and the start of that day.
func (v reportView) getDay(timestamp time.Time) (date, start time.Time) {
	if timestamp.Equal(maxTime) {
		return maxTime, maxTime
	}
	day := calendar.ToDate(timestamp, v.zone)
	return day.ToUTCMidnight(), day.StartTime(v.zone)
}

// GetBalance returns the balance of account or, if owner is set, of that owner's sub-account.
func (s *Store) GetBalance(ctx context.Context, tenantID uuid.UUID, snapshot Snapshot, account ledger.Account, owner ident.ID) (ledger.Balance, error) {
	return withReportView(ctx, s, tenantID, Range{Snapshot: snapshot}, func(v reportView) (ledger.Balance, error) {
		return v.getBalanceBefore(ctx, v.end, account, owner)
	})
}

// ListOwnerBalances returns a page of the owners whose balance on an account isn't zero.
func (s *Store) ListOwnerBalances(ctx context.Context, tenantID uuid.UUID, snapshot Snapshot, account ledger.Account, paging Paging) (Page[ledger.Balance], error) {
	if paging.Cursor != "" && ident.ID(paging.Cursor).Validate() != nil {
		return Page[ledger.Balance]{}, errInvalidCursor
	}
	return withReportView(ctx, s, tenantID, Range{Snapshot: snapshot}, func(v reportView) (Page[ledger.Balance], error) {
		return v.readOwnersPage(ctx, account, paging)
	})
}

func (v reportView) readOwnersPage(ctx context.Context, account ledger.Account, paging Paging) (Page[ledger.Balance], error) {
	balances, err := v.listBalancesAfterOwner(ctx, account, ident.ID(paging.Cursor), paging.getPageSize()+1)
	return newPage(balances, paging, func(last *ledger.Balance) string { return string(last.OwnerID) }), err
}

// listBalancesAfterOwner sums growing owner ranges until it has limit
// balances, so a page's cost is independent of the number of later owners.
func (v reportView) listBalancesAfterOwner(ctx context.Context, account ledger.Account, after ident.ID, limit int) (balances []ledger.Balance, err error) {
	for ownerCount := limit; len(balances) < limit && after != idUpperBound; ownerCount *= ownerRangeGrowthFactor {
		first := after + idLowerBound
		lastRow, err := queryRowOrZero[ledger.Balance](ctx, v.tx, selectNthOwner, v.tenantID, v.currency, account, first, ownerCount)
		if err != nil {
			return nil, err
		}
		after = cmp.Or(lastRow.OwnerID, idUpperBound)
		rangeBalances, err := v.listBalancesBefore(ctx, v.end, balanceFilter{accounts: []ledger.Account{account}, firstOwner: first, lastOwner: after, limit: limit - len(balances)})
		if err != nil {
			return nil, err
		}
		balances = append(balances, rangeBalances...)
	}
	return balances, nil
}
