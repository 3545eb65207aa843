package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

const (
	bodyLimit = 2 << 20
	// refusalMemory is the most that refusing a request may allocate, the client's share included.
	refusalMemory = 6 * bodyLimit
)

// filled repeats an item, numbered where it has %x, until the body is all but at its limit.
func filled(before, item, after string) []byte {
	body := []byte(before)
	for i := 0; len(body) < bodyLimit-len(item)-len(after)-16; i++ {
		body = append(append(body, strings.Replace(item, "%x", fmt.Sprintf("%x", i), 1)...), ',')
	}
	return append(body[:len(body)-1], after...)
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// It runs alone, because it counts the whole process's allocations.
func TestInputPastALimitIsRefusedInLittleMemory(t *testing.T) {
	c := apitest.Start(t).Tenant().WithoutRetries()
	refuses := func(o operation, body []byte) (answer apitest.Response) {
		allocated := allocatedBy(func() { answer = c.Do(o.Method, placeholder.ReplaceAllString(o.Path, apitest.PaidPayout), body) })
		assert.Contains(t, []int{400, 413, 422}, answer.Status, "%s %.40s: %s", o, body, answer.Body)
		assert.Less(t, int(allocated), refusalMemory, "%s %.40s", o, body)
		assert.Less(t, len(answer.Body), 2_000, "%s %.40s", o, body)
		return answer
	}
	manyFields, long, arrays := filled("{", `"%x":0`, "}"), strings.Repeat("x", bodyLimit-100), 0
	for _, o := range describedOperations(t) {
		if o.body() == nil {
			continue
		}
		refuses(o, manyFields)
		for name, field := range o.body().Properties {
			if field.Items != nil {
				item := map[bool]string{true: "{}", false: `""`}[field.Items.Properties != nil]
				refuses(o, filled(`{"`+name+`":[`, item, "]}")).IsInvalidField(name)
				arrays++
			}
		}
	}
	assert.GreaterOrEqual(t, arrays, 8)

	settle, publish := operation{Method: "POST", Path: "/settlements"}, operation{Method: "POST", Path: "/events"}
	event := `{"event_id":"` + apitest.PaidPayout + `","event_name":"OrderCompleted","payload":`
	refuses(settle, []byte(`{"order_id":"`+long+`"}`)).IsInvalidField("order_id")
	refuses(settle, []byte(`{"amount_minor":`+strings.ReplaceAll(long, "x", "9")+`}`)).IsInvalidField("amount_minor")
	// The JSON library copies an unknown name several times to report it.
	assert.Less(t, int(allocatedBy(func() { c.Post("/settlements", []byte(`{"`+long+`":1}`)).IsRejected(422, "unknown_field") })), 3*refusalMemory)
	refuses(publish, filled(event+`{"a":[`, "0", "]}}")).IsRejected(413, "event_too_large")
	refuses(publish, filled(event+"{", `"%x":0`, "}}")).IsRejected(413, "event_too_large")
	refuses(publish, []byte(event+strings.Repeat("[", 200_000)))
}

func TestListsJustPastTheirOwnLimits(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	numbered := func(n int, item func(id string) any) (items []any) {
		for i := range n {
			items = append(items, item(fmt.Sprint("x", i)))
		}
		return items
	}
	plan := func(n int) J {
		return J{"amount_minor": 1_000, "currency": "VND", "steps": numbered(n, func(id string) any { return J{"order_step_id": id, "weight_bps": 100, "commission_bps": 0} })}
	}
	draft := func(n int) J {
		return J{"payout_order_id": apitest.PaidPayout, "kind": "agency_commission", "currency": "VND", "recipient_ids": numbered(n, func(id string) any { return id })}
	}
	c.Post("/orders/o1/steps", plan(101)).IsInvalidField("steps")
	c.Post("/orders/o1/steps", plan(100)).Is(201)
	c.Post("/steps/x0/split", J{"overridden_by": "x0", "splits": numbered(51, func(id string) any { return J{"agent_id": id, "split_bps": 0} })}).IsInvalidField("splits")
	c.Post("/payout-orders", draft(1_001)).IsInvalidField("recipient_ids")
	c.Post("/payout-orders", draft(1_000)).IsRejected(422, "nothing_payable")
}

// begin sends a request's head and the start of its body, and leaves the connection open.
func begin(t *testing.T, c *apitest.Client, header, start string) net.Conn {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.URL, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	// The server may hang up before it has heard it all.
	_, _ = fmt.Fprintf(conn, "POST /v1/settlements HTTP/1.1\r\nHost: reckon\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n%s", c.APIKey, header, start)
	return conn
}

func statusOn(conn io.Reader) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestABodyIsMeasuredHoweverItIsSent(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	const chunked, body = "Transfer-Encoding: chunked", `{"order_id":"o1","method":"cod","amount_minor":5,"currency":"VND","customer_id":"c1","agent_id":"a1"}`
	chunks := func(size int) string {
		return fmt.Sprintf("%x\r\n%s%s\r\n0\r\n\r\n", size, strings.Repeat(" ", size-len(body)), body)
	}

	assert.Equal(t, 413, statusOn(begin(t, c, "Content-Length: 1000000000000", "")), "before any of it is sent")
	assert.Equal(t, 413, statusOn(begin(t, c, chunked, chunks(bodyLimit+1))))
	assert.Equal(t, 400, statusOn(begin(t, c, chunked, "not a chunk\r\n")))
	assert.Equal(t, 201, statusOn(begin(t, c, chunked, chunks(bodyLimit))))
}

func TestClientsThatTrickleABodyLockNobodyOut(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c, other := server.Tenant().WithoutRetries(), server.Tenant().WithoutRetries()
	promise, large := fmt.Sprint("Content-Length: ", bodyLimit), []byte(strings.Repeat(" ", bodyLimit))
	for range 50 {
		begin(t, c, promise, "{")
		begin(t, c, "Transfer-Encoding: chunked", "1\r\n{\r\n")
		begin(t, apitest.Connect(t, server.URL, "rk_wrong"), "Content-Length: 1000", "{")
	}
	c.Post("/settlements", large).IsInvalidField("order_id")

	// Those that stall just short of the end use up their own tenant's room for large bodies, and nothing else.
	var stalled []net.Conn
	for range 30 {
		stalled = append(stalled, begin(t, c, promise, string(large[1:])))
	}
	c.Settle("o1", 5)
	other.Post("/settlements", large).IsInvalidField("order_id")
	for _, conn := range stalled {
		require.NoError(t, conn.Close())
	}
	require.Eventually(t, func() bool { return c.Post("/settlements", large).Status == 422 }, apitest.WaitTimeout, apitest.PollInterval)
}

// Overload is made by holding a lock, so that the test doesn't depend on how fast the machine is.
func TestOverloadIsShedAtOnceAndPasses(t *testing.T) {
	t.Parallel()
	for name, load := range map[string]struct {
		table  string
		admits int
		call   func(c *apitest.Client, i int) apitest.Response
	}{
		"commands": {"verdicts", 256, func(c *apitest.Client, _ int) apitest.Response {
			return c.Post("/settlements/o1/cod-remittance", J{"amount_minor": 1})
		}},
		"reads": {"topups", 512, func(c *apitest.Client, _ int) apitest.Response { return c.Get("/topups") }},
		"creations": {"payout_orders", 256, func(c *apitest.Client, i int) apitest.Response {
			return c.Post("/payout-orders", J{"payout_order_id": fmt.Sprintf("%032x", i+1), "kind": "referral_reward", "currency": "VND"})
		}},
		"unknown keys": {"api_keys", 64, func(c *apitest.Client, i int) apitest.Response {
			guesser := *c
			guesser.APIKey = fmt.Sprint("rk_", i)
			return guesser.Get("/policy")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const excess = 200
			c := apitest.Start(t).Tenant()
			c.Post("/settlements", order("o1", "cod", 5)).Is(201)
			blocker, err := testenv.Connect(t, c.Server.Config.DatabaseURL).Begin(t.Context())
			require.NoError(t, err)
			_, err = blocker.Exec(t.Context(), "LOCK TABLE "+load.table)
			require.NoError(t, err)

			var shed atomic.Int64
			answered := make(chan []apitest.Response, 1)
			go func() {
				answered <- apitest.RunConcurrently(load.admits+excess, func(i int) apitest.Response {
					answer := load.call(c.WithoutRetries(), i)
					if answer.Header.Get("Retry-After") != "" && strings.Contains(answer.Get("detail").Str, "too many") {
						shed.Add(1)
					}
					return answer
				})
			}()
			require.Eventually(t, func() bool { return shed.Load() >= excess }, apitest.WaitTimeout, apitest.PollInterval)
			if name == "reads" {
				c.Settle("meanwhile", 5)
			}
			require.NoError(t, blocker.Rollback(t.Context()))

			statuses := apitest.CountStatuses(<-answered)
			assert.Zero(t, statuses[0]+statuses[500], statuses)
			c.Post("/settlements/o1/cod-collection", nil).Is(200)
			c.Get("/topups").Is(200)
			c.RequireReconciled()
		})
	}
}
