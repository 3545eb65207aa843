package notification

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func TestEveryLanguageShowsTheSameValues(t *testing.T) {
	t.Parallel()
	placeholder := regexp.MustCompile(`\{\w+\}`)
	for kind, wording := range templates {
		for _, text := range []string{wording.vi, wording.ru} {
			assert.NotEqual(t, wording.en, text, kind)
			assert.ElementsMatch(t, placeholder.FindAllString(wording.en, -1), placeholder.FindAllString(text, -1), kind)
		}
	}
}

func TestWhoIsToldWhat(t *testing.T) {
	t.Parallel()
	owner := &tenant.Tenant{TimeZone: "Asia/Ho_Chi_Minh", Policy: tenant.NewPolicy(0, 0)}
	for _, told := range []struct {
		event events.Payload
		want  []string
	}{
		{
			events.WalletToppedUp{OwnerType: events.OwnerPartner, OwnerID: "p1", AmountMinor: 150, Currency: "USD"},
			[]string{"partner p1: $1.50 has been added to your wallet."},
		},
		{
			events.WarrantyIssued{OrderID: "o1", CustomerID: new("c1"), ExpiresAt: time.Date(2027, time.January, 31, 17, 30, 0, 0, time.UTC)},
			[]string{"customer c1: Order o1 is under warranty until 1 February 2027."},
		},
		{events.OrderStageChanged{OrderID: "o1", Stage: "arrived"}, nil},
		{
			events.OrderStageChanged{OrderID: "o1", Stage: "{subject} %s", CustomerID: new("c1")},
			[]string{"customer c1: Order o1 has reached a new stage: {subject} %s."},
		},
		{
			events.SosTriggered{OrderID: "o1", TriggeredBy: new("a1"), AgentID: new("a1"), CustomerID: new("c1")},
			[]string{"staff ops: SOS: someone on order o1 needs help now.", "agent a1: Your call for help on order o1 has been passed to our team."},
		},
		{
			events.WarrantyPackagePurchased{CustomerID: "c1", PackageName: "Gold", PriceMinor: 1_200_000, Currency: "VND", EndsOn: "2027-12-31"},
			[]string{"customer c1: Thank you for buying “Gold” for ₫1,200,000. It covers you through 31 December 2027."},
		},
		{
			events.WarrantyPackageExpired{CustomerID: "c1", PackageName: "Gold", EndsOn: "2027-12-31"},
			[]string{"customer c1: Your warranty “Gold” ended on 31 December 2027. Renew it to stay covered."},
		},
		{
			events.MaintenanceScheduled{CustomerID: "c1", PackageName: "Gold", DueOn: "2027-04-01"},
			[]string{"customer c1: Maintenance under your warranty “Gold” is due on 1 April 2027."},
		},
		{
			events.WarrantyClaimOpened{WarrantyClaimID: "k1", CustomerID: "c1", Type: events.ClaimRepair, NeedsApproval: true},
			[]string{"customer c1: Warranty claim k1 (repair) has been opened.", "staff ops: Warranty claim k1 (repair) is waiting for approval."},
		},
		{
			events.WarrantyClaimApproved{WarrantyClaimID: "k1", CustomerID: "c1", AgentID: new("a1"), Type: events.ClaimMaintenance, OrderID: "o9"},
			[]string{
				"customer c1: Warranty claim k1 (maintenance) has been approved. The work is order o9.",
				"agent a1: Warranty claim k1 (maintenance) has been approved. The work is order o9.",
			},
		},
	} {
		var got []string
		for _, n := range BuildNotices(told.event, nil) {
			got = append(got, string(n.RecipientType)+" "+string(n.RecipientID)+": "+n.Render(owner, &tenant.Key{}).Text)
		}
		assert.Equal(t, told.want, got)
		assert.Contains(t, Events, told.event.EventName())
	}
}
