package earning

import (
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// Saga is the saga name of earnings created through the API.
const Saga saga.Name = "earning"

// The entry kinds of earnings created through the API.
const (
	Entry             ledger.Kind = "earning"
	CancellationEntry ledger.Kind = "earning_cancellation"
)

// CodeNotRecordedByAPI rejects a command for an earning that another saga created.
const CodeNotRecordedByAPI problem.Code = "not_recorded_by_api"

// Request records what is owed for something that Reckon has no saga for, such as a bonus or a referral.
type Request struct {
	EarningID   ident.ID           `json:"earning_id" example:"bonus-1"`
	Kind        Kind               `json:"kind" example:"agency_commission"`
	RecipientID ident.ID           `json:"recipient_id" example:"agent-1"`
	AmountMinor money.Minor        `json:"amount_minor" example:"200000"`
	Currency    money.Currency     `json:"currency"`
	OccurredAt  calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Saga returns the request's saga name.
func (Request) Saga() saga.Name { return Saga }

// Key returns the earning's ID.
func (r Request) Key() ident.ID { return r.EarningID }

// CreateFromRequest accrues an earning and posts it as a platform expense.
func CreateFromRequest(uow *books.UnitOfWork, r Request) *Earning {
	at := uow.ClampTime(r.OccurredAt)
	e := Accrue(uow, &Earning{
		EarningID: r.EarningID, Kind: r.Kind, Source: FromAPI, RecipientID: r.RecipientID, AmountMinor: r.AmountMinor, Currency: r.Currency,
		OccurredAt: at, BookedOn: uow.GetBookingDate(at),
	})
	uow.Post(e.newEntry(Entry, at), e.Kind.expenseAccount().Debit(e.AmountMinor), e.Kind.PayableAccount().Credit(e.AmountMinor).WithOwner(e.RecipientID))
	return e
}

// Confirmation reports that the payment for an API-created earning has arrived.
type Confirmation struct{}

// Saga returns the name of the saga that handles the command.
func (Confirmation) Saga() saga.Name { return Saga }

// CommandName returns the Temporal update name.
func (Confirmation) CommandName() saga.CommandName { return "confirm" }

// FindApplied returns the confirmation of a confirmed earning.
func (Confirmation) FindApplied(e *Earning) saga.Command {
	if e.Source != FromAPI || e.Status != MoneyReceived && e.Status != Paid {
		return nil
	}
	return Confirmation{}
}

// Confirm starts the payout delay of an API-created earning.
func (e *Earning) Confirm(uow *books.UnitOfWork) error {
	switch {
	case e.Source != FromAPI:
		return e.newNotRecordedByAPIError()
	case e.Status != Accrued:
		return problem.WrongState("earning", e.Status, "only an accrued one is confirmed")
	}
	e.MarkMoneyReceived(uow)
	return nil
}

// Cancellation cancels an API-created earning.
type Cancellation struct {
	OccurredAt calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Saga returns the name of the saga that handles the command.
func (Cancellation) Saga() saga.Name { return Saga }

// CommandName returns the Temporal update name.
func (Cancellation) CommandName() saga.CommandName { return "cancel" }

// FindApplied returns the cancellation of a cancelled earning.
func (Cancellation) FindApplied(e *Earning) saga.Command {
	if e.Source != FromAPI || e.Status != Cancelled {
		return nil
	}
	return Cancellation{OccurredAt: calendar.Timestamp(e.CancelledAt)}
}

// Revoke cancels an API-created earning, and reverses its entry.
func (e *Earning) Revoke(uow *books.UnitOfWork, cancellation Cancellation) error {
	switch {
	case e.Source != FromAPI:
		return e.newNotRecordedByAPIError()
	case e.Frozen || e.OwedMinor < e.AmountMinor:
		return problem.WrongState("earning", e.Status, "it can't be cancelled once any part is approved, paid or used against debt")
	}
	at, err := uow.ResolveTime(cancellation.OccurredAt, e.AsCause())
	if err != nil {
		return err
	}
	amount := e.Cancel(uow)
	e.CancelledAt = at
	uow.Post(e.newEntry(CancellationEntry, at), e.DebitPayable(amount), e.Kind.expenseAccount().Credit(amount))
	return nil
}

func (e *Earning) newNotRecordedByAPIError() error {
	return problem.Conflict(CodeNotRecordedByAPI, "the earning is %s and its source is %s: only one recorded through the API is confirmed or cancelled through it", e.Status, e.Source)
}

func (e *Earning) newEntry(kind ledger.Kind, at time.Time) ledger.Entry {
	return ledger.Entry{Kind: kind, RecordID: e.EarningID, Currency: e.Currency, EffectiveAt: at}
}

func (k Kind) expenseAccount() ledger.Account {
	if k == ReferralReward {
		return ledger.MarketingExpense
	}
	return ledger.AgentCommissionExpense
}
