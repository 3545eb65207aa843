package earning

import (
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// Summary totals a recipient's earnings by state. Each amount owed is in exactly one of pending, held, available and in payout.
type Summary struct {
	RecipientID    ident.ID       `json:"recipient_id"`
	Currency       money.Currency `json:"currency"`
	PendingMinor   money.Minor    `json:"pending_minor" doc:"Accrued, or waiting out the payout delay."`
	HeldMinor      money.Minor    `json:"held_minor" doc:"Its money is in, but something holds it."`
	AvailableMinor money.Minor    `json:"available_minor" doc:"What a payout order would take, before it recovers debt."`
	InPayoutMinor  money.Minor    `json:"in_payout_minor" doc:"In a draft or an approved payout order."`
	PaidMinor      money.Minor    `json:"paid_minor" doc:"Paid out, less transfers that bounced."`
	RecoveredMinor money.Minor    `json:"recovered_minor" doc:"Used against debt."`
	DebtMinor      money.Minor    `json:"debt_minor"`
	CashHeldMinor  money.Minor    `json:"cash_held_minor" doc:"Collected from customers and not yet remitted."`
}
