package events

import "time"

// WarrantyIssued says that a completed order's own warranty began.
type WarrantyIssued struct {
	OrderID    string  `json:"order_id"`
	CustomerID *string `json:"customer_id"`
	AgentID    *string `json:"agent_id"`
	// Whether the order had settled by then.
	PaymentBacked bool      `json:"payment_backed"`
	IssuedAt      time.Time `json:"issued_at"`
	ExpiresAt     time.Time `json:"expires_at"`
}

func (WarrantyIssued) EventName() Name       { return NameWarrantyIssued }
func (e WarrantyIssued) OrderingKey() string { return e.OrderID }
func (e WarrantyIssued) AggregateID() string { return e.OrderID }

// RatingCreated says that a customer rated an agent.
type RatingCreated struct {
	RatingID   string     `json:"rating_id" format:"id"`
	AgentID    string     `json:"agent_id" format:"id"`
	Score      int        `json:"score" minimum:"1" maximum:"5"`
	OrderID    *string    `json:"order_id,omitzero" format:"id"`
	CustomerID *string    `json:"customer_id,omitzero" format:"id"`
	Comment    *string    `json:"comment,omitzero"`
	CreatedAt  *time.Time `json:"created_at,omitzero"`
}

func (RatingCreated) EventName() Name       { return NameRatingCreated }
func (e RatingCreated) OrderingKey() string { return e.AgentID }
func (e RatingCreated) AggregateID() string { return e.RatingID }

// ComplaintOpened says that a complaint was opened. It holds the agent's earnings on that order.
type ComplaintOpened struct {
	ComplaintID string  `json:"complaint_id" format:"id"`
	OrderID     string  `json:"order_id" format:"id"`
	AgentID     *string `json:"agent_id" format:"id"`
	Category    string  `json:"category,omitzero"`
	// By default the envelope's occurred_at.
	OpenedAt time.Time `json:"opened_at,omitzero"`
}

func (ComplaintOpened) EventName() Name       { return NameComplaintOpened }
func (e ComplaintOpened) OrderingKey() string { return e.OrderID }
func (e ComplaintOpened) AggregateID() string { return e.ComplaintID }

// ComplaintResolved says that a complaint holds nothing any more, even if its opening arrives later.
type ComplaintResolved struct {
	ComplaintID string `json:"complaint_id" format:"id"`
	OrderID     string `json:"order_id" format:"id"`
}

func (ComplaintResolved) EventName() Name       { return NameComplaintResolved }
func (e ComplaintResolved) OrderingKey() string { return e.OrderID }
func (e ComplaintResolved) AggregateID() string { return e.ComplaintID }

// SosTriggered says that someone on an order called for help.
type SosTriggered struct {
	OrderID string  `json:"order_id" format:"id"`
	SosID   *string `json:"sos_id,omitzero" format:"id"`
	// The id of whoever called.
	TriggeredBy *string    `json:"triggered_by,omitzero" format:"id"`
	CustomerID  *string    `json:"customer_id,omitzero" format:"id"`
	AgentID     *string    `json:"agent_id,omitzero" format:"id"`
	Reason      *string    `json:"reason,omitzero"`
	TriggeredAt *time.Time `json:"triggered_at,omitzero"`
}

func (SosTriggered) EventName() Name       { return NameSosTriggered }
func (e SosTriggered) OrderingKey() string { return e.OrderID }
func (e SosTriggered) AggregateID() string { return e.OrderID }
