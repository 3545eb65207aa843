package warranty

import (
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// ClaimEntry is the kind of a completed claim's entry.
const ClaimEntry ledger.Kind = "warranty_claim"

// claimCommand is embedded by each of a claim's commands.
type claimCommand struct{}

// Saga returns the name of the saga that handles the command.
func (claimCommand) Saga() saga.Name { return ClaimSaga }

// ClaimApproval approves a repair claim.
type ClaimApproval struct {
	claimCommand
	AgentID ident.ID `json:"agent_id,omitzero" doc:"Who is to do the work. By default the agent that the claim names, if any."`
}

// CommandName returns the Temporal update name.
func (ClaimApproval) CommandName() saga.CommandName { return "approve" }

// FindApplied returns the approval of a claim that has been approved, and not cancelled since.
func (ClaimApproval) FindApplied(cl *Claim) saga.Command {
	if cl.Status != ClaimApproved && cl.Status != ClaimCompleted {
		return nil
	}
	return ClaimApproval{AgentID: cl.ApprovedAgentID}
}

// ClaimRejection rejects a repair claim.
type ClaimRejection struct {
	claimCommand
	Reason ident.Text `json:"reason,omitzero" example:"The damage isn't covered"`
}

// CommandName returns the Temporal update name.
func (ClaimRejection) CommandName() saga.CommandName { return "reject" }

// FindApplied returns the rejection of a rejected claim.
func (ClaimRejection) FindApplied(cl *Claim) saga.Command {
	if cl.Status != ClaimRejected {
		return nil
	}
	return ClaimRejection{Reason: cl.Reason}
}

// Reject ends a claim that waits for approval.
func (cl *Claim) Reject(uow *books.UnitOfWork, rejection ClaimRejection, w *Warranty) error {
	if cl.Status != ClaimPendingApproval {
		return problem.WrongState("claim", cl.Status, "only one that is pending_approval is rejected")
	}
	cl.Status, cl.Reason = ClaimRejected, rejection.Reason
	cl.restoreQuota(uow, w)
	return nil
}

// ClaimCancellation cancels an open claim.
type ClaimCancellation struct{ claimCommand }

// CommandName returns the Temporal update name.
func (ClaimCancellation) CommandName() saga.CommandName { return "cancel" }

// FindApplied returns the cancellation of a cancelled claim.
func (ClaimCancellation) FindApplied(cl *Claim) saga.Command {
	if cl.Status != ClaimCancelled {
		return nil
	}
	return ClaimCancellation{}
}

// Cancel ends an open claim.
func (cl *Claim) Cancel(uow *books.UnitOfWork, _ ClaimCancellation, w *Warranty) error {
	if !cl.GetState().IsOpen {
		return problem.WrongState("claim", cl.Status, "only an open one is cancelled")
	}
	cl.Status = ClaimCancelled
	cl.restoreQuota(uow, w)
	return nil
}

func (cl *Claim) restoreQuota(uow *books.UnitOfWork, w *Warranty) {
	*w.QuotasLeft.getQuota(cl.Type)++
	w.closeClaim(uow)
}

// ClaimCompletion reports the agent who did the work, and its cost.
type ClaimCompletion struct {
	claimCommand
	AgentID    ident.ID           `json:"agent_id" example:"agent-1"`
	CostMinor  money.Minor        `json:"cost_minor" example:"150000"`
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (ClaimCompletion) CommandName() saga.CommandName { return "complete" }

// FindApplied returns the completion of a completed claim.
func (ClaimCompletion) FindApplied(cl *Claim) saga.Command {
	if cl.Status != ClaimCompleted {
		return nil
	}
	return ClaimCompletion{AgentID: cl.AgentID, CostMinor: cl.CostMinor, OccurredAt: calendar.Timestamp(cl.CompletedAt)}
}

// Complete books the cost of the work as the agent's earning. Deferred revenue is unchanged.
func (cl *Claim) Complete(uow *books.UnitOfWork, completion ClaimCompletion, w *Warranty) error {
	if cl.Status != ClaimApproved {
		return problem.WrongState("claim", cl.Status, "it is completed once, after it is approved")
	}
	at, err := uow.ResolveTime(completion.OccurredAt, w.getPaymentCause(), books.Cause{Name: "the warranty's start", OccurredAt: w.StartsOn.StartTime(uow.Tenant.TimeZone.Location())},
		books.Cause{Name: "the claim's reversal", OccurredAt: cl.ReversedAt})
	if err != nil {
		return err
	}
	cl.Status, cl.AgentID, cl.CostMinor, cl.CompletedAt, cl.BookedOn = ClaimCompleted, completion.AgentID, completion.CostMinor, at, uow.GetBookingDate(at)
	cl.JournalEntryID = uow.Post(cl.newEntry(ClaimEntry, at),
		ledger.WarrantyServiceCost.Debit(cl.CostMinor),
		ledger.AgentPayable.Credit(cl.CostMinor).WithOwner(cl.AgentID))
	earned := earning.Accrue(uow, &earning.Earning{
		Kind: earning.AgencyCommission, Source: earning.FromWarrantyJob, OccurredAt: at,
		RecipientID: cl.AgentID, OrderID: cl.OrderID, AmountMinor: cl.CostMinor, Currency: cl.Currency,
	})
	earned.MarkMoneyReceived(uow)
	cl.EarningID = earned.EarningID

	w.ClaimsCostMinor += cl.CostMinor
	w.closeClaim(uow)
	return nil
}

func (cl *Claim) newEntry(kind ledger.Kind, at time.Time) ledger.Entry {
	return ledger.Entry{Kind: kind, RecordID: cl.WarrantyClaimID, OrderID: cl.OrderID, Currency: cl.Currency, EffectiveAt: at}
}
