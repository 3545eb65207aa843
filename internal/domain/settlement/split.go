package settlement

import "github.com/reckon-ledger/reckon/internal/domain/money"

// Split is the allocation of an order's price. Its parts sum to the price, except that a warranty's order has only VAT.
type Split struct {
	VATMinor        money.Minor `json:"vat_minor"`
	CommissionMinor money.Minor `json:"commission_minor"`
	AgentNetMinor   money.Minor `json:"agent_net_minor"`
}

// SplitPrice extracts the VAT from a VAT-inclusive price, and the commission from the net amount.
func SplitPrice(price money.Minor, vatRate, commissionRate money.BPS) Split {
	vat := money.MulDivRound(price, vatRate, money.FullBPS+vatRate)
	commission := money.MulDivRound(price-vat, commissionRate, money.FullBPS)
	return Split{VATMinor: vat, CommissionMinor: commission, AgentNetMinor: price - vat - commission}
}
