package settlement

import (
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// ErrWarrantyMethod rejects a method that needs an agent or a partner, neither of which a warranty has.
var ErrWarrantyMethod = problem.Invalid("method", "must be %s or %s for a warranty", Wallet, Gateway)

// IsAllowedForWarranty reports whether the method can pay for a warranty.
func (m Method) IsAllowedForWarranty() bool { return m == Wallet || m == Gateway }

// WithWarranty returns the request marked as the purchase of a warranty, which earns no commission and no loyalty.
func (r Request) WithWarranty(id ident.ID) Request {
	r.warrantyID = id
	return r
}

// IsWarrantyPurchase reports whether the order pays for a warranty.
func (s *Settlement) IsWarrantyPurchase() bool { return s.CustomerWarrantyID != "" }
