package console_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

func (v *visitor) await(path, text string) page {
	v.t.Helper()
	for deadline := time.Now().Add(apitest.WaitTimeout); !strings.Contains(v.get(path).text(), text) && time.Now().Before(deadline); {
		time.Sleep(5 * apitest.PollInterval)
	}
	return v.get(path).says(text)
}

func TestSearchFindsEveryKindOfId(t *testing.T) {
	t.Parallel()
	m := openMarket(apitest.Start(t))
	m.Settle("..", 1_000)
	v := signIn(t, m.Client)
	number := m.Get("/payout-orders/" + m.payoutID).Get("number").Str

	for query, want := range map[string]string{
		`"paid"`: "/orders/paid", "crewed": "/orders/crewed", "..": "/orders/~..", "r1": "/refunds/r1", "s1": "/steps/s1",
		"w1": "/warranties/w1", "k1": "/claims/k1", "a1": "/recipients/a1", "c1": "/orders?customer_id=c1", m.eventID: "/events/" + m.eventID,
		strings.ToUpper(m.payoutID): "/payouts/" + m.payoutID, strings.ToLower(number): "/payouts/" + m.payoutID,
	} {
		v.get("/console/search?q=" + url.QueryEscape(" "+query+" ")).leadsTo("/console" + want).follow()
	}
	m.Settle("r1", 1_000)
	v.get("/console/search?q=r1").says("Order r1 Refund r1")
	for _, query := range []string{"", "\x00", "\xff", `"><img src=x>`, strings.Repeat("x", 500)} {
		v.get("/console/search?q=" + url.QueryEscape(query)).is(200).says("Nothing has the id").hides("<img src=x")
	}

	for _, path := range []string{"/orders/paid%2Fsteps", "/orders/%00", "/payouts/x", "/events/x", "/orders/paid/x", "/reports/x", "/files/reports/x", "/x/y/z"} {
		v.get("/console" + path).is(404)
	}
	for _, path := range []string{
		"/cash?cursor=x", "/cash?cursor=1_%00", "/alerts?cursor=x", "/orders?status=x", "/orders?customer_id=%00", "?currency=x",
		"/reports/vat?from=x", "/reports/statement?account=x", "/files/reports/income?currency=x",
	} {
		assert.Contains(t, v.get("/console"+path).is(422).header.Get("Content-Type"), "text/html")
	}
}

func TestOverviewAndReports(t *testing.T) {
	t.Parallel()
	m := openMarket(apitest.Start(t))
	m.Settle("roubles", 150_050, J{"currency": "RUB"})
	v := signIn(t, m.Client)

	v.await("/console?currency=vnd", "At the gateway ₫1,349,999 In ₫1,349,999 Out ₫0").says("1 Payouts to approve", "1 Repairs to approve", "0 Overdue cash")
	v.get("/console?currency=RUB").says("At the gateway ₽1,500.50")
	v.get("/console/orders/paid").says("₫99,999", "VAT payable ₫7,407", "Agent payable a1 ₫78,703", "SettlementSettled")

	deferred := v.get("/console/reports/deferred-revenue?currency=VND").says("₫1,111,111 is deferred", "₫92,592")
	assert.GreaterOrEqual(t, strings.Count(deferred.body, "<rect"), 12)
	file := v.get("/console/files/reports/trial-balance?currency=VND").is(200)
	assert.Equal(t, string(m.Get("/reports/trial-balance?currency=VND&format=csv").Body), file.body)
	assert.Contains(t, file.header.Get("Content-Disposition"), "trial-balance.csv")
}

func TestApprovalIsOfTheTotalThatWasShown(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"payout_delay": "0s"})
	c.Settle("o1", 99_999)
	c.Settle("o2", 99_999, J{"agent_id": "a2"})
	v := signIn(t, c)
	drafting := v.get("/console/payouts/new")
	order := drafting.confirm("kind", "agency_commission", "currency", "vnd").follow().says("₫157,406").path
	drafting.confirm("kind", "agency_commission", "currency", "vnd").leadsTo(order)
	record := "/payout-orders" + strings.TrimPrefix(order, "/console/payouts")

	shown := v.get(order + "/approve").says("releases ₫157,406")
	shown.confirm("expected_total_minor", "").is(422)
	c.Publish("ComplaintOpened", J{"complaint_id": "x1", "order_id": "o2", "agent_id": "a2"})
	again := shown.confirm().is(409).says("The total has changed", "releases ₫78,703")
	c.Get(record).Has(J{"status": "draft"})

	again.confirm().follow().says("is approved")
	v.get(order).hides("is approved")
	v.get(strings.Replace(order, "/console", "/console/files", 1)).says("pending_payment", "a1,78703,VND")
	paying := v.get(order + "/mark-paid")
	paying.confirm().follow().says("is marked paid")
	paying.confirm().leadsTo(order)
	assert.EqualValues(t, -78_703, c.Balance("cash_bank", ""))
}

func TestCommandsReachTheirRecords(t *testing.T) {
	t.Parallel()
	m := openMarket(apitest.Start(t))
	m.Post("/settlements", apitest.BuildOrder("door", "cod", 1_000)).Is(201)
	m.Post("/settlements", apitest.BuildOrder("off", "cod", 1_000)).Is(201)
	m.Post("/warranty-claims", J{"warranty_claim_id": "k2", "customer_warranty_id": "w1", "type": "repair"}).Is(201)
	v := signIn(t, m.Client)

	for _, command := range []struct {
		page   string
		typed  []string
		record string
		want   J
	}{
		{"/orders/unpaid/gateway-result", []string{"outcome", "succeeded", "gateway_ref", "g1", "amount_minor", "70000"}, "/settlements/unpaid", J{"status": "settled"}},
		{"/orders/door/collect", nil, "/settlements/door", J{"status": "cod_collected"}},
		{"/orders/off/void", nil, "/settlements/off", J{"status": "voided"}},
		{"/refunds/r1/gateway-result", []string{"outcome", "failed"}, "/refunds/r1", J{"status": "failed"}},
		{"/steps/s1/complete", nil, "/steps/s1", J{"status": "completed"}},
		{"/claims/k1/approve", nil, "/warranty-claims/k1", J{"status": "approved"}},
		{"/claims/k1/complete", []string{"agent_id", "a9", "cost_minor", "5000"}, "/warranty-claims/k1", J{"cost_minor": 5_000}},
		{"/claims/k2/reject", []string{"reason", "wear"}, "/warranty-claims/k2", J{"reason": "wear"}},
		{"/payouts/" + m.payoutID + "/cancel", nil, "/payout-orders/" + m.payoutID, J{"status": "cancelled"}},
	} {
		v.get("/console" + command.page).is(200).confirm(command.typed...).follow()
		m.Get(command.record).Has(command.want)
	}
	v.get("/console/steps/s1/cancel").says("isn't waiting for that").confirm().is(409).says("The step is completed")
}

func TestTypedAmountIsNeverGuessedAt(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	collect(c, "dong", "a1")
	v := signIn(t, c)
	remit := v.get("/console/orders/dong/remit")
	for _, typed := range []string{"", "300.000", "300,000", "-1", "3e5", "300001", "1,\"x\":2", strings.Repeat("9", 30)} {
		remit.confirm("amount_minor", typed).is(422)
	}

	for i, want := range []struct {
		typed string
		minor any
	}{{"1500.5", 150_050}, {" 0.07", 7}, {"012", 1_200}, {"0", nil}} {
		id := fmt.Sprint("o", i)
		c.Post("/settlements", apitest.BuildOrder(id, "cod", 200_000, J{"currency": "RUB"})).Is(201)
		c.Post("/settlements/"+id+"/cod-collection", nil).Is(200)
		v.get("/console/orders/"+id+"/remit").confirm("amount_minor", want.typed).follow()
		c.Get("/settlements/" + id).Has(J{"status": "settled", "remitted_minor": want.minor})
	}
}

func TestLateRecordsComeFirst(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.SetPolicy(J{"cod_remit_window": "1h"})
	var pending []J
	for i := range 10 {
		pending = append(pending, apitest.BuildOrder(fmt.Sprint("pending-", i), "cod", 1_000))
	}
	c.Post("/settlement-batches", J{"items": pending}).Is(200)
	c.Post("/settlements", apitest.BuildOrder("lost", "cod", 1_000)).Is(201)
	collect(c, "overdue", "a2")
	c.Settle("earlier", 1_000, J{"agent_id": "a2"})
	temporal, run := server.Temporal(), fmt.Sprintf("settlement/%s/", c.TenantID)
	require.NoError(t, temporal.TerminateWorkflow(t.Context(), run+"lost", "", "a test"))
	v := signIn(t, c)
	v.get("/console/cash").says("No cash is overdue")

	server.AdvanceClock(3 * time.Hour)
	require.NoError(t, temporal.SignalWorkflow(t.Context(), run+"overdue", "", "changed", nil))
	c.WaitUntil("/alerts", J{"items.#": 1})

	assert.Regexp(t, `Due Order overdue .* late Order pending-0`, v.get("/console").says("1 Overdue cash", "COD overdue").text())
	v.get("/console/orders/lost").says("It has no open run")
	v.get("/console/orders/overdue").says("to remit cash, which is overdue").hides("no open run")
	v.get("/console/recipients/a2").says("Held: Overdue cash")
	v.get("/console/cash").says("overdue a2", "₫300,000", "Record remittance")
}

func TestLongListsComeInPages(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	collect(c, "o", "a1")
	_, err := testenv.Connect(t, server.Config.DatabaseURL).Exec(t.Context(), `
		INSERT INTO settlements SELECT (jsonb_populate_record(s, jsonb_build_object('order_id', 'o' || n))).* FROM settlements s, generate_series(1, 119) n;
		INSERT INTO alerts SELECT tenant_id, gen_random_uuid(), 'sos', order_id, 'help', now() FROM settlements`)
	require.NoError(t, err)
	server.AdvanceClock(30 * apitest.Day)
	v := signIn(t, c)

	v.get("/console").says("100+ Overdue cash")
	for path, row := range map[string]string{"/console/cash": "/remit", "/console/orders": "/console/orders/o", "/console/alerts": "/search?q="} {
		rows, pages := map[string]bool{}, 0
		for ; path != ""; pages++ {
			links := v.get(path).is(200).links()
			path = ""
			for _, link := range links {
				if strings.Contains(link, "cursor=") {
					path = link
				} else if strings.Contains(link, row) {
					rows[link] = true
				}
			}
		}
		assert.Equal(t, [2]int{120, 3}, [2]int{len(rows), pages}, row)
	}
}

func TestStuckRefundShowsItsActivityAndWhyItFails(t *testing.T) {
	t.Parallel()
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	t.Cleanup(gateway.Close)
	link := testenv.NewTCPProxy(t, testenv.GetTemporalAddress(t))
	c := apitest.Start(t, encrypted, apitest.AllowLoopback, func(config *app.Config) { config.TemporalAddress = link.Address() }).Tenant()
	c.SetPolicy(J{"gateway_url": gateway.URL})
	c.Settle("o1", 100_000)
	c.Post("/refunds", J{"refund_id": "r1", "order_id": "o1", "amount_minor": 100_000, "fault": "no_show", "destination": "source"}).Is(201)
	v := signIn(t, c)

	order := v.await("/console/orders/o1", "It last failed with").says("Asking the gateway", "502")
	assert.Contains(t, order.body, fmt.Sprintf("http://127.0.0.1:8233/namespaces/default/workflows/refund%%2F%s%%2Fr1", c.TenantID))
	assert.NotContains(t, signIn(t, c.WithScopes(tenant.ScopeRead)).get("/console/refunds/r1").says("scope ops").text(), "It last failed")

	link.Disconnect()
	v.get("/console/orders/o1").is(200).says("Temporal didn't answer", "₫100,000")
	link.Reconnect()
}

func TestDeadLettersAreReplayed(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	crm := dispatch.Consumer{Name: "crm", Events: []events.Name{events.NameSettlementSettled}}
	crm.Call = func(_ context.Context, _ uuid.UUID, set []*delivery.Event) []error {
		if mended.Load() {
			return make([]error, len(set))
		}
		return slices.Repeat([]error{errors.New("<b>no such customer</b>")}, len(set))
	}
	c := apitest.Start(t, apitest.WithRetries(time.Millisecond), func(config *app.Config) { config.Consumers = []dispatch.Consumer{crm} }).Tenant()
	for _, id := range []string{"o1", "o2", "o3"} {
		c.Settle(id, 1_000)
	}
	v := signIn(t, c)
	queue := v.await("/console/dead-letters", "3 dead").says("<b>no such customer</b>").hides("<b>no")
	v.get("/console").says("3 Dead letters")
	order := v.get("/console/orders/o1").says("1 failing", "no such customer")
	reader := signIn(t, c.WithScopes(tenant.ScopeRead))
	reader.post("/console/dead-letters/replay", reader.get("/console/dead-letters").hides("<button class=\"small\">Replay").form("consumer", "crm")).is(403)

	mended.Store(true)
	event := c.Get("/events?ordering_key=o1&event_name=SettlementSettled").Get("items.0.event_id").Str
	v.post("/console/events/"+event+"/replay", order.form("consumer", "crm")).leadsTo("/console/orders/o1")
	v.post("/console/dead-letters/replay", queue.form("consumer", "crm")).follow().says("Replayed 2", "No dead letters here")
	c.AwaitConsumers()
	v.get("/console/orders/o1").hides("failing")
}
