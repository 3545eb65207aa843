package console_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

type J = apitest.J

var (
	hiddenInput = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)
	linkOnPage  = regexp.MustCompile(`href="(/console[^"]*)"`)
	tag         = regexp.MustCompile(`<[^>]*>`)
)

// visitor is a browser without scripts, which follows no redirect.
type visitor struct {
	t    *testing.T
	url  string
	http *http.Client
}

type page struct {
	*visitor
	path, body string
	status     int
	header     http.Header
}

func stranger(t *testing.T, serverURL string) *visitor {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{t: t, url: serverURL, http: &http.Client{Jar: jar, CheckRedirect: stay}}
}

func signIn(t *testing.T, c *apitest.Client) *visitor {
	t.Helper()
	v := stranger(t, c.URL)
	v.post("/console/sign-in", url.Values{"key": {c.APIKey}}).leadsTo("/console")
	return v
}

func (v *visitor) get(path string) page { return v.do(http.MethodGet, path, "") }

func (v *visitor) post(path string, form url.Values, headers ...string) page {
	return v.do(http.MethodPost, path, form.Encode(), append([]string{"Content-Type", "application/x-www-form-urlencoded"}, headers...)...)
}

func (v *visitor) do(method, path, body string, headers ...string) page {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.url+path, strings.NewReader(body))
	require.NoError(v.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := v.http.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	return page{visitor: v, path: path, body: string(read), status: response.StatusCode, header: response.Header}
}

func (p page) is(status int) page {
	p.t.Helper()
	require.Equal(p.t, status, p.status, "%s: %s", p.path, p.text())
	return p
}

// text is what a person reads.
func (p page) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(p.body, " "))), " ")
}

func (p page) says(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		require.Contains(p.t, p.text(), text, p.path)
	}
	return p
}

func (p page) hides(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		require.NotContains(p.t, p.body, text, p.path)
	}
	return p
}

func (p page) leadsTo(path string) page {
	p.t.Helper()
	require.Equal(p.t, path, p.is(http.StatusSeeOther).header.Get("Location"), p.path)
	return p
}

func (p page) follow() page {
	p.t.Helper()
	return p.get(p.is(http.StatusSeeOther).header.Get("Location")).is(http.StatusOK)
}

func (p page) links() (paths []string) {
	for _, found := range linkOnPage.FindAllStringSubmatch(p.body, -1) {
		paths = append(paths, html.UnescapeString(found[1]))
	}
	return paths
}

// form is the page's hidden fields, and pairs of a name and what is typed there.
func (p page) form(typed ...string) url.Values {
	form := url.Values{}
	for _, found := range hiddenInput.FindAllStringSubmatch(p.body, -1) {
		form.Set(found[1], html.UnescapeString(found[2]))
	}
	for i := 0; i < len(typed); i += 2 {
		form.Set(typed[i], typed[i+1])
	}
	return form
}

func (p page) confirm(typed ...string) page { return p.post(p.path, p.form(typed...)) }

// market is a tenant with one of everything.
type market struct {
	*apitest.Client
	payoutID, eventID string
}

func openMarket(server *apitest.Server) market {
	m := market{Client: server.Tenant()}
	m.SetPolicy(J{"payout_delay": "0s"})
	m.Settle("paid", 99_999)
	m.payoutID = draft(m.Client)
	m.eventID = m.Get("/events?ordering_key=paid").Get("items.0.event_id").Str
	m.Settle("returned", 50_000, J{"agent_id": "a2"})
	m.Post("/refunds", J{"refund_id": "r1", "order_id": "returned", "amount_minor": 20_000, "fault": "goodwill", "destination": "source"}).Is(201)
	m.Post("/settlements", apitest.BuildOrder("unpaid", "gateway", 70_000, J{"agent_id": "a2"})).Is(201)
	collect(m.Client, "cash", "a3")
	m.Post("/orders/crewed/steps", J{"amount_minor": 100_000, "currency": "VND", "steps": []J{{"order_step_id": "s1", "weight_bps": 10_000, "commission_bps": 1_000}}}).Is(201)
	m.Post("/steps/s1/assignments", J{"agent_id": "a4", "role": "lead"}).Is(200)
	m.Post("/steps/s1/accept", J{"agent_id": "a4"}).Is(200)
	m.Post("/warranty-packages", J{"package_id": "care", "name": "Home care", "price_minor": 1_200_000, "currency": "VND", "months": 12, "quotas": J{"repair": 2}}).Is(201)
	m.Post("/warranties", J{
		"customer_warranty_id": "w1", "package_id": "care", "customer_id": "c1",
		"payment": J{"order_id": "cover", "method": "gateway", "gateway_ref": "ref-cover"},
	}).Is(201)
	m.Post("/warranty-claims", J{"warranty_claim_id": "k1", "customer_warranty_id": "w1", "type": "repair"}).Is(201)
	return m
}

func draft(c *apitest.Client) string {
	id := uuid.NewString()
	c.Post("/payout-orders", J{"payout_order_id": id, "kind": "agency_commission", "currency": "VND"}).Is(201)
	return id
}

func collect(c *apitest.Client, order, agent string) {
	c.Post("/settlements", apitest.BuildOrder(order, "cod", 300_000, J{"agent_id": agent})).Is(201)
	c.Post("/settlements/"+order+"/cod-collection", nil).Is(200)
}
