package funds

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

const (
	// AdjustmentEntry is the kind of an adjustment's entry.
	AdjustmentEntry ledger.Kind = "adjustment"
	// CodeSagaOwned rejects an adjustment to an account that only a saga may post to.
	CodeSagaOwned problem.Code = "saga_owned_account"

	maxAdjustmentLines = 1000
)

// AdjustmentRequest posts any balanced entry: an opening balance, a write-off, a VAT payment.
type AdjustmentRequest struct {
	AdjustmentID ident.ID           `json:"adjustment_id" example:"opening-1"`
	Reason       ident.Text         `json:"reason" example:"Opening balance"`
	Currency     money.Currency     `json:"currency"`
	Lines        []AdjustmentLine   `json:"lines" minItems:"2" maxItems:"1000"`
	OccurredAt   calendar.Timestamp `json:"occurred_at,omitzero"`
}

// AdjustmentLine is a ledger.Line whose zero side is omitted from JSON.
type AdjustmentLine struct {
	Account     ledger.Account `json:"account"`
	OwnerID     ident.ID       `json:"owner_id,omitzero"`
	DebitMinor  money.Minor    `json:"debit_minor,omitzero"`
	CreditMinor money.Minor    `json:"credit_minor,omitzero"`
}

// Validate applies the rules of ledger.Line.
func (l AdjustmentLine) Validate() error { return ledger.Line(l).Validate() }

// Saga returns the request's saga name.
func (AdjustmentRequest) Saga() saga.Name { return "adjustment" }

// Key returns the adjustment's ID.
func (r AdjustmentRequest) Key() ident.ID { return r.AdjustmentID }

// Weight estimates the size of the reason and the lines in kilobytes.
func (r AdjustmentRequest) Weight() int { return 7 + len(r.Lines)/5 }

// Validate checks that the lines balance and use no saga-owned account.
func (r AdjustmentRequest) Validate() error {
	if len(r.Lines) > maxAdjustmentLines {
		return problem.Invalid("lines", "must be at most %d", maxAdjustmentLines)
	}
	for i, line := range r.Lines {
		if line.Account.Definition().SagaOwned {
			return problem.Unprocessable(CodeSagaOwned, fmt.Sprintf("lines[%d].account", i), "can't be adjusted: only its saga posts to %s", line.Account)
		}
	}
	if rejection := problem.FromError(r.ToLedgerLines().Validate()); rejection != nil {
		return rejection.WithParentField("lines")
	}
	return nil
}

// ToLedgerLines returns the lines to post.
func (r AdjustmentRequest) ToLedgerLines() ledger.Lines {
	lines := make(ledger.Lines, len(r.Lines))
	for i, line := range r.Lines {
		lines[i] = ledger.Line(line)
	}
	return lines
}

// Adjustment is a manual journal entry with its reason.
type Adjustment struct {
	AdjustmentID   ident.ID       `json:"adjustment_id"`
	Reason         ident.Text     `json:"reason"`
	Currency       money.Currency `json:"currency"`
	Lines          ledger.Lines   `json:"lines"`
	OccurredAt     time.Time      `json:"occurred_at"`
	BookedOn       calendar.Date  `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	JournalEntryID uuid.UUID      `json:"journal_entry_id"`
	books.AuditFields
}

// Key returns the adjustment's ID.
func (a *Adjustment) Key() ident.ID { return a.AdjustmentID }

// ListWrittenOffDebts returns the debts that the adjustment writes off: those that it credits, if it debits bad_debt_expense.
func (r AdjustmentRequest) ListWrittenOffDebts() (debts []ledger.BalanceKey) {
	if !slices.ContainsFunc(r.Lines, func(l AdjustmentLine) bool { return l.Account == ledger.BadDebtExpense && l.DebitMinor > 0 }) {
		return nil
	}
	for _, line := range r.Lines {
		if line.Account == ledger.AgentDebt && line.CreditMinor > 0 {
			debts = append(debts, ledger.AgentDebt.BalanceKey(line.OwnerID, r.Currency))
		}
	}
	return debts
}

// PostAdjustment posts the request's lines unchanged. Like any entry, they can't make a wallet, debt or loyalty
// balance negative. A write-off first offsets unpaid, which must be sorted oldest first, against the agents' debts.
func PostAdjustment(uow *books.UnitOfWork, r AdjustmentRequest, unpaid []*earning.Earning) (*Adjustment, error) {
	debts := r.ListWrittenOffDebts()
	unpaid = slices.DeleteFunc(slices.Clone(unpaid), func(e *earning.Earning) bool { return !slices.Contains(debts, e.DebtKey()) })
	restore := earning.Checkpoint(unpaid)
	recovered := earning.RecoverDebt(uow, r.AdjustmentID, unpaid)
	for _, e := range recovered {
		uow.Update(e)
	}
	at := uow.ClampTime(r.OccurredAt)
	adjustment := &Adjustment{
		AdjustmentID: r.AdjustmentID, Reason: r.Reason, Currency: r.Currency, Lines: r.ToLedgerLines(), OccurredAt: at, BookedOn: uow.GetBookingDate(at),
	}
	if len(recovered) > 0 {
		if err := checkWriteOff(uow, adjustment); err != nil {
			restore()
			return nil, err
		}
	}
	adjustment.JournalEntryID = uow.PostAndPublish(
		ledger.Entry{Kind: AdjustmentEntry, RecordID: r.AdjustmentID, Memo: r.Reason, Currency: r.Currency, EffectiveAt: at},
		adjustment.Lines...)
	if !uow.IsValid() {
		restore()
	}
	uow.Create(adjustment)
	return adjustment, nil
}

// checkWriteOff rejects a write-off that exceeds the debt remaining after the offset of unpaid earnings.
func checkWriteOff(uow *books.UnitOfWork, adjustment *Adjustment) error {
	for i, line := range adjustment.Lines {
		if line.Account != ledger.AgentDebt || line.CreditMinor == 0 {
			continue
		}
		if debt := uow.GetAvailable(line.Account.BalanceKey(line.OwnerID, adjustment.Currency), adjustment.OccurredAt); line.CreditMinor > debt {
			return problem.Conflict(books.CodeInsufficientFunds, "a write-off first sets unpaid earnings against the debt, which leaves %d of the debt of %s to write off",
				max(debt, 0), line.OwnerID).WithField(fmt.Sprintf("lines[%d].credit_minor", i))
		}
	}
	return nil
}
