package warranty

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// ClaimSaga is the saga name of claims.
const ClaimSaga saga.Name = "warranty-claim"

// Rejection codes of a new claim.
const (
	CodeQuotaExhausted problem.Code = "quota_exhausted"
	CodeNotStarted     problem.Code = "warranty_not_started"
)

// CodeFreeOrder rejects a sale under the ID of a claim's free order.
const CodeFreeOrder problem.Code = "warranty_claim_order"

// ClaimType is the quota that a claim draws on.
type ClaimType string

// The types of claim.
const (
	Maintenance ClaimType = "maintenance"
	Repair      ClaimType = "repair"
)

// Values lists the types.
func (ClaimType) Values() []string { return validate.ToStrings(Maintenance, Repair) }

// ClaimStatus is the lifecycle status of a claim.
type ClaimStatus string

// The statuses. A claim is open in the first two.
const (
	ClaimPendingApproval ClaimStatus = "pending_approval"
	ClaimApproved        ClaimStatus = "approved"
	ClaimCompleted       ClaimStatus = "completed"
	ClaimRejected        ClaimStatus = "rejected"
	ClaimCancelled       ClaimStatus = "cancelled"
)

// Values lists the statuses.
func (ClaimStatus) Values() []string {
	return validate.ToStrings(ClaimPendingApproval, ClaimApproved, ClaimCompleted, ClaimRejected, ClaimCancelled)
}

// ClaimRequest opens a claim under a warranty.
type ClaimRequest struct {
	WarrantyClaimID    ident.ID  `json:"warranty_claim_id" example:"claim-1"`
	CustomerWarrantyID ident.ID  `json:"customer_warranty_id" example:"warranty-1"`
	Type               ClaimType `json:"type" example:"repair"`
	AgentID            ident.ID  `json:"agent_id,omitzero" example:"agent-1"`
}

// Saga returns the request's saga name.
func (ClaimRequest) Saga() saga.Name { return ClaimSaga }

// Key returns the claim's ID.
func (r ClaimRequest) Key() ident.ID { return r.WarrantyClaimID }

// Claim is work that the customer doesn't pay for.
type Claim struct {
	ClaimRequest
	Status     ClaimStatus    `json:"status"`
	CustomerID ident.ID       `json:"customer_id"`
	OrderID    ident.ID       `json:"order_id,omitzero" doc:"The free order that approval creates. It has no settlement."`
	Reason     ident.Text     `json:"reason,omitzero" doc:"Why it was rejected."`
	CostMinor  money.Minor    `json:"cost_minor"`
	Currency   money.Currency `json:"currency"`
	// ApprovedAgentID is the agent that the approval named, for the duplicate check.
	ApprovedAgentID ident.ID      `json:"-"`
	CompletedAt     time.Time     `json:"completed_at,omitzero"`
	ReversedAt      time.Time     `json:"reversed_at,omitzero" doc:"When a completion was last reversed."`
	ReversalReason  ident.Text    `json:"reversal_reason,omitzero"`
	BookedOn        calendar.Date `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	EarningID       ident.ID      `json:"earning_id,omitzero"`
	JournalEntryID  uuid.UUID     `json:"journal_entry_id,omitzero"`
	books.AuditFields
}

// Order returns the free order's ID, once there is one.
func (cl *Claim) Order() ident.ID { return cl.OrderID }

// GetState is open while the claim awaits approval or completion.
func (cl *Claim) GetState() saga.State {
	switch cl.Status {
	case ClaimPendingApproval:
		return saga.State{Status: saga.Status(cl.Status), IsOpen: true, Description: "waiting for Ops to approve the repair"}
	case ClaimApproved:
		return saga.State{Status: saga.Status(cl.Status), IsOpen: true, Description: "waiting for an agent to complete the work"}
	default:
		return saga.State{Status: saga.Status(cl.Status), Description: string(cl.Status)}
	}
}

// OpenClaim creates a claim and decrements the warranty's quota. A maintenance claim is approved immediately.
func OpenClaim(uow *books.UnitOfWork, r ClaimRequest, w *Warranty) (*Claim, error) {
	if w == nil {
		return nil, problem.NotFound("warranty", r.CustomerWarrantyID).WithField("customer_warranty_id")
	}
	today, quota := uow.Tenant.ToDate(uow.Now), w.QuotasLeft.getQuota(r.Type)
	switch err := w.checkInForce(today, "only an active one takes claims"); {
	case err != nil:
		return nil, err
	case today < w.StartsOn:
		return nil, problem.Conflict(CodeNotStarted, "the warranty starts on %s", w.StartsOn)
	case *quota == 0:
		return nil, problem.Conflict(CodeQuotaExhausted, "the warranty has no %s claim left", r.Type).WithField("type")
	}
	*quota--
	w.OpenClaims++
	uow.Update(w)

	cl := &Claim{ClaimRequest: r, Status: ClaimPendingApproval, CustomerID: w.CustomerID, Currency: w.Currency}
	uow.Create(cl)
	uow.Emit(events.WarrantyClaimOpened{
		WarrantyClaimID: string(cl.WarrantyClaimID), CustomerWarrantyID: string(cl.CustomerWarrantyID), CustomerID: string(cl.CustomerID),
		AgentID: cl.AgentID.ToPointer(), Type: events.ClaimType(cl.Type), NeedsApproval: cl.Type == Repair, OpenedAt: uow.Now,
	})
	if cl.Type == Maintenance {
		return cl, cl.Approve(uow, ClaimApproval{})
	}
	return cl, nil
}

// Approve creates the free order.
func (cl *Claim) Approve(uow *books.UnitOfWork, approval ClaimApproval) error {
	if cl.Status != ClaimPendingApproval {
		return problem.WrongState("claim", cl.Status, "only one that is pending_approval is approved")
	}
	cl.Status, cl.OrderID, cl.AgentID = ClaimApproved, ident.ID(uow.NewID().String()), cmp.Or(approval.AgentID, cl.AgentID)
	cl.ApprovedAgentID = cl.AgentID
	uow.Emit(events.WarrantyClaimApproved{
		WarrantyClaimID: string(cl.WarrantyClaimID), CustomerWarrantyID: string(cl.CustomerWarrantyID), CustomerID: string(cl.CustomerID),
		AgentID: cl.AgentID.ToPointer(), Type: events.ClaimType(cl.Type), OrderID: string(cl.OrderID), ApprovedAt: uow.Now,
	})
	return nil
}

// NewFreeOrderConflict rejects a sale or a plan under the ID of a claim's free order, whose work the claim pays for.
func NewFreeOrderConflict(orderID, claimID ident.ID) *problem.Problem {
	return problem.Conflict(CodeFreeOrder, "order %q is the free order of warranty claim %q, which pays its agent when it is completed", orderID, claimID).WithField("order_id")
}

// MayWait is true, because a claim waits for approval or for its work.
func (ClaimRequest) MayWait() bool { return true }
