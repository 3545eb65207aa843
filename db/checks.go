package db

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/loyalty"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// ledgerCheck compares one entity type with the ledger. The header of queries/checks.sql describes how to write one.
type ledgerCheck struct {
	entityType audit.EntityType
	// expectedLines selects the journal lines that the entities imply.
	expectedLines statement
	// kinds are the entry kinds to compare with expectedLines. If it is empty, expectedLines selects both sides.
	kinds []ledger.Kind
	// onlyAccounts, if set, restricts the comparison to these accounts.
	onlyAccounts []ledger.Account
	// comparedWith names the other side in mismatch messages. The default is "the ledger".
	comparedWith string
}

type (
	kindList    = []ledger.Kind
	accountList = []ledger.Account
)

// The entry kinds that migration 019 posts to reclassify format 1's open orders to the current accounts.
const (
	saleReclassificationEntry ledger.Kind = "sale_reclassification"
	stepReclassificationEntry ledger.Kind = "step_reclassification"
)

var ledgerChecks = []ledgerCheck{
	{entityType: "settlement", expectedLines: mustGetStatement("CheckSettlements"), kinds: kindList{
		settlement.SettlementEntry, settlement.CODCollectionEntry, settlement.CODRemittanceEntry, settlement.GatewayFeeEntry, settlement.StepReleaseEntry, saleReclassificationEntry,
	}},
	{entityType: "topup", expectedLines: mustGetStatement("CheckTopups"), kinds: kindList{funds.TopupEntry, funds.TopupFeeEntry, funds.TopupReversalEntry}},
	{entityType: "gateway_transfer", expectedLines: mustGetStatement("CheckGatewayTransfers"), kinds: kindList{funds.GatewayTransferEntry}},
	{entityType: "debt_repayment", expectedLines: mustGetStatement("CheckDebtRepayments"), kinds: kindList{funds.DebtRepaymentEntry}},
	{entityType: "adjustment", expectedLines: mustGetStatement("CheckAdjustments"), kinds: kindList{funds.AdjustmentEntry}},
	{
		entityType: "refund", expectedLines: mustGetStatement("CheckRefunds"), kinds: kindList{refund.Entry},
		onlyAccounts: accountList{ledger.VATPayable, ledger.RevenueCommission, ledger.CashGateway, ledger.CustomerWallet, ledger.PartnerWallet},
	},
	{entityType: "refund", expectedLines: mustGetStatement("CheckUnappliedReturns"), kinds: kindList{refund.UnappliedReturnEntry}},
	{entityType: "earning", expectedLines: mustGetStatement("CheckEarnings")},
	{entityType: "earning", expectedLines: mustGetStatement("CheckEarningsByEvents"), comparedWith: "its events"},
	{
		entityType: "earning", expectedLines: mustGetStatement("CheckRecordedEarnings"), kinds: kindList{earning.Entry, earning.CancellationEntry},
		onlyAccounts: accountList{ledger.AgentCommissionExpense, ledger.MarketingExpense},
	},
	{entityType: "recipient", expectedLines: mustGetStatement("CheckRecipients")},
	{entityType: "step", expectedLines: mustGetStatement("CheckSteps"), kinds: kindList{step.EarningsEntry, step.ReversalEntry, stepReclassificationEntry}},
	{entityType: "payout_order", expectedLines: mustGetStatement("CheckPayoutOrders"), kinds: kindList{payout.PayoutEntry, payout.ReturnEntry}},
	{entityType: "warranty", expectedLines: mustGetStatement("CheckRecognizedRevenue"), kinds: kindList{warranty.RecognitionEntry, warranty.RecognitionReversalEntry}, onlyAccounts: accountList{ledger.RevenueWarranty}},
	{entityType: "warranty", expectedLines: mustGetStatement("CheckDeferredRevenue")},
	{entityType: "warranty_claim", expectedLines: mustGetStatement("CheckWarrantyClaims"), kinds: kindList{warranty.ClaimEntry, warranty.ClaimReversalEntry}},
	{entityType: "loyalty_reward", expectedLines: mustGetStatement("CheckLoyalty"), kinds: kindList{loyalty.ConfirmationEntry, loyalty.ClawbackEntry}},
	{entityType: "wallet_view", expectedLines: mustGetStatement("CheckWallets"), comparedWith: "the earnings"},
	{entityType: "live_balance", expectedLines: mustGetStatement("CheckLiveBalances")},
	{entityType: "account_total", expectedLines: mustGetStatement("CheckTotals")},
}

// listPostedKinds returns every entry kind that Reckon posts. An entry of any other kind belongs to no entity.
func listPostedKinds() kindList {
	posted := kindList{earning.DebtRecoveryEntry} // its payout order may not exist, so CheckRecipients covers it
	for _, c := range ledgerChecks {
		posted = append(posted, c.kinds...)
	}
	return posted
}

var (
	selectDifferences       = mustGetStatement("Differences")
	selectEntriesOfEntities = mustGetStatement("EntriesOfEntities")
)

type entityEntries struct {
	RecordID ident.ID
	EntryIDs []uuid.UUID
}

// run adds a mismatch to findings for each entity whose expected and posted lines differ.
func (c ledgerCheck) run(ctx context.Context, t *tx, findings *audit.Findings) error {
	firstIndex, comparedWith := len(findings.Mismatches), "the ledger"
	if c.comparedWith != "" {
		comparedWith = c.comparedWith
	}
	err := forEachRow(ctx, t, func(m *audit.Mismatch) error {
		m.Record, m.Detail = c.entityType, fmt.Sprintf("disagrees with %s on %s", comparedWith, m.Detail)
		findings.AddMismatch(*m)
		return nil
	}, "WITH claims AS (\n"+c.expectedLines.trimSemicolon()+"\n)\n"+selectDifferences, t.tenantID, toStrings(c.kinds), toStrings(c.onlyAccounts))
	mismatches := findings.Mismatches[firstIndex:]
	if err != nil || len(mismatches) == 0 || c.kinds == nil {
		return err
	}
	return forEachRow(ctx, t, func(row *entityEntries) error {
		m := &mismatches[slices.IndexFunc(mismatches, func(m audit.Mismatch) bool { return m.Subject == row.RecordID })]
		m.JournalEntryIDs = row.EntryIDs
		return nil
	}, selectEntriesOfEntities, t.tenantID, toStrings(c.kinds), mapSlice(mismatches, func(m audit.Mismatch) string { return string(m.Subject) }))
}
