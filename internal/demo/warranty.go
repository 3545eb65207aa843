package demo

import (
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

func sellWarranty(d *day) {
	d.heading("A warranty sold three months ago earns its price month by month")
	zone := timeZone.Location()
	thisMonth := calendar.ToDate(time.Now(), zone).Month()
	post[warranty.Package](d, "/warranty-packages", body{
		"package_id": "care-12", "name": "Home care, one year", "price_minor": 1_200_000, "currency": "VND",
		"months": 12, "quotas": body{"maintenance": 2, "repair": 1}, "maintenance_every_months": 4,
	})
	sold := post[warranty.Warranty](d, "/warranties", body{
		"customer_warranty_id": "warranty-1", "package_id": "care-12", "customer_id": "customer-2",
		"payment": body{"order_id": "warranty-order-1", "method": "gateway", "gateway_ref": "pay-warranty-1", "occurred_at": thisMonth.AddMonths(-3).FirstDay().StartTime(zone)},
	})
	d.say("%s  %s to %s for %s: VAT %s, deferred %s", sold.CustomerWarrantyID, sold.StartsOn, sold.EndsOn, dong(sold.PriceMinor), dong(sold.VATMinor), dong(sold.DeferredMinor))

	run := post[warranty.RecognitionRun](d, "/recognition-runs", body{"period": thisMonth.AddMonths(-1)})
	d.say("Recognition for %s catches up on %d months", run.Period, run.Months)
	earned := get[warranty.Warranty](d, "/warranties/warranty-1")
	for _, month := range earned.Schedule {
		if month.Recognized {
			d.say("  month %d, on %s: %s", month.Month, month.EndsOn, dong(month.AmountMinor))
		}
	}
	d.say("%s is still deferred", dong(earned.DeferredMinor))

	post[warranty.Claim](d, "/warranty-claims", body{"warranty_claim_id": "claim-1", "customer_warranty_id": "warranty-1", "type": "repair"})
	post[warranty.Claim](d, "/warranty-claims/claim-1/approve", nil)
	repair := post[warranty.Claim](d, "/warranty-claims/claim-1/complete", body{"agent_id": "agent-2", "cost_minor": 150_000})
	d.say("Ops approve a repair, which is free to the customer and earns %s %s", repair.AgentID, dong(repair.CostMinor))
}
