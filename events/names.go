package events

// Name is an event's name, which is also the name of its payload's type.
type Name string

// Every event in the registry.
const (
	NameSettlementCreated              Name = "SettlementCreated"
	NamePaymentConfirmed               Name = "PaymentConfirmed"
	NameSettlementSettled              Name = "SettlementSettled"
	NameSettlementFailed               Name = "SettlementFailed"
	NameCODCollected                   Name = "CODCollected"
	NameCODRemitted                    Name = "CODRemitted"
	NameRefundSettled                  Name = "RefundSettled"
	NameWalletToppedUp                 Name = "WalletToppedUp"
	NamePayoutPaid                     Name = "PayoutPaid"
	NameOrderStageChanged              Name = "OrderStageChanged"
	NameOrderCompleted                 Name = "OrderCompleted"
	NameWarrantyIssued                 Name = "WarrantyIssued"
	NameRatingCreated                  Name = "RatingCreated"
	NameComplaintOpened                Name = "ComplaintOpened"
	NameComplaintResolved              Name = "ComplaintResolved"
	NameSosTriggered                   Name = "SosTriggered"
	NameAgentFavorited                 Name = "AgentFavorited"
	NameStepAgentAssigned              Name = "StepAgentAssigned"
	NameStepLeadAccepted               Name = "StepLeadAccepted"
	NameStepSplitOverridden            Name = "StepSplitOverridden"
	NameStepEarningsCalculated         Name = "StepEarningsCalculated"
	NameWarrantyPackagePurchased       Name = "WarrantyPackagePurchased"
	NameWarrantyPackageExpired         Name = "WarrantyPackageExpired"
	NameMaintenanceScheduled           Name = "MaintenanceScheduled"
	NameWarrantyRevenueRecognized      Name = "WarrantyRevenueRecognized"
	NameWarrantyClaimOpened            Name = "WarrantyClaimOpened"
	NameWarrantyClaimApproved          Name = "WarrantyClaimApproved"
	NamePayoutOrderStatusChanged       Name = "PayoutOrderStatusChanged"
	NameCommissionAccrualStatusChanged Name = "CommissionAccrualStatusChanged"
	NameReferralAccrualStatusChanged   Name = "ReferralAccrualStatusChanged"
	NamePayoutItemReturned             Name = "PayoutItemReturned"
	NameAgentDebtChanged               Name = "AgentDebtChanged"
	NameCustomerBalanceChanged         Name = "CustomerBalanceChanged"
	NameWarrantyRevenueReversed        Name = "WarrantyRevenueReversed"
)
