package db

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// sparseLineThreshold is the line count below which a search reads and sorts all matching entries.
const sparseLineThreshold = 5000

var (
	selectEntriesInOrder = buildSearchStatement("EntriesInOrder")
	selectEntriesOfOwner = buildSearchStatement("EntriesOfOwner")
	selectSparseEntries  = buildSearchStatement("SparseEntries")
	selectSealedLines    = mustGetStatement("SealedLines")
	selectJournalEntry   = mustGetStatement("JournalEntry")

	maxTime = time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)
)

func buildSearchStatement(accessPath string) statement {
	return mustGetStatement("MatchingEntries") + "\n" + mustGetStatement(accessPath)
}

// entryRow is an entry as it is stored, with its lines as arrays.
type entryRow struct {
	JournalEntryID uuid.UUID
	Kind           ledger.Kind
	RecordID       ident.ID
	OrderID        ident.ID
	Memo           ident.Text
	Currency       money.Currency
	EffectiveAt    time.Time
	EffectiveOn    calendar.Date
	RecordedAt     time.Time
	KeyID          uuid.UUID
	VATBPS         money.BPS
	TaxableMinor   money.Minor
	Accounts       []string
	Owners         []string
	Amounts        []int64
}

func newEntryRow(e ledger.Entry) *entryRow {
	return &entryRow{
		JournalEntryID: e.JournalEntryID, Kind: e.Kind, RecordID: e.RecordID, OrderID: e.OrderID, Memo: e.Memo, Currency: e.Currency,
		EffectiveAt: e.EffectiveAt, EffectiveOn: e.EffectiveOn, RecordedAt: e.RecordedAt, KeyID: e.KeyID, VATBPS: e.VATBPS, TaxableMinor: e.TaxableMinor,
		Accounts: mapSlice(e.Lines, func(l ledger.Line) string { return string(l.Account) }),
		Owners:   mapSlice(e.Lines, func(l ledger.Line) string { return string(l.OwnerID) }),
		Amounts:  mapSlice(e.Lines, func(l ledger.Line) int64 { return int64(l.DebitMinor - l.CreditMinor) }),
	}
}

func (r entryRow) toEntry() ledger.Entry {
	lines := make(ledger.Lines, min(len(r.Accounts), len(r.Owners), len(r.Amounts))) // reconciliation reads rows that were tampered with
	for i, amount := range r.Amounts[:len(lines)] {
		lines[i] = ledger.Line{
			Account: ledger.Account(r.Accounts[i]), OwnerID: ident.ID(r.Owners[i]),
			DebitMinor: money.Minor(max(amount, 0)), CreditMinor: money.Minor(max(-amount, 0)),
		}
	}
	return ledger.Entry{
		Lines: lines, JournalEntryID: r.JournalEntryID, Kind: r.Kind, RecordID: r.RecordID, OrderID: r.OrderID, Memo: r.Memo,
		Currency: r.Currency, EffectiveAt: r.EffectiveAt, EffectiveOn: r.EffectiveOn, RecordedAt: r.RecordedAt, KeyID: r.KeyID,
		VATBPS: r.VATBPS, TaxableMinor: r.TaxableMinor,
	}
}

// postEntries is the only write path to the journal. The table's constraints and triggers enforce its invariants.
func (t *tx) postEntries(ctx context.Context, entries []ledger.Entry) error {
	return insertRows(ctx, t, "journal_entries", mapSlice(entries, newEntryRow))
}

// JournalFilter selects entries. If both Account and OwnerID are set, they must match the same line.
type JournalFilter struct {
	OrderID  ident.ID            `json:"order_id,omitzero"`
	Account  ledger.Account      `json:"account,omitzero"`
	OwnerID  ident.ID            `json:"owner_id,omitzero"`
	Currency money.Currency      `json:"currency,omitzero"`
	From     calendar.DateOrTime `json:"from,omitzero" doc:"The first day or instant."`
	To       calendar.DateOrTime `json:"to,omitzero" doc:"The last day, or the first instant that is left out."`
	Paging
}

// ListJournalEntries returns a page of entries ordered by effective time.
func (s *Store) ListJournalEntries(ctx context.Context, tenantID uuid.UUID, f JournalFilter) (Page[ledger.Entry], error) {
	tenantRow, err := s.GetTenant(ctx, tenantID)
	if err != nil {
		return Page[ledger.Entry]{}, err
	}
	from, to := time.Time{}, maxTime
	if f.From != "" {
		from = f.From.StartTime(tenantRow.TimeZone.Location())
	}
	if f.To != "" {
		to = f.To.EndTime(tenantRow.TimeZone.Location())
	}
	return searchJournal(ctx, s, tenantID, f, from, to)
}

// searchJournal uses from and to instead of f.From and f.To, because the caller has the tenant's time zone.
func searchJournal(ctx context.Context, executor queryExecutor, tenantID uuid.UUID, f JournalFilter, from, to time.Time) (page Page[ledger.Entry], err error) {
	afterID := uuid.Nil
	if f.Cursor != "" {
		if from, afterID, err = parseJournalCursor(f.Cursor); err != nil {
			return page, err
		}
	}
	search, err := f.chooseSearchStatement(ctx, executor, tenantID)
	if err != nil {
		return page, err
	}
	rows, err := queryRows[entryRow](ctx, executor, search, customPlanMode, tenantID, from, afterID, to, f.OrderID, f.Account, f.OwnerID, f.Currency, f.getPageSize()+1)
	return newPage(mapSlice(rows, entryRow.toEntry), f.Paging, formatJournalCursor), err
}

// chooseSearchStatement selects the access path for f. All paths return the same entries.
func (f JournalFilter) chooseSearchStatement(ctx context.Context, executor queryExecutor, tenantID uuid.UUID) (statement, error) {
	switch {
	case f.OrderID != "" || f.Account == "" && f.OwnerID == "" && f.Currency == "":
		return selectEntriesInOrder, nil
	case f.OwnerID != "":
		return selectEntriesOfOwner, nil
	}
	searchedAccounts := ledger.ListAccounts()
	if f.Account != "" {
		searchedAccounts = accountList{f.Account}
	}
	sealed, err := queryRowOrZero[struct{ Lines int64 }](ctx, executor, selectSealedLines, tenantID, toStrings(searchedAccounts), f.Currency)
	if sealed.Lines < sparseLineThreshold {
		return selectSparseEntries, err
	}
	return selectEntriesInOrder, err
}

// GetJournalEntry returns one entry.
func (s *Store) GetJournalEntry(ctx context.Context, tenantID, entryID uuid.UUID) (*ledger.Entry, error) {
	row, err := queryRow[entryRow](ctx, s, problem.NotFound("journal entry", entryID.String()), selectJournalEntry, tenantID, entryID)
	if err != nil {
		return nil, err
	}
	return new(row.toEntry()), nil
}

func formatJournalCursor(last *ledger.Entry) string {
	return fmt.Sprintf("%d_%s", last.EffectiveAt.UnixMicro(), last.JournalEntryID)
}

func parseJournalCursor(cursor string) (time.Time, uuid.UUID, error) {
	timeText, idText, _ := strings.Cut(cursor, "_")
	micros, timeErr := strconv.ParseInt(timeText, 10, 64)
	id, idErr := uuid.Parse(idText)
	if timeErr != nil || idErr != nil || micros < 0 || micros > maxTime.UnixMicro() {
		return time.Time{}, uuid.Nil, errInvalidCursor
	}
	return time.UnixMicro(micros), id, nil
}
