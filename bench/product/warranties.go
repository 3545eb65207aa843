package product

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reckon-ledger/reckon/bench/load"
)

const (
	deferredRevenue account = "deferred_revenue"
	revenueWarranty account = "revenue_warranty"

	// warrantiesPerSecond of the row's duration are sold, up to maxWarranties, so that a short run is a small one.
	warrantiesPerSecond = 12_500
	maxWarranties       = 100_000
	warrantyPrice       = 1_200_000
	warrantyMonths      = 12
	warrantyBuyers      = 256

	recognitionPoll    = 50 * time.Millisecond
	recognitionTimeout = 10 * time.Minute
)

type recognitionRun struct {
	Status string `json:"status"`
	Months int    `json:"months"`
}

func warrantiesFor(duration time.Duration) int {
	return min(int(warrantiesPerSecond*duration.Seconds()), maxWarranties)
}

// lastMonth is the first day of a month that has finished in every time zone.
func lastMonth() time.Time {
	year, month, _ := time.Now().UTC().AddDate(0, 0, -1).Date()
	return time.Date(year, month-1, 1, 0, 0, 0, 0, time.UTC)
}

// SellWarranties sells the warranties that Recognition works on. Each one's first month is last month.
func SellWarranties(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
	packageID, count := r.newID(), warrantiesFor(duration)
	offer := fmt.Appendf(nil, `{"package_id":%q,"name":"Benchmark","price_minor":%d,"currency":%q,"months":%d,"quotas":{}}`,
		packageID, warrantyPrice, currency, warrantyMonths)
	if _, err := call[struct{}](ctx, r, http.MethodPost, "/warranty-packages", offer); err != nil {
		return load.Figures{}, err
	}
	start := time.Now()
	buyers, buying := errgroup.WithContext(ctx)
	for buyer := range warrantyBuyers {
		buyers.Go(func() error {
			c := &client{connection: r.connect(), reckon: r}
			defer c.close()
			for n := buyer; n < count; n += warrantyBuyers {
				if err := c.buyWarranty(buying, packageID, n%customers); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := buyers.Wait(); err != nil {
		return load.Figures{}, err
	}
	err := r.consumersCaughtUp(ctx)
	return load.Figures{Clients: warrantyBuyers, Count: count, Rate: load.Rate(count, time.Since(start))}, err
}

func (c *client) buyWarranty(ctx context.Context, packageID string, customer int) error {
	c.body = fmt.Appendf(c.body[:0],
		`{"customer_warranty_id":%[1]q,"package_id":%q,"customer_id":%q,"starts_on":%q,"payment":{"order_id":%[1]q,"method":"gateway","gateway_ref":%[1]q}}`,
		c.reckon.newID(), packageID, customerID(customer), lastMonth().Format(time.DateOnly))
	if err := c.create(ctx, "/warranties", c.body, statusOf("active")); err != nil {
		return err
	}
	vat, _, _ := c.reckon.rates.split(warrantyPrice)
	c.reckon.books.move(cashGateway, vatPayable, vat)
	c.reckon.books.move(cashGateway, deferredRevenue, warrantyPrice-vat)
	return nil
}

// Recognition recognises last month, and stops the clock when the run has completed and the consumers have caught up.
func Recognition(ctx context.Context, r *Reckon, duration time.Duration) (load.Figures, error) {
	ctx, cancel := context.WithTimeout(ctx, recognitionTimeout)
	defer cancel()
	count, period, start := warrantiesFor(duration), lastMonth().Format("2006-01"), time.Now()
	run, err := call[recognitionRun](ctx, r, http.MethodPost, "/recognition-runs", fmt.Appendf(nil, `{"period":%q}`, period))
	for err == nil && run.Status != "completed" {
		if err = pause(ctx, recognitionPoll); err == nil {
			run, err = call[recognitionRun](ctx, r, http.MethodGet, "/recognition-runs/"+period, nil)
		}
	}
	if err != nil {
		return load.Figures{}, err
	}
	if run.Months < count {
		return load.Figures{}, fmt.Errorf("%d months were recognised, but %d warranties were sold", run.Months, count)
	}
	vat, _, _ := r.rates.split(warrantyPrice)
	r.books.move(deferredRevenue, revenueWarranty, int64(count)*((warrantyPrice-vat)/warrantyMonths))
	err = r.consumersCaughtUp(ctx)
	return load.Figures{Count: count, Rate: load.Rate(count, time.Since(start))}, err
}
