package api_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func recognize(c *apitest.Client, period string) apitest.Response {
	return c.Post("/recognition-runs", J{"period": period})
}

// warrantySchedule waits for the server to create one of the tenant's Schedules.
func warrantySchedule(t *testing.T, c *apitest.Client, name string) (client.ScheduleHandle, *client.ScheduleDescription) {
	t.Helper()
	handle := c.Server.Temporal().ScheduleClient().GetHandle(t.Context(), fmt.Sprintf("%s-%s-%s", c.Server.Config.TemporalTaskQueue, name, c.TenantID))
	var described *client.ScheduleDescription
	require.Eventually(t, func() bool {
		described, _ = handle.Describe(t.Context())
		return described != nil
	}, apitest.WaitTimeout, 100*time.Millisecond)
	return handle, described
}

func TestRecognitionCatchesUpAndPostsEachMonthOnceOnItsLastDay(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-15T10:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1")).Is(201)
	c.Server.SetClock("2027-05-20T10:00:00+07:00")

	recognize(c, "2027-01").Is(201).Has(J{"status": "completed", "months": 1})
	recognize(c, "2027-04").Is(201).Has(J{"status": "completed", "warranties": 1, "months": 3})
	recognize(c, "2027-04").Is(200).Has(J{"status": "completed", "warranties": 1, "months": 3})
	recognize(c, "2027-03").Is(201).Has(J{"months": 0})
	recognize(c, "2027-05").IsRejected(409, "period_not_finished")
	for _, period := range []string{"2027-13", "2027-1", "2027-01-01", "January"} {
		recognize(c, period).IsInvalidField("period")
	}

	c.Get("/journal?account=revenue_warranty").Has(J{"items.#.effective_on": []string{"2027-01-31", "2027-02-28", "2027-03-31", "2027-04-30"}})
	const earned = 3*92_592 + 92_592*16/30 // the fourth service month has 16 of its 30 days in April
	c.Get("/warranties/w1").Has(J{"recognized_minor": earned, "deferred_minor": 1_111_111 - earned, "schedule.2.recognized": true, "schedule.3.recognized": false})
	c.Get("/events?event_name=WarrantyRevenueRecognized").Has(J{"items.#.payload.period": []string{"2027-01", "2027-02", "2027-03", "2027-04"}})
	c.Get("/recognition-runs").Has(J{"items.#.period": []string{"2027-01", "2027-03", "2027-04"}})

	c.Post("/warranties", warrantyPurchase("backdated", J{"starts_on": "2027-04-01"})).Is(201)
	recognize(c, "2027-04").Is(200)
	c.Get("/recognition-runs/2027-04").Has(J{"warranties": 2, "months": 4})
}

func TestRecognitionOfNetElevenOverTwelveMonths(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2026-01-01T10:00:00+07:00")
	c.Post("/warranty-packages", warrantyPackage(J{"package_id": "tiny", "price_minor": 12})).Is(201)
	c.Post("/warranties", warrantyPurchase("w1", J{"package_id": "tiny", "starts_on": "2026-01-01"})).
		Has(J{"schedule.#.amount_minor": append(make([]int, 11), 11)})
	c.Server.SetClock("2027-01-10T10:00:00+07:00")

	recognize(c, "2026-11").Has(J{"months": 11})
	c.Get("/journal?account=revenue_warranty").Has(J{"items.#": 0})
	recognize(c, "2026-12").Has(J{"months": 1})
	c.Get("/journal?account=revenue_warranty").Has(J{"items.#.effective_on": []string{"2026-12-31"}})
	c.HasBooks(Books{"cash_gateway": 12, "vat_payable": 1, "revenue_warranty": 11})
}

func TestRecognitionEndsTheMonthInTheTenantsZone(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-31T16:30:00Z")
	recognize(c, "2027-01").IsRejected(409, "period_not_finished")

	c.Server.SetClock("2027-01-31T17:30:00Z")
	c.Post("/warranties", warrantyPurchase("w1")).Has(J{"starts_on": "2027-02-01"})
	recognize(c, "2027-01").Is(201)
}

func TestRecognitionBackfillOfTwelveMonthsRunTwice(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2026-06-10T10:00:00+07:00", apitest.WithSchedules)
	c.Post("/warranties", warrantyPurchase("w1", J{"starts_on": "2025-01-01"})).Is(201)
	schedule, _ := warrantySchedule(t, c, "recognition")
	require.NoError(t, schedule.Pause(t.Context(), client.SchedulePauseOptions{}))
	year := client.ScheduleBackfill{Start: time.Date(2025, time.January, 15, 0, 0, 0, 0, time.UTC), End: time.Date(2026, time.January, 15, 0, 0, 0, 0, time.UTC)}

	for round := 1; round <= 2; round++ {
		require.NoError(t, schedule.Backfill(t.Context(), client.ScheduleBackfillOptions{Backfill: []client.ScheduleBackfill{year}}))
		require.Eventually(t, func() bool {
			described, err := schedule.Describe(t.Context())
			return err == nil && described.Info.NumActions >= 12*round && len(described.Info.RunningWorkflows) == 0
		}, apitest.WaitTimeout, 200*time.Millisecond)

		c.Get("/recognition-runs").Has(J{"items.0.period": "2025-01", "items.11.period": "2025-12", "items.#.months": slices.Repeat([]int{1}, 12)})
		c.Get("/journal?account=revenue_warranty").Has(J{"items.#": 12})
	}
	c.HasBooks(Books{"cash_gateway": 1_200_000, "vat_payable": 88_889, "revenue_warranty": 1_111_111})
}

func TestWarrantySchedulesFireInTheTenantsZone(t *testing.T) {
	t.Parallel()
	now := time.Now().In(apitest.Zone.Location())
	c := warrantyShop(t, now.Format(time.RFC3339), apitest.WithSchedules)
	thisMonth := time.Date(now.Year(), now.Month(), 1, 4, 0, 0, 0, now.Location())
	c.Post("/warranties", warrantyPurchase("w1", J{"starts_on": thisMonth.AddDate(0, -3, 0).Format(time.DateOnly)})).Is(201)

	monthly, described := warrantySchedule(t, c, "recognition")
	for _, next := range described.Info.NextActionTimes {
		assert.Equal(t, "01 04:00", next.In(now.Location()).Format("02 15:04"))
	}
	require.NotEmpty(t, described.Info.NextActionTimes)
	require.NoError(t, monthly.Update(t.Context(), client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
		sooner := in.Description.Schedule
		sooner.Spec.Intervals = []client.ScheduleIntervalSpec{{Every: 2 * time.Second}}
		return &client.ScheduleUpdate{Schedule: &sooner}, nil
	}}))
	c.WaitUntil("/warranties/w1", J{"recognized_months": 3, "recognized_minor": 277_776})
	c.Get("/recognition-runs/" + thisMonth.AddDate(0, -1, 0).Format("2006-01")).Has(J{"status": "completed", "months": 3})

	daily, _ := warrantySchedule(t, c, "warranty-sweep")
	require.NoError(t, daily.Trigger(t.Context(), client.ScheduleTriggerOptions{}))
	c.WaitUntil("/events?event_name=MaintenanceScheduled", J{"items.#": 1})
}

func TestRecognitionOfSeveralPagesResumesAfterItsWorkerAndItsRunAreLost(t *testing.T) {
	t.Parallel()
	const sold = 3 * warranty.PageSize / 10
	c := warrantyShop(t, "2027-01-10T10:00:00+07:00")
	purchases := make([]warranty.Purchase, sold)
	for i := range purchases {
		id := ident.ID(fmt.Sprintf("w%04d", i))
		purchases[i] = warranty.Purchase{
			CustomerWarrantyID: id, PackageID: "care", CustomerID: "c1", StartsOn: "2026-03-01",
			Payment: warranty.PurchasePayment{OrderID: id, Method: settlement.Gateway, GatewayRef: id},
		}
	}
	_, err := c.Server.Store.SellWarranties(t.Context(), saga.Batch[warranty.Purchase]{
		TenantID: c.TenantID, Requests: []saga.BatchRequest[warranty.Purchase]{{Origin: books.Origin{RequestID: uuid.New()}, Items: purchases}},
	})
	require.NoError(t, err)

	// The last page waits for this row, and is cut off half written.
	blocker, err := testenv.Connect(t, c.Server.Config.DatabaseURL).Begin(t.Context())
	require.NoError(t, err)
	_, err = blocker.Exec(t.Context(), "SELECT FROM warranties WHERE customer_warranty_id = $1 FOR UPDATE", purchases[sold-1].CustomerWarrantyID)
	require.NoError(t, err)

	recognize(c, "2026-12").Is(201).Has(J{"status": "running"})
	c.WaitUntil("/recognition-runs/2026-12", J{"status": "running", "months": 2 * warranty.PageSize})
	c.Settle("plain", 1_000)
	require.NoError(t, c.Server.Temporal().TerminateWorkflow(t.Context(), warranty.NewRecognitionRef(c.TenantID, "2026-12").WorkflowID(), "", "test"))
	c.Server.Restart()
	require.NoError(t, blocker.Rollback(t.Context()))
	_, err = c.Server.Temporal().ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: c.Server.Config.TemporalTaskQueue}, "RestartLostRuns")
	require.NoError(t, err)

	c.WaitUntil("/recognition-runs/2026-12", J{"status": "completed", "warranties": sold, "months": 10 * sold})
	assert.EqualValues(t, sold*10*92_592, c.Balance("revenue_warranty", ""))
}

func TestRecognitionOfAPastSaleNeverOverdrawsDeferredRevenue(t *testing.T) {
	t.Parallel()
	c := warrantyShop(t, "2027-01-10T10:00:00+07:00")
	c.Post("/warranties", warrantyPurchase("w1", J{
		"payment": J{"order_id": "o-w1", "method": "gateway", "gateway_ref": "r1", "occurred_at": "2026-11-01T09:00:00+07:00"},
	})).Is(201).Has(J{"starts_on": "2026-11-01"})

	recognize(c, "2026-12").Has(J{"months": 2})

	c.Get("/reports/deferred-revenue?currency=VND").Has(J{"months.#.month": []string{"2026-11", "2026-12"}, "months.#.closing_minor": []int{1_018_519, 925_927}})
}

func TestRefusedScheduleDoesNotHoldUpOtherTenants(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.WithSchedules)
	server.Stop()
	server = server.Replica(func(config *app.Config) { config.Schedules = false })
	first, later := server.Tenant(), server.Tenant()
	// Tenants are taken by name.
	_, err := testenv.Connect(t, server.Config.DatabaseURL).Exec(t.Context(), "UPDATE tenants SET name = 'a', time_zone = 'Unknown/To_Temporal' WHERE tenant_id = $1", first.TenantID)
	require.NoError(t, err)

	server.Replica(apitest.WithSchedules)

	_, described := warrantySchedule(t, later, "reconciliation")
	assert.EqualValues(t, apitest.Zone, described.Schedule.Spec.TimeZoneName)
}
