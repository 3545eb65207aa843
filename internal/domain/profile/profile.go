// Package profile aggregates an agent's ratings, favourites, steps and payouts.
package profile

import (
	"time"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// Events lists the events that update a profile.
var Events = []events.Name{
	events.NameRatingCreated, events.NameAgentFavorited, events.NameStepEarningsCalculated, events.NamePayoutPaid, events.NamePayoutItemReturned,
}

// Profile is the projection of one agent's events.
type Profile struct {
	AgentID       ident.ID `json:"agent_id"`
	Ratings       int64    `json:"ratings"`
	AverageRating *float64 `json:"average_rating" doc:"To two decimals. Null with no ratings."`
	Favorites     int64    `json:"favorites" doc:"How many customers have marked the agent as a favourite."`
	Totals        []Totals `json:"totals" doc:"One for each currency."`
}

// Totals are an agent's steps and payouts in one currency. A returned transfer is not a payout.
type Totals struct {
	Currency        money.Currency `json:"currency"`
	StepsCompleted  int64          `json:"steps_completed"`
	StepEarnedMinor money.Minor    `json:"step_earned_minor"`
	Payouts         int64          `json:"payouts"`
	PaidMinor       *money.Minor   `json:"paid_minor,omitzero" doc:"Only for a key with payouts.manage."`
	LastPaidAt      time.Time      `json:"last_paid_at,omitzero"`
}

// RedactPayouts removes the amounts paid.
func (p *Profile) RedactPayouts() {
	for i := range p.Totals {
		p.Totals[i].PaidMinor = nil
	}
}

// Deltas holds the changes that a batch of events makes to profiles.
type Deltas struct {
	Ratings   []events.RatingCreated  `json:"ratings"`
	Favorites []events.AgentFavorited `json:"favorites"`
	Totals    []TotalsDelta           `json:"totals"`
}

// TotalsDelta is what one event adds to one agent's totals.
type TotalsDelta struct {
	AgentID string `json:"agent_id"`
	Totals
}

// CollectDeltas groups the changes of a batch of events by type.
func CollectDeltas(batch []*delivery.Event) (deltas Deltas) {
	for _, event := range batch {
		switch e := event.Body.(type) {
		case events.RatingCreated:
			deltas.Ratings = append(deltas.Ratings, events.RatingCreated{RatingID: e.RatingID, AgentID: e.AgentID, Score: e.Score})
		case events.AgentFavorited:
			deltas.Favorites = append(deltas.Favorites, e)
		case events.StepEarningsCalculated:
			for _, share := range e.Agents {
				deltas.Totals = append(deltas.Totals, TotalsDelta{share.AgentID, Totals{
					Currency: money.Currency(e.Currency), StepsCompleted: 1, StepEarnedMinor: money.Minor(share.AmountEarnedMinor),
				}})
			}
		case events.PayoutPaid:
			deltas.Totals = append(deltas.Totals, TotalsDelta{e.AgentID, Totals{
				Currency: money.Currency(e.Currency), Payouts: 1, PaidMinor: new(money.Minor(e.AmountMinor)), LastPaidAt: e.PaidAt,
			}})
		case events.PayoutItemReturned:
			deltas.Totals = append(deltas.Totals, TotalsDelta{e.AgentID, Totals{Currency: money.Currency(e.Currency), Payouts: -1, PaidMinor: new(money.Minor(-e.AmountMinor))}})
		}
	}
	return deltas
}
