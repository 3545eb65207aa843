package api

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/workflows"
)

// reconciliationWaitTimeout is how long a request waits for a reconciliation before it responds with status running.
const reconciliationWaitTimeout = 20 * time.Second

type reconciliationFilter struct {
	Status audit.Status `json:"status,omitzero"`
	db.Paging
}

func (a *API) registerBooksRoutes() {
	const group routeGroup = "Books"

	registerRoute(a, group.post("/periods/{period}/close", "closePeriod", "Close a finished month, and those before it").withScopes(tenant.ScopeAdmin).withIdempotencyKey(), a.closePeriod)
	registerRoute(a, group.get("/periods", "listPeriods", "List the months from the first entry to now"),
		func(ctx context.Context, c requestContext[db.PeriodFilter]) (db.Page[period.Period], error) {
			return a.Store.ListPeriods(ctx, c.tenantID(), c.Input)
		})
	registerRoute(a, group.get("/periods/{period}", "getPeriod", "Read whether a month is closed"), a.getPeriod)

	reconciliations := a.Store.Reconciliations()
	createRoute := group.post("/reconciliations", "createReconciliation", "Check the books, and wait up to 20 seconds for the findings").withScopes(tenant.ScopeOps, tenant.ScopeAdmin)
	createRoute.isCreate = true
	creator := sagaclient.NewCreator(a.Starter, workflows.Reconcile, reconciliations.Find)
	registerRoute(a, createRoute, func(ctx context.Context, c requestContext[audit.Request]) (*audit.Reconciliation, error) {
		id := cmp.Or(c.Input.ReconciliationID, ident.ID(c.newOrigin().GetResultID().String()))
		reconciliation, err := createEntity(ctx, c, audit.Request{ReconciliationID: id}, creator)
		if err != nil || reconciliation.Status != audit.Running {
			return reconciliation, err
		}
		waitCtx, cancel := context.WithTimeout(ctx, reconciliationWaitTimeout)
		defer cancel()
		a.Starter.WaitForWorkflow(waitCtx, saga.Ref{Saga: audit.Saga, TenantID: c.tenantID(), ID: id})
		return reconciliations.Get(ctx, c.tenantID(), id)
	})
	registerList[reconciliationFilter](a, group.get("/reconciliations", "listReconciliations", "List reconciliations"), reconciliations)
	registerGet(a, group.get("/reconciliations/{reconciliation_id}", "getReconciliation", "Read a reconciliation"), reconciliations)
}

func (a *API) getPeriod(ctx context.Context, c requestContext[noInput]) (period.Period, error) {
	month := calendar.Month(c.getPathID())
	if err := month.Validate(); err != nil {
		return period.Period{}, problem.Invalid("period", "%s", err)
	}
	return a.Store.GetPeriod(ctx, c.tenantID(), month)
}

func (a *API) closePeriod(ctx context.Context, c requestContext[noInput]) (period.Period, error) {
	month, err := a.getPeriod(ctx, c)
	if err != nil || month.Status == period.Closed && c.idempotencyID == uuid.Nil {
		return month, err
	}
	if err := a.Starter.ClosePeriod(ctx, period.Request{TenantID: c.tenantID(), Period: month.Period, Origin: c.newOrigin()}); err != nil {
		return month, err
	}
	return a.getPeriod(ctx, c)
}
