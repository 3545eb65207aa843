package funds

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// TopupSaga is the saga name of top-ups.
const TopupSaga saga.Name = "topup"

// TopupContradictedAlert is raised when a top-up's gateway_ref is reported again with another amount.
const TopupContradictedAlert books.AlertKind = "topup_contradicted"

// The kinds of entry that a top-up posts.
const (
	TopupEntry         ledger.Kind = "topup"
	TopupFeeEntry      ledger.Kind = "topup_fee"
	TopupReversalEntry ledger.Kind = "topup_reversal"
)

// OwnerType is the type of a wallet's owner.
type OwnerType string

// The owners of wallets.
const (
	Customer OwnerType = "customer"
	Partner  OwnerType = "partner"
)

// Values lists the owners of wallets.
func (OwnerType) Values() []string { return validate.ToStrings(Customer, Partner) }

// WalletAccount returns the wallet account for this owner type.
func (o OwnerType) WalletAccount() ledger.Account {
	if o == Partner {
		return ledger.PartnerWallet
	}
	return ledger.CustomerWallet
}

// TopupRequest reports a gateway payment for a wallet.
type TopupRequest struct {
	TopupID         ident.ID           `json:"topup_id" example:"topup-1"`
	OwnerType       OwnerType          `json:"owner_type" example:"customer"`
	OwnerID         ident.ID           `json:"owner_id" example:"customer-1"`
	AmountMinor     money.Minor        `json:"amount_minor" example:"500000"`
	Currency        money.Currency     `json:"currency"`
	GatewayRef      ident.ID           `json:"gateway_ref,omitzero" example:"pay-7001"`
	GatewayFeeMinor money.Minor        `json:"gateway_fee_minor,omitzero" example:"5000"`
	OccurredAt      calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Saga returns the request's saga name.
func (TopupRequest) Saga() saga.Name { return TopupSaga }

// Key returns the top-up's ID.
func (r TopupRequest) Key() ident.ID { return r.TopupID }

// GetCapturedRef returns the payment's gateway_ref.
func (r TopupRequest) GetCapturedRef() ident.ID { return r.GatewayRef }

// Validate checks the fee.
func (r TopupRequest) Validate() error { return CheckFee(r.GatewayFeeMinor, r.AmountMinor) }

// WalletKey returns the key of the balance that the top-up credits.
func (r TopupRequest) WalletKey() ledger.BalanceKey {
	return r.OwnerType.WalletAccount().BalanceKey(r.OwnerID, r.Currency)
}

// Topup is money added to a wallet.
type Topup struct {
	TopupID         ident.ID       `json:"topup_id"`
	OwnerType       OwnerType      `json:"owner_type"`
	OwnerID         ident.ID       `json:"owner_id"`
	AmountMinor     money.Minor    `json:"amount_minor"`
	Currency        money.Currency `json:"currency"`
	GatewayRef      ident.ID       `json:"gateway_ref,omitzero"`
	GatewayFeeMinor money.Minor    `json:"gateway_fee_minor"`
	OrderID         ident.ID       `json:"order_id,omitzero" doc:"The order that this money was meant for, but couldn't settle."`
	OccurredAt      time.Time      `json:"occurred_at"`
	BookedOn        calendar.Date  `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	JournalEntryID  uuid.UUID      `json:"journal_entry_id"`
	LateFeeAt       time.Time      `json:"late_fee_at,omitzero" doc:"When the fee was charged, if it was reported after the capture."`
	ReversedAt      time.Time      `json:"reversed_at,omitzero" doc:"When an admin reversed it, which freed its gateway_ref."`
	ReversalReason  ident.Text     `json:"reversal_reason,omitzero"`
	books.AuditFields
}

// Key returns the top-up's ID.
func (t *Topup) Key() ident.ID { return t.TopupID }

// CreateTopup credits a wallet with the gross amount of a gateway payment.
func CreateTopup(uow *books.UnitOfWork, r TopupRequest, captures Captures) (*Topup, error) {
	if err := captures.CheckUnused(r.GatewayRef); err != nil {
		return nil, err
	}
	topup := &Topup{
		TopupID: r.TopupID, OwnerType: r.OwnerType, OwnerID: r.OwnerID, AmountMinor: r.AmountMinor, Currency: r.Currency,
		GatewayRef: r.GatewayRef, GatewayFeeMinor: r.GatewayFeeMinor, OccurredAt: uow.ClampTime(r.OccurredAt),
	}
	topup.Book(uow, BuildCaptureDebits(r.AmountMinor, r.GatewayFeeMinor))
	if r.GatewayRef != "" {
		captures.MarkUsed(uow, r.GatewayRef, topup)
	}
	return topup, nil
}

// CheckRepeatedAmount rejects a repeated request that gives another amount for the top-up's gateway_ref, and raises an alert.
func (t *Topup) CheckRepeatedAmount(uow *books.UnitOfWork, r TopupRequest) error {
	if r.GatewayRef == "" || r.GatewayRef != t.GatewayRef || r.Currency != t.Currency || r.AmountMinor == t.AmountMinor || !t.ReversedAt.IsZero() {
		return nil
	}
	return RejectContradictedAmount(uow, TopupContradictedAlert, t.TopupID, t.GatewayRef, t.Currency, t.AmountMinor, r.AmountMinor)
}

// Book records the top-up, against debits that say where the money is.
func (t *Topup) Book(uow *books.UnitOfWork, debits ledger.Lines) {
	t.BookedOn = uow.GetBookingDate(t.OccurredAt)
	t.JournalEntryID = uow.Post(t.newEntry(TopupEntry, t.OccurredAt), append(debits, t.creditWallet())...)
	uow.Create(t)
	uow.Emit(events.WalletToppedUp{
		TopupID: string(t.TopupID), OwnerType: events.OwnerType(t.OwnerType), OwnerID: string(t.OwnerID), OrderID: t.OrderID.ToPointer(),
		AmountMinor: int64(t.AmountMinor), Currency: string(t.Currency), JournalEntryID: t.JournalEntryID,
	})
}

// PostLateFee posts the fee of a top-up that was booked without one.
func (t *Topup) PostLateFee(uow *books.UnitOfWork, fee money.Minor, at time.Time) {
	if uow.Post(t.newEntry(TopupFeeEntry, at), BuildLateFeeLines(fee)...); uow.IsValid() {
		t.GatewayFeeMinor, t.LateFeeAt = fee, at
		uow.Update(t)
	}
}

// WalletKey returns the key of the balance that the top-up credited.
func (t *Topup) WalletKey() ledger.BalanceKey {
	return t.OwnerType.WalletAccount().BalanceKey(t.OwnerID, t.Currency)
}

// AsCause returns the top-up as the cause of an entry that reverses or returns it.
func (t *Topup) AsCause() books.Cause {
	return books.Cause{Name: "top-up " + string(t.TopupID), OccurredAt: t.OccurredAt}
}

func (t *Topup) creditWallet() ledger.Line {
	return t.OwnerType.WalletAccount().Credit(t.AmountMinor).WithOwner(t.OwnerID)
}

func (t *Topup) newEntry(kind ledger.Kind, at time.Time) ledger.Entry {
	return ledger.Entry{Kind: kind, RecordID: t.TopupID, OrderID: t.OrderID, Currency: t.Currency, EffectiveAt: at}
}
