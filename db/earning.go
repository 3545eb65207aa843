package db

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

var (
	earnings = entityKind[earning.Earning]{
		table:     newTable[earning.Earning]("earnings", "earning_id").withPopulateFunc(populateEarnings),
		lockClass: recipientLock, getParentID: func(e *earning.Earning) ident.ID { return e.RecipientID },
	}

	selectHoldsOnEarnings = mustGetStatement("HoldsOnEarnings")
	selectEarningsSummary = mustGetStatement("EarningsSummary")
)

// Earnings reads recipients' earnings, including their holds.
func (s *Store) Earnings() Reader[earning.Earning] { return Reader[earning.Earning]{s, earnings.table} }

// RecordEarnings accrues the earnings that clients record.
func (s *Store) RecordEarnings(ctx context.Context, batch saga.Batch[earning.Request]) (saga.BatchResult, error) {
	return createBatch(ctx, s, earnings, batch, func(t *tx, _ []earning.Request) (createFunc[earning.Request, earning.Earning], error) {
		return func(r earning.Request) (*earning.Earning, error) {
			return earning.CreateFromRequest(t.UnitOfWork, r), nil
		}, nil
	})
}

// ConfirmEarning starts a recorded earning's payout delay.
func (s *Store) ConfirmEarning(ctx context.Context, request saga.CommandRequest[earning.Confirmation]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, earnings, request, func(t *tx, e *earning.Earning) error { return e.Confirm(t.UnitOfWork) })
}

// CancelEarning reverses a recorded earning.
func (s *Store) CancelEarning(ctx context.Context, request saga.CommandRequest[earning.Cancellation]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, earnings, request, func(t *tx, e *earning.Earning) error {
		if err := markFrozen(ctx, t, t.tenantID, e); err != nil {
			return err
		}
		return e.Revoke(t.UnitOfWork, request.Command)
	})
}

// SummaryQuery selects which of a recipient's earnings to sum.
type SummaryQuery struct {
	Currency money.Currency `json:"currency"`
	Kind     earning.Kind   `json:"kind,omitzero" doc:"By default both."`
}

// SummarizeEarnings returns the recipient's totals by state. They are all zero for an unknown recipient.
func (s *Store) SummarizeEarnings(ctx context.Context, tenantID uuid.UUID, recipient ident.ID, query SummaryQuery) (earning.Summary, error) {
	summaries, err := queryRows[earning.Summary](ctx, s, selectEarningsSummary, tenantID, recipient, query.Currency, query.Kind, s.Now())
	if err != nil {
		return earning.Summary{}, err
	}
	summaries[0].RecipientID, summaries[0].Currency = recipient, query.Currency
	return summaries[0], nil
}

// populateEarnings sets Holds and Frozen on the rows that are still owed.
func populateEarnings(ctx context.Context, s *Store, tenantID uuid.UUID, rows []*earning.Earning) error {
	owed := map[ident.ID]*earning.Earning{}
	var ids, recipients, orders []ident.ID
	for _, e := range rows {
		if e.OwedMinor > 0 {
			owed[e.EarningID] = e
			ids, recipients, orders = append(ids, e.EarningID), append(recipients, e.RecipientID), append(orders, e.OrderID)
		}
	}
	if len(owed) == 0 {
		return nil
	}
	type holdsRow struct {
		EarningID ident.ID
		Holds     []earning.Hold
	}
	err := forEachRow(ctx, s, func(row *holdsRow) error {
		owed[row.EarningID].Holds = row.Holds
		return nil
	}, selectHoldsOnEarnings, tenantID, toStrings(ids), toStrings(recipients), toStrings(orders), s.Now())
	if err != nil {
		return err
	}
	return markFrozen(ctx, s, tenantID, rows...)
}
