package step

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
)

func (s *Step) newAgentAssignedEvent(a Assignment, isOverride bool, at time.Time) events.StepAgentAssigned {
	assigned := events.StepAgentAssigned{
		OrderStepID: string(s.OrderStepID), OrderID: string(s.OrderID), AgentID: string(a.AgentID), Role: events.Role(a.Role),
		SplitBPS: int64(a.getShare()), IsOverride: isOverride, AssignedBy: string(a.AssignedBy), AssignedAt: at,
	}
	if a.Specialty != "" {
		assigned.Specialty = new(string(a.Specialty))
	}
	return assigned
}

func (s *Step) newLeadAcceptedEvent(at time.Time) events.StepLeadAccepted {
	return events.StepLeadAccepted{
		OrderStepID: string(s.OrderStepID), OrderID: string(s.OrderID), LeadAgentID: string(s.Agents.findLead().AgentID),
		AcceptedAt: at, HelpersInvitationDeadline: s.HelpersInvitationDeadline,
	}
}

// newSplitOverriddenEvent must be called before the override is applied, because it reads the old shares.
func (s *Step) newSplitOverriddenEvent(o Override, at time.Time) events.StepSplitOverridden {
	return events.StepSplitOverridden{
		OrderStepID: string(s.OrderStepID), OrderID: string(s.OrderID), OverriddenBy: string(o.OverriddenBy),
		Changes: o.listChanges(s.Agents), OverriddenAt: at, Reason: string(o.Reason),
	}
}

func (s *Step) newEarningsCalculatedEvent(at time.Time) events.StepEarningsCalculated {
	calculated := events.StepEarningsCalculated{
		OrderStepID: string(s.OrderStepID), OrderID: string(s.OrderID), Currency: string(s.Currency),
		StepRevenueMinor: int64(s.StepRevenueMinor), StepCommissionMinor: int64(s.StepCommissionMinor), CalculatedAt: at,
	}
	for _, m := range s.Agents {
		if m.Status == Accepted {
			calculated.Agents = append(calculated.Agents, events.AgentEarning{
				AgentID: string(m.AgentID), Role: events.Role(m.Role), SplitBPS: int64(m.SplitBPS), AmountEarnedMinor: int64(m.AmountEarnedMinor),
			})
		}
	}
	if s.JournalEntryID != uuid.Nil {
		calculated.JournalEntryID = new(s.JournalEntryID)
	}
	return calculated
}
