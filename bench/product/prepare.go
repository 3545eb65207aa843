package product

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	// Enough for any load, with every line within the API's limit of 10¹³.
	walletsPerAdjustment = 500
	customerFunds        = 10_000_000_000
	partnerFunds         = 10_000_000_000_000
)

// MaxSpan is the age of the oldest order. The wallets are funded that long ago, since a wallet must cover an order on its date.
const MaxSpan = 365 * 24 * time.Hour

type policy struct {
	CommissionBPS int64 `json:"commission_bps"`
	VATRates      []struct {
		From string `json:"from"`
		BPS  int64  `json:"bps"`
	} `json:"vat_rates"`
}

func (p policy) ratesOn(day string) rates {
	inForce, since := rates{commissionBPS: p.CommissionBPS}, ""
	for _, rate := range p.VATRates {
		if since <= rate.From && rate.From <= day {
			inForce.vatBPS, since = rate.BPS, rate.From
		}
	}
	return inForce
}

// prepare turns loyalty on, notes how the books stand, and fills the wallets.
func (r *Reckon) prepare(ctx context.Context) error {
	current, err := call[policy](ctx, r, http.MethodPatch, "/policy", []byte(`{"loyalty_bps":100}`))
	if err != nil {
		return err
	}
	r.rates = current.ratesOn(time.Now().Format(time.DateOnly))

	opening, err := r.trialBalance(ctx)
	if err != nil {
		return err
	}
	r.books = &books{balances: opening}

	for first := 0; first < customers; first += walletsPerAdjustment {
		owners := make([]string, walletsPerAdjustment)
		for i := range owners {
			owners[i] = customerID(first + i)
		}
		if err := r.fund(ctx, customerWallet, owners, customerFunds); err != nil {
			return err
		}
	}
	return r.fund(ctx, partnerWallet, []string{partnerID}, partnerFunds)
}

func (r *Reckon) fund(ctx context.Context, wallet account, owners []string, each int64) error {
	total := each * int64(len(owners))
	body := fmt.Appendf(nil, `{"adjustment_id":%q,"reason":"Funds for a benchmark","currency":%q,"occurred_at":%q,"lines":[{"account":%q,"debit_minor":%d}`,
		r.newID(), currency, time.Now().Add(-MaxSpan).Format(time.RFC3339), openingEquity, total)
	for _, owner := range owners {
		body = fmt.Appendf(body, `,{"account":%q,"owner_id":%q,"credit_minor":%d}`, wallet, owner, each)
	}
	if _, err := call[struct{}](ctx, r, http.MethodPost, "/adjustments", append(body, "]}"...)); err != nil {
		return err
	}
	r.books.move(openingEquity, wallet, total)
	return nil
}
