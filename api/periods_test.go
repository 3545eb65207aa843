package api_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func TestOnlyAMonthThatHasFinishedInTheTenantsZoneCloses(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()

	c.Server.SetClock("2027-01-31T16:30:00Z")
	c.Post("/periods/2027-01/close", nil).IsRejected(409, "period_not_finished")
	c.Post("/periods/2999-12/close", nil).IsRejected(409, "period_not_finished")
	for _, bad := range []string{"2027-13", "2027-1", "2027-01-31", "january", "1969-12"} {
		c.Post("/periods/"+bad+"/close", nil).IsInvalidField("period")
	}

	c.Server.SetClock("2027-01-31T17:30:00Z")
	c.WithScopes(tenant.ScopeRead, tenant.ScopeWrite, tenant.ScopeOps).Post("/periods/2027-01/close", nil).Is(403)
	closed := c.Post("/periods/2027-01/close", nil).Is(200).Has(J{"period": "2027-01", "status": "closed"})
	c.Post("/periods/2027-01/close", nil).Is(200).Has(J{"closed_at": closed.Get("closed_at").String()})
	assert.NotEmpty(t, closed.Get("closed_by").String())
	c.Get("/periods/2027-02").Has(J{"status": "open"})
	c.Server.Tenant().Get("/periods/2027-01").Has(J{"status": "open"})
}

func TestClosingClosesEarlierMonthsAndMovesLateEntriesToTheFirstOpenOne(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Server.SetClock("2027-03-10T00:00:00Z")
	c.Settle("o1", 99_999, J{"occurred_at": "2026-11-15T00:00:00Z"})

	c.Post("/periods/2027-01/close", nil).Is(200)
	c.Post("/periods/2026-12/close", nil).Is(200).Has(J{"status": "closed"})
	c.Settle("late", 99_999, J{"occurred_at": "2027-01-20T00:00:00Z"})

	c.Get("/journal?order_id=late").Has(J{"items.0.effective_at": "2027-01-31T17:00:00Z", "items.0.effective_on": "2027-02-01"})
	c.Get("/reports/income?currency=VND&to=2027-01-31").Has(J{"revenue_minor": 13_889})
	c.Get("/periods").Has(J{
		"items.#.period": []string{"2026-11", "2026-12", "2027-01", "2027-02", "2027-03"},
		"items.#.status": []string{"closed", "closed", "closed", "open", "open"},
	})
	c.Get("/periods?status=closed&limit=1&cursor=2026-11").Has(J{"items.#.period": []string{"2026-12"}, "next_cursor": "2026-12"})
	c.RequireReconciled()
}

func TestAClosedMonthNeverChangesThoughPostingsRaceItsClosing(t *testing.T) {
	t.Parallel()
	const orders, december = 40, "/reports/trial-balance?currency=VND&to=2026-12-31"
	c := apitest.Start(t).Tenant()
	c.Server.SetClock("2027-01-10T00:00:00Z")

	answers := apitest.RunConcurrently(orders+1, func(i int) apitest.Response {
		if i == orders {
			c.Post("/periods/2026-12/close", nil)
			return c.Get(december)
		}
		return c.Post("/settlements", order(fmt.Sprint("o", i), "gateway", 1_000, J{"gateway_ref": fmt.Sprint("g", i), "occurred_at": "2026-12-15T00:00:00Z"}))
	})

	assert.Equal(t, map[int]int{201: orders, 200: 1}, apitest.CountStatuses(answers))
	c.Get("/periods/2026-12").Has(J{"status": "closed"})
	assert.JSONEq(t, string(answers[orders].Body), string(c.Get(december).Body))
	assert.EqualValues(t, orders*1_000, c.Balance("cash_gateway", ""))
}

func TestClosingRecognisesWarrantyRevenueFirst(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-15T10:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1")).Is(201)
	c.Server.SetClock("2027-04-20T10:00:00+07:00")

	closer := c.Post("/periods/2027-03/close", nil).Is(200).Get("closed_by").Str

	c.Get("/journal?account=revenue_warranty").Has(J{"items.#.effective_on": []string{"2027-01-31", "2027-02-28", "2027-03-31"}, "items.#.key_id": []string{closer, closer, closer}})
	c.RequireReconciled()
}

func TestClosingWaitsForEveryPageOfRecognition(t *testing.T) {
	t.Parallel()
	const warranties, months = 35, 60
	c := warrantyShop(t, "2027-01-01T10:00:00+07:00")
	c.Post("/warranty-packages", warrantyPackage(J{"package_id": "long", "months": months})).Is(201)
	apitest.RunConcurrently(warranties, func(i int) apitest.Response {
		return c.Post("/warranties", warrantyPurchase(fmt.Sprint("w", i), J{"package_id": "long"}))
	})
	c.Server.SetClock("2032-01-02T10:00:00+07:00")

	closer := c.Post("/periods/2031-12/close", nil).Is(200).Get("closed_by").Str

	c.Get("/recognition-runs/2031-12").Has(J{"status": "completed", "months": warranties * months, "updated_by": closer})
	c.Get("/balances/deferred_revenue?currency=VND&as_of=2031-12-31").Has(J{"balance_minor": 0})
}
