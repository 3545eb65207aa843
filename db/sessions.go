package db

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

var (
	openSession        = mustGetStatement("OpenSession")
	selectKeyOfSession = mustGetStatement("KeyOfSession")
	closeSession       = mustGetStatement("CloseSession")
)

// ErrNoSession rejects a token that is unknown, or whose session has expired or whose key is revoked.
var ErrNoSession = problem.New(http.StatusUnauthorized, "unauthorized", "sign in to the console")

// OpenSession returns a token that authenticates as key for lifetime. It also deletes expired sessions.
func (s *Store) OpenSession(ctx context.Context, key *tenant.Key, lifetime time.Duration) (string, error) {
	token, now := rand.Text(), s.Now()
	_, err := s.pool.Exec(ctx, string(openSession), hashSecret(token), key.KeyID, now.Add(lifetime), now)
	return token, err
}

// GetSessionKey returns the API key of the token's session, or ErrNoSession.
func (s *Store) GetSessionKey(ctx context.Context, token string) (*tenant.Key, error) {
	return queryRow[tenant.Key](ctx, s, ErrNoSession, selectKeyOfSession, hashSecret(token), s.Now())
}

// CloseSession ends a session, on every replica at once.
func (s *Store) CloseSession(ctx context.Context, token string) error {
	_, err := s.pool.Exec(ctx, string(closeSession), hashSecret(token))
	return err
}
