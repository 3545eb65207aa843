// Package complaint tracks which complaints are open. An open complaint holds the earnings of its order; a resolved
// one never does, regardless of event order.
package complaint

import (
	"cmp"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// Complaint is the state of one complaint, built from the quality service's events.
type Complaint struct {
	ComplaintID ident.ID  `json:"complaint_id"`
	OrderID     ident.ID  `json:"order_id"`
	AgentID     ident.ID  `json:"agent_id,omitzero" doc:"Left out if the complaint is against every agent of the order."`
	Category    string    `json:"category,omitzero"`
	Resolved    bool      `json:"resolved"`
	OpenedAt    time.Time `json:"opened_at,omitzero" doc:"Left out while only the resolution has arrived."`
	ResolvedAt  time.Time `json:"resolved_at,omitzero"`
	books.AuditFields
}

// Key returns the complaint's ID.
func (complaint *Complaint) Key() ident.ID { return complaint.ComplaintID }

// Open applies a ComplaintOpened event. existing is nil for a new complaint, and earnings are those of its order.
func Open(uow *books.UnitOfWork, existing *Complaint, earnings []*earning.Earning, e events.ComplaintOpened, at time.Time) error {
	complaint, err := upsertComplaint(uow, existing, e.ComplaintID, e.OrderID)
	switch {
	case err != nil:
		return err
	case complaint.OpenedAt.IsZero():
		complaint.AgentID, complaint.Category, complaint.OpenedAt = ident.FromPointer(e.AgentID), e.Category, cmp.Or(e.OpenedAt.UTC(), at)
		earning.AlertHoldAfterApproval(uow, earning.OpenComplaint, complaint.ComplaintID, slices.DeleteFunc(slices.Clone(earnings), complaint.excludesEarning))
	case complaint.AgentID != ident.FromPointer(e.AgentID):
		return problem.Conflict(problem.CodeIDConflict, "complaint %q is against another agent", complaint.ComplaintID).WithField("payload.agent_id")
	}
	return nil
}

func (complaint *Complaint) excludesEarning(e *earning.Earning) bool {
	return complaint.Resolved || complaint.AgentID != "" && complaint.AgentID != e.RecipientID
}

// Resolve applies a ComplaintResolved event. The complaint then holds no earnings, even if ComplaintOpened arrives later.
func Resolve(uow *books.UnitOfWork, existing *Complaint, e events.ComplaintResolved, at time.Time) error {
	complaint, err := upsertComplaint(uow, existing, e.ComplaintID, e.OrderID)
	if err == nil && !complaint.Resolved {
		complaint.Resolved, complaint.ResolvedAt = true, at
	}
	return err
}

func upsertComplaint(uow *books.UnitOfWork, existing *Complaint, complaintID, orderID string) (*Complaint, error) {
	switch {
	case existing == nil:
		existing = &Complaint{ComplaintID: ident.ID(complaintID), OrderID: ident.ID(orderID)}
		uow.Create(existing)
	case existing.OrderID != ident.ID(orderID):
		return nil, problem.Conflict(problem.CodeIDConflict, "complaint %q is about another order", complaintID).WithField("payload.order_id")
	default:
		uow.Update(existing)
	}
	return existing, nil
}
