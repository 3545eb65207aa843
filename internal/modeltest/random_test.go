package modeltest

import (
	"flag"
	"slices"
	"testing"
)

const (
	// maxExtraSteps limits how long a run continues past -steps to reach its missing cases.
	maxExtraSteps = 3000
	// compareInterval and auditInterval count the actions between calls of compareEntities and of compareAll.
	compareInterval = 5
	auditInterval   = 50
)

var stepsFlag = flag.Int("steps", 400, "minimum number of steps for each seed")

// action sends requests and makes the same change to the model. It does nothing if no entity is in a suitable state.
type action func(*simulation)

var actions = []struct {
	weight int
	run    action
}{
	{8, (*simulation).createSoloOrder},
	{2, (*simulation).topUpWallet},
	{4, (*simulation).createWalletOrder},
	{3, (*simulation).captureAwaitedPayment},
	{1, (*simulation).reportLateFee},
	{2, (*simulation).capturePaidOrder},
	{4, (*simulation).returnSecondCapture},
	{4, (*simulation).collectCash},
	{5, (*simulation).remitCash},
	{3, (*simulation).repayDebt},
	{2, (*simulation).voidUnpaidOrder},
	{3, (*simulation).planRandomOrder},
	{5, (*simulation).payPlannedOrder},
	{4, withStep((*simulation).startStepWithCrew, "open")},
	{2, withStep((*simulation).answerRandomInvitation, "in_progress")},
	{2, withStep((*simulation).overrideSplit, "in_progress")},
	{6, withStep((*simulation).completeStep, "in_progress")},
	{1, withStep((*simulation).cancelStep, "open", "in_progress")},
	{14, (*simulation).refundOrder},
	{4, (*simulation).reportRefundResult},
	{2, (*simulation).openComplaint},
	{3, (*simulation).resolveComplaint},
	{2, (*simulation).recordEarning},
	{3, (*simulation).confirmEarning},
	{1, (*simulation).cancelEarning},
	{2, (*simulation).confirmRewards},
	{2, (*simulation).redeemLoyalty},
	{1, (*simulation).sellWarranty},
	{2, (*simulation).cancelWarranty},
	{5, (*simulation).advanceClock},
	{7, (*simulation).draftRandomPayout},
	{7, withPayout("draft", (*simulation).approvePayout)},
	{1, withPayout("draft", (*simulation).cancelPayout)},
	{6, withPayout("pending_payment", (*simulation).markPayoutPaid)},
	{3, withPayout("pending_payment", (*simulation).rejectPayout)},
	{4, withPayout("paid", (*simulation).returnRandomItem)},
	{20, (*simulation).retryRequest},
}

func listRandomCases() []string {
	routesWithCause := []string{"capture", "collection", "remittance", "refund", "repayment", "mark-paid", "payout return", "void", "warranty cancellation"}
	return slices.Concat(
		combineCases(routesWithCause, []string{caseBackdated, caseBeforeCause}),
		combineCases([]string{"top-up", "order", "wallet order", "step completion"}, []string{caseBackdated}),
		combineCases([]string{"provider refund", "refund result"}, []string{caseBeforeCause}),
		listCases("wallet order", "settled", "before its funds"),
		listCases("refund", slices.Concat(payoutStages, refundScopes, faults, bearers)...),
		listCases("capture return", "to wallet", "spent", "made by provider", "succeeded", "failed"),
		combineCases([]string{"retry: command", "retry: remittance"}, []string{noKey, sameKey, newKey}, []string{sameBody, restamped, changedDay, changedField}),
		listCases("retry: creation", sameBody, changedField),
		listCases("retry", "applied", "rejected command", "approval", "assignment", "split", "capture", "collection", "mark-paid", "rejection", "payout return", "void", "step completion"),
		listCases("day-end balance", nonNegativeAccounts...),
	)
}

func TestRandomRequestsMatchModel(t *testing.T) {
	t.Parallel()
	var weighted []action
	for _, a := range actions {
		weighted = append(weighted, slices.Repeat([]action{a.run}, a.weight)...)
	}
	required := listRandomCases()
	runSeeds(t, []uint64{1}, func(s *simulation) {
		s.isBackdating = true
		for actionCount := 0; len(s.stepLog) < *stepsFlag || len(s.listMissingCases(required)) > 0 && len(s.stepLog) < *stepsFlag+maxExtraSteps; {
			stepCount := len(s.stepLog)
			if chooseOne(s, weighted)(s); len(s.stepLog) == stepCount {
				continue
			}
			if actionCount++; actionCount%auditInterval == 0 {
				s.compareAll()
			} else if actionCount%compareInterval == 0 {
				s.compareEntities()
			}
		}
		s.requireCases(required)
	})
}
