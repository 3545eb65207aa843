package db

import (
	"context"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// itemsPerWrite limits how many recipients' earning events are in memory at once.
const itemsPerWrite = 50

var (
	payoutOrders         = entityKind[payout.Order]{table: newTable[payout.Order]("payout_orders", "payout_order_id"), lockClass: payoutOrderLock}
	payoutOrderSummaries = newView[payout.Summary]("payout_order_summaries", "payout_order_id")

	selectPayoutOrderIDExists = mustGetStatement("PayoutOrderIDExists")
	nextPayoutNumber          = mustGetStatement("NextPayoutNumber")
)

// PayoutOrders reads payout orders with their items.
func (s *Store) PayoutOrders() Reader[payout.Order] {
	return Reader[payout.Order]{s, payoutOrders.table}
}

// PayoutOrderSummaries reads payout orders without their items.
func (s *Store) PayoutOrderSummaries() Reader[payout.Summary] {
	return Reader[payout.Summary]{s, payoutOrderSummaries}
}

// DraftPayout recovers debt from the payable earnings, and creates a draft order for the remainder.
func (s *Store) DraftPayout(ctx context.Context, batch saga.Batch[payout.Request]) (saga.BatchResult, error) {
	return createBatch(ctx, s, payoutOrders, batch, func(t *tx, requests []payout.Request) (createFunc[payout.Request, payout.Order], error) {
		return func(r payout.Request) (*payout.Order, error) { return t.draftPayout(ctx, r) }, t.lockPayees(requests)
	})
}

func (t *tx) lockPayees(requests []payout.Request) error {
	var recipients []ident.ID
	for _, r := range requests {
		if r.RecipientIDs == nil {
			return t.lockAll(recipientLock)
		}
		recipients = append(recipients, r.RecipientIDs...)
	}
	return t.lock(recipientLock, recipients...)
}

func (t *tx) draftPayout(ctx context.Context, r payout.Request) (*payout.Order, error) {
	id, err := queryRow[struct{ Taken bool }](ctx, t, books.ErrInvariantViolation, selectPayoutOrderIDExists, r.PayoutOrderID)
	if err != nil {
		return nil, err
	}
	if id.Taken {
		return nil, problem.Conflict(problem.CodeIDConflict, "payout_order_id is taken; choose a new UUID").WithField("payout_order_id")
	}
	order := payout.NewDraft(r)
	t.queueStatement("SAVEPOINT draft")
	dues, err := t.draftEarnings(ctx, order, r.RecipientIDs)
	if err != nil {
		return nil, err
	}
	payable, recoverable, err := t.deductDebt(ctx, order, dues)
	if err != nil {
		return nil, err
	}
	if err := order.SetItems(payable); err != nil {
		t.queueStatement("ROLLBACK TO SAVEPOINT draft")
		return nil, err
	}
	if err := t.recoverDebt(ctx, order, recoverable); err != nil {
		return nil, err
	}
	number, err := queryRow[struct{ Last int }](ctx, t, books.ErrInvariantViolation, nextPayoutNumber, t.tenantID, payout.GetNumberingYear(t.UnitOfWork))
	if err != nil {
		return nil, err
	}
	order.CreateDraft(t.UnitOfWork, number.Last)
	return order, nil
}

// GetPayoutState returns a payout order's state. A payout order has no deadline.
func (s *Store) GetPayoutState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return loadState(ctx, s, payoutOrders, ref)
}

// ApprovePayout checks a draft's holds, refunds and debt again, and freezes its items.
func (s *Store) ApprovePayout(ctx context.Context, request saga.CommandRequest[payout.Approval]) (saga.CommandResult, error) {
	return executePayoutCommand(ctx, s, request, func(t *tx, order *payout.Order) error {
		if err := order.CheckApprovable(); err != nil {
			return err
		}
		dues, heldIDs, err := t.loadDraftDues(ctx, order)
		if err != nil {
			return err
		}
		payable, recoverable, err := t.deductDebt(ctx, order, dues)
		if err != nil {
			return err
		}
		if len(heldIDs) > 0 { // rolled back if nothing is payable, so the draft keeps its items until the holds end
			t.queueStatement(releaseHeldEarnings, t.buildEarningsArguments(order, heldIDs)...)
		}
		if err := order.Approve(t.UnitOfWork, request.Command, payable); err != nil {
			// A changed total keeps the new items but recovers no debt, so the earnings of a dropped item must leave the draft.
			t.queueStatement(releaseEarnings, t.buildEarningsArguments(order, order.ListUnpaidRecipients(recoverable))...)
			return err
		}
		return t.recoverDebt(ctx, order, recoverable)
	})
}

// MarkPayoutPaid commits the order, its items, every earning in it, the entry and all their events.
func (s *Store) MarkPayoutPaid(ctx context.Context, request saga.CommandRequest[payout.Payment]) (saga.CommandResult, error) {
	return executePayoutCommand(ctx, s, request, func(t *tx, order *payout.Order) error {
		var latest earning.Earning
		if !request.Command.OccurredAt.IsZero() {
			var err error
			latest, err = queryRowOrZero[earning.Earning](ctx, t, selectLatestEarningOfOrder, t.tenantID, toStrings(payout.ListRecipients(order.Items)), order.PayoutOrderID)
			if err != nil {
				return err
			}
		}
		if err := order.MarkPaid(t.UnitOfWork, request.Command, latest.OccurredAt); err != nil {
			return err
		}
		for items := range slices.Chunk(order.Items, itemsPerWrite) {
			if err := t.payEarnings(ctx, order, items); err != nil {
				return err
			}
			if err := t.writeChanges(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// RejectPayout closes an approved order, offsets its earnings against debt, and releases the rest.
func (s *Store) RejectPayout(ctx context.Context, request saga.CommandRequest[payout.Rejection]) (saga.CommandResult, error) {
	return executePayoutCommand(ctx, s, request, func(t *tx, order *payout.Order) error {
		if err := order.Reject(t.UnitOfWork, request.Command); err != nil {
			return err
		}
		_, recoverable, err := t.deductDebt(ctx, order, order.ListDues())
		if err != nil {
			return err
		}
		if err := t.recoverDebt(ctx, order, recoverable); err != nil {
			return err
		}
		t.queueStatement(releaseEarnings, t.buildEarningsArguments(order, payout.ListRecipients(order.Items))...)
		return nil
	})
}

// CancelPayout closes a draft, and releases its earnings.
func (s *Store) CancelPayout(ctx context.Context, request saga.CommandRequest[payout.Cancellation]) (saga.CommandResult, error) {
	return executePayoutCommand(ctx, s, request, func(t *tx, order *payout.Order) error {
		if err := order.Cancel(t.UnitOfWork); err != nil {
			return err
		}
		t.queueStatement(releaseEarnings, t.buildEarningsArguments(order, payout.ListRecipients(order.Items))...)
		return nil
	})
}

// ReturnPayoutItem makes the amount of a returned transfer payable again.
func (s *Store) ReturnPayoutItem(ctx context.Context, request saga.CommandRequest[payout.Return]) (saga.CommandResult, error) {
	return executePayoutCommand(ctx, s, request, func(t *tx, order *payout.Order) error {
		item := order.FindItem(request.Command.PayoutOrderItemID)
		if item == nil {
			return problem.NotFound("payout order item", request.Command.PayoutOrderItemID.String())
		}
		if err := t.lockBalances(ctx, ledger.AgentDebt.BalanceKey(item.RecipientID, order.Currency)); err != nil {
			return err
		}
		paid, err := queryRows[earning.Earning](ctx, t, selectPaidEarningsOfItem, t.tenantID, item.RecipientID, order.PayoutOrderID)
		if err != nil {
			return err
		}
		return order.ReturnItem(t.UnitOfWork, request.Command, item, paid)
	})
}

// executePayoutCommand runs a command with the order's recipients locked,
// because its status determines whether their earnings are frozen.
func executePayoutCommand[C saga.Command](ctx context.Context, s *Store, request saga.CommandRequest[C], act entityAction[payout.Order]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, payoutOrders, request, func(t *tx, order *payout.Order) error {
		if err := t.lock(recipientLock, payout.ListRecipients(order.Items)...); err != nil {
			return err
		}
		return act(t, order)
	})
}
