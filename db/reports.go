package db

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/report"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var (
	selectDeferredByMonth = mustGetStatement("DeferredByMonth")
	selectDeferrals       = mustGetStatement("Deferrals")
)

// listOpeningAndClosingBalances returns the balances at the start and at the end of the view's range.
func (v reportView) listOpeningAndClosingBalances(ctx context.Context, filter balanceFilter) (opening, closing []ledger.Balance, err error) {
	if opening, err = v.listBalancesBefore(ctx, v.start, filter); err == nil {
		closing, err = v.listBalancesBefore(ctx, v.end, filter)
	}
	return opening, closing, err
}

// GetTrialBalance returns each account's opening balance, debits, credits and closing balance over a range.
func (s *Store) GetTrialBalance(ctx context.Context, tenantID uuid.UUID, r Range) (ledger.TrialBalance, error) {
	return withReportView(ctx, s, tenantID, r, func(v reportView) (ledger.TrialBalance, error) {
		opening, closing, err := v.listOpeningAndClosingBalances(ctx, balanceFilter{accounts: ledger.ListAccounts()})
		return ledger.NewTrialBalance(r.Currency, opening, closing), err
	})
}

// GetIncome returns the revenue and expenses over a range.
func (s *Store) GetIncome(ctx context.Context, tenantID uuid.UUID, r Range) (report.Income, error) {
	trial, err := s.GetTrialBalance(ctx, tenantID, r)
	return report.NewIncome(trial), err
}

// GetVAT returns the VAT over a range, by rate.
func (s *Store) GetVAT(ctx context.Context, tenantID uuid.UUID, r Range) (report.VAT, error) {
	return withReportView(ctx, s, tenantID, r, func(v reportView) (report.VAT, error) {
		opening, closing, err := v.listOpeningAndClosingBalances(ctx, balanceFilter{accounts: report.VATAccounts, lastOwner: idUpperBound})
		return report.NewVAT(r.Currency, opening, closing), err
	})
}

// GetDeferredRevenue returns how deferred revenue moved over a range, by month.
func (s *Store) GetDeferredRevenue(ctx context.Context, tenantID uuid.UUID, r Range) (report.DeferredRevenue, error) {
	return withReportView(ctx, s, tenantID, r, func(v reportView) (deferred report.DeferredRevenue, err error) {
		opening, err := v.getBalanceBefore(ctx, v.start, ledger.DeferredRevenue, "")
		if err != nil {
			return deferred, err
		}
		firstDay, firstDayStart := v.start, v.start
		if !v.start.IsZero() {
			firstDay, firstDayStart = v.getDay(v.start)
		}
		lastDay, lastDayStart := v.getDay(v.end)
		months, err := queryRows[report.DeferredMonth](ctx, v.tx, selectDeferredByMonth,
			tenantID, r.Currency, firstDay, firstDayStart, v.start, lastDay, lastDayStart, v.end)
		deferred = report.NewDeferredRevenue(r.Currency, opening.BalanceMinor, months)
		if err != nil || !v.end.Equal(maxTime) {
			return deferred, err
		}
		err = forEachRow(ctx, v.tx, func(group *deferralGroup) error {
			deferred.AddPendingRecognitions(&group.Deferral, group.Count, v.zone)
			return nil
		}, selectDeferrals, tenantID, r.Currency)
		return deferred, err
	})
}

// deferralGroup represents Count warranties with an identical schedule.
type deferralGroup struct {
	warranty.Deferral
	Count int64
}

// StatementFilter selects a page of a statement.
type StatementFilter struct {
	Account ledger.Account `json:"account" example:"customer_wallet"`
	OwnerID ident.ID       `json:"owner_id,omitzero"`
	Range
	Paging
}

var errStatementChanged = problem.Conflict("statement_changed",
	"an entry was backdated into a page that was already read: start again without cursor, or download the statement as a file").WithField("cursor")

// GetStatement returns a page of an account's entries with a running balance. The cursor contains
// that balance, so every page costs the same and continues from the previous one. The last page
// fails with errStatementChanged if the cursor's balance no longer matches the ledger's.
func (s *Store) GetStatement(ctx context.Context, tenantID uuid.UUID, f StatementFilter) (report.Statement, error) {
	return withReportView(ctx, s, tenantID, f.Range, func(v reportView) (report.Statement, error) {
		statement, err := v.readStatementPage(ctx, f)
		if err != nil || f.Cursor == "" || statement.NextCursor != nil {
			return statement, err
		}
		closing, err := v.getBalanceBefore(ctx, v.end, f.Account, f.OwnerID)
		if err == nil && closing.BalanceMinor != statement.ClosingMinor {
			err = errStatementChanged
		}
		return statement, err
	})
}

func (v reportView) readStatementPage(ctx context.Context, f StatementFilter) (statement report.Statement, err error) {
	var opening ledger.Balance
	search := JournalFilter{Account: f.Account, OwnerID: f.OwnerID, Currency: f.Currency, Paging: f.Paging}
	if f.Cursor == "" {
		opening, err = v.getBalanceBefore(ctx, v.start, f.Account, f.OwnerID)
	} else {
		balanceText, entryCursor, _ := strings.Cut(f.Cursor, "_")
		cursorBalance, parseErr := strconv.ParseInt(balanceText, 10, 64)
		if parseErr != nil || entryCursor == "" {
			err = errInvalidCursor
		}
		opening.BalanceMinor, search.Cursor = money.Minor(cursorBalance), entryCursor
	}
	if err != nil {
		return statement, err
	}
	page, err := searchJournal(ctx, v.tx, v.tenantID, search, v.start, v.end)
	statement = report.NewStatement(f.Account.BalanceKey(f.OwnerID, f.Currency), opening.BalanceMinor, page.Items)
	if page.NextCursor != nil {
		statement.NextCursor = new(fmt.Sprintf("%d_%s", statement.ClosingMinor, *page.NextCursor))
	}
	return statement, err
}
