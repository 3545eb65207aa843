package funds

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const (
	// GatewayTransferEntry is the kind of a gateway transfer's entry.
	GatewayTransferEntry ledger.Kind = "gateway_transfer"
	// GatewayOverdrawnAlert is raised for a transfer of more than cash_gateway holds.
	GatewayOverdrawnAlert books.AlertKind = "gateway_overdrawn"
)

// GatewayTransferRequest reports that the payment provider has paid the bank.
type GatewayTransferRequest struct {
	TransferID  ident.ID           `json:"transfer_id" example:"transfer-1"`
	AmountMinor money.Minor        `json:"amount_minor" example:"400000"`
	Currency    money.Currency     `json:"currency"`
	OccurredAt  calendar.Timestamp `json:"occurred_at,omitzero"`
}

// Saga returns the request's saga name.
func (GatewayTransferRequest) Saga() saga.Name { return "gateway-transfer" }

// Key returns the transfer's ID.
func (r GatewayTransferRequest) Key() ident.ID { return r.TransferID }

// GatewayTransfer is money that moved from the gateway to the bank.
type GatewayTransfer struct {
	TransferID     ident.ID       `json:"transfer_id"`
	AmountMinor    money.Minor    `json:"amount_minor"`
	Currency       money.Currency `json:"currency"`
	OccurredAt     time.Time      `json:"occurred_at"`
	BookedOn       calendar.Date  `json:"booked_on,omitzero" doc:"The date of its entry, which a closed month moves."`
	JournalEntryID uuid.UUID      `json:"journal_entry_id"`
	books.AuditFields
}

// Key returns the transfer's ID.
func (t *GatewayTransfer) Key() ident.ID { return t.TransferID }

// PostGatewayTransfer records the provider paying the bank. The money has arrived, so an amount above gatewayBalance
// is booked too, and raises an alert.
func PostGatewayTransfer(uow *books.UnitOfWork, r GatewayTransferRequest, gatewayBalance money.Minor) *GatewayTransfer {
	at := uow.ClampTime(r.OccurredAt)
	transfer := &GatewayTransfer{TransferID: r.TransferID, AmountMinor: r.AmountMinor, Currency: r.Currency, OccurredAt: at, BookedOn: uow.GetBookingDate(at)}
	if r.AmountMinor > gatewayBalance {
		uow.RaiseAlert(GatewayOverdrawnAlert, r.TransferID, "gateway transfer %s of %s %s exceeds the %s %s in %s; a capture may be unbooked, or the amount mistyped",
			r.TransferID, r.Currency.Format(r.AmountMinor), r.Currency, r.Currency.Format(gatewayBalance), r.Currency, ledger.CashGateway)
	}
	transfer.JournalEntryID = uow.Post(
		ledger.Entry{Kind: GatewayTransferEntry, RecordID: r.TransferID, Currency: r.Currency, EffectiveAt: transfer.OccurredAt},
		ledger.CashBank.Debit(r.AmountMinor),
		ledger.CashGateway.Credit(r.AmountMinor))
	uow.Create(transfer)
	return transfer
}
