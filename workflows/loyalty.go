package workflows

import (
	"go.temporal.io/sdk/workflow"
)

// ConfirmLoyalty confirms the rewards whose refund window has ended, a page per transaction. It returns how many this execution confirmed.
func ConfirmLoyalty(ctx workflow.Context) (int, error) {
	return processPages(ctx, "confirm due rewards", a.ConfirmLoyaltyPage)
}
