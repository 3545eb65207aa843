package events

import (
	"time"

	"github.com/google/uuid"
)

// Role is an agent's part in a step.
type Role string

// The roles in a crew.
const (
	RoleLead       Role = "lead"
	RoleHelper     Role = "helper"
	RoleSpecialist Role = "specialist"
)

// StepAgentAssigned says that an agent was invited to a step.
type StepAgentAssigned struct {
	OrderStepID string  `json:"order_step_id"`
	OrderID     string  `json:"order_id"`
	AgentID     string  `json:"agent_id"`
	Role        Role    `json:"role"`
	Specialty   *string `json:"specialty"`
	SplitBPS    int64   `json:"split_bps"`
	// Whether the lead named this agent while overriding the split.
	IsOverride bool      `json:"is_override"`
	AssignedBy string    `json:"assigned_by"`
	AssignedAt time.Time `json:"assigned_at"`
}

func (StepAgentAssigned) EventName() Name       { return NameStepAgentAssigned }
func (e StepAgentAssigned) OrderingKey() string { return e.OrderStepID }
func (e StepAgentAssigned) AggregateID() string { return e.OrderStepID }

// StepLeadAccepted says that a step's lead accepted, and others may now be invited.
type StepLeadAccepted struct {
	OrderStepID               string    `json:"order_step_id"`
	OrderID                   string    `json:"order_id"`
	LeadAgentID               string    `json:"lead_agent_id"`
	AcceptedAt                time.Time `json:"accepted_at"`
	HelpersInvitationDeadline time.Time `json:"helpers_invitation_deadline"`
}

func (StepLeadAccepted) EventName() Name       { return NameStepLeadAccepted }
func (e StepLeadAccepted) OrderingKey() string { return e.OrderStepID }
func (e StepLeadAccepted) AggregateID() string { return e.OrderStepID }

// SplitChange is one agent's share before and after an override.
type SplitChange struct {
	AgentID     string `json:"agent_id"`
	OldSplitBPS int64  `json:"old_split_bps"`
	NewSplitBPS int64  `json:"new_split_bps"`
}

// StepSplitOverridden says that a step's lead changed how its commission is split.
type StepSplitOverridden struct {
	OrderStepID  string        `json:"order_step_id"`
	OrderID      string        `json:"order_id"`
	OverriddenBy string        `json:"overridden_by"`
	Changes      []SplitChange `json:"changes"`
	OverriddenAt time.Time     `json:"overridden_at"`
	Reason       string        `json:"reason,omitzero"`
}

func (StepSplitOverridden) EventName() Name       { return NameStepSplitOverridden }
func (e StepSplitOverridden) OrderingKey() string { return e.OrderStepID }
func (e StepSplitOverridden) AggregateID() string { return e.OrderStepID }

// AgentEarning is one agent's share of a step's commission.
type AgentEarning struct {
	AgentID           string `json:"agent_id"`
	Role              Role   `json:"role"`
	SplitBPS          int64  `json:"split_bps"`
	AmountEarnedMinor int64  `json:"amount_earned_minor"`
}

// StepEarningsCalculated says that a step was completed and its crew's shares were posted.
type StepEarningsCalculated struct {
	OrderStepID         string         `json:"order_step_id"`
	OrderID             string         `json:"order_id"`
	StepRevenueMinor    int64          `json:"step_revenue_minor"`
	Currency            string         `json:"currency"`
	StepCommissionMinor int64          `json:"step_commission_minor"`
	Agents              []AgentEarning `json:"agents"`
	// Null when the commission is zero, so that nothing was posted.
	JournalEntryID *uuid.UUID `json:"journal_entry_id"`
	CalculatedAt   time.Time  `json:"calculated_at"`
}

func (StepEarningsCalculated) EventName() Name       { return NameStepEarningsCalculated }
func (e StepEarningsCalculated) OrderingKey() string { return e.OrderStepID }
func (e StepEarningsCalculated) AggregateID() string { return e.OrderStepID }
