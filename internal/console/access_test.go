package console_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/codec"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// crawl opens every page that links lead to, and returns one address for each path.
func crawl(t *testing.T, v *visitor) (paths []string) {
	t.Helper()
	seen := map[string]bool{}
	for queue := []string{"/console"}; len(queue) > 0; queue = queue[1:] {
		path, _, _ := strings.Cut(queue[0], "?")
		if seen[path] || strings.HasPrefix(path, "/console/static/") {
			continue
		}
		seen[path], paths = true, append(paths, queue[0])
		found := v.get(queue[0])
		if found.status == http.StatusSeeOther {
			found = found.follow()
		}
		found.is(200).hides("<script", "style=", "ZgotmplZ", "<no value>", `src="http`)
		assert.Contains(t, found.header.Get("Content-Security-Policy"), "default-src 'none'")
		queue = append(queue, found.links()...)
	}
	return paths
}

func TestEveryPageNeedsASessionItsScopeAndItsTenant(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	m := openMarket(server)
	paths := crawl(t, signIn(t, m.Client))
	require.Subset(t, paths, []string{
		"/console/orders/cash/remit", "/console/refunds/r1/gateway-result", "/console/steps/s1/complete", "/console/claims/k1/approve",
		"/console/payouts/" + m.payoutID + "/approve", "/console/warranties/w1", "/console/recipients/a1", "/console/events/" + m.eventID,
	})
	paths = append(paths, "/console/search?q=paid", "/console/files/payouts/"+m.payoutID)

	anonymous, other := stranger(t, server.URL), signIn(t, server.Tenant())
	blind := signIn(t, m.WithScopes(tenant.ScopeWrite, tenant.ScopeOps, tenant.ScopeAdmin))
	reader := signIn(t, m.WithScopes(tenant.ScopeRead))
	for _, path := range paths {
		assert.Contains(t, anonymous.get(path).is(303).header.Get("Location"), "/console/sign-in", path)
		if path != "/console/reports" {
			blind.get(path).is(403).says("lacks the scope")
		}

		parts := strings.Split(path, "/")[2:]
		ofRecord := len(parts) > 1 && !slices.Contains([]string{"reports", "files", "recipients"}, parts[0]) && parts[1] != "new"
		foreign := other.get(path).hides("99,999", "99999", "78,703", "78703", "PO-", "300,000", "Home care")
		if ofRecord {
			foreign.is(404)
		}
		if strings.Contains(path, "/payouts") || ofRecord && len(parts) == 3 {
			reader.get(path).is(403)
		}
	}
	other.get("/console/search?q=paid").is(200).says("Nothing has the id")
	crawl(t, reader) // no link leads to a page that the key can't open
	crawl(t, other)  // and every page can be empty
}

func TestPayoutsAreShownOnlyAsTheAPIShowsThem(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"payout_delay": "0s"})
	c.Settle("o1", 99_999)
	id := draft(c)
	number := c.Get("/payout-orders/" + id).Get("number").Str
	manager, reader, approver := signIn(t, c), signIn(t, c.WithScopes(tenant.ScopeRead)), signIn(t, c.WithScopes(tenant.ScopePayoutsApprove))

	manager.get("/console/waiting").says(number)
	reader.get("/console/waiting").is(200).hides(number, id)
	reader.get("/console").is(200).hides(number, id, "Payouts to")
	reader.get("/console/search?q=" + number).says("Nothing has the id")
	approver.get("/console").leadsTo("/console/payouts")
	approver.get("/console/search?q=o1").says("Nothing has the id")
	crawl(t, approver)

	confirmation := approver.get("/console/payouts/" + id + "/approve")
	confirmation.confirm().follow().says("is approved").hides("Mark paid")
	approver.post("/console/payouts/"+id+"/mark-paid", confirmation.form()).is(403)

	const reason = `<script>alert("closed account")</script>`
	manager.get("/console/payouts/"+id+"/reject").confirm("reason", reason).follow().says(reason).hides("<script")
	approver.get("/console/payouts/" + id).says("Rejected").hides("closed account")

	event := "/console/events/" + c.Get("/events?ordering_key="+id).Get("items.@reverse.0.event_id").Str
	manager.get(event).says("78703")
	reader.get(event).is(200).says("payouts.manage").hides("78703", "closed account")
}

func TestForgedFormsAreRefused(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	collect(c, "o1", "a1")
	v := signIn(t, c)
	const remit = "/console/orders/o1/remit"
	genuine := v.get(remit).form("amount_minor", "300000")
	ofAnotherSession := signIn(t, c).get(remit).form("amount_minor", "300000")

	for _, path := range []string{remit, "/console/sign-out", "/console/payouts/new", "/console/dead-letters/replay", "/console/events/e/replay"} {
		v.post(path, url.Values{"amount_minor": {"300000"}}).is(403)
		v.post(path+"?"+genuine.Encode(), nil).is(403)
		v.post(path, ofAnotherSession).is(403)
		v.post(path, genuine, "Origin", "http://127.0.0.1:1").is(403)
		v.post(path, genuine, "Sec-Fetch-Site", "same-site").is(403)
		stranger(t, c.URL).post(path, genuine).leadsTo("/console/sign-in")
	}
	stranger(t, c.URL).post("/console/sign-in", url.Values{"key": {c.APIKey}}, "Sec-Fetch-Site", "cross-site").is(403)
	v.get(remit + "?" + genuine.Encode()).is(200)
	c.Get("/settlements/o1").Has(J{"status": "cod_collected"})

	v.post(remit, genuine, "Origin", c.URL).leadsTo("/console/orders/o1")
	c.Get("/settlements/o1").Has(J{"status": "settled"})
}

func TestSignIn(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	v := stranger(t, c.URL)
	assert.Equal(t, "/console", v.get("/").is(302).header.Get("Location"))
	v.post("/console/sign-in", url.Values{"key": {"rk_wrong"}}).is(401).says("unknown or revoked").hides("rk_wrong")

	form := v.get("/console/orders?status=failed").follow().form("key", " "+c.APIKey+"\n")
	cookie, err := http.ParseSetCookie(v.post("/console/sign-in", form).leadsTo("/console/orders?status=failed").header.Get("Set-Cookie"))
	require.NoError(t, err)
	assert.True(t, cookie.HttpOnly)
	assert.False(t, cookie.Secure)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	assert.NotContains(t, cookie.Value, strings.TrimPrefix(c.APIKey, "rk_"))
	v.do(http.MethodGet, "/v1/policy", "", "Cookie", cookie.Name+"="+cookie.Value).is(401)
	v.do(http.MethodGet, "/v1/policy", "", "Authorization", "Bearer "+cookie.Value).is(401)

	assert.Contains(t, stranger(t, c.URL).post("/console/sign-in", form, "X-Forwarded-Proto", "https").header.Get("Set-Cookie"), "; Secure")
	for next, want := range map[string]string{
		"//elsewhere.example": "/console", "https://elsewhere.example/console/cash": "/console/cash",
		"/console/../v1/policy": "/console", `/\elsewhere.example`: "/console", "/console/..//elsewhere.example": "/console",
	} {
		v.post("/console/sign-in", url.Values{"key": {c.APIKey}, "next": {next}}).leadsTo(want)
	}
}

func TestSessionWorksOnEveryReplicaUntilItEnds(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, replica := server.Tenant(), server.Replica()
	// endedBy keeps a copy of the cookie, so that the server alone decides.
	endedBy := func(client *apitest.Client, end func(page)) {
		v := stranger(t, server.URL)
		cookie, _, _ := strings.Cut(v.post("/console/sign-in", url.Values{"key": {client.APIKey}}).header.Get("Set-Cookie"), ";")
		stranger(t, replica.URL).do(http.MethodGet, "/console", "", "Cookie", cookie).is(200)
		end(v.get("/console"))
		stranger(t, replica.URL).do(http.MethodGet, "/console", "", "Cookie", cookie).leadsTo("/console/sign-in")
	}

	endedBy(c, func(home page) { home.post("/console/sign-out", home.form()).leadsTo("/console/sign-in") })
	endedBy(c, func(home page) {
		server.AdvanceClock(11 * time.Hour)
		home.get("/console").is(200)
		server.AdvanceClock(time.Hour)
	})
	endedBy(c, func(page) {
		key, err := server.Store.Authenticate(t.Context(), c.APIKey)
		require.NoError(t, err)
		_, err = server.Store.RevokeKey(t.Context(), key.KeyID)
		require.NoError(t, err)
	})
}

func encrypted(config *app.Config) {
	config.PlainPayloads, config.PayloadKeys, config.TemporalUIURL = false, []string{codec.NewKey()}, "http://127.0.0.1:8233"
}

func TestCodecEndpointTakesTheSession(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, encrypted).Tenant()
	through := func(v *visitor, path, payloads string) page {
		return v.do(http.MethodPost, "/codec/"+path, payloads, "Origin", c.Server.Config.TemporalUIURL, "Content-Type", "application/json")
	}
	const secret = "ImhlbGxvIg=="
	v := signIn(t, c)
	sealed := through(v, "encode", `{"payloads":[{"metadata":{"encoding":"anNvbi9wbGFpbg=="},"data":"`+secret+`"}]}`).is(200).hides(secret).body

	through(v, "decode", sealed).is(200).says(secret)
	through(signIn(t, c.Server.Tenant()), "decode", sealed).is(200).hides(secret)
	through(signIn(t, c.WithScopes(tenant.ScopeRead)), "decode", sealed).is(403)
	v.post("/console/sign-out", v.get("/console").form())
	through(v, "decode", sealed).is(401)
}

func TestPageCountsOnceAgainstTheRateLimit(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, func(config *app.Config) { config.RateLimit = 1 }).Tenant()
	signIn(t, c).get("/console").is(200)
}
