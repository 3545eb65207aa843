package settlement

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/funds"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// Payment is a method and its fields.
type Payment struct {
	Method          Method      `json:"method" example:"gateway"`
	PartnerID       ident.ID    `json:"partner_id,omitzero" doc:"Whose wallet pays, for partner_wallet."`
	GatewayRef      ident.ID    `json:"gateway_ref,omitzero" example:"pay-7002" doc:"Given if the gateway has already taken the money."`
	GatewayFeeMinor money.Minor `json:"gateway_fee_minor,omitzero" example:"1500"`
}

// GetCapturedRef returns the gateway_ref, if the payment has one.
func (p Payment) GetCapturedRef() ident.ID { return p.GatewayRef }

// toCapture returns a payment that has a gateway_ref as the gateway's report of its success.
func (p Payment) toCapture(amount money.Minor, occurredAt calendar.Timestamp) GatewayResult {
	result := GatewayResult{GatewayRef: p.GatewayRef, Outcome: OutcomeSucceeded, AmountMinor: amount, OccurredAt: occurredAt}
	if p.GatewayFeeMinor > 0 {
		result.GatewayFeeMinor = &p.GatewayFeeMinor
	}
	return result
}

func (p Payment) checkFields(price money.Minor) error {
	switch {
	case p.Method == PartnerWallet && p.PartnerID == "":
		return problem.Invalid("partner_id", "is required for the method %s", PartnerWallet)
	case p.Method != Gateway && p.GatewayRef != "":
		return problem.Invalid("gateway_ref", "is only for the method %s", Gateway)
	case p.Method != Gateway && p.GatewayFeeMinor != 0:
		return problem.Invalid("gateway_fee_minor", "is only for the method %s", Gateway)
	}
	return funds.CheckFee(p.GatewayFeeMinor, price)
}

// listWalletKeys returns the key of the paying wallet, or nil if the method uses none.
func (p Payment) listWalletKeys(customer ident.ID, currency money.Currency) []ledger.BalanceKey {
	switch p.Method {
	case Wallet:
		return []ledger.BalanceKey{ledger.CustomerWallet.BalanceKey(customer, currency)}
	case PartnerWallet:
		return []ledger.BalanceKey{ledger.PartnerWallet.BalanceKey(p.PartnerID, currency)}
	default:
		return nil
	}
}

// PayerWalletKey returns the key of the partner's wallet if a partner pays, and otherwise of the customer's.
func (s *Settlement) PayerWalletKey() ledger.BalanceKey {
	if s.Method == PartnerWallet {
		return ledger.PartnerWallet.BalanceKey(s.PartnerID, s.Currency)
	}
	return s.CustomerWalletKey()
}

// startAttempt copies p to the settlement, and sets the attempt's initial status.
func (s *Settlement) startAttempt(uow *books.UnitOfWork, p Payment, at time.Time) {
	s.Method, s.GatewayRef, s.GatewayFeeMinor = p.Method, p.GatewayRef, p.GatewayFeeMinor
	s.FailureReason, s.DueAt = "", time.Time{}
	if p.PartnerID != "" {
		s.PartnerID = p.PartnerID
	}
	switch {
	case p.Method == COD:
		s.Status, s.CashExpected = CODPending, true
	case p.Method == Gateway && p.GatewayRef == "":
		s.Status, s.DueAt = AwaitingGateway, uow.Tenant.Policy.GatewayTimeout.AddTo(uow.Now)
	case p.Method != Gateway && uow.GetAvailable(s.PayerWalletKey(), at) < s.AmountMinor:
		s.Status = Failed
	default:
		s.Status = Settled
	}
}

// executeAttempt posts the entries and emits the events for the status that startAttempt set.
func (s *Settlement) executeAttempt(uow *books.UnitOfWork, at time.Time, captures funds.Captures) {
	switch {
	case s.Status == Failed:
		s.fail(uow, InsufficientFunds, at)
	case s.Status == Settled && s.Method == Gateway:
		uow.Emit(s.newPaymentConfirmedEvent(at))
		s.settle(uow, at, s.postSale(uow, SettlementEntry, at, funds.BuildCaptureDebits(s.AmountMinor, s.GatewayFeeMinor), s.creditAgent()))
		captures.MarkUsed(uow, s.GatewayRef, nil)
	case s.Status == Settled:
		wallet := s.PayerWalletKey()
		uow.Emit(s.newPaymentConfirmedEvent(at))
		s.settle(uow, at, s.postSale(uow, SettlementEntry, at, ledger.Lines{wallet.Account.Debit(s.AmountMinor).WithOwner(wallet.OwnerID)}, s.creditAgent()))
	}
}

// postSale posts the split against debits. agentNet is the credit for the agent's part.
func (s *Settlement) postSale(uow *books.UnitOfWork, kind ledger.Kind, at time.Time, debits ledger.Lines, agentNet ledger.Line) uuid.UUID {
	if s.IsWarrantyPurchase() {
		debits = append(debits, ledger.DeferredRevenue.Credit(s.AmountMinor-s.VATMinor).WithOwner(s.CustomerWarrantyID))
	}
	s.BookedOn = uow.GetBookingDate(at)
	return uow.Post(s.newEntry(kind, at).WithVAT(s.VATBPS, s.AmountMinor-s.VATMinor), append(debits,
		ledger.VATPayable.Credit(s.VATMinor),
		ledger.RevenueCommission.Credit(s.CommissionMinor-s.CrewMinor),
		ledger.StepClearing.Credit(s.CrewMinor),
		agentNet)...)
}

func (s *Settlement) creditAgent() ledger.Line {
	return ledger.AgentPayable.Credit(s.AgentNetMinor).WithOwner(s.AgentID)
}

// settle marks the order settled by the entry entryID, and accrues the agent's earning.
func (s *Settlement) settle(uow *books.UnitOfWork, at time.Time, entryID uuid.UUID) {
	s.Status, s.SettledAt, s.DueAt, s.JournalEntryID = Settled, at, time.Time{}, entryID
	if !s.IsWarrantyPurchase() {
		s.LoyaltyBPS = uow.Tenant.Policy.LoyaltyBPS
	}
	uow.Emit(s.newSettledEvent(uow.Tenant.Policy))
	if s.AgentNetMinor > 0 {
		earning.Accrue(uow, &earning.Earning{
			Kind: earning.AgencyCommission, Source: earning.FromOrder, OccurredAt: at,
			RecipientID: s.AgentID, OrderID: s.OrderID, AmountMinor: s.AgentNetMinor, Currency: s.Currency,
		}).MarkMoneyReceived(uow)
	}
}

func (s *Settlement) fail(uow *books.UnitOfWork, reason Failure, at time.Time) {
	s.Status, s.FailureReason, s.DueAt = Failed, reason, time.Time{}
	uow.Emit(s.newFailedEvent(at))
}
