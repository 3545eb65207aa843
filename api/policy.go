package api

import (
	"context"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func (a *API) registerPolicyRoutes() {
	const group routeGroup = "Policy"

	registerRoute(a, group.get("/tenant", "getTenant", "Read whose books the key opens"),
		func(ctx context.Context, c requestContext[noInput]) (*tenant.Tenant, error) {
			return a.Store.GetTenant(ctx, c.tenantID())
		})
	registerRoute(a, group.get("/policy", "getPolicy", "Read the tenant's rates and waits"),
		func(ctx context.Context, c requestContext[noInput]) (*tenant.Policy, error) {
			tenantRow, err := a.Store.GetTenant(ctx, c.tenantID())
			if err != nil {
				return nil, err
			}
			return &tenantRow.Policy, nil
		})
	registerRoute(a, group.newRoute(tenant.ScopeAdmin, "PATCH /policy", "updatePolicy", "Change the parts of the policy that are given").withIdempotencyKey(),
		func(ctx context.Context, c requestContext[tenant.PolicyChange]) (tenant.Policy, error) {
			if url := c.Input.GatewayURL; url != nil && *url != "" {
				if err := a.Outbound.CheckURL(*url); err != nil {
					return tenant.Policy{}, problem.Invalid("gateway_url", "%s", err)
				}
			}
			return a.Store.UpdatePolicy(ctx, c.tenantID(), c.newOrigin(), c.Input)
		})
}
