package refund

import (
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// ComputeReversal returns the part of split that refunding amount reverses, after earlier has been refunded. It is
// the difference of two cumulative totals, so no part is negative, and partial refunds that sum to the price reverse
// exactly split.
func ComputeReversal(split settlement.Split, earlier, amount money.Minor) settlement.Split {
	before, after := computeCumulativeReversal(split, earlier), computeCumulativeReversal(split, earlier+amount)
	return settlement.Split{
		VATMinor:        after.VATMinor - before.VATMinor,
		CommissionMinor: after.CommissionMinor - before.CommissionMinor,
		AgentNetMinor:   after.AgentNetMinor - before.AgentNetMinor,
	}
}

func computeCumulativeReversal(split settlement.Split, refunded money.Minor) (total settlement.Split) {
	net := split.CommissionMinor + split.AgentNetMinor
	total.VATMinor = money.MulDivFloor(split.VATMinor, refunded, split.VATMinor+net)
	if net > 0 {
		total.CommissionMinor = money.MulDivFloor(split.CommissionMinor, refunded-total.VATMinor, net)
	}
	total.AgentNetMinor = refunded - total.VATMinor - total.CommissionMinor
	return total
}

// post settles a refund of the sale. credit is the line for the refund's destination.
func (r *Refund) post(uow *books.UnitOfWork, o *Order, at time.Time, credit ledger.Line) {
	restore, balances := earning.Checkpoint(o.Earnings), r.allocateToSteps(o)
	lines := append(r.reverseSale(uow, o, balances, at), credit)
	r.markSettled(uow, at, uow.Post(r.newEntry(Entry, at).WithVAT(o.VATBPS, r.VATMinor-r.AmountMinor), lines...))
	if !uow.IsValid() {
		restore()
		return
	}
	o.RefundedMinor += r.AmountMinor
	uow.Update(o.Settlement)
	r.updateSteps(uow, o, balances)
	uow.Emit(r.newSettledEvent())
}

// reverseSale computes the refund's split, and returns the lines that reverse it.
func (r *Refund) reverseSale(uow *books.UnitOfWork, o *Order, balances *stepBalances, at time.Time) ledger.Lines {
	if o.Warranty != nil {
		return r.reverseWarranty(uow, o.Warranty)
	}
	r.Split = ComputeReversal(o.Split, o.RefundedMinor, r.AmountMinor)
	agentLines := r.reverseShares(uow, o, balances, at)
	for _, e := range o.Earnings {
		if e.Source == earning.FromOrder {
			agentLines = append(agentLines, r.chargeBearer(uow, earning.GetLineage(e, o.Earnings), r.AgentNetMinor, at)...)
		}
	}
	// A step can pay its crew more than its part of the price, and then its refund raises revenue.
	return append(ledger.Lines{ledger.VATPayable.Debit(r.VATMinor), ledger.RevenueCommission.DebitSigned(r.CommissionMinor - r.CrewMinor)}, agentLines...)
}

// chargeBearer charges part of one earning to its agent or to the platform. The choice depends only on the refund and
// the agent's role, never on the payout's status.
func (r *Refund) chargeBearer(uow *books.UnitOfWork, lineage earning.Lineage, part money.Minor, at time.Time) ledger.Lines {
	r.AfterPayout = r.AfterPayout || part > lineage.SumUnpaid(at)
	if !r.isBorneByAgent(lineage[0].Role) {
		return ledger.Lines{lineage.ChargePlatform(uow, part)}
	}
	debits, debt := lineage.ClawBack(uow, part, at)
	r.AgentDebtMinor += debt
	if agentID := string(lineage[0].RecipientID); part > 0 && !slices.Contains(r.chargedAgentIDs, agentID) {
		r.chargedAgentIDs = append(r.chargedAgentIDs, agentID)
	}
	return debits
}

// isBorneByAgent reports whether an agent with role bears the refund. Helpers and specialists do so only if the fault
// is cancelled or duplicate.
func (r *Refund) isBorneByAgent(role earning.Role) bool {
	isResponsible := role == "" || role == earning.Lead || r.Fault == tenant.FaultCancelled || r.Fault == tenant.FaultDuplicate
	return r.BorneBy == BorneByAgent && isResponsible
}

func (r *Refund) newSettledEvent() events.RefundSettled {
	fault := events.Fault(r.Fault)
	if r.Fault == tenant.FaultCancelled { // other services know only the first seven faults
		fault = events.FaultNoShow
	}
	return events.RefundSettled{
		RefundID: string(r.RefundID), OrderID: string(r.OrderID), CustomerID: string(r.CustomerID), AgentID: r.AgentID.ToPointer(),
		Type: events.RefundType(r.Type), AmountMinor: int64(r.AmountMinor), Currency: string(r.Currency),
		Fault: fault, AfterPayout: r.AfterPayout, Destination: events.Destination(r.Destination), JournalEntryID: r.JournalEntryID,
		BorneBy: string(r.BorneBy), AgentDebtMinor: new(int64(r.AgentDebtMinor)), ChargedAgentIDs: r.chargedAgentIDs, Cause: string(r.Fault),
	}
}
