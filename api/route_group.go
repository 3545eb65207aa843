package api

import "github.com/reckon-ledger/reckon/internal/domain/tenant"

// routeGroup is an OpenAPI tag, and constructs the routes that have it.
type routeGroup string

func (group routeGroup) newRoute(scope tenant.Scope, pattern, operationID, summary string) route {
	return route{pattern: pattern, operationID: operationID, scopes: []tenant.Scope{scope}, summary: summary, tag: string(group)}
}

func (group routeGroup) get(path, operationID, summary string) route {
	return group.newRoute(tenant.ScopeRead, "GET "+path, operationID, summary)
}

func (group routeGroup) post(path, operationID, summary string) route {
	return group.newRoute(tenant.ScopeWrite, "POST "+path, operationID, summary)
}

// withScopes replaces the default scope of the route's method. Any one of anyOf is sufficient.
func (r route) withScopes(anyOf ...tenant.Scope) route {
	r.scopes = anyOf
	return r
}

// withCaptureClaims marks a route whose body can report a gateway's capture.
func (r route) withCaptureClaims() route {
	r.claimsCaptures = true
	return r
}

// withIdempotencyKey marks a route that stores its result under the Idempotency-Key header.
func (r route) withIdempotencyKey() route {
	r.storesResult = true
	return r
}
