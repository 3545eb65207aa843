package db

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

const (
	// deadlineGrace leaves a deadline to its workflow's timer before the sweep applies it.
	deadlineGrace = 2 * time.Second
	// deadlinesPerTransaction bounds how long the sweep holds a tenant's order locks.
	deadlinesPerTransaction = 500
)

var (
	selectTenantsPastDeadline = mustGetStatement("TenantsPastDeadline")
	selectSagasPastDeadline   = mustGetStatement("SagasPastDeadline")
)

func listSagasWithDeadlines() []string { return toStrings([]saga.Name{settlement.Saga, step.Saga}) }

// ListTenantsPastDeadline returns the tenants that have a deadline for ApplyDeadlines to apply.
func (s *Store) ListTenantsPastDeadline(ctx context.Context) ([]uuid.UUID, error) {
	found, err := queryRows[tenant.Tenant](ctx, s, selectTenantsPastDeadline, listSagasWithDeadlines(), s.Now().Add(-deadlineGrace))
	return mapSlice(found, func(t tenant.Tenant) uuid.UUID { return t.TenantID }), err
}

// ApplyDeadlines applies one page of a tenant's overdue deadlines in one transaction, and returns how many.
func (s *Store) ApplyDeadlines(ctx context.Context, tenantID uuid.UUID) (count int, err error) {
	err = s.runUnitOfWork(ctx, tenantID, func(t *tx) error {
		t.commandName = saga.DeadlineCommand
		overdue, err := queryRows[OpenSaga](ctx, t, selectSagasPastDeadline, tenantID, listSagasWithDeadlines(), t.Now.Add(-deadlineGrace), deadlinesPerTransaction)
		if count = len(overdue); err != nil {
			return err
		}
		if err := t.lock(orderLock, mapSlice(overdue, func(open OpenSaga) ident.ID { return open.OrderID })...); err != nil {
			return err
		}
		ids := map[saga.Name][]ident.ID{}
		for _, open := range overdue {
			ids[open.Saga] = append(ids[open.Saga], open.ID)
		}
		orders, crews := settlements.queueLoad(t, ids[settlement.Saga]...), steps.queueLoad(t, ids[step.Saga]...)
		if err := t.flush(ctx); err != nil {
			return err
		}
		for _, crew := range crews {
			crew.ApplyDeadline(t.UnitOfWork)
			t.Update(crew)
		}
		return t.applySettlementDeadlines(ctx, slices.Collect(maps.Values(orders))...)
	})
	return count, err
}

// applySettlementDeadlines times out the gateway payments, and marks overdue the cash, of those locked orders whose deadline has passed.
func (t *tx) applySettlementDeadlines(ctx context.Context, orders ...*settlement.Settlement) error {
	var overdue []*settlement.Settlement
	for _, order := range orders {
		before := order.GetState()
		if order.ApplyDeadline(t.UnitOfWork); order.GetState() == before {
			continue
		}
		if t.Update(order); order.CashOverdue {
			overdue = append(overdue, order)
		}
	}
	if err := t.lock(recipientLock, mapSlice(overdue, func(order *settlement.Settlement) ident.ID { return order.AgentID })...); err != nil {
		return err
	}
	for _, order := range overdue {
		if err := t.holdRecipients(ctx, earning.OverdueCash, order.OrderID, order.AgentID); err != nil {
			return err
		}
	}
	return nil
}
