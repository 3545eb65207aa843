// Package step implements orders that are divided into steps: their plans, each step's crew, and each agent's earnings.
package step

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Saga is the saga name of steps.
const Saga saga.Name = "step"

// Status is the lifecycle status of a step.
type Status string

// The statuses.
const (
	Open       Status = "open"
	InProgress Status = "in_progress"
	Completed  Status = "completed"
	Cancelled  Status = "cancelled"
)

// Values lists the statuses.
func (Status) Values() []string { return validate.ToStrings(Open, InProgress, Completed, Cancelled) }

// IsTerminal reports whether the step can no longer change.
func (s Status) IsTerminal() bool { return s == Completed || s == Cancelled }

// Step is one part of an order's work, and the crew that does it.
type Step struct {
	Part
	OrderID                   ident.ID       `json:"order_id"`
	Status                    Status         `json:"status"`
	Currency                  money.Currency `json:"currency"`
	Agents                    Crew           `json:"agents"`
	HelpersInvitationDeadline time.Time      `json:"helpers_invitation_deadline,omitzero" doc:"When the invitation window closes."`
	CompletedAt               time.Time      `json:"completed_at,omitzero"`
	BookedOn                  calendar.Date  `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	CancelledAt               time.Time      `json:"cancelled_at,omitzero"`
	OverrideReason            ident.Text     `json:"override_reason,omitzero" doc:"The reason given with the latest override of the split."`
	JournalEntryID            uuid.UUID      `json:"journal_entry_id,omitzero" doc:"The entry that holds the crew's shares."`
	books.AuditFields
}

// Key returns the step's ID.
func (s *Step) Key() ident.ID { return s.OrderStepID }

// Order returns the order's ID.
func (s *Step) Order() ident.ID { return s.OrderID }

// Saga returns the step's saga name.
func (*Step) Saga() saga.Name { return Saga }

// GetState returns what the step waits for. A step with no lead is not open, and so needs no workflow execution.
func (s *Step) GetState() saga.State {
	switch lead := s.Agents.findLead(); {
	case s.Status.IsTerminal():
		return saga.State{Status: saga.Status(s.Status), Description: string(s.Status)}
	case lead == nil:
		return saga.State{Status: saga.Status(s.Status), Description: "open for a lead"}
	case s.Status == Open:
		return saga.State{Status: saga.Status(s.Status), IsOpen: true, Description: fmt.Sprintf("waiting for lead %s to accept", lead.AgentID)}
	case slices.ContainsFunc(s.Agents, Member.isPending):
		return saga.State{Status: saga.Status(s.Status), IsOpen: true, Description: "waiting for invited agents to answer", Deadline: s.HelpersInvitationDeadline}
	default:
		return saga.State{Status: saga.Status(s.Status), IsOpen: true, Description: fmt.Sprintf("waiting for the crew of %s to finish", lead.AgentID)}
	}
}

// ApplyDeadline expires the pending invitations if the invitation window has closed, which returns their shares to the lead.
func (s *Step) ApplyDeadline(uow *books.UnitOfWork) {
	if s.isWindowClosed(uow.Now) {
		s.Agents.expireInvitations()
	}
}

func (s *Step) isWindowClosed(now time.Time) bool {
	return s.Status == InProgress && !now.Before(s.HelpersInvitationDeadline)
}

// command is embedded by each of a step's commands.
type command struct{}

// Saga returns the name of the saga that handles the command.
func (command) Saga() saga.Name { return Saga }
