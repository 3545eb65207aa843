package apitest

import (
	"maps"
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/testenv"
)

// BuildOrder is the body of a settlement in VND for customer c1 and agent a1, with any fields replaced.
func BuildOrder(id, method string, amount int64, fields ...J) J {
	order := J{"order_id": id, "method": method, "amount_minor": amount, "currency": "VND", "customer_id": "c1", "agent_id": "a1"}
	for _, replaced := range fields {
		maps.Copy(order, replaced)
	}
	return order
}

// Settle settles an order with a captured gateway payment.
func (c *Client) Settle(id string, amount int64, fields ...J) Response {
	c.t.Helper()
	order := BuildOrder(id, "gateway", amount, append([]J{{"gateway_ref": "ref-" + id}}, fields...)...)
	return c.Post("/settlements", order).Is(http.StatusCreated).Has(J{"status": "settled"})
}

// TopUp puts VND in a customer's or a partner's wallet.
func (c *Client) TopUp(ownerType, owner string, amount int64) {
	c.t.Helper()
	c.Post("/topups", J{"topup_id": testenv.GenerateName(), "owner_type": ownerType, "owner_id": owner, "amount_minor": amount, "currency": "VND"}).Is(http.StatusCreated)
}

// SetPolicy changes parts of the policy.
func (c *Client) SetPolicy(change J) {
	c.t.Helper()
	c.Do(http.MethodPatch, "/policy", change).Is(http.StatusOK)
}

// Balance is an account's balance in VND, or an owner's if one is named.
func (c *Client) Balance(account, owner string) int64 {
	c.t.Helper()
	return c.Get("/balances/" + account + "?currency=VND&owner_id=" + owner).Is(http.StatusOK).Get("balance_minor").Int()
}

// Books is every account's balance in VND that isn't zero.
type Books map[string]int64

// HasBooks requires that the trial balance balances, is exactly this, and reconciles.
func (c *Client) HasBooks(want Books) {
	c.t.Helper()
	got := Books{}
	for _, account := range c.Get("/reports/trial-balance?currency=VND").Has(J{"balanced": true}).Get("accounts").Array() {
		if balance := account.Get("balance_minor").Int(); balance != 0 {
			got[account.Get("account").String()] = balance
		}
	}
	require.Equal(c.t, want, got)
	if c.Server != nil {
		c.RequireReconciled()
	}
}

// RequireReconciled requires that a reconciliation would find nothing. It records none.
func (c *Client) RequireReconciled() {
	c.t.Helper()
	found, err := c.Server.Store.Audit(c.t.Context(), c.TenantID)
	require.NoError(c.t, err)
	require.Empty(c.t, found.Mismatches)
}

// HasEvents requires that a key's events have exactly these names, in order.
func (c *Client) HasEvents(key string, names ...string) Response {
	c.t.Helper()
	return c.Get("/events?ordering_key=" + key).Has(J{"items.#.event_name": append([]string{}, names...)})
}
