// Package record owns the clients' side of the story: what they asked of Reckon, and what they were told.
package record

import (
	"net/http"
	"strings"
	"time"
)

// Tenant is one set of books, and the terms that the harness gave it.
type Tenant struct {
	Name, Zone, Currency              string
	VATBPS, CommissionBPS, LoyaltyBPS int64
	// WebhookEvents is empty if its webhook takes every event.
	WebhookEvents []string

	ID  string `json:"tenant_id"`
	Key string `json:"api_key"`
}

// PaidAgent begins the id of each agent who is paid all that they are owed before the audit.
const PaidAgent = "agent-"

// Op is a route under /v1. One without an {id} creates a record.
type Op string

// The routes that the clients post to.
const (
	Topup          Op = "/topups"
	ReverseTopup   Op = "/topups/{id}/reverse"
	Settle         Op = "/settlements"
	GatewayResult  Op = "/settlements/{id}/gateway-results"
	Attempt        Op = "/settlements/{id}/attempts"
	Collect        Op = "/settlements/{id}/cod-collection"
	Remit          Op = "/settlements/{id}/cod-remittance"
	Void           Op = "/orders/{id}/void"
	Publish        Op = "/events"
	Refund         Op = "/refunds"
	Earn           Op = "/earnings"
	ConfirmEarning Op = "/earnings/{id}/confirm"
	CancelEarning  Op = "/earnings/{id}/cancel"
	Plan           Op = "/orders/{id}/steps"
	Assign         Op = "/steps/{id}/assignments"
	Accept         Op = "/steps/{id}/accept"
	CompleteStep   Op = "/steps/{id}/complete"
	CancelStep     Op = "/steps/{id}/cancel"
	Draft          Op = "/payout-orders"
	Approve        Op = "/payout-orders/{id}/approve"
	MarkPaid       Op = "/payout-orders/{id}/mark-paid"
	Reject         Op = "/payout-orders/{id}/reject"
	CancelDraft    Op = "/payout-orders/{id}/cancel"
	Offer          Op = "/warranty-packages"
	Sell           Op = "/warranties"
	CancelWarranty Op = "/warranties/{id}/cancel"
	Claim          Op = "/warranty-claims"
	CompleteClaim  Op = "/warranty-claims/{id}/complete"
	ReverseClaim   Op = "/warranty-claims/{id}/reverse"
	Recognize      Op = "/recognition-runs"
)

// Path is the route for one record.
func (o Op) Path(id string) string { return strings.Replace(string(o), "{id}", id, 1) }

// Creates reports whether the record's id is the request's idempotency key.
func (o Op) Creates() bool {
	return o != Recognize && (o == Plan || !strings.Contains(string(o), "{id}"))
}

// Call is one operation: a request with all its retries, or one item of a batch.
type Call struct {
	Tenant  string
	Op      Op
	ID      string
	Body    Body
	Batched bool `json:",omitzero"`
	// IdempotencyKey is sent as a header, unless it is empty.
	IdempotencyKey string `json:",omitzero"`
	// Sure says that nothing in its story could rightly refuse it.
	Sure bool `json:",omitzero"`
	// Doubt says that a try got no definite answer, and so may take effect whatever a later one was told.
	Doubt bool `json:",omitzero"`
	// Status is 0 if no try got a definite answer.
	Status int
	Answer Answer `json:",omitzero"`
	// Ending is the status in which the record was last read, if it had to be waited for.
	Ending string `json:",omitzero"`
	SentAt time.Time
	Took   time.Duration
}

// Acknowledged reports whether the answer was a 2xx.
func (c *Call) Acknowledged() bool {
	return c.Status == http.StatusOK || c.Status == http.StatusCreated
}

// Body has the fields of every request.
type Body struct {
	TopupID       string `json:"topup_id,omitzero"`
	OrderID       string `json:"order_id,omitzero"`
	StepID        string `json:"order_step_id,omitzero"`
	AttemptID     string `json:"attempt_id,omitzero"`
	RefundID      string `json:"refund_id,omitzero"`
	EarningID     string `json:"earning_id,omitzero"`
	PayoutOrderID string `json:"payout_order_id,omitzero"`
	PackageID     string `json:"package_id,omitzero"`
	WarrantyID    string `json:"customer_warranty_id,omitzero"`
	ClaimID       string `json:"warranty_claim_id,omitzero"`
	EventID       string `json:"event_id,omitzero"`

	OwnerType    string   `json:"owner_type,omitzero"`
	OwnerID      string   `json:"owner_id,omitzero"`
	CustomerID   string   `json:"customer_id,omitzero"`
	AgentID      string   `json:"agent_id,omitzero"`
	PartnerID    string   `json:"partner_id,omitzero"`
	RecipientID  string   `json:"recipient_id,omitzero"`
	RecipientIDs []string `json:"recipient_ids,omitzero"`

	Amount   int64  `json:"amount_minor,omitzero"`
	Fee      int64  `json:"gateway_fee_minor,omitzero"`
	Price    int64  `json:"price_minor,omitzero"`
	Cost     int64  `json:"cost_minor,omitzero"`
	SplitBPS int64  `json:"split_bps,omitzero"`
	Currency string `json:"currency,omitzero"`

	Method      string `json:"method,omitzero"`
	GatewayRef  string `json:"gateway_ref,omitzero"`
	Outcome     string `json:"outcome,omitzero"`
	Fault       string `json:"fault,omitzero"`
	BorneBy     string `json:"borne_by,omitzero"`
	Destination string `json:"destination,omitzero"`
	Kind        string `json:"kind,omitzero"`
	Type        string `json:"type,omitzero"`
	Role        string `json:"role,omitzero"`
	Reason      string `json:"reason,omitzero"`
	Name        string `json:"name,omitzero"`
	StartsOn    string `json:"starts_on,omitzero"`
	Period      string `json:"period,omitzero"`
	EventName   string `json:"event_name,omitzero"`

	Months     int64            `json:"months,omitzero"`
	Quotas     map[string]int64 `json:"quotas,omitzero"`
	Steps      []Step           `json:"steps,omitzero"`
	Payment    *Body            `json:"payment,omitzero"`
	Payload    *Body            `json:"payload,omitzero"`
	Settlement *Body            `json:"settlement,omitzero"`
}

// Step is one step of a plan.
type Step struct {
	ID            string `json:"order_step_id"`
	WeightBPS     int64  `json:"weight_bps"`
	CommissionBPS int64  `json:"commission_bps"`
}

// Answer has what the audit needs of a record, or the code of a refusal.
type Answer struct {
	Status string `json:"status,omitzero"`
	Items  []Item `json:"items,omitzero"`
	Code   string `json:"code,omitzero"`
}

// Item is one recipient's part of a payout order.
type Item struct {
	RecipientID string `json:"recipient_id"`
	Amount      int64  `json:"amount_minor"`
}
