package step

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// Rejection codes for an invitation or a response to one.
const (
	CodeSecondLead    problem.Code = "step_has_a_lead"
	CodeAlreadyInCrew problem.Code = "already_in_crew"
	CodeCrewFull      problem.Code = "crew_full"
	CodeLeadShare     problem.Code = "lead_must_keep_a_share"
	CodeWindowClosed  problem.Code = "invitation_window_closed"
	CodeNotInvited    problem.Code = "not_invited"
)

var errCrewFull = problem.Conflict(CodeCrewFull, "a step has at most %d agents", MaxAgents)

// Assignment invites an agent to a step.
type Assignment struct {
	command
	AgentID    ident.ID     `json:"agent_id" example:"agent-2"`
	Role       earning.Role `json:"role" example:"helper"`
	SplitBPS   *money.BPS   `json:"split_bps,omitzero" example:"4000" doc:"Required for all but the lead, out of whose share it comes."`
	Specialty  ident.Text   `json:"specialty,omitzero"`
	AssignedBy ident.ID     `json:"assigned_by,omitzero" doc:"By default the id of the API key."`
}

// CommandName returns the Temporal update name.
func (Assignment) CommandName() saga.CommandName { return "assign" }

// Validate checks that a share is named for all but the lead.
func (a Assignment) Validate() error {
	switch {
	case a.Role == earning.Lead && a.SplitBPS != nil:
		return problem.Invalid("split_bps", "must be left out for the lead, who starts with 10000")
	case a.Role != earning.Lead && a.SplitBPS == nil:
		return problem.Invalid("split_bps", "is required for a %s", a.Role)
	}
	return nil
}

// FindApplied returns the active invitation with these terms, even if its share has since changed. Assign rejects an
// invitation of the same agent on other terms.
func (a Assignment) FindApplied(s *Step) saga.Command {
	m := s.Agents.findActiveMember(a.AgentID)
	if m == nil || a.findDifferingTerm(m) != "" {
		return nil
	}
	a.AssignedBy = cmp.Or(m.AssignedBy, a.AssignedBy) // format 1 didn't store it
	return a
}

// findDifferingTerm names the first field that differs from a member's invitation, if any.
func (a Assignment) findDifferingTerm(m *Member) string {
	switch {
	case m.Role != a.Role:
		return "role"
	case m.InvitedSplitBPS != a.getShare():
		return "split_bps"
	case a.Specialty != "" && m.Specialty != a.Specialty:
		return "specialty"
	default:
		return ""
	}
}

func (a Assignment) getShare() money.BPS { return *cmp.Or(a.SplitBPS, new(money.FullBPS)) }

// Assign invites a lead, or, once the lead has accepted, a helper or specialist.
func (s *Step) Assign(uow *books.UnitOfWork, a Assignment) error {
	if err := s.checkAssignment(uow.Now, a); err != nil {
		return err
	}
	if a.Role != earning.Lead {
		s.Agents.findLead().SplitBPS -= a.getShare()
	}
	if a.AssignedBy == "" {
		a.AssignedBy = getActorID(uow.Origin)
	}
	s.invite(uow, a, false)
	return nil
}

func (s *Step) checkAssignment(now time.Time, a Assignment) error {
	lead := s.Agents.findLead()
	switch {
	case s.Status.IsTerminal():
		return problem.WrongState("step", s.Status, "no agent can be assigned to it")
	case s.Agents.findActiveMember(a.AgentID) != nil:
		field := a.findDifferingTerm(s.Agents.findActiveMember(a.AgentID))
		return problem.Conflict(CodeAlreadyInCrew, "agent %q is already in the crew with another %s, and an agent appears once", a.AgentID, field).WithField(field)
	case a.Role == earning.Lead && lead != nil:
		return problem.Conflict(CodeSecondLead, "a step has one lead, and this one has %q", lead.AgentID).WithField("role")
	case a.Role == earning.Lead:
		return nil
	case s.Status == Open:
		return problem.WrongState("step", s.Status, "helpers and specialists are invited once the lead has accepted")
	case s.isWindowClosed(now):
		return s.newWindowClosedError()
	case s.Agents.getRemainingCapacity() == 0:
		return errCrewFull
	case lead.SplitBPS-a.getShare() < minLeadShare:
		return problem.Unprocessable(CodeLeadShare, "split_bps", "comes out of the lead's %d, of which the lead must keep at least %d", lead.SplitBPS, minLeadShare)
	}
	return nil
}

func (s *Step) invite(uow *books.UnitOfWork, a Assignment, isOverride bool) {
	s.Agents = s.Agents.addMember(Member{
		AgentID: a.AgentID, Role: a.Role, Specialty: a.Specialty, Status: Invited, SplitBPS: a.getShare(), InvitedSplitBPS: a.getShare(),
		AssignedBy: a.AssignedBy,
	})
	uow.Emit(s.newAgentAssignedEvent(a, isOverride, uow.Now))
}

// getActorID returns the ID of the request's API key, or "ops" if it has none.
func getActorID(origin books.Origin) ident.ID {
	if origin.KeyID == uuid.Nil {
		return "ops"
	}
	return ident.ID(origin.KeyID.String())
}

func (s *Step) newWindowClosedError() error {
	return problem.Conflict(CodeWindowClosed, "the invitation window closed at %s", s.HelpersInvitationDeadline.Format(time.RFC3339))
}

// Acceptance accepts an agent's invitation.
type Acceptance struct {
	command
	AgentID ident.ID `json:"agent_id" example:"agent-1"`
}

// CommandName returns the Temporal update name.
func (Acceptance) CommandName() saga.CommandName { return "accept" }

// FindApplied returns the acceptance of an agent who has accepted.
func (a Acceptance) FindApplied(s *Step) saga.Command {
	if m := s.Agents.findMember(a.AgentID); m == nil || m.Status != Accepted {
		return nil
	}
	return a
}

// Accept marks an invited agent accepted. The lead's acceptance starts the step and opens the invitation window.
func (s *Step) Accept(uow *books.UnitOfWork, a Acceptance) error {
	m, err := s.getPendingMember(uow.Now, a.AgentID)
	if err != nil {
		return err
	}
	m.Status = Accepted
	if m.Role == earning.Lead {
		s.Status, s.HelpersInvitationDeadline = InProgress, uow.Tenant.Policy.HelperInviteWindow.AddTo(uow.Now)
		uow.Emit(s.newLeadAcceptedEvent(uow.Now))
	}
	return nil
}

// Decline declines an agent's invitation.
type Decline struct {
	command
	AgentID ident.ID `json:"agent_id" example:"agent-2"`
}

// CommandName returns the Temporal update name.
func (Decline) CommandName() saga.CommandName { return "decline" }

// FindApplied returns the decline of an agent who has declined.
func (d Decline) FindApplied(s *Step) saga.Command {
	if m := s.Agents.findMember(d.AgentID); m == nil || m.Status != Declined {
		return nil
	}
	return d
}

// Decline returns the invitation's share to the lead. If the lead declines, the step stays open for another lead.
func (s *Step) Decline(uow *books.UnitOfWork, d Decline) error {
	m, err := s.getPendingMember(uow.Now, d.AgentID)
	if err == nil {
		s.Agents.releaseShare(m, Declined)
	}
	return err
}

// getPendingMember returns the agent's member, or a rejection if the invitation can no longer be accepted or declined.
func (s *Step) getPendingMember(now time.Time, agent ident.ID) (*Member, error) {
	switch m := s.Agents.findMember(agent); {
	case s.Status.IsTerminal():
		return nil, problem.WrongState("step", s.Status, "its invitations can no longer be accepted or declined")
	case m == nil:
		return nil, problem.Conflict(CodeNotInvited, "agent %q has no invitation to this step", agent).WithField("agent_id")
	case m.Status == Accepted || m.Status == Declined:
		return nil, problem.WrongState("invitation", m.Status, "it is answered once")
	case m.Status == Expired || s.isWindowClosed(now):
		return nil, s.newWindowClosedError()
	default:
		return m, nil
	}
}
