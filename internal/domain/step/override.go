package step

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// Rejection codes of an override.
const (
	CodeSplitSum   problem.Code = "split_must_sum_to_10000"
	CodeNotTheLead problem.Code = "only_the_lead_overrides"
)

// Override replaces a step's whole split.
type Override struct {
	command
	OverriddenBy ident.ID   `json:"overridden_by" example:"agent-1" doc:"The step's lead."`
	Splits       []Share    `json:"splits" doc:"An agent who is left out gets 0, and a new one is invited as a helper."`
	Reason       ident.Text `json:"reason,omitzero"`
}

// Share is one agent's part of a step's commission.
type Share struct {
	AgentID  ident.ID   `json:"agent_id" example:"agent-1"`
	SplitBPS *money.BPS `json:"split_bps" example:"10000"`
}

// CommandName returns the Temporal update name.
func (Override) CommandName() saga.CommandName { return "split" }

// Validate checks that the agents are distinct, and that their shares sum to 10000.
func (o Override) Validate() error {
	if len(o.Splits) > MaxAgents {
		return problem.Invalid("splits", "must name at most %d agents", MaxAgents)
	}
	var total money.BPS
	for i, share := range o.Splits {
		if slices.ContainsFunc(o.Splits[:i], func(earlier Share) bool { return earlier.AgentID == share.AgentID }) {
			return problem.Invalid(fmt.Sprintf("splits[%d].agent_id", i), "is named twice, and an agent appears once")
		}
		total += *share.SplitBPS
	}
	if total != money.FullBPS {
		return problem.Unprocessable(CodeSplitSum, "splits", "must sum to 10000, not %d", total)
	}
	return nil
}

// FindApplied returns the latest override if this is already the lead's split, on a step that the lead has accepted.
func (o Override) FindApplied(s *Step) saga.Command {
	if !s.isLedBy(o.OverriddenBy) || s.Agents.findLead().Status != Accepted || len(o.listChanges(s.Agents)) > 0 {
		return nil
	}
	o.Reason = cmp.Or(s.OverrideReason, o.Reason) // a split that was never overridden has no reason to differ from
	return o
}

func (s *Step) isLedBy(agent ident.ID) bool {
	lead := s.Agents.findLead()
	return lead != nil && lead.AgentID == agent
}

func (o Override) getShare(agent ident.ID) money.BPS {
	for _, share := range o.Splits {
		if share.AgentID == agent {
			return *share.SplitBPS
		}
	}
	return 0
}

// listNewMembers returns the shares of the agents that the override invites. An inactive member with a share of 0 is
// not invited again.
func (o Override) listNewMembers(crew Crew) []Share {
	return slices.DeleteFunc(slices.Clone(o.Splits), func(share Share) bool {
		m := crew.findMember(share.AgentID)
		return m != nil && (!m.isInactive() || *share.SplitBPS == 0)
	})
}

func (o Override) listChanges(crew Crew) []events.SplitChange {
	var changes []events.SplitChange
	for _, m := range crew {
		if share := o.getShare(m.AgentID); !m.isInactive() && share != m.SplitBPS {
			changes = append(changes, events.SplitChange{AgentID: string(m.AgentID), OldSplitBPS: int64(m.SplitBPS), NewSplitBPS: int64(share)})
		}
	}
	for _, share := range o.listNewMembers(crew) {
		changes = append(changes, events.SplitChange{AgentID: string(share.AgentID), NewSplitBPS: int64(*share.SplitBPS)})
	}
	return changes
}

// Override replaces the split of the commission. Only the lead may send it.
func (s *Step) Override(uow *books.UnitOfWork, o Override) error {
	s.ApplyDeadline(uow) // the timer may be late, and an expired invitation can't be given a share
	newMembers := o.listNewMembers(s.Agents)
	switch {
	case !s.isLedBy(o.OverriddenBy):
		return problem.Conflict(CodeNotTheLead, "only the step's lead overrides its split, and %q is not the lead", o.OverriddenBy).WithField("overridden_by")
	case s.Status != InProgress:
		return problem.WrongState("step", s.Status, "the split is overridden only while it is in_progress")
	case o.getShare(o.OverriddenBy) < minLeadShare:
		return problem.Unprocessable(CodeLeadShare, "splits", "must leave the lead at least %d", minLeadShare)
	case len(newMembers) > 0 && s.isWindowClosed(uow.Now):
		return s.newWindowClosedError()
	case len(newMembers) > s.Agents.getRemainingCapacity():
		return errCrewFull
	case len(o.listChanges(s.Agents)) == 0:
		return nil
	}
	uow.Emit(s.newSplitOverriddenEvent(o, uow.Now))
	s.OverrideReason = o.Reason
	for i, m := range s.Agents {
		s.Agents[i].SplitBPS = o.getShare(m.AgentID)
	}
	for _, share := range newMembers {
		s.invite(uow, Assignment{AgentID: share.AgentID, Role: earning.Helper, SplitBPS: share.SplitBPS, AssignedBy: o.OverriddenBy}, true)
	}
	return nil
}
