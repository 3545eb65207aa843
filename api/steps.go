package api

import (
	"context"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/workflows"
)

type stepFilter struct {
	OrderID  ident.ID       `json:"order_id,omitzero"`
	Status   step.Status    `json:"status,omitzero"`
	Currency money.Currency `json:"currency,omitzero"`
	db.Paging
}

func (a *API) registerStepRoutes() {
	const group routeGroup = "Steps"
	plans, reader := a.Store.Plans(), a.Store.Steps()
	creator := sagaclient.NewCreator(a.Starter, workflows.PlanSteps, plans.Find)

	planRoute := group.post("/orders/{order_id}/steps", "planSteps", "Divide an order into steps")
	planRoute.isCreate = true
	registerRoute(a, planRoute, func(ctx context.Context, c requestContext[step.Outline]) (*step.Plan, error) {
		if err := c.getPathID().Validate(); err != nil {
			return nil, problem.Invalid("order_id", "%s", err)
		}
		return createEntity(ctx, c, step.PlanRequest{OrderID: c.getPathID(), Outline: c.Input}, creator)
	})
	registerGet(a, group.get("/orders/{order_id}/steps", "getPlan", "Read an order's plan of steps"), plans)
	registerList[stepFilter](a, group.get("/steps", "listSteps", "List steps"), reader)
	registerGet(a, group.get("/steps/{order_step_id}", "getStep", "Read a step and its crew"), reader)

	registerCommand[step.Assignment](a, group.post("/steps/{order_step_id}/assignments", "assignAgent", "Invite a lead, a helper or a specialist"), reader)
	registerCommand[step.Acceptance](a, group.post("/steps/{order_step_id}/accept", "acceptInvitation", "Accept an invitation"), reader)
	registerCommand[step.Decline](a, group.post("/steps/{order_step_id}/decline", "declineInvitation", "Decline an invitation"), reader)
	registerCommand[step.Override](a, group.post("/steps/{order_step_id}/split", "overrideSplit", "Override the split, as the lead"), reader)
	registerCommand[step.Completion](a, group.post("/steps/{order_step_id}/complete", "completeStep", "Complete a step, and share out its commission"), reader)
	registerCommand[step.Cancellation](a, group.post("/steps/{order_step_id}/cancel", "cancelStep", "Cancel a step"), reader)
}
