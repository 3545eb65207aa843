package events

import (
	"reflect"
	"slices"
)

// Producer is the service that an event speaks for.
type Producer string

// The producers.
const (
	ProducerFinance  Producer = "finance-svc"
	ProducerOrder    Producer = "order-svc"
	ProducerQuality  Producer = "quality-svc"
	ProducerAgent    Producer = "agent-svc"
	ProducerDispatch Producer = "dispatch-svc"
	ProducerWarranty Producer = "warranty-svc"
	ProducerRewards  Producer = "rewards-svc"
)

// KeyKind says which id an event's ordering key is.
type KeyKind string

// The kinds of ordering key. A partner's id counts as a customer's, and a payout's recipient as an agent.
const (
	KeyOrder            KeyKind = "order_id"
	KeyCustomer         KeyKind = "customer_id"
	KeyAgent            KeyKind = "agent_id"
	KeyOrderStep        KeyKind = "order_step_id"
	KeyCustomerWarranty KeyKind = "customer_warranty_id"
	KeyWarrantyClaim    KeyKind = "warranty_claim_id"
	KeyPayoutOrder      KeyKind = "payout_order_id"
	KeyEarning          KeyKind = "earning_id"
)

// Definition is what is true of every event of one name.
type Definition struct {
	Name          Name
	Version       string
	AggregateType string
	Producer      Producer
	Key           KeyKind
	// Inbound events are the only ones that other services may post.
	Inbound bool
	// Restricted payloads are shown only to a key with the payouts.manage scope.
	Restricted bool
	// Type is the payload's struct.
	Type reflect.Type
}

var registry = []Definition{
	define[SettlementCreated](ProducerFinance, KeyOrder, "settlement"),
	define[PaymentConfirmed](ProducerFinance, KeyOrder, "settlement"),
	define[SettlementSettled](ProducerFinance, KeyOrder, "settlement"),
	define[SettlementFailed](ProducerFinance, KeyOrder, "settlement"),
	define[CODCollected](ProducerFinance, KeyOrder, "settlement"),
	define[CODRemitted](ProducerFinance, KeyOrder, "settlement"),
	define[RefundSettled](ProducerFinance, KeyOrder, "refund"),
	define[WalletToppedUp](ProducerFinance, KeyCustomer, "topup"),
	define[PayoutPaid](ProducerFinance, KeyAgent, "payout_order_item").restricted(),
	define[OrderStageChanged](ProducerOrder, KeyOrder, "order").inbound(),
	define[OrderCompleted](ProducerOrder, KeyOrder, "order").inbound(),
	define[WarrantyIssued](ProducerQuality, KeyOrder, "order_warranty"),
	define[RatingCreated](ProducerQuality, KeyAgent, "rating").inbound(),
	define[ComplaintOpened](ProducerQuality, KeyOrder, "complaint").inbound(),
	define[ComplaintResolved](ProducerQuality, KeyOrder, "complaint").inbound(),
	define[SosTriggered](ProducerQuality, KeyOrder, "sos").inbound(),
	define[AgentFavorited](ProducerAgent, KeyCustomer, "agent").inbound(),
	define[StepAgentAssigned](ProducerDispatch, KeyOrderStep, "order_step"),
	define[StepLeadAccepted](ProducerDispatch, KeyOrderStep, "order_step"),
	define[StepSplitOverridden](ProducerDispatch, KeyOrderStep, "order_step"),
	define[StepEarningsCalculated](ProducerFinance, KeyOrderStep, "order_step"),
	define[WarrantyPackagePurchased](ProducerWarranty, KeyCustomerWarranty, "customer_warranty"),
	define[WarrantyPackageExpired](ProducerWarranty, KeyCustomerWarranty, "customer_warranty"),
	define[MaintenanceScheduled](ProducerWarranty, KeyCustomerWarranty, "customer_warranty"),
	define[WarrantyRevenueRecognized](ProducerWarranty, KeyCustomerWarranty, "customer_warranty"),
	define[WarrantyClaimOpened](ProducerWarranty, KeyWarrantyClaim, "warranty_claim"),
	define[WarrantyClaimApproved](ProducerWarranty, KeyWarrantyClaim, "warranty_claim"),
	define[PayoutOrderStatusChanged](ProducerRewards, KeyPayoutOrder, "payout_order").restricted(),
	define[CommissionAccrualStatusChanged](ProducerRewards, KeyEarning, "earning"),
	define[ReferralAccrualStatusChanged](ProducerRewards, KeyEarning, "earning"),
	define[PayoutItemReturned](ProducerFinance, KeyAgent, "payout_order_item").restricted(),
	define[AgentDebtChanged](ProducerFinance, KeyAgent, "agent_debt"),
	define[CustomerBalanceChanged](ProducerFinance, KeyCustomer, "customer_balance"),
	define[WarrantyRevenueReversed](ProducerWarranty, KeyCustomerWarranty, "customer_warranty"),
}

var byName = func() map[Name]Definition {
	index := make(map[Name]Definition, len(registry))
	for _, definition := range registry {
		index[definition.Name] = definition
	}
	return index
}()

// Lookup finds an event's definition by its name.
func Lookup(name Name) (Definition, bool) {
	definition, ok := byName[name]
	return definition, ok
}

// Registry lists every event.
func Registry() []Definition { return slices.Clone(registry) }

func define[P Payload](producer Producer, key KeyKind, aggregateType string) Definition {
	var payload P
	return Definition{
		Name:          payload.EventName(),
		Version:       "1.0",
		AggregateType: aggregateType,
		Producer:      producer,
		Key:           key,
		Type:          reflect.TypeFor[P](),
	}
}

func (d Definition) inbound() Definition {
	d.Inbound = true
	return d
}

func (d Definition) restricted() Definition {
	d.Restricted = true
	return d
}
