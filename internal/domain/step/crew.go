package step

import (
	"slices"

	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const (
	// MaxAgents is the maximum number of agents in a step, including the lead.
	MaxAgents = 50
	// minLeadShare is the minimum share that the lead must retain.
	minLeadShare money.BPS = 1
)

// Invitation is the status of an agent's invitation.
type Invitation string

// The states of an invitation.
const (
	Invited  Invitation = "invited"
	Accepted Invitation = "accepted"
	Declined Invitation = "declined"
	Expired  Invitation = "expired"
)

// Values lists the states.
func (Invitation) Values() []string { return validate.ToStrings(Invited, Accepted, Declined, Expired) }

// Member is an agent who was invited to a step.
type Member struct {
	AgentID           ident.ID     `json:"agent_id"`
	Role              earning.Role `json:"role"`
	Specialty         ident.Text   `json:"specialty,omitzero"`
	Status            Invitation   `json:"status"`
	SplitBPS          money.BPS    `json:"split_bps"`
	InvitedSplitBPS   money.BPS    `json:"invited_split_bps" doc:"The share that the invitation offered."`
	AssignedBy        ident.ID     `json:"assigned_by,omitzero"`
	AmountEarnedMinor money.Minor  `json:"amount_earned_minor" doc:"0 until the step completes. Refunds change the earning, not this."`
	EarningID         ident.ID     `json:"earning_id,omitzero"`
}

func (m Member) isPending() bool { return m.Status == Invited }

func (m Member) isInactive() bool { return m.Status == Declined || m.Status == Expired }

// Crew lists each of a step's agents once. While it has a lead, its shares sum to 10000.
type Crew []Member

func (crew Crew) findFunc(matches func(Member) bool) *Member {
	if index := slices.IndexFunc(crew, matches); index >= 0 {
		return &crew[index]
	}
	return nil
}

// findMember returns the agent's member in any status, or nil.
func (crew Crew) findMember(agent ident.ID) *Member {
	return crew.findFunc(func(m Member) bool { return m.AgentID == agent })
}

// findActiveMember returns the agent's member if it is invited or accepted, or nil.
func (crew Crew) findActiveMember(agent ident.ID) *Member {
	return crew.findFunc(func(m Member) bool { return m.AgentID == agent && !m.isInactive() })
}

func (crew Crew) findLead() *Member {
	return crew.findFunc(func(m Member) bool { return m.Role == earning.Lead && !m.isInactive() })
}

// getRemainingCapacity returns how many more agents can be invited.
func (crew Crew) getRemainingCapacity() int {
	return MaxAgents - len(slices.DeleteFunc(slices.Clone(crew), Member.isInactive))
}

// addMember adds a member to a crew that has remaining capacity. If the slice has MaxAgents elements, it evicts an
// inactive member.
func (crew Crew) addMember(member Member) Crew {
	crew = slices.DeleteFunc(crew, func(m Member) bool { return m.AgentID == member.AgentID })
	if len(crew) == MaxAgents {
		index := slices.IndexFunc(crew, Member.isInactive)
		crew = slices.Delete(crew, index, index+1)
	}
	return append(crew, member)
}

// releaseShare sets m's status, and returns its share to the lead if there is one.
func (crew Crew) releaseShare(m *Member, status Invitation) {
	m.Status = status
	if lead := crew.findLead(); lead != nil {
		lead.SplitBPS += m.SplitBPS
	}
	m.SplitBPS = 0
}

func (crew Crew) expireInvitations() {
	for i := range crew {
		if crew[i].isPending() {
			crew.releaseShare(&crew[i], Expired)
		}
	}
}

// allocateCommission rounds each share of a commission down, and gives the lead the remainder.
func (crew Crew) allocateCommission(commission money.Minor) {
	remainder := commission
	for i := range crew {
		crew[i].AmountEarnedMinor = money.MulDivFloor(commission, crew[i].SplitBPS, money.FullBPS)
		remainder -= crew[i].AmountEarnedMinor
	}
	crew.findLead().AmountEarnedMinor += remainder
}
