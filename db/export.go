package db

import (
	"context"
	"errors"
	"iter"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/report"
)

var errSnapshotAborted = errors.New("the snapshot transaction was aborted, and a retry would repeat pages")

// pageReader reads one page, and returns the next page's cursor or nil.
type pageReader[P any] func(reportView, Paging) (page P, nextCursor *string, err error)

// readAllPages yields every page from one snapshot, or ends with an error. It holds a
// connection until the loop ends, so the loop body must not wait for a network peer.
func readAllPages[P any](ctx context.Context, s *Store, tenantID uuid.UUID, r Range, readPage pageReader[P]) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		var started, stopped bool
		_, err := withReportView(ctx, s, tenantID, r, func(v reportView) (empty struct{}, err error) {
			if started {
				return empty, errSnapshotAborted
			}
			for cursor := new(""); cursor != nil && !stopped; {
				var page P
				if page, cursor, err = readPage(v, Paging{Cursor: *cursor, Limit: new(MaxPageSize)}); err != nil {
					return empty, err
				}
				started, stopped = true, !yield(page, nil)
			}
			return empty, nil
		})
		if err != nil && !stopped {
			yield(*new(P), err)
		}
	}
}

// readAllItems is readAllPages for a list, and yields its items.
func readAllItems[T any](ctx context.Context, s *Store, tenantID uuid.UUID, r Range, readPage func(reportView, Paging) (Page[T], error)) iter.Seq2[*T, error] {
	pages := readAllPages(ctx, s, tenantID, r, func(v reportView, paging Paging) ([]T, *string, error) {
		page, err := readPage(v, paging)
		return page.Items, page.NextCursor, err
	})
	return func(yield func(*T, error) bool) {
		for items, err := range pages {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range items {
				if !yield(&items[i], nil) {
					return
				}
			}
		}
	}
}

// StreamJournal yields each entry that matches f, from one snapshot. It ignores f.Paging. See readAllPages.
func (s *Store) StreamJournal(ctx context.Context, tenantID uuid.UUID, f JournalFilter) iter.Seq2[*ledger.Entry, error] {
	return readAllItems(ctx, s, tenantID, Range{From: f.From, To: f.To}, func(v reportView, paging Paging) (Page[ledger.Entry], error) {
		f.Paging = paging
		return searchJournal(ctx, v.tx, tenantID, f, v.start, v.end)
	})
}

// StreamOwnerBalances yields each owner's non-zero balance on account, from one snapshot. See readAllPages.
func (s *Store) StreamOwnerBalances(ctx context.Context, tenantID uuid.UUID, snapshot Snapshot, account ledger.Account) iter.Seq2[*ledger.Balance, error] {
	return readAllItems(ctx, s, tenantID, Range{Snapshot: snapshot}, func(v reportView, paging Paging) (Page[ledger.Balance], error) {
		return v.readOwnersPage(ctx, account, paging)
	})
}

// StreamStatement yields a statement's pages, at least one, from one snapshot. It ignores f.Paging. See readAllPages.
func (s *Store) StreamStatement(ctx context.Context, tenantID uuid.UUID, f StatementFilter) iter.Seq2[report.Statement, error] {
	return readAllPages(ctx, s, tenantID, f.Range, func(v reportView, paging Paging) (report.Statement, *string, error) {
		f.Paging = paging
		page, err := v.readStatementPage(ctx, f)
		return page, page.NextCursor, err
	})
}
