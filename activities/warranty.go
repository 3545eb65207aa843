package activities

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

// OfferPackages puts warranties on sale.
func (a *Activities) OfferPackages(ctx context.Context, batch saga.Batch[warranty.Terms]) (saga.BatchResult, error) {
	return a.Store.CreateWarrantyPackages(ctx, batch)
}

// SellWarranties commits a batch's warranties and their settlements.
func (a *Activities) SellWarranties(ctx context.Context, batch saga.Batch[warranty.Purchase]) (saga.BatchResult, error) {
	return a.Store.SellWarranties(ctx, batch)
}

// CancelWarranty recognises what a warranty has earned, and refunds the rest.
func (a *Activities) CancelWarranty(ctx context.Context, request saga.CommandRequest[refund.WarrantyCancellation]) (saga.CommandResult, error) {
	return a.Store.CancelWarranty(ctx, request)
}

// CreateClaim opens a claim, which uses one of its warranty's quota.
func (a *Activities) CreateClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimRequest]) (saga.CommandResult, error) {
	return createEntity(ctx, a.Store.OpenClaims, request)
}

// GetClaimState returns a claim's state.
func (a *Activities) GetClaimState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.GetClaimState(ctx, ref)
}

// ApproveClaim creates a repair's free order.
func (a *Activities) ApproveClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimApproval]) (saga.CommandResult, error) {
	return a.Store.ApproveClaim(ctx, request)
}

// RejectClaim refuses a repair.
func (a *Activities) RejectClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimRejection]) (saga.CommandResult, error) {
	return a.Store.RejectClaim(ctx, request)
}

// CancelClaim calls off work that hasn't been done.
func (a *Activities) CancelClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimCancellation]) (saga.CommandResult, error) {
	return a.Store.CancelClaim(ctx, request)
}

// CompleteClaim gives the agent an earning for the work.
func (a *Activities) CompleteClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimCompletion]) (saga.CommandResult, error) {
	return a.Store.CompleteClaim(ctx, request)
}

// ReverseClaim takes a completion back from its agent.
func (a *Activities) ReverseClaim(ctx context.Context, request saga.CommandRequest[warranty.ClaimReversal]) (saga.CommandResult, error) {
	return a.Store.ReverseClaim(ctx, request)
}

// SweepWarranties expires a tenant's warranties and announces their maintenance.
func (a *Activities) SweepWarranties(ctx context.Context, tenantID uuid.UUID) (int, error) {
	return a.Store.SweepWarranties(ctx, tenantID)
}

// RequestRecognition posts the first page of each period asked for.
func (a *Activities) RequestRecognition(ctx context.Context, batch saga.Batch[warranty.RecognitionRequest]) (saga.BatchResult, error) {
	return a.Store.RequestRecognition(ctx, batch)
}

// PeriodOfFiring reads a scheduled time in the tenant's zone.
func (a *Activities) PeriodOfFiring(ctx context.Context, firing warranty.ScheduleTrigger) (calendar.Month, error) {
	owner, err := a.Store.GetTenant(ctx, firing.TenantID)
	if err != nil {
		return "", failOnRejection(err)
	}
	return firing.GetPeriod(owner.TimeZone.Location()), nil
}

// RecognizeRevenue posts every month that ended in or before a period, and sends heartbeats meanwhile.
func (a *Activities) RecognizeRevenue(ctx context.Context, ref saga.Ref) (*warranty.RecognitionRun, error) {
	run, err := a.Store.RecognizeRevenue(ctx, ref)
	return run, failOnRejection(err)
}

// GetRecognitionState returns the state of a period's recognition.
func (a *Activities) GetRecognitionState(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	return a.Store.GetRecognitionState(ctx, ref)
}

// FinishRecognition is RecognizeRevenue for a period's own workflow.
func (a *Activities) FinishRecognition(ctx context.Context, ref saga.Ref) (saga.CommandResult, error) {
	recognition, err := a.RecognizeRevenue(ctx, ref)
	if err != nil {
		return saga.CommandResult{}, err
	}
	return saga.CommandResult{State: recognition.GetState()}, nil
}

// RecognizeBeforeClosing is RecognizeRevenue for a month that is about to close.
func (a *Activities) RecognizeBeforeClosing(ctx context.Context, request period.Request) (*warranty.RecognitionRun, error) {
	run, err := a.Store.RecognizeBeforeClosing(ctx, request)
	return run, failOnRejection(err)
}

// failOnRejection turns a rejection into a non-retryable error, for a workflow that has no client to return it to.
func failOnRejection(err error) error {
	if rejection := problem.FromError(err); rejection != nil {
		return temporalutil.NewRejectionError(rejection)
	}
	return err
}
