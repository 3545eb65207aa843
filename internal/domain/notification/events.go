package notification

import (
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/order"
)

// Consumer is the name of the consumer that creates notifications.
const Consumer delivery.Consumer = "notifications"

// Events lists the events that produce notifications.
var Events = []events.Name{
	events.NamePaymentConfirmed, events.NameSettlementFailed, events.NameCODCollected, events.NameWalletToppedUp,
	events.NameOrderStageChanged, events.NameWarrantyIssued, events.NameSosTriggered,
	events.NameStepAgentAssigned, events.NameStepEarningsCalculated,
	events.NameWarrantyPackagePurchased, events.NameWarrantyPackageExpired, events.NameMaintenanceScheduled,
	events.NameWarrantyClaimOpened, events.NameWarrantyClaimApproved,
	events.NamePayoutOrderStatusChanged, events.NamePayoutItemReturned, events.NameRefundSettled, events.NameAgentDebtChanged,
}

// BuildNotices returns the notices for an event, without IDs or timestamps.
func BuildNotices(payload events.Payload, orders order.SettlementIndex) []Notice {
	switch e := payload.(type) {
	case events.PaymentConfirmed:
		return paymentConfirmed.newNotice(e.OrderID, nil).withAmount(e.AmountMinor, e.Currency).addressTo(Customer, ident.ID(e.CustomerID))
	case events.SettlementFailed:
		return paymentFailed.newNotice(e.OrderID, Args{termArg: string(e.Reason)}).withAmount(e.AmountMinor, e.Currency).addressTo(Customer, ident.ID(e.CustomerID))
	case events.CODCollected: // PaymentConfirmed notifies the customer
		return cashCollected.newNotice(e.OrderID, nil).withAmount(e.AmountMinor, e.Currency).addressTo(Agent, ident.ID(e.AgentID))
	case events.WalletToppedUp:
		return walletToppedUp.newNotice(e.TopupID, nil).withAmount(e.AmountMinor, e.Currency).addressTo(Party(e.OwnerType), ident.ID(e.OwnerID))
	case events.OrderStageChanged:
		return stageChanged.newNotice(e.OrderID, Args{"stage": e.Stage}).addressTo(Customer, orders.ResolveParties(e.OrderID, e.CustomerID, e.AgentID, e.Settlement).CustomerID)
	case events.WarrantyIssued:
		return warrantyIssued.newNotice(e.OrderID, Args{dateArg: e.ExpiresAt.Format(time.RFC3339)}).addressTo(Customer, ident.FromPointer(e.CustomerID))
	case events.SosTriggered:
		return buildSOSNotices(e, orders.ResolveParties(e.OrderID, e.CustomerID, e.AgentID, nil))
	case events.StepAgentAssigned:
		return stepInvitation.newNotice(e.OrderStepID, Args{"order": e.OrderID, termArg: string(e.Role)}).addressTo(Agent, ident.ID(e.AgentID))
	case events.StepEarningsCalculated:
		return buildStepEarningsNotices(e)
	case events.PayoutOrderStatusChanged:
		return buildPayoutNotices(e)
	case events.PayoutItemReturned:
		return buildReturnNotices(e)
	case events.RefundSettled:
		return buildRefundNotices(e)
	case events.AgentDebtChanged:
		return buildDebtNotices(e)
	default:
		return buildWarrantyNotices(payload)
	}
}

// buildSOSNotices notifies Ops and the caller, but never the other party, who may be the threat.
func buildSOSNotices(e events.SosTriggered, parties order.Parties) []Notice {
	caller, party := ident.FromPointer(e.TriggeredBy), Agent
	if caller == parties.CustomerID || parties.CustomerID == "" && caller != parties.AgentID {
		party = Customer
	}
	return append(sosTriggered.newNotice(e.OrderID, nil).addressTo(Staff, Ops), sosReceived.newNotice(e.OrderID, nil).addressTo(party, caller)...)
}

func buildStepEarningsNotices(e events.StepEarningsCalculated) (notices []Notice) {
	for _, share := range e.Agents {
		notice := stepEarned.newNotice(e.OrderStepID, Args{"order": e.OrderID}).withAmount(share.AmountEarnedMinor, e.Currency)
		notices = append(notices, notice.addressTo(Agent, ident.ID(share.AgentID))...)
	}
	return notices
}

func buildWarrantyNotices(payload events.Payload) []Notice {
	switch e := payload.(type) {
	case events.WarrantyPackagePurchased:
		return packagePurchased.newNotice(e.CustomerWarrantyID, Args{"package": e.PackageName, dateArg: e.EndsOn}).withAmount(e.PriceMinor, e.Currency).addressTo(Customer, ident.ID(e.CustomerID))
	case events.WarrantyPackageExpired:
		return packageExpired.newNotice(e.CustomerWarrantyID, Args{"package": e.PackageName, dateArg: e.EndsOn}).addressTo(Customer, ident.ID(e.CustomerID))
	case events.MaintenanceScheduled:
		return maintenanceDue.newNotice(e.CustomerWarrantyID, Args{"package": e.PackageName, dateArg: e.DueOn}).addressTo(Customer, ident.ID(e.CustomerID))
	case events.WarrantyClaimOpened:
		args := Args{termArg: string(e.Type)}
		notices := claimOpened.newNotice(e.WarrantyClaimID, args).addressToCustomerAndAgent(e.CustomerID, e.AgentID)
		if e.NeedsApproval {
			return append(notices, claimWaiting.newNotice(e.WarrantyClaimID, args).addressTo(Staff, Ops)...)
		}
		return notices
	case events.WarrantyClaimApproved:
		return claimApproved.newNotice(e.WarrantyClaimID, Args{termArg: string(e.Type), "order": e.OrderID}).addressToCustomerAndAgent(e.CustomerID, e.AgentID)
	default:
		return nil
	}
}

func (n Notice) addressToCustomerAndAgent(customer string, agent *string) []Notice {
	return slices.Concat(n.addressTo(Customer, ident.ID(customer)), n.addressTo(Agent, ident.FromPointer(agent)))
}
