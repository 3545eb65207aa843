package api

import (
	"context"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
)

// registerCreate serves a route that creates one entity, under the ID that the client chose.
func registerCreate[R saga.Request, T any](a *API, r route, creator *sagaclient.Creator[R, T]) {
	r.isCreate = true
	registerRoute(a, r, func(ctx context.Context, c requestContext[R]) (*T, error) {
		return createEntity(ctx, c, c.Input, creator)
	})
}

// createEntity creates one entity, and responds with 201 unless the request is a duplicate.
func createEntity[In any, R saga.Request, T any](ctx context.Context, c requestContext[In], request R, creator *sagaclient.Creator[R, T]) (*T, error) {
	result := creator.Create(ctx, c.tenantID(), c.newOrigin(), request)
	if !result.Duplicate {
		c.setStatusCreated()
	}
	return result.Entity, result.Err
}

// registerCommand serves a route that sends a command to the entity that its path names.
func registerCommand[C saga.Command, T any](a *API, r route, records db.Reader[T]) {
	registerRoute(a, r.withIdempotencyKey(), func(ctx context.Context, c requestContext[C]) (*T, error) {
		return sendCommand(ctx, a, c, c.Input, records)
	})
}

// sendCommand responds with the entity as it is after the command.
func sendCommand[In any, C saga.Command, T any](ctx context.Context, a *API, c requestContext[In], command C, records db.Reader[T]) (*T, error) {
	record, err := records.Get(ctx, c.tenantID(), c.getPathID())
	if err != nil {
		return nil, err
	}
	ref := saga.Ref{Saga: command.Saga(), TenantID: c.tenantID(), ID: records.GetKey(record)}
	if err := sagaclient.SendCommand(ctx, a.Starter, saga.CommandRequest[C]{Ref: ref, Origin: c.newOrigin(), Command: command}, saga.GetOrderID(record)); err != nil {
		return nil, err
	}
	return records.Get(ctx, c.tenantID(), ref.ID)
}

// registerGet serves one entity by the ID in its path.
func registerGet[T any](a *API, r route, records db.Reader[T]) {
	registerRoute(a, r, func(ctx context.Context, c requestContext[noInput]) (*T, error) {
		return records.Get(ctx, c.tenantID(), c.getPathID())
	})
}

// registerList serves pages of the entities that match a filter.
func registerList[F db.Filter, T any](a *API, r route, records db.Reader[T]) {
	registerRoute(a, r, func(ctx context.Context, c requestContext[F]) (db.Page[T], error) {
		return records.List(ctx, c.tenantID(), c.Input)
	})
}
