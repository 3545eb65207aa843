package workflows

import (
	"github.com/google/uuid"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// OfferPackages is the batch workflow that creates warranty packages.
func OfferPackages(ctx workflow.Context, packages saga.Batch[warranty.Terms]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.OfferPackages, packages)
}

// SellWarranties is the batch workflow for warranties and their orders. An order that isn't paid
// at once waits in Settlement, and its warranty becomes active when it settles.
func SellWarranties(ctx workflow.Context, purchases saga.Batch[warranty.Purchase]) ([]saga.ItemResult, error) {
	return createBatch(ctx, a.SellWarranties, purchases)
}

// Warranty cancels a warranty, and completes. A refund through the gateway waits in Refund, which ends or resumes the warranty.
func Warranty(ctx workflow.Context, input saga.WorkflowInput) (string, error) {
	w := newEntityWorkflow(ctx, input, nil)
	registerUpdate(ctx, w, a.CancelWarranty) // cancel
	return w.runUpdatesOnly(ctx)
}

// SweepWarranties runs daily. It expires warranties and announces maintenance, and returns how many it changed.
func SweepWarranties(ctx workflow.Context, tenantID uuid.UUID) (int, error) {
	return executeActivity(ctx, "expire warranties and announce maintenance", a.SweepWarranties, tenantID)
}
