package warranty

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// ClaimReversalEntry is the kind of entry that reverses a claim's completion.
const ClaimReversalEntry ledger.Kind = "warranty_claim_reversal"

// UnderRefundedAlert is raised when a corrected claim costs less than the warranty's cancellation kept for it.
const UnderRefundedAlert books.AlertKind = "warranty_under_refunded"

// ClaimReversal takes back a completion that had the wrong cost or agent.
type ClaimReversal struct {
	claimCommand
	Reason     ident.Text         `json:"reason" example:"The cost was mistyped."`
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// CommandName returns the Temporal update name.
func (ClaimReversal) CommandName() saga.CommandName { return "reverse" }

// FindApplied returns the reversal of a claim that has not been completed since.
func (ClaimReversal) FindApplied(cl *Claim) saga.Command {
	if cl.Status == ClaimCompleted || cl.ReversedAt.IsZero() {
		return nil
	}
	return ClaimReversal{Reason: cl.ReversalReason, OccurredAt: calendar.Timestamp(cl.ReversedAt)}
}

// Reverse claws the cost back from the agent, as debt if it has been paid out, and returns the claim to approved.
// earnings are those of the claim's free order.
func (cl *Claim) Reverse(uow *books.UnitOfWork, reversal ClaimReversal, w *Warranty, earnings []*earning.Earning) error {
	if cl.Status != ClaimCompleted {
		return problem.WrongState("claim", cl.Status, "only a completed one is reversed")
	}
	index := slices.IndexFunc(earnings, func(e *earning.Earning) bool { return e.EarningID == cl.EarningID })
	if index < 0 {
		return fmt.Errorf("%w: earning %s of claim %s is missing", books.ErrInvariantViolation, cl.EarningID, cl.WarrantyClaimID)
	}
	at, err := uow.ResolveTime(reversal.OccurredAt, books.Cause{Name: "the claim's completion", OccurredAt: cl.CompletedAt})
	if err != nil {
		return err
	}
	debits, _ := earning.GetLineage(earnings[index], earnings).ClawBack(uow, cl.CostMinor, at)
	entry := cl.newEntry(ClaimReversalEntry, at)
	entry.Memo = reversal.Reason
	uow.Post(entry, append(debits, ledger.WarrantyServiceCost.Credit(cl.CostMinor))...)

	w.OpenClaims++
	w.ClaimsCostMinor -= cl.CostMinor
	uow.Update(w)
	cl.Status, cl.AgentID, cl.ReversedAt, cl.ReversalReason = ClaimApproved, cl.ApprovedAgentID, at, reversal.Reason
	cl.CostMinor, cl.CompletedAt, cl.BookedOn, cl.EarningID, cl.JournalEntryID = 0, time.Time{}, "", "", uuid.Nil
	return nil
}

// closeClaim counts one open claim less. With the last, it checks that a cancellation kept no more than the claims have cost.
func (w *Warranty) closeClaim(uow *books.UnitOfWork) {
	w.OpenClaims--
	uow.Update(w)
	if excess := w.CostRecognizedMinor - w.ClaimsCostMinor; excess > 0 && w.OpenClaims == 0 && w.Status != Active && w.Status != Expired {
		uow.RaiseAlert(UnderRefundedAlert, w.CustomerWarrantyID, "the cancellation of warranty %s kept %s %s more than its corrected claims cost; with VAT, customer %s is owed %s %s",
			w.CustomerWarrantyID, w.Currency.Format(excess), w.Currency, w.CustomerID, w.Currency.Format(excess+money.MulDivRound(w.VATMinor, excess, w.NetMinor)), w.Currency)
	}
}
