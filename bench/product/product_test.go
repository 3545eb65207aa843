package product

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type canned struct {
	code int
	body string
}

// clientOf returns a client of a server that gives these answers in turn.
func clientOf(t *testing.T, answers ...canned) *client {
	t.Helper()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		assert.True(t, len(body) == 0 || json.Valid(body), "%s", body)
		assert.Equal(t, "Bearer key", request.Header.Get("Authorization"))
		next := answers[requests.Add(1)-1]
		w.WriteHeader(next.code)
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(server.Close)
	r, err := New(server.URL, "key")
	require.NoError(t, err)
	r.rates, r.books = rates{vatBPS: 800, commissionBPS: 1500}, &books{balances: balances{}}
	c := &client{connection: r.connect(), reckon: r}
	t.Cleanup(c.close)
	return c
}

const settledBody = `{"status":"settled"}`

var (
	workedOrder = order{id: "o", method: byCapturedGateway, amount: 99_999}
	workedEntry = balances{
		cashGateway: 99_000, gatewayFeeExpense: 999,
		vatPayable: -7_407, revenueCommission: -13_889, agentPayable: -78_703,
	}
)

func TestOnlyANewlySettledOrderCounts(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		answers []canned
		counts  bool
		non2xx  map[int]int
	}{
		"created":            {answers: []canned{{201, settledBody}}, counts: true},
		"found when retried": {answers: []canned{{503, "{}"}, {200, settledBody}}, counts: true, non2xx: map[int]int{503: 1}},
		"already there":      {answers: []canned{{200, settledBody}}},
		"payment failed":     {answers: []canned{{201, `{"status":"failed"}`}}},
		"refused":            {answers: []canned{{422, "{}"}}, non2xx: map[int]int{422: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := clientOf(t, tc.answers...)
			err := c.settle(t.Context(), workedOrder)
			assert.Equal(t, tc.non2xx, c.reckon.non2xx.take())
			if tc.counts {
				require.NoError(t, err)
				assert.Equal(t, workedEntry, c.reckon.books.balances)
			} else {
				require.Error(t, err)
				assert.Empty(t, c.reckon.books.balances)
			}
		})
	}
}

func TestARefusedItemFailsItsBatchAndIsCounted(t *testing.T) {
	t.Parallel()
	c := clientOf(t)
	body := fmt.Appendf(nil, `{"results":[{"status_code":409,"problem":{}},{"status_code":201,"settlement":%s}]}`, settledBody)
	err := c.sortOutBatch([]order{{method: byWallet, amount: 5}, workedOrder}, answer{code: http.StatusOK, body: body})
	require.ErrorContains(t, err, "409")
	assert.Equal(t, map[int]int{409: 1}, c.reckon.non2xx.take())
	assert.Equal(t, workedEntry, c.reckon.books.balances)
}

func TestConsumersCaughtUp(t *testing.T) {
	t.Parallel()
	list := func(pending, dead int) canned {
		return canned{200, fmt.Sprintf(`{"items":[{"name":"loyalty","pending":%d,"dead":%d},{"name":"alerts"}]}`, pending, dead)}
	}
	c := clientOf(t, list(7, 0), list(0, 0), list(1, 0), list(0, 1))
	require.NoError(t, c.reckon.consumersCaughtUp(t.Context()))
	require.ErrorContains(t, c.reckon.consumersCaughtUp(t.Context()), "loyalty has 1 dead letters")
}

func TestCompareFindsEveryDifference(t *testing.T) {
	t.Parallel()
	expected := balances{cashBank: 5, vatPayable: -5, cashClearing: 0}
	require.NoError(t, compare(balances{cashBank: 5, vatPayable: -5}, expected))
	require.ErrorContains(t, compare(balances{cashBank: 10, vatPayable: -10}, expected), "cash_bank has a net debit of 10")
	require.ErrorContains(t, compare(balances{}, expected), "vat_payable has a net debit of 0")

	err := compare(balances{cashBank: 5, vatPayable: -5, agentPayable: 1}, expected)
	require.ErrorContains(t, err, "agent_payable")
	require.ErrorContains(t, err, "debits and credits differ by 1")
}

func TestNewTakesOnlyLoopback(t *testing.T) {
	t.Parallel()
	_, err := New("http://reckon.example:8080", "key")
	require.ErrorContains(t, err, "loopback")
}
