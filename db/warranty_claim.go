package db

import (
	"context"
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

var claims = entityKind[warranty.Claim]{
	table:     newTable[warranty.Claim]("warranty_claims", "warranty_claim_id"),
	lockClass: warrantyLock, getParentID: func(claim *warranty.Claim) ident.ID { return claim.CustomerWarrantyID },
}

var selectClaimsOfOrders = mustGetStatement("ClaimsOfOrders")

// Claims reads the claims on warranties.
func (s *Store) Claims() Reader[warranty.Claim] { return Reader[warranty.Claim]{s, claims.table} }

// OpenClaims creates claims. Each decrements its warranty's quota.
func (s *Store) OpenClaims(ctx context.Context, batch saga.Batch[warranty.ClaimRequest]) (saga.BatchResult, error) {
	return createBatch(ctx, s, claims, batch, func(t *tx, requests []warranty.ClaimRequest) (createFunc[warranty.ClaimRequest, warranty.Claim], error) {
		claimed, err := t.lockWarranties(ctx, mapSlice(requests, func(r warranty.ClaimRequest) ident.ID { return r.CustomerWarrantyID })...)
		return func(r warranty.ClaimRequest) (*warranty.Claim, error) {
			return warranty.OpenClaim(t.UnitOfWork, r, claimed[r.CustomerWarrantyID])
		}, err
	})
}

// GetClaimState returns a claim's state. A claim has no deadline.
func (s *Store) GetClaimState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return loadState(ctx, s, claims, ref)
}

// ApproveClaim creates a repair's free order.
func (s *Store) ApproveClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimApproval]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, claims, request, func(t *tx, claim *warranty.Claim) error { return claim.Approve(t.UnitOfWork, request.Command) })
}

// RejectClaim rejects a repair, and restores its quota.
func (s *Store) RejectClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimRejection]) (saga.CommandResult, error) {
	return closeClaim(ctx, s, request, (*warranty.Claim).Reject)
}

// CancelClaim cancels an open claim, and restores its quota.
func (s *Store) CancelClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimCancellation]) (saga.CommandResult, error) {
	return closeClaim(ctx, s, request, (*warranty.Claim).Cancel)
}

// CompleteClaim creates the agent's earning for the work.
func (s *Store) CompleteClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimCompletion]) (saga.CommandResult, error) {
	return closeClaim(ctx, s, request, (*warranty.Claim).Complete)
}

// ReverseClaim reverses a completion and the agent's earning, so that the claim can be completed again.
func (s *Store) ReverseClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimReversal]) (saga.CommandResult, error) {
	return executeCommand(ctx, s, claims, request, func(t *tx, claim *warranty.Claim) error {
		claimed, err := t.loadWarranty(ctx, claim.CustomerWarrantyID)
		if err != nil {
			return err
		}
		earned, err := t.lockOrderEarnings(ctx, claim.OrderID)
		if err != nil {
			return err
		}
		if err := t.lockBalances(ctx, mapSlice(earned, (*earning.Earning).DebtKey)...); err != nil {
			return err
		}
		return claim.Reverse(t.UnitOfWork, request.Command, claimed, earned)
	})
}

// queueLoadFreeOrders returns a map from order ID to claim ID for the orders
// that are claims' free orders. The transaction's next read fills it.
func (t *tx) queueLoadFreeOrders(orders []ident.ID) map[ident.ID]ident.ID {
	claimsByOrder := map[ident.ID]ident.ID{}
	// A free order's ID is a UUID, so other IDs need no lookup.
	candidates := slices.DeleteFunc(toStrings(orders), func(id string) bool { return len(id) != uuidTextLength })
	if len(candidates) > 0 {
		queueQuery(t, func(claim *warranty.Claim) error {
			claimsByOrder[claim.OrderID] = claim.WarrantyClaimID
			return nil
		}, selectClaimsOfOrders, t.tenantID, candidates)
	}
	return claimsByOrder
}

// closeClaim executes a command that also changes the claim's warranty.
func closeClaim[C saga.Command](ctx context.Context, s *Store, request saga.CommandRequest[C], decide func(*warranty.Claim, *books.UnitOfWork, C, *warranty.Warranty) error) (saga.CommandResult, error) {
	return executeCommand(ctx, s, claims, request, func(t *tx, claim *warranty.Claim) error {
		claimed, err := t.loadWarranty(ctx, claim.CustomerWarrantyID)
		if err != nil {
			return err
		}
		return decide(claim, t.UnitOfWork, request.Command, claimed)
	})
}
