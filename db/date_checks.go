package db

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/loyalty"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var (
	selectEntriesBeforeCauses = mustGetStatement("EntriesBeforeCauses")
	selectNegativeDayEnds     = mustGetStatement("NegativeDayEnds")
)

// causeRule requires that an entry of kind effect is not dated before the first
// entry of kind cause for the same order or, if it has no order, the same entity.
type causeRule struct{ effect, cause ledger.Kind }

func listCauseRules() []causeRule {
	return []causeRule{
		{settlement.CODRemittanceEntry, settlement.CODCollectionEntry},
		{settlement.SettlementEntry, settlement.CODCollectionEntry},
		{settlement.GatewayFeeEntry, settlement.SettlementEntry},
		{refund.Entry, settlement.SettlementEntry},
		{refund.Entry, settlement.CODRemittanceEntry},
		{refund.UnappliedReturnEntry, funds.TopupEntry},
		{funds.TopupFeeEntry, funds.TopupEntry},
		{funds.TopupReversalEntry, funds.TopupEntry},
		{step.ReversalEntry, step.EarningsEntry},
		{earning.CancellationEntry, earning.Entry},
		{payout.ReturnEntry, payout.PayoutEntry},
		{warranty.RecognitionEntry, settlement.SettlementEntry},
		{warranty.ClaimReversalEntry, warranty.ClaimEntry},
		{loyalty.ConfirmationEntry, settlement.SettlementEntry},
		{loyalty.ClawbackEntry, loyalty.ConfirmationEntry},
	}
}

// dateFinding is a mismatch, and whether format 1 posted it.
type dateFinding struct {
	audit.Mismatch
	IsFormat1 bool
}

// checkDates finds entries that precede their causes, and balances that are negative at the end of a day.
func (t *tx) checkDates(ctx context.Context, findings *audit.Findings) error {
	addFinding := func(finding *dateFinding) error {
		if finding.IsFormat1 {
			findings.AddFormat1(finding.Mismatch)
		} else {
			findings.AddMismatch(finding.Mismatch)
		}
		return nil
	}
	rules := listCauseRules()
	err := forEachRow(ctx, t, addFinding, selectEntriesBeforeCauses, t.tenantID,
		mapSlice(rules, func(r causeRule) string { return string(r.effect) }), mapSlice(rules, func(r causeRule) string { return string(r.cause) }))
	if err != nil {
		return err
	}
	return forEachRow(ctx, t, addFinding, selectNegativeDayEnds, t.tenantID, toStrings(ledger.ListNonNegativeAccounts()))
}
