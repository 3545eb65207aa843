# Generated from package events by `go generate ./events`. DO NOT EDIT.
asyncapi: 3.0.0
info:
  title: Reckon events
  version: "1"
  description: >-
    What Reckon sends to webhooks and to Kafka: at least once, and in order within an ordering key.
    Events tagged inbound come from other services through POST /v1/events, which the OpenAPI file describes.
  license:
    name: Apache-2.0
defaultContentType: application/json

channels:
  webhook:
    address: null
    description: A POST to the subscription's URL, signed as Standard Webhooks prescribes.
    messages:
      SettlementCreated: {$ref: "#/components/messages/SettlementCreated"}
      PaymentConfirmed: {$ref: "#/components/messages/PaymentConfirmed"}
      SettlementSettled: {$ref: "#/components/messages/SettlementSettled"}
      SettlementFailed: {$ref: "#/components/messages/SettlementFailed"}
      CODCollected: {$ref: "#/components/messages/CODCollected"}
      CODRemitted: {$ref: "#/components/messages/CODRemitted"}
      RefundSettled: {$ref: "#/components/messages/RefundSettled"}
      WalletToppedUp: {$ref: "#/components/messages/WalletToppedUp"}
      PayoutPaid: {$ref: "#/components/messages/PayoutPaid"}
      OrderStageChanged: {$ref: "#/components/messages/OrderStageChanged"}
      OrderCompleted: {$ref: "#/components/messages/OrderCompleted"}
      WarrantyIssued: {$ref: "#/components/messages/WarrantyIssued"}
      RatingCreated: {$ref: "#/components/messages/RatingCreated"}
      ComplaintOpened: {$ref: "#/components/messages/ComplaintOpened"}
      ComplaintResolved: {$ref: "#/components/messages/ComplaintResolved"}
      SosTriggered: {$ref: "#/components/messages/SosTriggered"}
      AgentFavorited: {$ref: "#/components/messages/AgentFavorited"}
      StepAgentAssigned: {$ref: "#/components/messages/StepAgentAssigned"}
      StepLeadAccepted: {$ref: "#/components/messages/StepLeadAccepted"}
      StepSplitOverridden: {$ref: "#/components/messages/StepSplitOverridden"}
      StepEarningsCalculated: {$ref: "#/components/messages/StepEarningsCalculated"}
      WarrantyPackagePurchased: {$ref: "#/components/messages/WarrantyPackagePurchased"}
      WarrantyPackageExpired: {$ref: "#/components/messages/WarrantyPackageExpired"}
      MaintenanceScheduled: {$ref: "#/components/messages/MaintenanceScheduled"}
      WarrantyRevenueRecognized: {$ref: "#/components/messages/WarrantyRevenueRecognized"}
      WarrantyClaimOpened: {$ref: "#/components/messages/WarrantyClaimOpened"}
      WarrantyClaimApproved: {$ref: "#/components/messages/WarrantyClaimApproved"}
      PayoutOrderStatusChanged: {$ref: "#/components/messages/PayoutOrderStatusChanged"}
      CommissionAccrualStatusChanged: {$ref: "#/components/messages/CommissionAccrualStatusChanged"}
      ReferralAccrualStatusChanged: {$ref: "#/components/messages/ReferralAccrualStatusChanged"}
      PayoutItemReturned: {$ref: "#/components/messages/PayoutItemReturned"}
      AgentDebtChanged: {$ref: "#/components/messages/AgentDebtChanged"}
      CustomerBalanceChanged: {$ref: "#/components/messages/CustomerBalanceChanged"}
      WarrantyRevenueReversed: {$ref: "#/components/messages/WarrantyRevenueReversed"}
  pin.rewards.commission-accrual-status-changed.v1:
    address: pin.rewards.commission-accrual-status-changed.v1
    description: A Kafka topic, by its default name.
    messages:
      CommissionAccrualStatusChanged:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/CommissionAccrualStatusChangedEnvelope"}
  pin.rewards.commission-money-received.v1:
    address: pin.rewards.commission-money-received.v1
    description: A Kafka topic, by its default name.
    messages:
      CommissionAccrualStatusChanged:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/CommissionAccrualStatusChangedEnvelope"}
  pin.rewards.payout-order-status-changed.v1:
    address: pin.rewards.payout-order-status-changed.v1
    description: A Kafka topic, by its default name.
    messages:
      PayoutOrderStatusChanged:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "./schemas/PayoutOrderStatusChanged.json"}
  pin.rewards.referral-accruals.v1:
    address: pin.rewards.referral-accruals.v1
    description: A Kafka topic, by its default name.
    messages:
      ReferralAccrualStatusChanged:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/ReferralAccrualStatusChangedEnvelope"}
  reckon.agent-events.v1:
    address: reckon.agent-events.v1
    description: A Kafka topic, by its default name.
    messages:
      PayoutPaid:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/PayoutPaidEnvelope"}
      RatingCreated:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/RatingCreatedEnvelope"}
      PayoutItemReturned:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/PayoutItemReturnedEnvelope"}
      AgentDebtChanged:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/AgentDebtChangedEnvelope"}
  reckon.customer-events.v1:
    address: reckon.customer-events.v1
    description: A Kafka topic, by its default name.
    messages:
      WalletToppedUp:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/WalletToppedUpEnvelope"}
      AgentFavorited:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/AgentFavoritedEnvelope"}
      CustomerBalanceChanged:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/CustomerBalanceChangedEnvelope"}
  reckon.customer-warranty-events.v1:
    address: reckon.customer-warranty-events.v1
    description: A Kafka topic, by its default name.
    messages:
      WarrantyPackagePurchased:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/WarrantyPackagePurchasedEnvelope"}
      WarrantyPackageExpired:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/WarrantyPackageExpiredEnvelope"}
      MaintenanceScheduled:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/MaintenanceScheduledEnvelope"}
      WarrantyRevenueRecognized:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/WarrantyRevenueRecognizedEnvelope"}
      WarrantyRevenueReversed:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/WarrantyRevenueReversedEnvelope"}
  reckon.order-events.v1:
    address: reckon.order-events.v1
    description: A Kafka topic, by its default name.
    messages:
      SettlementCreated:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/SettlementCreatedEnvelope"}
      PaymentConfirmed:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/PaymentConfirmedEnvelope"}
      SettlementSettled:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/SettlementSettledEnvelope"}
      SettlementFailed:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/SettlementFailedEnvelope"}
      CODCollected:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/CODCollectedEnvelope"}
      CODRemitted:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/CODRemittedEnvelope"}
      RefundSettled:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/RefundSettledEnvelope"}
      OrderStageChanged:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/OrderStageChangedEnvelope"}
      OrderCompleted:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/OrderCompletedEnvelope"}
      WarrantyIssued:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/WarrantyIssuedEnvelope"}
      ComplaintOpened:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/ComplaintOpenedEnvelope"}
      ComplaintResolved:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/ComplaintResolvedEnvelope"}
      SosTriggered:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/SosTriggeredEnvelope"}
  reckon.order-step-events.v1:
    address: reckon.order-step-events.v1
    description: A Kafka topic, by its default name.
    messages:
      StepAgentAssigned:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/StepAgentAssignedEnvelope"}
      StepLeadAccepted:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/StepLeadAcceptedEnvelope"}
      StepSplitOverridden:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/StepSplitOverriddenEnvelope"}
      StepEarningsCalculated:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/StepEarningsCalculatedEnvelope"}
  reckon.warranty-claim-events.v1:
    address: reckon.warranty-claim-events.v1
    description: A Kafka topic, by its default name.
    messages:
      WarrantyClaimOpened:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/WarrantyClaimOpenedEnvelope"}
      WarrantyClaimApproved:
        traits: [{$ref: "#/components/messageTraits/kafka"}]
        payload: {$ref: "#/components/schemas/WarrantyClaimApprovedEnvelope"}

operations:
  send.webhook:
    action: send
    channel: {$ref: "#/channels/webhook"}
  send.pin.rewards.commission-accrual-status-changed.v1:
    action: send
    channel: {$ref: "#/channels/pin.rewards.commission-accrual-status-changed.v1"}
  send.pin.rewards.commission-money-received.v1:
    action: send
    channel: {$ref: "#/channels/pin.rewards.commission-money-received.v1"}
  send.pin.rewards.payout-order-status-changed.v1:
    action: send
    channel: {$ref: "#/channels/pin.rewards.payout-order-status-changed.v1"}
  send.pin.rewards.referral-accruals.v1:
    action: send
    channel: {$ref: "#/channels/pin.rewards.referral-accruals.v1"}
  send.reckon.agent-events.v1:
    action: send
    channel: {$ref: "#/channels/reckon.agent-events.v1"}
  send.reckon.customer-events.v1:
    action: send
    channel: {$ref: "#/channels/reckon.customer-events.v1"}
  send.reckon.customer-warranty-events.v1:
    action: send
    channel: {$ref: "#/channels/reckon.customer-warranty-events.v1"}
  send.reckon.order-events.v1:
    action: send
    channel: {$ref: "#/channels/reckon.order-events.v1"}
  send.reckon.order-step-events.v1:
    action: send
    channel: {$ref: "#/channels/reckon.order-step-events.v1"}
  send.reckon.warranty-claim-events.v1:
    action: send
    channel: {$ref: "#/channels/reckon.warranty-claim-events.v1"}

components:
  messageTraits:
    kafka:
      headers:
        type: object
        required: [MessageId, ContractVersion]
        properties:
          MessageId: {type: string, format: uuid, description: The event_id.}
          ContractVersion: {type: string, description: The major version.}
      bindings:
        kafka:
          key: {type: string, description: The ordering key.}
  messages:
    SettlementCreated:
      summary: "An order's settlement was recorded, whatever its status."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/SettlementCreatedEnvelope"}
    PaymentConfirmed:
      summary: "The customer has paid; for cash, on collection."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/PaymentConfirmedEnvelope"}
    SettlementSettled:
      summary: "An order's money has reached the platform and was split."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/SettlementSettledEnvelope"}
    SettlementFailed:
      summary: "An attempt to pay failed. The order takes another."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/SettlementFailedEnvelope"}
    CODCollected:
      summary: "The agent took the customer's cash."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/CODCollectedEnvelope"}
    CODRemitted:
      summary: "The agent handed an order's cash over."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/CODRemittedEnvelope"}
    RefundSettled:
      summary: "A refund of a sale was posted. A cancelled warranty's is one too, as goodwill."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/RefundSettledEnvelope"}
    WalletToppedUp:
      summary: "A customer's or a partner's wallet was credited."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/WalletToppedUpEnvelope"}
    PayoutPaid:
      summary: "One item of a payout order was paid."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/PayoutPaidEnvelope"}
    OrderStageChanged:
      summary: "An order reached a stage. It starts the settlement that it carries."
      tags: [{name: order-svc}, {name: inbound}]
      payload: {$ref: "#/components/schemas/OrderStageChangedEnvelope"}
    OrderCompleted:
      summary: "An order's work is done. It starts the settlement that it carries and issues the order's warranty."
      tags: [{name: order-svc}, {name: inbound}]
      payload: {$ref: "#/components/schemas/OrderCompletedEnvelope"}
    WarrantyIssued:
      summary: "A completed order's own warranty began."
      tags: [{name: quality-svc}]
      payload: {$ref: "#/components/schemas/WarrantyIssuedEnvelope"}
    RatingCreated:
      summary: "A customer rated an agent."
      tags: [{name: quality-svc}, {name: inbound}]
      payload: {$ref: "#/components/schemas/RatingCreatedEnvelope"}
    ComplaintOpened:
      summary: "A complaint was opened. It holds the agent's earnings on that order."
      tags: [{name: quality-svc}, {name: inbound}]
      payload: {$ref: "#/components/schemas/ComplaintOpenedEnvelope"}
    ComplaintResolved:
      summary: "A complaint holds nothing any more, even if its opening arrives later."
      tags: [{name: quality-svc}, {name: inbound}]
      payload: {$ref: "#/components/schemas/ComplaintResolvedEnvelope"}
    SosTriggered:
      summary: "Someone on an order called for help."
      tags: [{name: quality-svc}, {name: inbound}]
      payload: {$ref: "#/components/schemas/SosTriggeredEnvelope"}
    AgentFavorited:
      summary: "A customer marked an agent as a favourite."
      tags: [{name: agent-svc}, {name: inbound}]
      payload: {$ref: "#/components/schemas/AgentFavoritedEnvelope"}
    StepAgentAssigned:
      summary: "An agent was invited to a step."
      tags: [{name: dispatch-svc}]
      payload: {$ref: "#/components/schemas/StepAgentAssignedEnvelope"}
    StepLeadAccepted:
      summary: "A step's lead accepted, and others may now be invited."
      tags: [{name: dispatch-svc}]
      payload: {$ref: "#/components/schemas/StepLeadAcceptedEnvelope"}
    StepSplitOverridden:
      summary: "A step's lead changed how its commission is split."
      tags: [{name: dispatch-svc}]
      payload: {$ref: "#/components/schemas/StepSplitOverriddenEnvelope"}
    StepEarningsCalculated:
      summary: "A step was completed and its crew's shares were posted."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/StepEarningsCalculatedEnvelope"}
    WarrantyPackagePurchased:
      summary: "A warranty package was paid for and is active."
      tags: [{name: warranty-svc}]
      payload: {$ref: "#/components/schemas/WarrantyPackagePurchasedEnvelope"}
    WarrantyPackageExpired:
      summary: "A warranty's last month has ended."
      tags: [{name: warranty-svc}]
      payload: {$ref: "#/components/schemas/WarrantyPackageExpiredEnvelope"}
    MaintenanceScheduled:
      summary: "A warranty's maintenance is due."
      tags: [{name: warranty-svc}]
      payload: {$ref: "#/components/schemas/MaintenanceScheduledEnvelope"}
    WarrantyRevenueRecognized:
      summary: "Part of a warranty's deferred revenue was earned."
      tags: [{name: warranty-svc}]
      payload: {$ref: "#/components/schemas/WarrantyRevenueRecognizedEnvelope"}
    WarrantyClaimOpened:
      summary: "A claim was opened and took one from its quota."
      tags: [{name: warranty-svc}]
      payload: {$ref: "#/components/schemas/WarrantyClaimOpenedEnvelope"}
    WarrantyClaimApproved:
      summary: "A claim was approved."
      tags: [{name: warranty-svc}]
      payload: {$ref: "#/components/schemas/WarrantyClaimApprovedEnvelope"}
    PayoutOrderStatusChanged:
      summary: "A payout order was approved, paid or rejected. C# services read it, so its names are in their style."
      tags: [{name: rewards-svc}]
      payload: {$ref: "#/components/schemas/PayoutOrderStatusChangedEnvelope"}
    CommissionAccrualStatusChanged:
      summary: "A commission's money arrived, or that it shrank, was cancelled, went against debt or was paid."
      tags: [{name: rewards-svc}]
      payload: {$ref: "#/components/schemas/CommissionAccrualStatusChangedEnvelope"}
    ReferralAccrualStatusChanged:
      summary: "A referral reward was approved, cancelled or paid."
      tags: [{name: rewards-svc}]
      payload: {$ref: "#/components/schemas/ReferralAccrualStatusChangedEnvelope"}
    PayoutItemReturned:
      summary: "The transfer of one paid item bounced, so its amount is owed again."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/PayoutItemReturnedEnvelope"}
    AgentDebtChanged:
      summary: "An agent's debt rose or fell, for any reason."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/AgentDebtChangedEnvelope"}
    CustomerBalanceChanged:
      summary: "A wallet or a loyalty balance changed other than by a top-up, a payment or a refund, which have events of their own."
      tags: [{name: finance-svc}]
      payload: {$ref: "#/components/schemas/CustomerBalanceChangedEnvelope"}
    WarrantyRevenueReversed:
      summary: "A cancellation moved recognised revenue back to deferred revenue."
      tags: [{name: warranty-svc}]
      payload: {$ref: "#/components/schemas/WarrantyRevenueReversedEnvelope"}
  schemas:
    SettlementCreatedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: SettlementCreated}
            payload: {$ref: ./schemas/SettlementCreated.json}
    PaymentConfirmedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: PaymentConfirmed}
            payload: {$ref: ./schemas/PaymentConfirmed.json}
    SettlementSettledEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: SettlementSettled}
            payload: {$ref: ./schemas/SettlementSettled.json}
    SettlementFailedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: SettlementFailed}
            payload: {$ref: ./schemas/SettlementFailed.json}
    CODCollectedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: CODCollected}
            payload: {$ref: ./schemas/CODCollected.json}
    CODRemittedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: CODRemitted}
            payload: {$ref: ./schemas/CODRemitted.json}
    RefundSettledEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: RefundSettled}
            payload: {$ref: ./schemas/RefundSettled.json}
    WalletToppedUpEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: WalletToppedUp}
            payload: {$ref: ./schemas/WalletToppedUp.json}
    PayoutPaidEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: PayoutPaid}
            payload: {$ref: ./schemas/PayoutPaid.json}
    OrderStageChangedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: OrderStageChanged}
            payload: {$ref: ./schemas/OrderStageChanged.json}
    OrderCompletedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: OrderCompleted}
            payload: {$ref: ./schemas/OrderCompleted.json}
    WarrantyIssuedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: WarrantyIssued}
            payload: {$ref: ./schemas/WarrantyIssued.json}
    RatingCreatedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: RatingCreated}
            payload: {$ref: ./schemas/RatingCreated.json}
    ComplaintOpenedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: ComplaintOpened}
            payload: {$ref: ./schemas/ComplaintOpened.json}
    ComplaintResolvedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: ComplaintResolved}
            payload: {$ref: ./schemas/ComplaintResolved.json}
    SosTriggeredEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: SosTriggered}
            payload: {$ref: ./schemas/SosTriggered.json}
    AgentFavoritedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: AgentFavorited}
            payload: {$ref: ./schemas/AgentFavorited.json}
    StepAgentAssignedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: StepAgentAssigned}
            payload: {$ref: ./schemas/StepAgentAssigned.json}
    StepLeadAcceptedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: StepLeadAccepted}
            payload: {$ref: ./schemas/StepLeadAccepted.json}
    StepSplitOverriddenEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: StepSplitOverridden}
            payload: {$ref: ./schemas/StepSplitOverridden.json}
    StepEarningsCalculatedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: StepEarningsCalculated}
            payload: {$ref: ./schemas/StepEarningsCalculated.json}
    WarrantyPackagePurchasedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: WarrantyPackagePurchased}
            payload: {$ref: ./schemas/WarrantyPackagePurchased.json}
    WarrantyPackageExpiredEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: WarrantyPackageExpired}
            payload: {$ref: ./schemas/WarrantyPackageExpired.json}
    MaintenanceScheduledEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: MaintenanceScheduled}
            payload: {$ref: ./schemas/MaintenanceScheduled.json}
    WarrantyRevenueRecognizedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: WarrantyRevenueRecognized}
            payload: {$ref: ./schemas/WarrantyRevenueRecognized.json}
    WarrantyClaimOpenedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: WarrantyClaimOpened}
            payload: {$ref: ./schemas/WarrantyClaimOpened.json}
    WarrantyClaimApprovedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: WarrantyClaimApproved}
            payload: {$ref: ./schemas/WarrantyClaimApproved.json}
    PayoutOrderStatusChangedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: PayoutOrderStatusChanged}
            payload: {$ref: ./schemas/PayoutOrderStatusChanged.json}
    CommissionAccrualStatusChangedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: CommissionAccrualStatusChanged}
            payload: {$ref: ./schemas/CommissionAccrualStatusChanged.json}
    ReferralAccrualStatusChangedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: ReferralAccrualStatusChanged}
            payload: {$ref: ./schemas/ReferralAccrualStatusChanged.json}
    PayoutItemReturnedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: PayoutItemReturned}
            payload: {$ref: ./schemas/PayoutItemReturned.json}
    AgentDebtChangedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: AgentDebtChanged}
            payload: {$ref: ./schemas/AgentDebtChanged.json}
    CustomerBalanceChangedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: CustomerBalanceChanged}
            payload: {$ref: ./schemas/CustomerBalanceChanged.json}
    WarrantyRevenueReversedEnvelope:
      allOf:
        - $ref: ./schemas/Envelope.json
        - properties:
            event_name: {const: WarrantyRevenueReversed}
            payload: {$ref: ./schemas/WarrantyRevenueReversed.json}
