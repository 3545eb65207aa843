package db

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/profile"
)

var (
	addToProfiles     = mustGetStatement("AddToProfiles")
	selectProfile     = mustGetStatement("Profile")
	selectAgentTotals = mustGetStatement("AgentTotals")
)

// ApplyProfileEvents adds ratings, favourites, steps and payouts to agents' profiles.
func (s *Store) ApplyProfileEvents(ctx context.Context, d *Delivery) error {
	return s.consume(ctx, d, func(t *tx) error {
		t.queueStatement(addToProfiles, t.tenantID, profile.CollectDeltas(d.Events))
		return nil
	})
}

// GetProfile returns an agent's profile, which is empty until an event refers to the agent.
func (s *Store) GetProfile(ctx context.Context, tenantID uuid.UUID, agent ident.ID) (*profile.Profile, error) {
	agentProfile, err := queryRow[profile.Profile](ctx, s, books.ErrInvariantViolation, selectProfile, tenantID, agent)
	if err != nil {
		return nil, err
	}
	agentProfile.Totals, err = queryRows[profile.Totals](ctx, s, selectAgentTotals, tenantID, agent)
	return agentProfile, err
}
