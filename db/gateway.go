package db

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
)

// secretOverlap is how long a replaced secret still signs requests, so that the gateway can be reconfigured.
const secretOverlap = 24 * time.Hour

var (
	ensureGatewaySecret  = mustGetStatement("EnsureGatewaySecret")
	retireGatewaySecret  = mustGetStatement("RetireGatewaySecret")
	insertGatewaySecret  = mustGetStatement("InsertGatewaySecret")
	selectGatewaySecrets = mustGetStatement("GatewaySecrets")
)

// GatewaySecret signs a tenant's requests to its gateway.
type GatewaySecret struct {
	Secret    string    `json:"secret" doc:"As the Standard Webhooks libraries take it."`
	CreatedAt time.Time `json:"created_at"`
}

// GetOrCreateGatewaySecrets returns the active signing secrets, current first. If the tenant has none, it stores newSecret.
func (s *Store) GetOrCreateGatewaySecrets(ctx context.Context, tenantID uuid.UUID, newSecret string) (secrets []GatewaySecret, err error) {
	err = s.runTransaction(ctx, tenantID, func(t *tx) (err error) {
		t.queueStatement(ensureGatewaySecret, tenantID, newSecret, s.Now())
		secrets, err = queryRows[GatewaySecret](ctx, t, selectGatewaySecrets, tenantID, s.Now())
		return err
	})
	return secrets, err
}

// RotateGatewaySecret makes newSecret the current secret, unless the request is a retry.
func (s *Store) RotateGatewaySecret(ctx context.Context, tenantID uuid.UUID, origin books.Origin, newSecret string) error {
	return s.applyOnce(ctx, tenantID, origin, "", tenantCommand[struct{}]{name: "rotate-gateway-secret"}, func(t *tx) error {
		t.queueStatement(selectTenantForUpdate, tenantID)
		t.queueStatement(retireGatewaySecret, tenantID, t.Now, t.Now.Add(secretOverlap))
		t.queueStatement(insertGatewaySecret, tenantID, newSecret, t.Now, origin.KeyID)
		return nil
	})
}
