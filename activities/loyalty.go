package activities

import "context"

// ConfirmLoyaltyPage confirms a page of each tenant's due rewards, and returns how many.
func (a *Activities) ConfirmLoyaltyPage(ctx context.Context, input struct{}) (int, error) {
	return a.Store.ConfirmLoyalty(ctx, input)
}
