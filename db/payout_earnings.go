package db

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
)

// A payout order may have 100,000 earnings, so these statements update
// them in bulk and return only sums, unless the earnings need events.
var (
	selectPayoutQueue           = mustGetStatement("PayoutQueue")
	draftEarnings               = mustGetStatement("DraftEarnings")
	selectDuesOfDraft           = mustGetStatement("DuesOfDraft")
	selectOldestEarningsOfDraft = mustGetStatement("OldestEarningsOfDraft")
	selectLatestEarningOfOrder  = mustGetStatement("LatestEarningOfOrder")
	selectPaidEarningsOfItem    = mustGetStatement("PaidEarningsOfItem")
	saveRecoveredEarnings       = mustGetStatement("SaveRecoveredEarnings")
	releaseHeldEarnings         = mustGetStatement("ReleaseHeldEarnings")
	releaseEarnings             = mustGetStatement("ReleaseEarnings")
	payEarnings                 = mustGetStatement("PayEarnings")
)

// buildEarningsArguments returns the arguments of a statement that updates an order's
// earnings: the tenant ID, ids, the order ID, the audit fields, and extraArgs.
func (t *tx) buildEarningsArguments(order *payout.Order, ids []ident.ID, extraArgs ...any) []any {
	return append([]any{t.tenantID, toStrings(ids), order.PayoutOrderID, t.Now, (*uuidAdapter)(&t.Origin.KeyID), t.Run.WorkflowID, t.Run.RunID}, extraArgs...)
}

// draftEarnings assigns payable earnings to order, up to its recipient limit, and returns the amount due to each recipient.
func (t *tx) draftEarnings(ctx context.Context, order *payout.Order, recipientIDs []ident.ID) ([]payout.AmountDue, error) {
	queue, err := queryRows[payout.AmountDue](ctx, t, selectPayoutQueue, t.tenantID, recipientIDs, t.Now, order.Kind, order.Currency)
	if err != nil {
		return nil, err
	}
	if err := t.lockBalances(ctx, order.ListDebtKeys(queue)...); err != nil {
		return nil, err
	}
	return queryRows[payout.AmountDue](ctx, t, draftEarnings, t.buildEarningsArguments(order, order.SelectRecipients(t.UnitOfWork, queue), order.Kind, order.Currency)...)
}

// loadDraftDues returns the amount still due to each recipient, excluding
// the earnings held since drafting, and the IDs of those earnings.
func (t *tx) loadDraftDues(ctx context.Context, order *payout.Order) (dues []payout.AmountDue, heldIDs []ident.ID, err error) {
	type dueRow struct {
		payout.AmountDue
		Held []ident.ID
	}
	err = forEachRow(ctx, t, func(row *dueRow) error {
		dues, heldIDs = append(dues, row.AmountDue), append(heldIDs, row.Held...)
		return nil
	}, selectDuesOfDraft, t.tenantID, toStrings(payout.ListRecipients(order.Items)), order.PayoutOrderID, t.Now)
	return dues, heldIDs, err
}

// deductDebt loads the recipients' debts, and splits dues into the payable part and the part recoverable as debt.
func (t *tx) deductDebt(ctx context.Context, order *payout.Order, dues []payout.AmountDue) (payable, recoverable []payout.AmountDue, err error) {
	if err := t.lockBalances(ctx, order.ListDebtKeys(dues)...); err != nil {
		return nil, nil, err
	}
	payable, recoverable = order.DeductDebt(t.UnitOfWork, dues)
	return payable, recoverable, nil
}

// recoverDebt posts the recoverable amounts from deductDebt, and deducts them from the order's oldest earnings.
func (t *tx) recoverDebt(ctx context.Context, order *payout.Order, recoverable []payout.AmountDue) error {
	if len(recoverable) == 0 {
		return nil
	}
	oldest, err := queryRows[earning.Earning](ctx, t, selectOldestEarningsOfDraft, t.tenantID,
		mapSlice(recoverable, func(due payout.AmountDue) ident.ID { return due.RecipientID }),
		mapSlice(recoverable, func(due payout.AmountDue) money.Minor { return due.AmountMinor }),
		order.PayoutOrderID)
	if err != nil {
		return err
	}
	changed := earning.RecoverDebt(t.UnitOfWork, order.Key(), mapSlice(oldest, func(e earning.Earning) *earning.Earning { return &e }))
	t.queueStatement(saveRecoveredEarnings, t.buildEarningsArguments(order,
		mapSlice(changed, func(e *earning.Earning) ident.ID { return e.EarningID }),
		mapSlice(changed, func(e *earning.Earning) earning.Status { return e.Status }),
		mapSlice(changed, func(e *earning.Earning) money.Minor { return e.OwedMinor }),
		mapSlice(changed, func(e *earning.Earning) money.Minor { return e.RecoveredMinor }))...)
	return nil
}

// payEarnings marks the earnings of items as paid.
func (t *tx) payEarnings(ctx context.Context, order *payout.Order, items []payout.Item) error {
	paid := map[ident.ID]money.Minor{}
	err := forEachRow(ctx, t, func(e *earning.Earning) error {
		e.Kind, e.Currency = order.Kind, order.Currency
		e.MarkPaid(t.UnitOfWork)
		paid[e.RecipientID] += e.PaidMinor
		return nil
	}, payEarnings, t.buildEarningsArguments(order, payout.ListRecipients(items))...)
	if err != nil {
		return err
	}
	return payout.CheckPaid(items, paid)
}
