package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestTopupAndGatewayTransfer(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	topup := J{"topup_id": "t1", "owner_type": "partner", "owner_id": "p1", "amount_minor": 500_000, "currency": "VND", "gateway_fee_minor": 5_000}

	c.Post("/topups", topup).Is(201)
	c.Post("/topups", topup).Is(200)
	c.Post("/gateway-transfers", J{"transfer_id": "g1", "amount_minor": 400_000, "currency": "VND"}).Is(201)

	c.HasBooks(Books{"cash_gateway": 95_000, "cash_bank": 400_000, "gateway_fee_expense": 5_000, "partner_wallet": 500_000})
	c.HasEvents("p1", "WalletToppedUp")
	c.Get("/gateway-transfers/g1").Has(J{"amount_minor": 400_000})
	c.Get("/balances/partner_wallet?currency=RUB&owner_id=p1").Has(J{"balance_minor": 0})
}

func TestAdjustments(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	adjust := func(id string, lines ...J) apitest.Response {
		return c.Post("/adjustments", J{"adjustment_id": id, "reason": "'); DROP TABLE x; --", "currency": "VND", "lines": lines})
	}
	debit := func(account string, owner any, amount int) J {
		return J{"account": account, "owner_id": owner, "debit_minor": amount}
	}
	credit := func(account string, owner any, amount int) J {
		return J{"account": account, "owner_id": owner, "credit_minor": amount}
	}

	adjust("j1", debit("opening_equity", nil, 100), credit("customer_wallet", "c1", 100)).Is(201).Has(J{"reason": "'); DROP TABLE x; --"})
	adjust("j2", debit("customer_wallet", "c1", 101), credit("cash_bank", nil, 101)).IsRejected(409, "insufficient_funds")
	adjust("j2", debit("cash_bank", nil, 1), credit("vat_payable", nil, 2)).IsRejected(422, "unbalanced").IsInvalidField("lines")
	adjust("j2", debit("cash_bank", nil, 1), credit("agent_payable", "a1", 1)).IsRejected(422, "saga_owned_account").IsInvalidField("lines[1].account")
	adjust("j2", debit("cash_bank", "c1", 1), credit("vat_payable", nil, 1)).IsInvalidField("lines[0].owner_id")
	adjust("j2", debit("cash_bank", nil, 1), credit("customer_wallet", nil, 1)).IsInvalidField("lines[1].owner_id")
	adjust("j2", debit("cash_bank", nil, 0), credit("vat_payable", nil, 0)).IsInvalidField("lines[0].debit_minor")
	adjust("j2", debit("customer_wallet", "c1", 40), credit("cash_bank", nil, 40)).Is(201)

	c.HasBooks(Books{"opening_equity": -100, "customer_wallet": 60, "cash_bank": -40})
}

func TestBalancesAsOfAreExactBeforeAndAfterSealing(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	topUp := func(id, at string, amount int) {
		c.Post("/topups", J{"topup_id": id, "owner_type": "customer", "owner_id": "c1", "amount_minor": amount, "currency": "VND", "occurred_at": at}).Is(201)
	}
	check := func(backdated int64) {
		for asOf, want := range map[string]int64{
			"2026-05-30": 0, "2026-05-31T16:59:58Z": backdated, "2026-05-31T16:59:59Z": backdated + 1, "2026-05-31": backdated + 1,
			"2026-05-31T17:00:00Z": backdated + 11, "2026-06-01": backdated + 11, "": backdated + 111,
		} {
			for _, owner := range []string{"", "c1"} {
				got := c.Get("/balances/customer_wallet?currency=VND&owner_id=" + owner + "&as_of=" + asOf).Is(200).Get("balance_minor").Int()
				assert.Equal(t, want, got, "as of %q for %q", asOf, owner)
			}
		}
	}
	topUp("may", "2026-05-31T23:59:59+07:00", 1)
	topUp("june", "2026-06-01T00:00:00+07:00", 10)
	topUp("july", "2026-07-01T00:00:00+07:00", 100)

	check(0)
	_, err := server.Store.SealEntries(t.Context())
	require.NoError(t, err)
	check(0)
	topUp("late", "2026-05-31T08:00:00+07:00", 1_000)
	check(1_000)
}
