package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/reckon-ledger/reckon/client"
	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/codec"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

// roundRobin is a load balancer that never learns of a replica's end: the client's retries have to.
type roundRobin struct {
	hosts []string
	turn  atomic.Int64
}

func (b *roundRobin) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Host = b.hosts[int(b.turn.Add(1))%len(b.hosts)]
	return http.DefaultTransport.RoundTrip(r)
}

// playCustomer takes one customer through a wallet payment and its refund, a gateway's late result, and cash.
func playCustomer(t *testing.T, c *client.Client, n int64) {
	ctx, id := t.Context(), func(kind string) string { return fmt.Sprint(kind, "-", n) }
	must := func(_ any, err error) { assert.NoError(t, err) }
	order := func(method client.SettlementMethod) client.SettlementRequest {
		return client.SettlementRequest{
			OrderID: id(string(method)), Method: method, AmountMinor: 108_000, Currency: "VND", CustomerID: id("customer"), AgentID: fmt.Sprint("agent-", n%3),
		}
	}
	must(c.CreateTopup(ctx, client.TopupRequest{TopupID: id("topup"), OwnerType: client.OwnerTypeCustomer, OwnerID: id("customer"), AmountMinor: 108_000, Currency: "VND"}))
	must(c.CreateSettlement(ctx, order(client.SettlementMethodGateway)))
	must(c.CreateSettlement(ctx, order(client.SettlementMethodCOD)))
	must(c.CreateSettlement(ctx, order(client.SettlementMethodWallet)))
	must(c.CollectCash(ctx, id("cod"), client.SettlementCODCollection{}))
	must(c.CreateRefund(ctx, client.RefundRequest{
		RefundID: id("refund"), OrderID: id("wallet"), AmountMinor: 27_000, Fault: client.FaultServiceQuality, Destination: client.RefundDestinationWallet,
	}))
	must(c.ReportGatewayResult(ctx, id("gateway"), client.SettlementGatewayResult{GatewayRef: id("pay"), Outcome: client.SettlementOutcomeSucceeded, AmountMinor: 108_000}))
	must(c.RemitCash(ctx, id("cod"), client.SettlementCODRemittance{AmountMinor: 108_000}))
}

func TestTwoReplicasShareALoadAndOneEndsMidway(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			shareALoad(t, signal)
		})
	}
}

func shareALoad(t *testing.T, signal syscall.Signal) {
	const customers = 36
	settings := map[string]string{
		"RECKON_DATABASE_URL": testenv.CreateDatabase(t), "RECKON_REDIS_URL": testenv.GetRedisURL(t), "RECKON_TEMPORAL_ADDRESS": testenv.GetTemporalAddress(t),
		"RECKON_TEMPORAL_TASK_QUEUE": testenv.GenerateName(), "RECKON_PAYLOAD_KEYS": codec.NewKey(), "RECKON_SCHEDULES": "false", "RECKON_LISTEN": "127.0.0.1:0",
	}
	created, err := reckon(t, settings, "tenant", "create", "acme", "--time-zone", "UTC", "--vat-bps", "800", "--commission-bps", "1500", "--json").Output()
	require.NoError(t, err)
	key, balancer := gjson.GetBytes(created, "api_key").Str, &roundRobin{}
	serve := func() *process {
		replica := launch(t, reckon(t, settings, "serve"), "serving")
		address, err := url.Parse(gjson.Get(replica.output(), `..#(msg=="serving").url`).Str)
		require.NoError(t, err)
		replica.env = map[string]string{"RECKON_URL": address.String(), "RECKON_API_KEY": key}
		balancer.hosts = append(balancer.hosts, address.Host)
		return replica
	}
	first, second := serve(), serve() // the first has had time to take the dispatcher's work

	c := client.New(second.env["RECKON_URL"], key, client.WithTransport(balancer), client.WithPatience(3*apitest.WaitTimeout))
	var started, finished atomic.Int64
	var load sync.WaitGroup
	for range 9 {
		load.Go(func() {
			for n := started.Add(1); n <= customers; n = started.Add(1) {
				playCustomer(t, c, n)
				if finished.Add(1) == customers/3 {
					assert.NoError(t, first.Process.Signal(signal))
				}
			}
		})
	}
	load.Wait()
	<-first.exited
	assert.Equal(t, signal == syscall.SIGTERM, first.ProcessState.Success(), first.output())

	survivor := second.client()
	survivor.HasBooks(apitest.Books{
		"cash_gateway": customers * 2 * 108_000, "cash_bank": customers * 108_000, "customer_wallet": customers * 27_000,
		"vat_payable": customers * 22_000, "revenue_commission": customers * 41_250, "agent_payable": customers * 233_750,
	})
	survivor.Get("/events?limit=1000&event_name=SettlementSettled").Has(J{"items.#": customers * 3})
	survivor.AwaitConsumers()
	survivor.Get("/credit-notes?limit=1000").Has(J{"items.#": customers})
	survivor.Get("/recipients/agent-0/wallet?currency=VND").Has(J{"balance_minor": customers / 3 * 233_750})
}
