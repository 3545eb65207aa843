package events

import "time"

// SettlementRequest asks for an order's settlement, as the body of POST /v1/settlements does.
type SettlementRequest struct {
	// The event's own order, if left out.
	OrderID         string     `json:"order_id,omitzero" format:"id"`
	Method          Method     `json:"method"`
	AmountMinor     int64      `json:"amount_minor" minimum:"1" maximum:"10000000000000"`
	Currency        string     `json:"currency" pattern:"^[A-Za-z]{3}$"`
	CustomerID      string     `json:"customer_id" format:"id"`
	AgentID         *string    `json:"agent_id,omitzero" format:"id"`
	PartnerID       *string    `json:"partner_id,omitzero" format:"id"`
	GatewayRef      *string    `json:"gateway_ref,omitzero"`
	GatewayFeeMinor *int64     `json:"gateway_fee_minor,omitzero" minimum:"0" maximum:"10000000000000"`
	CommissionBPS   *int64     `json:"commission_bps,omitzero" minimum:"0" maximum:"10000"`
	OccurredAt      *time.Time `json:"occurred_at,omitzero"`
}

// OrderStageChanged says that an order reached a stage. It starts the settlement that it carries.
type OrderStageChanged struct {
	OrderID string `json:"order_id" format:"id"`
	// In the order service's own words.
	Stage         string  `json:"stage" minLength:"1" maxLength:"64"`
	PreviousStage *string `json:"previous_stage,omitzero" maxLength:"64"`
	// Whom to tell; by default the settlement's customer.
	CustomerID *string `json:"customer_id,omitzero" format:"id"`
	AgentID    *string `json:"agent_id,omitzero" format:"id"`
	// By default the envelope's occurred_at.
	ChangedAt  *time.Time         `json:"changed_at,omitzero"`
	Settlement *SettlementRequest `json:"settlement,omitzero"`
}

func (OrderStageChanged) EventName() Name       { return NameOrderStageChanged }
func (e OrderStageChanged) OrderingKey() string { return e.OrderID }
func (e OrderStageChanged) AggregateID() string { return e.OrderID }

// OrderCompleted says that an order's work is done. It starts the settlement that it carries and
// issues the order's warranty.
type OrderCompleted struct {
	OrderID string `json:"order_id" format:"id"`
	// Whom to tell; by default the settlement's customer.
	CustomerID *string `json:"customer_id,omitzero" format:"id"`
	AgentID    *string `json:"agent_id,omitzero" format:"id"`
	// By default the envelope's occurred_at.
	CompletedAt *time.Time `json:"completed_at,omitzero"`
	// How long the order's own warranty lasts.
	WarrantyDays *int               `json:"warranty_days,omitzero" minimum:"0" maximum:"3650"`
	Settlement   *SettlementRequest `json:"settlement,omitzero"`
}

func (OrderCompleted) EventName() Name       { return NameOrderCompleted }
func (e OrderCompleted) OrderingKey() string { return e.OrderID }
func (e OrderCompleted) AggregateID() string { return e.OrderID }

// AgentFavorited says that a customer marked an agent as a favourite.
type AgentFavorited struct {
	CustomerID  string     `json:"customer_id" format:"id"`
	AgentID     string     `json:"agent_id" format:"id"`
	FavoritedAt *time.Time `json:"favorited_at,omitzero"`
}

func (AgentFavorited) EventName() Name       { return NameAgentFavorited }
func (e AgentFavorited) OrderingKey() string { return e.CustomerID }
func (e AgentFavorited) AggregateID() string { return e.AgentID }
