package refund

// Phase is a refund's Status as its workflow sees it, with Pending divided by what happens next.
type Phase string

// The phases.
const (
	// PhaseReserved is a refund that Reckon is about to request from the gateway.
	PhaseReserved Phase = "reserved"
	// PhaseRequestingGateway is a refund that the gateway may already be making.
	PhaseRequestingGateway Phase = "requesting_gateway"
	// PhaseAwaitingReport is a refund that someone makes by hand, because the policy had no gateway_url.
	PhaseAwaitingReport Phase = "awaiting_report"
	PhaseSettled              = Phase(Settled)
	PhaseFailed               = Phase(Failed)
)

// MayWait reports whether the refund may go through the gateway, which also depends on how the order was paid.
func (r Request) MayWait() bool { return r.Destination == ToSource && r.GatewayRefundRef == "" }
