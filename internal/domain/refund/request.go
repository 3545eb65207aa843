package refund

import (
	"cmp"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// Rejection codes of refunds.
const (
	CodeExceedsPrice  problem.Code = "refund_exceeds_price"
	CodeCashSource    problem.Code = "cash_has_no_source"
	CodeWarrantyOrder problem.Code = "warranty_order"
	CodeRefundRefUsed problem.Code = "gateway_refund_ref_used"
)

// Request creates a refund.
type Request struct {
	RefundID    ident.ID           `json:"refund_id" example:"refund-1"`
	OrderID     ident.ID           `json:"order_id" example:"order-1"`
	AmountMinor money.Minor        `json:"amount_minor" example:"50000" doc:"With VAT, in the order's currency."`
	Fault       tenant.Fault       `json:"fault" example:"service_quality"`
	Destination Destination        `json:"destination" example:"wallet"`
	OccurredAt  calendar.Timestamp `json:"occurred_at,omitzero"`

	BorneBy          Bearer   `json:"borne_by,omitzero" doc:"Who pays for the agent's part. By default the agent, if the fault is in the policy's agent_faults."`
	OrderStepID      ident.ID `json:"order_step_id,omitzero" doc:"Refunds only this step of an order that has a plan."`
	GatewayRef       ident.ID `json:"gateway_ref,omitzero" doc:"Which capture to refund, if the order has several."`
	GatewayRefundRef ident.ID `json:"gateway_refund_ref,omitzero" doc:"The provider's id of a refund that is already made. It is posted at once, and the gateway isn't called."`
}

// Saga returns the request's saga name.
func (Request) Saga() saga.Name { return Saga }

// Key returns the refund's ID.
func (r Request) Key() ident.ID { return r.RefundID }

// Order returns the order's ID.
func (r Request) Order() ident.ID { return r.OrderID }

// Validate checks that a refund which the provider has made goes to the source.
func (r Request) Validate() error {
	if r.GatewayRefundRef != "" && r.Destination != ToSource {
		return problem.Invalid("destination", "must be %s for a refund that has a gateway_refund_ref", ToSource)
	}
	return nil
}

// resolveTime rejects an occurred_at before its causes, unless the provider has already made the refund.
func (r Request) resolveTime(uow *books.UnitOfWork, causes ...books.Cause) (time.Time, error) {
	if r.GatewayRefundRef != "" {
		return uow.ClampTime(r.OccurredAt, causes...), nil
	}
	return uow.ResolveTime(r.OccurredAt, causes...)
}

// ProviderRefunds maps each booked gateway_refund_ref to its refund's ID.
type ProviderRefunds map[ident.ID]ident.ID

func (recorded ProviderRefunds) checkUnused(ref ident.ID) error {
	if other := recorded[ref]; other != "" {
		return problem.Conflict(CodeRefundRefUsed, "gateway_refund_ref %q is already recorded as refund %q", ref, other).WithField("gateway_refund_ref")
	}
	return nil
}

// Create creates a refund from a client's request. order is nil if the order has no settlement.
func Create(uow *books.UnitOfWork, request Request, order *Order, recorded ProviderRefunds) (r *Refund, err error) {
	if order == nil {
		return nil, problem.NotFound("settlement", request.OrderID).WithField("order_id")
	}
	if err := recorded.checkUnused(request.GatewayRefundRef); err != nil {
		return nil, err
	}
	switch payment, invalid := order.selectUnapplied(request); {
	case invalid != nil:
		return nil, invalid
	case payment != nil:
		r, err = order.returnUnapplied(uow, request, payment)
	case order.IsWarrantyPurchase():
		return nil, problem.Conflict(CodeWarrantyOrder, "the order bought warranty %q: cancel that to refund it", order.CustomerWarrantyID).WithField("order_id")
	default:
		r, err = order.Refund(uow, request)
	}
	if err == nil && uow.IsValid() && request.GatewayRefundRef != "" {
		recorded[request.GatewayRefundRef] = request.RefundID
	}
	return r, err
}

// Refund refunds the sale. It posts immediately, or reserves the amount for the gateway to return.
func (o *Order) Refund(uow *books.UnitOfWork, request Request) (*Refund, error) {
	if err := o.checkRequest(request); err != nil {
		return nil, err
	}
	at, err := request.resolveTime(uow, o.listCauses(request.OrderStepID)...)
	if err != nil {
		return nil, err
	}
	r := o.createRefund(uow, request, o.AmountMinor, at)
	r.OrderStepID, r.BorneBy = request.OrderStepID, cmp.Or(request.BorneBy, getDefaultBearer(uow.Tenant.Policy, request.Fault))
	if r.Destination == ToWallet || o.Method != settlement.Gateway {
		wallet := o.PayerWalletKey()
		r.post(uow, o, at, wallet.Account.Credit(r.AmountMinor).WithOwner(wallet.OwnerID))
		return r, nil
	}
	if r.GatewayRef = o.GatewayRef; r.GatewayRefundRef != "" {
		r.post(uow, o, at, ledger.CashGateway.Credit(r.AmountMinor))
	} else {
		r.reserve(uow, o)
	}
	return r, nil
}

func (o *Order) checkRequest(request Request) error {
	switch {
	case o.Status != settlement.Settled:
		return problem.WrongState("settlement", o.Status, "only a settled order is refunded")
	case request.Destination == ToSource && o.Method == settlement.COD:
		return problem.Unprocessable(CodeCashSource, "destination", "must be %s for an order paid in cash", ToWallet)
	case request.GatewayRefundRef != "" && o.Method != settlement.Gateway:
		return problem.Invalid("gateway_refund_ref", "is only for an order paid by %s, and this one was paid by %s", settlement.Gateway, o.Method)
	case request.Fault == tenant.FaultDuplicate && request.BorneBy == "":
		return problem.Invalid("borne_by", "is required: the order has no unapplied payment to return, so a %s refund would reverse the sale", request.Fault)
	case request.OrderStepID != "" && o.findStepIndex(request.OrderStepID) < 0:
		return problem.Invalid("order_step_id", "%q is not a step of order %q", request.OrderStepID, o.OrderID)
	case request.AmountMinor > o.getRefundable(""):
		return problem.Conflict(CodeExceedsPrice, "settled and pending refunds leave %d of the order's price", o.getRefundable("")).WithField("amount_minor")
	case request.AmountMinor > o.getRefundable(request.OrderStepID):
		return problem.Conflict(CodeExceedsPrice, "settled and pending refunds leave %d of the price of step %q", o.getRefundable(request.OrderStepID), request.OrderStepID).WithField("amount_minor")
	default:
		return o.checkOpenSteps(request)
	}
}

// createRefund records a refund of a payment whose whole amount is paidMinor.
func (o *Order) createRefund(uow *books.UnitOfWork, request Request, paidMinor money.Minor, at time.Time) *Refund {
	r := &Refund{
		RefundID: request.RefundID, OrderID: o.OrderID, Type: Partial, Fault: request.Fault, Destination: request.Destination,
		AmountMinor: request.AmountMinor, Currency: o.Currency, CustomerID: o.CustomerID, AgentID: o.AgentID,
		GatewayRefundRef: request.GatewayRefundRef, OccurredAt: at,
	}
	if r.AmountMinor == paidMinor {
		r.Type = Full
	}
	uow.Create(r)
	return r
}

func getDefaultBearer(policy tenant.Policy, fault tenant.Fault) Bearer {
	if slices.Contains(policy.AgentFaults, fault) {
		return BorneByAgent
	}
	return BorneByPlatform
}
