package db

import (
	"context"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

var (
	captures         = newTable[funds.Capture]("captures", "gateway_ref")
	topups           = entityKind[funds.Topup]{table: newTable[funds.Topup]("topups", "topup_id"), lockClass: entityLock}
	gatewayTransfers = entityKind[funds.GatewayTransfer]{table: newTable[funds.GatewayTransfer]("gateway_transfers", "transfer_id"), lockClass: entityLock}
	debtRepayments   = entityKind[funds.DebtRepayment]{table: newTable[funds.DebtRepayment]("debt_repayments", "repayment_id"), lockClass: entityLock}
	adjustments      = entityKind[funds.Adjustment]{table: newTable[funds.Adjustment]("adjustments", "adjustment_id"), lockClass: entityLock}

	deleteCapture = mustGetStatement("DeleteCapture")
)

// lockPayments locks refs and then balanceKeys, and returns the existing captures of refs.
func (t *tx) lockPayments(ctx context.Context, refs []ident.ID, balanceKeys []ledger.BalanceKey) (funds.Captures, error) {
	if err := t.lock(gatewayRefLock, refs...); err != nil {
		return nil, err
	}
	usedCaptures := captures.queueLoad(t, refs...)
	if err := t.lockBalances(ctx, balanceKeys...); err != nil {
		return nil, err
	}
	return usedCaptures, t.flush(ctx)
}

// Topups reads top-ups.
func (s *Store) Topups() Reader[funds.Topup] { return Reader[funds.Topup]{s, topups.table} }

// TopUp credits wallets with gateway payments.
func (s *Store) TopUp(ctx context.Context, group saga.Batch[funds.TopupRequest]) (saga.BatchResult, error) {
	return createOrMergeBatch(ctx, s, topups, group, func(t *tx, fresh, repeated []funds.TopupRequest) (itemHandlers[funds.TopupRequest, funds.Topup], error) {
		requests := slices.Concat(fresh, repeated)
		refs := mapSlice(requests, func(r funds.TopupRequest) ident.ID { return r.GatewayRef })
		used, err := t.lockPayments(ctx, refs, mapSlice(requests, funds.TopupRequest.WalletKey))
		return itemHandlers[funds.TopupRequest, funds.Topup]{
			create: func(r funds.TopupRequest) (*funds.Topup, error) { return funds.CreateTopup(t.UnitOfWork, r, used) },
			merge: func(r funds.TopupRequest, topup *funds.Topup) (bool, error) {
				return false, topup.CheckRepeatedAmount(t.UnitOfWork, r)
			},
		}, err
	})
}

// ReverseTopup reverses a top-up or an unapplied payment that was reported in error, and releases its gateway_ref.
func (s *Store) ReverseTopup(ctx context.Context, request saga.CommandRequest[funds.TopupReversal]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, topups, request, func(t *tx, topup *funds.Topup) error {
		if err := t.lock(orderLock, topup.OrderID); err != nil {
			return err
		}
		orders, reloaded := settlements.queueLoad(t, topup.OrderID), topups.queueLoad(t, topup.TopupID)
		if err := t.flush(ctx); err != nil {
			return err
		}
		*topup = *reloaded[topup.TopupID] // a late fee updates it under the order lock only
		order, balanceKeys := orders[topup.OrderID], []ledger.BalanceKey{topup.WalletKey()}
		if order != nil {
			balanceKeys = append(balanceKeys, order.AgentDebtKey())
		}
		t.allowBackdating(request.Command.OccurredAt)
		if _, err := t.lockPayments(ctx, []ident.ID{topup.GatewayRef}, balanceKeys); err != nil {
			return err
		}
		t.queueStatement(deleteCapture, t.tenantID, topup.GatewayRef)
		if order != nil {
			return order.ReverseUnapplied(t.UnitOfWork, topup, request.Command)
		}
		return topup.Reverse(t.UnitOfWork, request.Command, funds.BuildCaptureDebits(topup.AmountMinor, topup.GatewayFeeMinor))
	})
}

// loadUnappliedTopups returns the top-ups of the orders' unapplied payments, by ID. The orders must be locked.
func (t *tx) loadUnappliedTopups(ctx context.Context, orders ...*settlement.Settlement) (map[ident.ID]*funds.Topup, error) {
	var ids []ident.ID
	for _, order := range orders {
		ids = append(ids, mapSlice(order.Unapplied, func(u settlement.Unapplied) ident.ID { return u.TopupID })...)
	}
	return topups.load(ctx, t, ids...)
}

// attachUnappliedTopups sets Topup on each of usedCaptures that is an unapplied payment of orders.
func (t *tx) attachUnappliedTopups(ctx context.Context, usedCaptures funds.Captures, orders ...*settlement.Settlement) error {
	loaded, err := t.loadUnappliedTopups(ctx, orders...)
	for _, topup := range loaded {
		if capture := usedCaptures[topup.GatewayRef]; capture != nil && capture.Topup == nil {
			capture.Topup = topup
		}
	}
	return err
}

// GatewayTransfers reads the provider's payments to the bank.
func (s *Store) GatewayTransfers() Reader[funds.GatewayTransfer] {
	return Reader[funds.GatewayTransfer]{s, gatewayTransfers.table}
}

// TransferFromGateway records the provider's payments to the bank.
func (s *Store) TransferFromGateway(ctx context.Context, batch saga.Batch[funds.GatewayTransferRequest]) (saga.BatchResult, error) {
	return createBatch(ctx, s, gatewayTransfers, batch, func(t *tx, _ []funds.GatewayTransferRequest) (createFunc[funds.GatewayTransferRequest, funds.GatewayTransfer], error) {
		return func(r funds.GatewayTransferRequest) (*funds.GatewayTransfer, error) {
			balance, err := t.getGatewayBalance(ctx, r.Currency, t.GetBookingDate(t.ClampTime(r.OccurredAt)))
			if err != nil {
				return nil, err
			}
			return funds.PostGatewayTransfer(t.UnitOfWork, r, balance), nil
		}, t.lock(gatewayRefLock, gatewayTransfersLockID)
	})
}

// gatewayTransfersLockID serialises a tenant's gateway transfers, so that each sees the earlier ones.
const gatewayTransfersLockID ident.ID = "gateway transfers"

// getGatewayBalance returns the lower of cash_gateway at the end of a day and now, less the transaction's own transfers.
func (t *tx) getGatewayBalance(ctx context.Context, currency money.Currency, day calendar.Date) (money.Minor, error) {
	v := reportView{tx: t, currency: currency, zone: t.Tenant.TimeZone.Location()}
	atDayEnd, err := v.getBalanceBefore(ctx, day.AddDays(1).StartTime(v.zone), ledger.CashGateway, "")
	if err != nil {
		return 0, err
	}
	current, err := v.getBalanceBefore(ctx, maxTime, ledger.CashGateway, "")
	for _, entry := range t.Entries {
		for _, line := range entry.Lines {
			if entry.Currency == currency && line.Account == ledger.CashGateway {
				current.BalanceMinor += line.GetBalanceChange()
			}
		}
	}
	return min(atDayEnd.BalanceMinor, current.BalanceMinor), err
}

// DebtRepayments reads agents' debt repayments.
func (s *Store) DebtRepayments() Reader[funds.DebtRepayment] {
	return Reader[funds.DebtRepayment]{s, debtRepayments.table}
}

// RepayDebt records agents' debt repayments.
func (s *Store) RepayDebt(ctx context.Context, batch saga.Batch[funds.DebtRepaymentRequest]) (saga.BatchResult, error) {
	return createBatch(ctx, s, debtRepayments, batch, func(t *tx, requests []funds.DebtRepaymentRequest) (createFunc[funds.DebtRepaymentRequest, funds.DebtRepayment], error) {
		t.allowBackdating(mapSlice(requests, func(r funds.DebtRepaymentRequest) calendar.Timestamp { return r.OccurredAt })...)
		err := t.lockBalances(ctx, mapSlice(requests, funds.DebtRepaymentRequest.DebtKey)...)
		return func(r funds.DebtRepaymentRequest) (*funds.DebtRepayment, error) {
			return funds.RepayDebt(t.UnitOfWork, r)
		}, err
	})
}

// Adjustments reads manual journal entries.
func (s *Store) Adjustments() Reader[funds.Adjustment] {
	return Reader[funds.Adjustment]{s, adjustments.table}
}

// Adjust posts manual journal entries.
func (s *Store) Adjust(ctx context.Context, batch saga.Batch[funds.AdjustmentRequest]) (saga.BatchResult, error) {
	return createBatch(ctx, s, adjustments, batch, func(t *tx, requests []funds.AdjustmentRequest) (createFunc[funds.AdjustmentRequest, funds.Adjustment], error) {
		var balanceKeys, writtenOff []ledger.BalanceKey
		for _, r := range requests {
			t.allowBackdating(r.OccurredAt)
			balanceKeys, writtenOff = append(balanceKeys, r.ToLedgerLines().ListLiveBalanceKeys(r.Currency)...), append(writtenOff, r.ListWrittenOffDebts()...)
		}
		if err := t.lockBalances(ctx, balanceKeys...); err != nil {
			return nil, err
		}
		unpaid, err := t.loadUnpaidEarnings(ctx, mapSlice(writtenOff, func(debt ledger.BalanceKey) ident.ID { return debt.OwnerID }))
		return func(r funds.AdjustmentRequest) (*funds.Adjustment, error) {
			return funds.PostAdjustment(t.UnitOfWork, r, unpaid)
		}, err
	})
}
